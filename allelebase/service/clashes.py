"""What an import must not do to the data that are already there."""

from collections import Counter

import numpy as np

from allelebase.errors import Conflict, Problem, listed, shortened
from allelebase.formats.blocks import Block
from allelebase.genetics.labels import Kind, name_key, repeat_label
from allelebase.genetics.packing import Hashes, PackedLoci, Part, unpacked
from allelebase.service.snapshot import Snapshot
from allelebase.store import loci
from allelebase.store.history import DatasetRecord

# Two samples this large do not have the very same counts by chance.
_TELLING_COPIES = 200


class Clashes:
    """Looks at each block of a new dataset beside the datasets that will stay."""

    def __init__(self, snapshot: Snapshot, staying: list[DatasetRecord], populations: list[str], *, add: bool) -> None:
        self._snapshot, self._staying, self._populations, self._add = snapshot, staying, populations, add
        column = {name_key(name): at for at, name in enumerate(populations)}
        self._shared = {
            dataset: [
                (column[key], at) for at, p in enumerate(dataset.populations) if (key := name_key(p.name)) in column
            ]
            for dataset in staying
        }
        self._overlap: Counter[tuple[int, DatasetRecord]] = Counter()
        self._equal_copies: Counter[tuple[int, DatasetRecord]] = Counter()
        self._differ: set[tuple[int, DatasetRecord]] = set()
        self._spellings: list[Problem] = []

    @property
    def doomed(self) -> bool:
        return bool(self._spellings or (self._overlap and not self._add))

    def look_at(self, block: Block) -> None:
        has_labels = bool((block.kinds != Kind.variant).any())
        rivals = [d for d in self._staying if self._shared[d] or (has_labels and d.loci > d.variants)]
        found = loci.read_keys(self._snapshot.store, rivals, block.loci.keys) if rivals else {}
        place = {key: at for at, key in enumerate(block.loci.keys)} if found else {}
        for dataset in rivals:
            if old := found.get(dataset.id):
                index = [place[key] for key in old.keys]
                new = block.loci.at(index)
                self._compare_spellings(dataset, old, new)
                if self._shared[dataset]:
                    self._compare_counts(dataset, old, new)

    def _compare_spellings(self, dataset: DatasetRecord, old: PackedLoci, new: PackedLoci) -> None:
        """Where one dataset has a locus as repeats and the other as labels, 010 and 10 would be two alleles."""
        for at in np.flatnonzero(np.array(old.kinds) != new.kinds)[:20].tolist():
            labels = f"{old.alleles[at]}\t{new.alleles[at]}".split("\t")
            if odd := [label for label in labels if repeat_label(label) not in (None, label)]:
                message = f'"{odd[0]}" and "{repeat_label(odd[0])}" would be two alleles beside dataset {dataset.name}.'
                self._spellings.append(Problem(message, column=new.names[at]))

    def _compare_counts(self, dataset: DatasetRecord, old: PackedLoci, new: PackedLoci) -> None:
        width, old_width = len(self._populations), len(dataset.populations)
        parts = [Part(new, list(range(width))), Part(old, list(range(width, width + old_width)))]
        table = unpacked(parts, [""] * (width + old_width))
        for ours, theirs in self._shared[dataset]:
            both = (table.totals[:, ours] > 0) & (table.totals[:, width + theirs] > 0)
            if both.any():
                counts = table.counts[both[table.locus_of]]
                self._overlap[ours, dataset] += int(both.sum())
                if (counts[:, ours] != counts[:, width + theirs]).any():
                    self._differ.add((ours, dataset))
                # Only copies of the rarer alleles tell samples apart.
                commonest = np.maximum.reduceat(table.counts[:, ours], table.starts[:-1])
                self._equal_copies[ours, dataset] += int((table.totals[:, ours] - commonest)[both].sum())

    def stop_if_any(self, hashes: Hashes, build: str | None, *, has_variants: bool, named_after_file: bool) -> None:
        for dataset in self._staying:
            if dataset.hash == hashes.hash or (named_after_file and dataset.counts_hash == hashes.counts_hash):
                raise Conflict(f'These counts are already here, as dataset "{dataset.name}". Nothing was imported.')
            if has_variants and dataset.variants and (dataset.build or "").casefold() != (build or "").casefold():
                theirs, ours = (name or "a build that was not stated" for name in (dataset.build, build))
                raise Conflict(
                    f'Dataset "{dataset.name}" has variants on {theirs} and this file on {ours}. Builds are never '
                    "mixed: state both with --build, lift one over, or use another database."
                )
        if self._spellings:
            raise Conflict(
                "Alleles are spelled in two ways. Write numbers without padding or trailing zeros.",
                self._spellings,
            )
        for (column, dataset), copies in self._equal_copies.items():
            if copies >= _TELLING_COPIES and (column, dataset) not in self._differ:
                raise Conflict(
                    f'"{self._populations[column]}" already has these very counts, from dataset {dataset.name}, so '
                    f"they are the same people. Use --exclude-population, or --replaces {dataset.name}."
                )
        if self._overlap and not self._add:
            (column, dataset), number = next(iter(self._overlap.items()))
            others = dict.fromkeys(shortened(self._populations[at]) for at, _ in self._overlap if at != column)
            raise Conflict(
                f'"{self._populations[column]}" already has counts at {number:,} of these loci, '
                f"from dataset {dataset.name}. Use --add for new people or --replaces {dataset.name} for a correction."
                + (f" The same goes for {listed(others, 4)}." if others else "")
            )
