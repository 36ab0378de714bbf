"""The posterior at a locus is Dirichlet(counts + pseudo-counts); one allele's is its Beta marginal."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv

from allelebase.arrays import Floats, Ints
from allelebase.bayes.beta import quantile
from allelebase.genetics.counts import CountTable
from allelebase.genetics.priors import Pseudocounts

OTHER = -1


class Marginals(NamedTuple):
    """An entry for each allele asked about. One that is not listed gets the whole of `other`."""

    copies: Ints
    total: Ints
    pseudocount: Floats
    strength: Floats
    listed: Ints

    @property
    def alpha(self) -> Floats:
        return self.copies + self.pseudocount

    @property
    def beta(self) -> Floats:
        return (self.total - self.copies) + (self.strength - self.pseudocount)

    @property
    def mean(self) -> Floats:
        return self.alpha / (self.total + self.strength)


def marginals(table: CountTable, population: int, prior: Pseudocounts, loci: Ints, rows: Ints) -> Marginals:
    """For the alleles in `rows` of the table, at `loci`. A row of OTHER stands for any unlisted allele."""
    pseudocount = prior.alleles[rows]
    listed = (rows != OTHER) & (pseudocount > 0)
    return Marginals(
        table.counts[rows, population] * listed,
        table.totals[loci, population],
        np.where(listed, pseudocount, prior.other[loci]),
        (table.per_locus(prior.alleles) + prior.other)[loci],
        listed,
    )


def credible_limits(alpha: Floats, beta: Floats, level: float, around: Floats | None) -> Floats:
    """Rows of lower and upper equal-tailed limits.

    A very skewed Beta's interval can miss its mean; given `around`, it is stretched that far.
    """
    limits = quantile(alpha, beta, np.array([[(1 - level) / 2], [(1 + level) / 2]]))
    if around is not None:
        np.minimum(limits[0], around, out=limits[0])
        np.maximum(limits[1], around, out=limits[1])
    return limits


def filtering_allele_frequency(count: Ints, total: Ints) -> Floats:
    """gnomAD's faf95: the 5% quantile of Gamma(count) over the total, and 0 for a count of 0 or 1."""
    return np.asarray(gammaincinv(np.maximum(count, 1), 0.05) / total * (count > 1))
