"""The repeat ladder: an allele is likelier when the lengths next to it occur."""

import functools

import numpy as np

from allelebase.arrays import Floats, Ints
from allelebase.genetics.counts import CountTable
from allelebase.genetics.labels import Kind, repeat_label


def seen_neighbours(table: CountTable, own: Ints) -> Floats:
    """For each allele, how many of the two rungs beside it the population has: 0, 1 or 2."""
    repeats = np.flatnonzero(table.kinds == Kind.repeat.value).tolist()
    if not repeats:
        return np.zeros(len(own))
    pairs = np.hstack([_adjacent(tuple(table.alleles_at(i))) + table.starts[i] for i in repeats])
    return np.bincount(pairs.ravel(), own[pairs[::-1].ravel()] > 0, len(own)).astype(float)


@functools.lru_cache(maxsize=4096)
def _adjacent(alleles: tuple[str, ...]) -> Ints:
    """Pairs one repeat apart. That is 1 for repeat numbers and 2 to 6 for sizes: whichever links the most."""
    tenths = {
        round(10 * float(allele)): at
        for at, allele in enumerate(alleles)
        if allele[0].isdigit() and repeat_label(allele) == allele
    }
    ladders = (
        [(at, tenths[length + step]) for length, at in tenths.items() if length + step in tenths]
        for step in range(10, 70, 10)
    )
    return np.array(max(ladders, key=len), np.int64).reshape(-1, 2).T
