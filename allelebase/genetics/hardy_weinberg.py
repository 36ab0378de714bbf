"""The exact test of Hardy-Weinberg proportions (Levene 1949; Guo and Thompson 1992).

Given the allele counts, a table of genotypes has probability proportional to 1 / (2^homozygotes · Π nᵢⱼ!).
The p-value is the probability of all tables that are no likelier than the one seen.
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from allelebase.arrays import Floats, Ints
from allelebase.genetics.packing import GenotypeCounts

MOST_ALLELES = 200
MOST_PEOPLE = 20_000_000
_TIE = 1e-7


class ExactTest(NamedTuple):
    """With two alleles every table is summed: `permutations` is 0 and so is the standard error."""

    p_value: float
    standard_error: float
    permutations: int


def exact_test(genotypes: GenotypeCounts, permutations: int) -> ExactTest:
    copies: Counter[str] = Counter()
    for (first, second), people in genotypes.items():
        copies[first] += people
        copies[second] += people
    counts = sorted(copies.values())
    seen = -sum(math.lgamma(n + 1) + (a == b) * n * math.log(2) for (a, b), n in sorted(genotypes.items()))
    threshold = seen + _TIE + 1e-14 * abs(seen)
    if len(counts) == 2:
        logs = _all_tables(*counts)
        weights = np.exp(logs - logs.max())
        return ExactTest(float(weights[logs <= threshold].sum() / weights.sum()), 0.0, 0)
    random = np.random.RandomState(0)  # the one generator whose streams NumPy keeps
    batches = np.diff([*range(0, permutations, 20_000), permutations])
    as_extreme = sum(int((_random_tables(counts, size, random) <= threshold).sum()) for size in batches)
    # Counting the table seen among the permutations keeps the test valid, and the p-value above zero.
    p = (as_extreme + 1) / (permutations + 1)
    return ExactTest(p, math.sqrt(p * (1 - p) / permutations), permutations)


def _all_tables(rare: int, common: int) -> Floats:
    mixed = np.arange(rare % 2, rare + 1, 2)
    same = np.array([(rare - mixed) // 2, (common - mixed) // 2])
    return np.asarray(-gammaln(mixed + 1) - (gammaln(same + 1) + same * math.log(2)).sum(axis=0))


def _random_tables(counts: list[int], tables: int, random: np.random.RandomState) -> Floats:
    """The log weights of random pairings of all gene copies.

    Each table is drawn cell by cell, which is the same as shuffling but costs no more for more people.
    """

    def draw(good: Ints, bad: Ints, taken: Ints) -> Ints:
        result = np.zeros(tables, np.int64)
        at = np.flatnonzero((taken > 0) & (good > 0))
        result[at] = random.hypergeometric(good[at], bad[at], taken[at])
        return result

    log_factorial = gammaln(np.arange(max(counts) + 1) + 1)
    left = np.array(counts)[:, None].repeat(tables, axis=1)
    logs = np.zeros(tables)
    for allele in range(len(counts) - 1):
        people = left[allele:].sum(axis=0) // 2
        maternal = draw(people, people, left[allele])
        homozygotes = draw(maternal, people - maternal, left[allele] - maternal)
        logs -= log_factorial[homozygotes] + homozygotes * math.log(2)
        unpaired, partners = left[allele] - 2 * homozygotes, 2 * people - left[allele]
        for partner in range(len(counts) - 1, allele, -1):
            partners = partners - left[partner]
            pairs = draw(left[partner], partners, unpaired)
            logs -= log_factorial[pairs]
            left[partner] -= pairs
            unpaired -= pairs
    return np.asarray(logs - log_factorial[left[-1] // 2] - left[-1] // 2 * math.log(2))


def holm(p_values: list[float]) -> list[float]:
    """Holm's (1979) correction for making several tests."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(p, 1.0) for p in adjusted.tolist()]
