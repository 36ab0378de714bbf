"""The learned prior: pseudo-counts borrowed from the populations that resemble this one.

docs/learned-prior.md gives the model in full. A pseudo-count is a weighted sum of ingredients:
each lender's frequency, their average, its square root, a constant, and the repeat ladder. The weights
maximise the leave-one-out likelihood of the population's own gene copies. A locus at which the lenders
turn out to be wrong then has its strength lowered.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from allelebase.arrays import Flags, Floats, Ints
from allelebase.genetics.counts import CountTable
from allelebase.genetics.labels import Kind
from allelebase.genetics.ladder import seen_neighbours
from allelebase.genetics.lenders import Lenders, choose_lenders
from allelebase.genetics.newton import maximise
from allelebase.genetics.priors import Pseudocounts

# A lender typed in this many gene copies counts half as much as a very large one.
HALF_TRUST = 100
# The penalty on the weights: lenders' shares, each other ingredient's share, and the expected strength.
LENDER_CONCENTRATION = 6.0
INGREDIENT_CONCENTRATION = 0.3
STRENGTH_SCALE = 300
# No two samples are taken to be of populations closer than this Fst.
LEAST_DRIFT = 0.0005
# Nor are the weights exact: their error adds this, over the number of alleles that they were fitted on.
FIT_VARIANCE = 0.1
# Below this, a 95% interval would end under its own mean.
LEAST_PSEUDOCOUNT = 0.01
MULTIPLIERS = 2.0 ** np.array([1, 0, -1, -2, -4, -6, -8, -10])
OUTLIER_LOG_ODDS = 10

SHARED = ("average", "root_of_average", "flat", "ladder", "new")
ALONE = ("flat", "ladder", "new")
ALONE_VARIANT = ("ref", "alt")
_REF_AND_ALT = np.eye(2)


@dataclass(frozen=True)
class Fit:
    """The weights for one population and one kind of locus."""

    population: int
    kind: Kind
    loci: int
    lenders: Lenders
    in_pool: Floats
    lender_weights: Floats
    shared_weights: Floats
    alone_weights: Floats
    log_multiplier_shares: Floats


class _Ingredients(NamedTuple):
    frequencies: Floats  # alleles × populations, each scaled by its trust
    trust: Floats  # loci × populations
    shared: Floats  # alleles × the first four of SHARED
    classes: Floats  # alleles at each locus that the population or a lender has
    known: Flags  # alleles that a lender has
    lent: Flags  # loci at which the lenders have something to say


def fit(table: CountTable, population: int, allowed: Ints, kind: Kind) -> Fit:
    """Fit on a table of loci of one kind, each of them typed in the population."""
    lenders, own = choose_lenders(table, population, allowed), table.counts[:, population]
    in_pool = np.zeros(len(table.populations))
    in_pool[lenders.pooled] = 1
    parts = _ingredients(table, own, in_pool, kind)
    alone = _alone_weights(table, population, parts, kind)

    def fitted_on(used: Flags) -> tuple[Fit, Floats]:
        weights = _lent_weights(table, population, lenders, parts._replace(lent=used), kind)
        found = Fit(population, kind, len(table.loci), lenders, in_pool, *weights, alone, np.zeros(len(MULTIPLIERS)))
        return found, _multiplier_likelihoods(table, own, *_borrowed(parts, found))[0]

    found, likelihoods = fitted_on(parts.lent)
    # A few loci at which the lenders are plainly wrong should not weaken the prior at all the rest.
    outliers = parts.lent & (likelihoods.max(axis=1) - likelihoods[:, 1] > OUTLIER_LOG_ODDS)
    if 0 < outliers.sum() <= parts.lent.sum() / 5:
        found, likelihoods = fitted_on(parts.lent & ~outliers)
    return replace(found, log_multiplier_shares=np.log(_multiplier_shares(likelihoods[parts.lent])))


def pseudocounts(table: CountTable, found: Fit) -> Pseudocounts:
    """Apply a fit to any loci of its kind."""
    own = table.counts[:, found.population]
    parts = _ingredients(table, own, found.in_pool, found.kind)
    alleles, other = _borrowed(parts, found)

    # The multiplier that gives the same posterior mean as averaging over all of MULTIPLIERS would.
    logs, strengths, copies = _multiplier_likelihoods(table, own, alleles, other)
    logs += found.log_multiplier_shares
    weights = np.exp(logs - np.maximum.reduce(logs, 1, keepdims=True)) / (strengths + copies)
    multiplier = np.vecdot(weights, MULTIPLIERS) / np.add.reduce(weights, 1)
    alleles *= multiplier[table.locus_of]

    pool_weight = float(found.shared_weights[0] + found.shared_weights[1])
    shares = parts.trust * (found.lender_weights + pool_weight / _row_sums(parts.trust))
    shares /= _row_sums(shares)
    if not parts.lent.all():
        columns, fresh = _alone_columns(table, parts, found.kind)
        alleles = np.where(parts.lent[table.locus_of], alleles, np.vecdot(columns, found.alone_weights))
        other = np.where(parts.lent, other, np.vecdot(fresh, found.alone_weights))
        shares[~parts.lent] = 0
    if found.kind != Kind.variant:
        other = np.maximum(other, LEAST_PSEUDOCOUNT)
        # An allele that only a non-lender has is, to this population, one more member of `other`.
        strangers = ~parts.known & (own == 0)
        alleles = np.where(strangers, (other / (table.sizes - parts.classes + 1))[table.locus_of], alleles)
    return Pseudocounts(np.maximum(alleles, LEAST_PSEUDOCOUNT), other, shares)


def _row_sums(matrix: Floats) -> Floats:
    return np.asarray(np.add.reduce(matrix, 1, keepdims=True, initial=1e-300))


def _ingredients(table: CountTable, own: Ints, in_pool: Floats, kind: Kind) -> _Ingredients:
    per_copy = in_pool / (table.totals + HALF_TRUST)
    frequencies = table.counts * per_copy[table.locus_of]
    shared = np.zeros((len(own), 4))
    shared[:, 0] = average = np.add.reduce(frequencies, 1)
    shared[:, 1] = np.sqrt(average)
    known = average > 0
    shared[:, 2] = present = True if kind == Kind.variant else known | (own > 0)
    if kind == Kind.repeat:
        shared[:, 3] = seen_neighbours(table, own) * present
    sums = table.per_locus(shared)
    lent, classes = sums[:, 0] > 0, sums[:, 2]
    if kind == Kind.variant and not known.all():
        # Lenders that lack a variant which this population has would only shrink it away.
        lent &= table.per_locus(own * ~known) == 0
    if kind == Kind.repeat:
        sums[:, 3] = 2 * classes
    shared /= (sums + 1e-300)[table.locus_of]
    return _Ingredients(frequencies, table.totals * per_copy, shared, classes, known, lent)


def _fresh(parts: _Ingredients, kind: Kind) -> Floats:
    """The ingredient of `other`: loci with more alleles have more of them still unseen."""
    return np.zeros(len(parts.classes)) if kind == Kind.variant else np.maximum(parts.classes - 0.5, 0.5)


def _borrowed(parts: _Ingredients, found: Fit) -> tuple[Floats, Floats]:
    alleles = np.vecdot(parts.frequencies, found.lender_weights) + np.vecdot(parts.shared, found.shared_weights[:4])
    return alleles, _fresh(parts, found.kind) * found.shared_weights[4]


def _alone_columns(table: CountTable, parts: _Ingredients, kind: Kind) -> tuple[Floats, Floats]:
    """The ingredients of a locus without lenders, for its alleles and for its `other`."""
    if kind == Kind.variant:
        return _REF_AND_ALT[np.arange(len(table.alleles)) & 1], np.zeros((len(table.loci), 2))
    each = parts.shared[:, 2:] * parts.classes[table.locus_of, None]
    return np.column_stack([each, np.zeros(len(each))]), np.outer(_fresh(parts, kind), [0, 0, 1])


def _leave_one_out(
    table: CountTable, population: int, columns: Floats, fresh: Floats, known: Flags, used: Flags
) -> tuple[Floats, Floats, Floats]:
    """Terms w·log(c + m·u) of Σ x·log((x − 1 + α) / (n − 1 + Σα)), as the arrays w, c and m.

    Leaving out the one copy of an allele that no lender has makes it a draw from `other`.
    """
    x, n = table.counts[:, population].astype(float), table.totals[used, population]
    seen = (x > 0) & used[table.locus_of]
    numerators = np.where(((x == 1) & ~known)[:, None], fresh[table.locus_of], columns)[seen]
    denominators = (table.per_locus(columns) + fresh)[used]
    return np.r_[x[seen], -n], np.r_[x[seen], n] - 1, np.vstack([numerators, denominators])


def _lent_weights(
    table: CountTable, population: int, lenders: Lenders, parts: _Ingredients, kind: Kind
) -> tuple[Floats, Floats]:
    nearest = len(lenders.nearest)
    columns = np.c_[parts.frequencies[:, lenders.nearest], parts.shared, np.zeros(len(parts.shared))]
    fresh = np.zeros((len(table.loci), nearest + len(SHARED)))
    fresh[:, -1] = _fresh(parts, kind)
    w, c, m = _leave_one_out(table, population, columns, fresh, parts.known, parts.lent)

    # A Dirichlet penalty on the weights' shares, which favours near lenders, and an exponential on their sum.
    likeness = (lenders.distances.min(initial=1) / lenders.distances) ** 4
    shapes = np.r_[LENDER_CONCENTRATION * likeness / likeness.sum(), [INGREDIENT_CONCENTRATION] * len(SHARED)]
    active = np.r_[[True] * (nearest + 3), kind == Kind.repeat, kind != Kind.variant]
    shapes, size = shapes[active] + 1e-3, active.sum()
    weights = np.zeros(len(active))
    weights[active] = maximise(
        np.r_[w, shapes, 1 - shapes.sum()],
        np.r_[c, np.zeros(size + 1)],
        np.vstack([m[:, active], np.eye(size), np.ones(size)]),
        rates=np.full(size, 1 / STRENGTH_SCALE),
        start=np.r_[10 * shapes[:-1], 0.01],
    )

    # What is borrowed can be no surer than the lenders' own samples, and drift, allow.
    lender_weights = np.zeros(len(table.populations))
    lender_weights[lenders.nearest] = weights[:nearest]
    if len(lenders.pooled):
        copies = table.totals.sum(axis=0) / np.maximum(np.count_nonzero(table.totals, axis=0), 1)
        trust = (copies / (copies + HALF_TRUST))[lenders.pooled]
        lent = trust * (lender_weights[lenders.pooled] + weights[nearest : nearest + 2].sum() / trust.sum())
        strength = lent.sum() + weights[nearest + 2]
        variance = ((lent / strength) ** 2 / copies[lenders.pooled]).sum() + LEAST_DRIFT
        variance += FIT_VARIANCE / max(int((parts.known & parts.lent[table.locus_of]).sum()), 1)
        scale = min(1, 1 / (variance * strength))
        lender_weights *= scale
        weights[:-1] *= scale
    return lender_weights, weights[nearest:]


def _alone_weights(table: CountTable, population: int, parts: _Ingredients, kind: Kind) -> Floats:
    if kind == Kind.variant:
        columns, fresh = _alone_columns(table, parts, kind)
        expected = np.array([0.5, 0.5])
    else:
        # Fitted as though no other population existed, so that the weights do not depend on any.
        table = table.of_rows(table.counts[:, population] > 0)
        nobody = np.zeros(len(table.populations))
        columns, fresh = _alone_columns(table, _ingredients(table, table.counts[:, population], nobody, kind), kind)
        expected = np.array([0.3, 0.1, 0.05])
    known, everywhere = np.full(len(columns), kind == Kind.variant), np.ones(len(table.loci), bool)
    w, c, m = _leave_one_out(table, population, columns, fresh, known, everywhere)
    size = len(expected)
    return maximise(
        np.r_[w, np.ones(size)], np.r_[c, np.zeros(size)], np.vstack([m, np.eye(size)]), 1 / expected, expected
    )


def _multiplier_likelihoods(
    table: CountTable, own: Ints, alleles: Floats, other: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each locus's Dirichlet-multinomial log likelihood and strength under each multiplier, and its total."""
    scaled = np.maximum(alleles, 1e-290)[:, None] * MULTIPLIERS
    strengths = (table.per_locus(alleles) + other + 1e-290)[:, None] * MULTIPLIERS
    copies = table.per_locus(own)[:, None]
    logs = table.per_locus(gammaln(scaled + own[:, None]) - gammaln(scaled))
    return logs + gammaln(strengths) - gammaln(strengths + copies), strengths, copies


def _multiplier_shares(log_likelihoods: Floats) -> Floats:
    """How often each multiplier is the right one, by EM, with one more locus spread evenly over them all."""
    likelihoods = np.exp(log_likelihoods - log_likelihoods.max(axis=1, keepdims=True))
    shares = np.full(len(MULTIPLIERS), 1 / len(MULTIPLIERS))
    for _ in range(25):
        shares = (shares * (1 / (likelihoods @ shares) @ likelihoods) + 1 / len(shares)) / (len(likelihoods) + 1)
    return np.round(shares, 9)
