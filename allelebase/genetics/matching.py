"""The probability that another person has the same genotype at a locus."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from allelebase.arrays import Floats, Ints
from allelebase.genetics.posterior import Marginals

# The probabilities of sharing 0, 1 and 2 alleles by descent.
RELATIONSHIPS = {
    "unrelated": (1.0, 0.0, 0.0),
    "parent-child": (0.0, 1.0, 0.0),
    "sibling": (0.25, 0.5, 0.25),
    "half-sibling": (0.5, 0.5, 0.0),
    "cousin": (0.75, 0.25, 0.0),
}


class Zygosity(IntEnum):
    heterozygous = 0
    homozygous = 1
    dropout = 2


class Genotypes(NamedTuple):
    """Where there is one distinct allele, `second` repeats `first`."""

    zygosity: Ints
    first: Marginals
    second: Marginals


class Frequencies(NamedTuple):
    """p, q and their product, or the means of these three. The formulas need nothing else."""

    p: Floats
    q: Floats
    pq: Floats


def match_probability(zygosity: Ints | int, frequencies: Frequencies, theta: float, relationship: str) -> Floats:
    """k₀Z₂ + k₁Z₁ + k₂, where Zₙ is the chance that n alleles not shared by descent also match.

    Z₂ is Balding and Nichols's (1994), which is equation 4.10 of NRC II. With a possible drop-out it is
    the 2p rule, at p corrected for θ, and any allele shared by descent is taken to match.
    """
    p, q, pq = frequencies
    rest = 1 - theta
    two_draws = (1 + theta) * (1 + 2 * theta)
    z2 = np.choose(
        zygosity,
        [
            2 * (theta**2 + theta * rest * (p + q) + rest**2 * pq) / two_draws,
            (6 * theta**2 + 5 * theta * rest * p + rest**2 * pq) / two_draws,
            2 * (theta + rest * p),
        ],
    )
    z1 = np.choose(
        zygosity,
        [(2 * theta + rest * (p + q)) / (2 * (1 + theta)), (2 * theta + rest * p) / (1 + theta), np.ones_like(p)],
    )
    k0, k1, k2 = RELATIONSHIPS[relationship]
    return np.asarray(k0 * np.minimum(z2, 1) + k1 * np.minimum(z1, 1) + k2)


class Conditioned(NamedTuple):
    """The posterior once the profile in hand is counted too: a Dirichlet of total `strength`."""

    weight: Floats
    first: Floats
    second: Floats
    strength: Floats


def conditioned(genotypes: Genotypes, theta: float) -> tuple[Conditioned, Conditioned]:
    """A mixture of two Dirichlets, in which the genotype adds one gene copy or two.

    P(ab) ∝ pq adds two. P(aa) = θp + (1 − θ)p² adds one or two. An allele with a drop-out adds one.
    """
    a, b = genotypes.first.alpha, genotypes.second.alpha
    strength = genotypes.first.total + genotypes.first.strength
    homozygous = genotypes.zygosity == Zygosity.homozygous
    of_homozygote = theta / (theta + (1 - theta) * (a + 1) / (strength + 1))
    one_copy = np.where(homozygous, of_homozygote, genotypes.zygosity == Zygosity.dropout)
    return (
        Conditioned(one_copy, a + 1, b + 1, strength + 1),
        Conditioned(1 - one_copy, a + 1 + homozygous, b + 1 + homozygous, strength + 2),
    )


def frequencies_by(rule: str, genotypes: Genotypes, theta: float) -> Frequencies:
    """`bayes` gives the means that make the result E[P(G)·Z] / E[P(G)]; the others plug in a frequency."""
    same = genotypes.zygosity != Zygosity.heterozygous
    if rule == "bayes":
        means = sum(
            weight * np.array([a / total, b / total, a * (b + same) / (total * (total + 1))])
            for weight, a, b, total in conditioned(genotypes, theta)
        )
        return Frequencies(*np.asarray(means))
    copies, total = np.array([genotypes.first.copies, genotypes.second.copies]), genotypes.first.total
    if rule == "nrc2":
        p, q = np.minimum(np.maximum(copies, 5) / total, 1)
    else:
        p, q = (copies + np.where(genotypes.zygosity == Zygosity.homozygous, 4, 2)) / (total + 4)
    return Frequencies(p, q, p * q)
