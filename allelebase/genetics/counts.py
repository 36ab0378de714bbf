"""Counts of many loci in many populations, as one matrix."""

import zlib
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from allelebase.arrays import Flags, Ints, Numbers
from allelebase.genetics.labels import Kind

SAMPLE_LOCI = 2_000


@dataclass(frozen=True)
class CountTable:
    """A row for each allele and a column for each population. A locus is a run of rows.

    Locus i has rows starts[i] to starts[i + 1]. A variant locus has two, REF and then ALT.
    A total of zero means that the population was never typed there.
    """

    populations: Sequence[str]
    keys: list[str]
    loci: list[str]
    kinds: Ints
    starts: Ints
    alleles: list[str]
    counts: Ints
    sizes: Ints = field(init=False)
    locus_of: Ints = field(init=False)
    totals: Ints = field(init=False)

    def __post_init__(self) -> None:
        sizes = self.starts[1:] - self.starts[:-1]
        vars(self).update(sizes=sizes, locus_of=np.arange(len(sizes)).repeat(sizes), totals=self.per_locus(self.counts))

    def per_locus(self, values: Numbers) -> Numbers:
        """Sum values that belong to alleles over each locus."""
        return np.add.reduceat(values, self.starts[:-1], axis=0) if self.loci else values[:0]

    def rows(self, locus: int) -> slice:
        return slice(self.starts.item(locus), self.starts.item(locus + 1))

    def alleles_at(self, locus: int) -> list[str]:
        return self.alleles[self.rows(locus)]

    def is_among(self, keys: Container[str]) -> Flags:
        return np.array([key in keys for key in self.keys], bool)

    def rows_in_use(self) -> Flags:
        """Alleles that somebody has, and both of a variant's."""
        return np.asarray(self.counts.any(axis=1) | (self.kinds == Kind.variant)[self.locus_of])

    def of_populations(self, columns: Sequence[int]) -> "CountTable":
        return replace(self, populations=[self.populations[at] for at in columns], counts=self.counts[:, columns])

    def of_loci(self, wanted: Flags) -> "CountTable":
        return self if wanted.all() else self.of_rows(wanted[self.locus_of])

    def of_rows(self, wanted: Flags) -> "CountTable":
        sizes = np.bincount(self.locus_of[wanted], minlength=len(self.loci))
        loci = np.flatnonzero(sizes).tolist()
        return CountTable(
            self.populations,
            [self.keys[i] for i in loci],
            [self.loci[i] for i in loci],
            self.kinds[loci],
            run_starts(sizes[loci]),
            [self.alleles[i] for i in np.flatnonzero(wanted).tolist()],
            self.counts[wanted],
        )


def run_starts(sizes: Ints | Sequence[int]) -> Ints:
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, out=starts[1:])
    return starts


def sample_ranks(keys: Iterable[str]) -> Ints:
    """A fixed shuffle of loci. Those of lowest rank stand for the rest when there are too many to fit on."""
    checksums = np.fromiter(map(zlib.crc32, map(str.encode, keys)), np.uint32)
    return checksums * np.uint32(2_654_435_761)


def sampled(keys: Iterable[str], most: int = SAMPLE_LOCI) -> list[str]:
    distinct = sorted(set(keys))
    return [distinct[i] for i in np.sort(sample_ranks(distinct).argsort(kind="stable")[:most]).tolist()]
