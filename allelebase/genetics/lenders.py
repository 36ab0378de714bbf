"""Choosing which populations lend to a prior."""

from dataclasses import dataclass

import numpy as np

from allelebase.arrays import Floats, Ints
from allelebase.genetics.counts import CountTable
from allelebase.genetics.overlap import distances, parts_of, sharing

MOST_WEIGHTED = 32
_TESTED_ALLELES = 4_000


@dataclass(frozen=True)
class Lenders:
    """All of `pooled` lend through their average. The `nearest` of them also get a weight each."""

    pooled: Ints
    nearest: Ints
    distances: Floats
    excluded: dict[int, str]


def choose_lenders(table: CountTable, population: int, allowed: Ints) -> Lenders:
    """`table` holds loci at which the population is typed."""
    candidates = allowed[(allowed != population) & table.totals[:, allowed].any(axis=0)]
    # Every n-th locus is plenty to show shared people, and keeps wide tables quick.
    budget = min(_TESTED_ALLELES, 200 * _TESTED_ALLELES // max(len(candidates), 1))
    table = table.of_loci(np.arange(len(table.loci)) % (len(table.alleles) // budget + 1) == 0)
    excluded = sharing(table, population, candidates)
    candidates = np.setdiff1d(candidates, list(excluded)).astype(int)
    distance = distances(table, population, candidates)
    order = distance.argsort(kind="stable")[:MOST_WEIGHTED]
    order = np.sort(order[np.isfinite(distance[order])])
    excluded |= _repeated(table, candidates[order])
    order = order[~np.isin(candidates[order], list(excluded))]
    pooled = np.setdiff1d(candidates, list(excluded)).astype(int)
    return Lenders(pooled, candidates[order], distance[order], excluded)


def _repeated(table: CountTable, lenders: Ints) -> dict[int, str]:
    """Lenders whose people already lend under other names: a pool yields to its parts, a part to a copy."""
    among = table.of_populations(lenders.tolist())
    names = among.populations
    reasons = {}
    for at in range(len(names)):
        if parts := parts_of(among, at):
            reasons[at] = f"it is the sum of {', '.join(names[part] for part in parts)}"
    remaining = [at for at in (-among.totals.sum(axis=0)).argsort(kind="stable").tolist() if at not in reasons]
    while len(remaining) > 1:
        largest = remaining.pop(0)
        for at in sharing(among, largest, np.array(remaining)):
            reasons[at] = f"it shares people with {names[largest]}"
            remaining.remove(at)
    return {int(lenders[at]): reason for at, reason in reasons.items()}
