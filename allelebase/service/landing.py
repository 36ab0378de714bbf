"""From a file that has been read to a new revision, in one transaction."""

import itertools
from dataclasses import replace

import numpy as np
from sqlalchemy import Connection

from allelebase.errors import Conflict, listed
from allelebase.formats.blocks import Block
from allelebase.formats.reading import Reading
from allelebase.genetics.counts import SAMPLE_LOCI, sample_ranks, sampled
from allelebase.genetics.labels import Kind, name_key, tidied
from allelebase.genetics.overlap import parts_of
from allelebase.genetics.packing import Digest, Hashes, Part, unpacked
from allelebase.service.clashes import Clashes
from allelebase.service.snapshot import Snapshot
from allelebase.store import history, loci
from allelebase.store.history import DatasetRecord, PopulationRecord


class _Summary:
    """What is recorded of each population, gathered as the blocks go by."""

    def __init__(self, populations: list[str]) -> None:
        self.names = populations
        self.loci = self.variants = 0
        self._typed, self._largest = np.zeros((2, len(populations)), np.int64)
        self._samples: dict[tuple[int, int], list[str]] = {}
        self._cutoffs: dict[tuple[int, int], int] = {}

    def add(self, block: Block) -> None:
        self.loci += len(block.kinds)
        self.variants += int((block.kinds == Kind.variant).sum())
        self._typed += np.count_nonzero(block.totals, axis=0)
        self._largest = np.maximum(self._largest, block.totals.max(axis=0))
        ranks = sample_ranks(block.loci.keys)
        for which in itertools.product(range(len(self.names)), np.unique(block.kinds).tolist()):
            low = np.flatnonzero(ranks <= self._cutoffs.get(which, 2**32 - 1))
            low = low[(block.totals[low, which[0]] > 0) & (block.kinds[low] == which[1])]
            if len(low) > SAMPLE_LOCI:
                low = low[ranks[low] <= np.partition(ranks[low], SAMPLE_LOCI)[SAMPLE_LOCI]]
            sample = self._samples.setdefault(which, [])
            sample += (block.loci.keys[at] for at in low.tolist())
            if len(sample) > 1.5 * SAMPLE_LOCI or (len(sample) > SAMPLE_LOCI and which not in self._cutoffs):
                sample[:] = sampled(sample)
                self._cutoffs[which] = int(sample_ranks(sample).max())

    def populations(self) -> tuple[PopulationRecord, ...]:
        return tuple(map(PopulationRecord, self.names, self._typed.tolist(), self._largest.tolist()))

    def samples(self) -> list[list[str]]:
        return [
            [key for kind in Kind for key in sampled(self._samples.get((at, kind), []))]
            for at in range(len(self.names))
        ]


def land(
    reading: Reading, before: Snapshot, replaced: DatasetRecord | None, connection: Connection | None, author: str
) -> DatasetRecord:
    """With no connection, every check is made and nothing is written."""
    intake, options, number = reading.intake, reading.intake.options, before.revision + 1
    staying = [dataset for dataset in before.datasets if dataset is not replaced]
    clashes = Clashes(before, staying, reading.populations, add=options.add)
    summary, digest = _Summary(reading.populations), Digest()
    for block in reading.blocks():
        if not summary.loci:
            _note_pools(block, reading)
        clashes.look_at(block)
        summary.add(block)
        digest.add(block.loci)
        if connection is not None and not clashes.doomed:
            loci.append_loci(connection, number, block.loci)
    for batch in reading.rs_numbers():
        numbers, keys = zip(*batch, strict=True)
        digest.add_rs_numbers(numbers, sample_ranks(keys).tolist())
        if connection is not None and not clashes.doomed:
            loci.append_rs_numbers(connection, number, numbers, keys)

    dataset = DatasetRecord(
        number,
        tidied(intake.default_name()),
        options.source,
        options.licence,
        reading.format,
        intake.build if summary.variants else None,
        intake.approximate,
        summary.loci,
        summary.variants,
        *Hashes("", "", ""),
        summary.populations(),
    )
    samples = summary.samples()
    hashes = digest.hashes(list(map(name_key, reading.populations)), history.facts(dataset, samples))
    dataset = replace(dataset, hash=hashes.hash, counts_hash=hashes.counts_hash, checksum=hashes.checksum)
    clashes.stop_if_any(dataset, named_after_file=intake.named_after_file)
    dataset = replace(dataset, name=_free_name(dataset.name, staying, chosen=options.name is not None))
    for twin in (other for other in staying if other.counts_hash == dataset.counts_hash):
        intake.findings.note(
            f'Dataset "{twin.name}" has the same counts under other names. Neither lends to the other.'
        )
    if replaced:
        _check_replacement(dataset, replaced, reading)
    if connection is not None:
        history.add_revision(connection, number, author, options.reason, replaced.id if replaced else None)
        history.add_dataset(connection, dataset, samples)
    return dataset


def _check_replacement(new: DatasetRecord, old: DatasetRecord, reading: Reading) -> None:
    described = (new.source, new.licence) in ((old.source, old.licence), (None, None))
    if new.checksum == old.checksum and described:
        raise Conflict(f'These counts are already here, as dataset "{old.name}". Nothing was imported.')
    kept = {name_key(population.name) for population in new.populations}
    if gone := [population.name for population in old.populations if name_key(population.name) not in kept]:
        reading.intake.findings.note(f'All of "{old.name}" is replaced, so its counts for {listed(gone)} go too.')


def _free_name(name: str, datasets: list[DatasetRecord], *, chosen: bool) -> str:
    taken = {name_key(dataset.name) for dataset in datasets}
    if chosen and name_key(name) in taken:
        raise Conflict(f'There is a dataset "{name}" already. Give another --name, or --replaces {name}.', field="name")
    candidates = itertools.chain([name], (f"{name}-{n}" for n in itertools.count(2)))
    return next(candidate for candidate in candidates if name_key(candidate) not in taken)


def _note_pools(block: Block, reading: Reading) -> None:
    names = reading.populations
    if len(block.kinds) > 1 and not any("\t" in alleles for alleles in block.loci.alleles):
        reading.intake.findings.note("Each locus has one allele, which is then all of its total. Are rows missing?")
    # Every pair of populations is compared, so the more there are, the fewer loci are used.
    some = min(SAMPLE_LOCI, 2_000_000 // len(names) ** 2)
    if len(names) > 1 and some:
        table = unpacked([Part(block.loci.at(range(min(some, len(block.kinds)))), list(range(len(names))))], names)
        firsts: dict[bytes, str] = {}
        for pool, name in enumerate(names):
            twin = firsts.setdefault(table.counts[:, pool].tobytes(), name)
            if twin != name and np.count_nonzero(table.counts[:, pool]) > len(table.loci):
                reading.intake.findings.note(f'"{name}" has the same counts as "{twin}". Neither lends to the other.')
            if parts := parts_of(table, pool):
                reading.intake.findings.note(
                    f'"{name}" is the sum of {listed(names[at] for at in parts)}. It is kept, and never lends to them.'
                )
