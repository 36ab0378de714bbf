"""What an import must not do to the data that are already there."""

from collections import Counter

import numpy as np

from allelebase.errors import Conflict, Problem, listed, shortened
from allelebase.formats.blocks import Block
from allelebase.genetics.labels import Kind, name_key, repeat_label
from allelebase.genetics.packing import PackedLoci, Part, unpacked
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
        # By the new dataset's column, and the names of the datasets that it is compared with.
        self._overlap: Counter[tuple[int, str]] = Counter()
        self._equal_copies: Counter[tuple[int, str]] = Counter()
        self._differ: set[tuple[int, str]] = set()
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
                    self._compare_counts({dataset: old}, new)
        # An export of a population that several datasets make up equals none of them, but their sum.
        together = {dataset: found[dataset.id] for dataset in rivals if self._shared[dataset] and dataset.id in found}
        if len(together) > 1:
            self._compare_counts(together, block.loci)

    def _compare_spellings(self, dataset: DatasetRecord, old: PackedLoci, new: PackedLoci) -> None:
        """Where one dataset has a locus as repeats and the other as labels, 010 and 10 would be two alleles."""
        for at in np.flatnonzero(np.array(old.kinds) != new.kinds)[:20].tolist():
            labels = f"{old.alleles[at]}\t{new.alleles[at]}".split("\t")
            if odd := [label for label in labels if repeat_label(label) not in (None, label)]:
                message = f'"{odd[0]}" and "{repeat_label(odd[0])}" would be two alleles beside dataset {dataset.name}.'
                self._spellings.append(Problem(message, column=new.names[at]))

    def _compare_counts(self, old: dict[DatasetRecord, PackedLoci], new: PackedLoci) -> None:
        width, names = len(self._populations), " and ".join(dataset.name for dataset in old)
        parts = [Part(new, list(range(width)))]
        for dataset, packed in old.items():
            beside = {theirs: width + ours for ours, theirs in self._shared[dataset]}
            parts.append(Part(packed, [beside.get(at, 2 * width) for at in range(len(dataset.populations))]))
        table = unpacked(parts, [""] * (2 * width + 1))
        for ours in range(width):
            both = (table.totals[:, ours] > 0) & (table.totals[:, width + ours] > 0)
            if both.any():
                counts = table.counts[:, [ours, width + ours]][both[table.locus_of]]
                self._overlap[ours, names] += int(both.sum())
                if (counts[:, 0] != counts[:, 1]).any():
                    self._differ.add((ours, names))
                # Only copies of the rarer alleles tell samples apart.
                commonest = np.maximum.reduceat(table.counts[:, ours], table.starts[:-1])
                self._equal_copies[ours, names] += int((table.totals[:, ours] - commonest)[both].sum())

    def stop_if_any(self, new: DatasetRecord, *, named_after_file: bool) -> None:
        for dataset in self._staying:
            if dataset.hash == new.hash or (named_after_file and dataset.counts_hash == new.counts_hash):
                raise Conflict(f'These counts are already here, as dataset "{dataset.name}". Nothing was imported.')
            if new.variants and dataset.variants and (dataset.build or "").casefold() != (new.build or "").casefold():
                theirs, ours = (name or "a build that was not stated" for name in (dataset.build, new.build))
                raise Conflict(
                    f'Dataset "{dataset.name}" has variants on {theirs} and this file on {ours}. Builds are never '
                    "mixed: state both with --build, lift one over, or use another database."
                )
        if self._spellings:
            raise Conflict(
                "Alleles are spelled in two ways. Write numbers without padding or trailing zeros.", self._spellings
            )
        for (column, name), copies in self._equal_copies.items():
            if copies >= _TELLING_COPIES and (column, name) not in self._differ:
                raise Conflict(
                    f'"{self._populations[column]}" already has these very counts, from dataset {name}, so they are '
                    "the same people. Use --exclude-population, or --replaces for a correction."
                )
        if self._overlap and not self._add:
            (column, name), number = next(iter(self._overlap.items()))
            others = dict.fromkeys(shortened(self._populations[at]) for at, _ in self._overlap if at != column)
            raise Conflict(
                f'"{self._populations[column]}" already has counts at {number:,} of these loci, '
                f"from dataset {name}. Use --add for new people or --replaces {name} for a correction."
                + (f" The same goes for {listed(others, 4)}." if others else "")
            )
