"""Telling from counts alone that two populations share people, so that neither lends to the other."""

import math

import numpy as np
from scipy.special import betainc, gammainc

from allelebase.arrays import Flags, Floats, Ints
from allelebase.bayes.beta import log_choose
from allelebase.genetics.counts import CountTable

TOO_CLOSE = 1e-4
TOO_NESTED = 0.05
# Pools are published with corrections that their parts lack, so sums may miss by this share.
POOL_SLACK = 0.02


def sharing(table: CountTable, population: int, others: Ints) -> dict[int, str]:
    """Those of `others` that share people with the population, each with the reason."""
    own, theirs, own_total, their_total = _shared_counts(table, population, others)
    reasons = dict.fromkeys(
        others[
            (_closeness(own, theirs, own_total, their_total) < TOO_CLOSE) | _has_a_copied_locus(table, own, theirs)
        ].tolist(),
        "its counts are closer to this population's than independent samples can be",
    )
    excess, shortfall = np.maximum(own - theirs, 0).sum(axis=0), np.maximum(theirs - own, 0).sum(axis=0)
    for at in np.flatnonzero((excess < POOL_SLACK * own.sum(axis=0)) & (shortfall > 0)).tolist():
        nested = not excess[at] and _nesting_chance(own[:, at], theirs[:, at], own_total[:, at], their_total[:, at])
        if (nested and nested < TOO_NESTED) or population in parts_of(table, others[at]):
            reasons[int(others[at])] = "it is a pool that holds this population"
    inside = np.flatnonzero((shortfall < POOL_SLACK * theirs.sum(axis=0)) & (excess > 0)).tolist()
    parts = parts_of(table, population) if inside else []
    for at in inside:
        nested = not shortfall[at] and _nesting_chance(theirs[:, at], own[:, at], their_total[:, at], own_total[:, at])
        if (nested and nested < TOO_NESTED) or others[at] in parts:
            reasons[int(others[at])] = "its people are among this population's"
    return reasons


def parts_of(table: CountTable, pool: int) -> list[int]:
    """Two or more populations whose counts add up to this one's, or none."""
    typed = table.totals[:, pool] > 0
    smaller = np.flatnonzero(
        (table.totals[typed].sum(axis=0) < table.totals[:, pool].sum()) & typed @ table.totals.astype(bool)
    )
    if len(smaller) < 2:
        return []
    rows = typed[table.locus_of]
    whole, counts = table.counts[rows, pool], table.counts[:, smaller][rows]
    fits = np.maximum(counts - whole[:, None], 0).sum(axis=0) < POOL_SLACK * counts.sum(axis=0)
    candidates, counts = smaller[fits], counts[:, fits]
    # With few alleles, some sum of populations matches by chance.
    if len(candidates) < 2 or np.count_nonzero(whole) < len(candidates) + 2:
        return []
    _, distinct = np.unique(counts, axis=1, return_index=True)
    candidates, counts = candidates[np.sort(distinct)], counts[:, np.sort(distinct)]
    taken = _subset_that_adds_up(counts, whole)
    missed = np.abs(counts[:, taken].sum(axis=1) - whole).sum()
    # Independent samples of the right total size would miss by about the root of each count.
    matches = missed <= min(POOL_SLACK * whole.sum(), 0.2 * np.sqrt(whole).sum())
    return candidates[taken].tolist() if matches and len(taken) > 1 else []


def _subset_that_adds_up(counts: Ints, whole: Ints) -> list[int]:
    """By least squares. A column that is itself a sum of smaller ones is passed over for them."""
    scale = 1 / np.sqrt(whole + 1.0)
    order = counts.sum(axis=0).argsort(kind="stable")
    columns = counts[:, order] * scale[:, None]
    novelty = np.abs(np.diag(np.linalg.qr(columns, mode="r")))
    independent = novelty > 1e-8 * np.linalg.norm(columns, axis=0)
    weights = np.linalg.lstsq(columns[:, independent], whole * scale)[0]
    return sorted(order[independent][weights > 0.5].tolist())


def distances(table: CountTable, population: int, others: Ints) -> Floats:
    """Mean squared difference of frequencies, each over its pooled frequency; infinite with no shared locus."""
    own, theirs, own_total, their_total = _shared_counts(table, population, others)
    p, q = own / np.maximum(own_total, 1), theirs / np.maximum(their_total, 1)
    alleles = np.count_nonzero(p + q, axis=0)
    squares = ((p - q) ** 2 / np.maximum(p + q, 1e-300)).sum(axis=0)
    return np.where(alleles > 0, (squares + 1e-6) / np.maximum(alleles, 1), np.inf)


def _shared_counts(table: CountTable, population: int, others: Ints) -> tuple[Floats, Floats, Floats, Floats]:
    """Counts and totals, a column for each of `others`, and zero wherever either side is untyped."""
    own_total = table.totals[table.locus_of, population, None].astype(float)
    their_total = table.totals[:, others].astype(float)[table.locus_of]
    own_typed, they_typed = own_total > 0, their_total > 0
    own, theirs = table.counts[:, population, None].astype(float), table.counts[:, others].astype(float)
    return own * they_typed, theirs * own_typed, own_total * they_typed, their_total * own_typed


def _closeness(own: Floats, theirs: Floats, own_total: Floats, their_total: Floats) -> Floats:
    """The lower tail of chi-square for homogeneity, over the alleles common enough for it to hold."""
    both = np.maximum(own_total + their_total, 1)
    pooled = (own + theirs) / both
    usable = (pooled * np.minimum(own_total, their_total) >= 1) & (pooled < 1)
    spread = np.where(usable, pooled * own_total * their_total * both, np.inf)
    statistic = ((own * their_total - theirs * own_total) ** 2 / spread).sum(axis=0)
    freedom = ((1 - pooled) * usable).sum(axis=0)
    return np.where(freedom > 0.01, gammainc(np.maximum(freedom, 0.01) / 2, statistic / 2), 1.0)


def _has_a_copied_locus(table: CountTable, own: Floats, theirs: Floats) -> Flags:
    """Independent samples have the same count x with a chance of about 1/√(4πx); a locus's largest comes free."""
    same = table.per_locus(np.abs(own - theirs)) == 0
    surprise = np.log1p(4 * np.pi * own.max(axis=1, initial=0)) / 2
    at_locus = table.per_locus(surprise) - np.maximum.reduceat(surprise, table.starts[:-1]) if table.loci else surprise
    typed = table.per_locus(theirs) > 0
    return np.asarray((same & typed)[at_locus > np.log(max(len(table.loci), 1) / TOO_CLOSE)].any(axis=0))


def _nesting_chance(part: Floats, whole: Floats, part_total: Floats, whole_total: Floats) -> float:
    """The chance that an independent sample has no count above the larger one's, and as many equal to it.

    A pool has exactly its part's count wherever the rest of it lacks an allele. Fisher's method joins the two.
    """
    both = (part + whole)[whole > 0]
    share = (part_total / np.maximum(part_total + whole_total, 1))[whole > 0]
    half = np.floor(both / 2)
    none_above = float(betainc(both - half, half + 1, 1 - share).prod())
    ties_expected = np.exp(log_choose(both, half) + half * np.log(share * (1 - share)))[both == 2 * half].sum()
    ties = np.count_nonzero((part == whole)[whole > 0])
    product = max(none_above * (float(gammainc(ties, ties_expected)) if ties else 1), 1e-300)
    return product * (1 - math.log(product))
