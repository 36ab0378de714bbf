"""A match result is its own receipt: it holds all that is needed to work it out again."""

import math
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from allelebase import limits
from allelebase.arrays import Floats
from allelebase.errors import invalid
from allelebase.genetics.match_bound import log_upper_bound
from allelebase.genetics.matching import Frequencies, Genotypes, Zygosity, frequencies_by, match_probability
from allelebase.genetics.posterior import Marginals
from allelebase.service.estimates import Status
from allelebase.service.parameters import Allele, Lenders, Locus, Population, Prior
from allelebase.signatures import Value

Rule = Literal["bayes", "nrc2", "size-bias"]
Relationship = Literal["unrelated", "parent-child", "sibling", "half-sibling", "cousin"]
Level = Annotated[float, Meta(ge=0.5, le=0.999, description="The probability that the bound holds.")]
Theta = Annotated[float, Meta(ge=0, lt=1, description="The coancestry coefficient θ.")]
Profile = Annotated[
    dict[Locus, list[Allele]],
    Meta(
        max_length=limits.PROFILE_LOCI,
        description='Two alleles a locus. "?" as the second marks a possible drop-out.',
        examples=[{"TH01": ["6", "9.3"], "D21S11": ["29", "29"]}],
    ),
]
Copies = Annotated[int, Meta(ge=0, le=10**15)]
Weight = Annotated[float, Meta(ge=1e-300, le=1e18)]
DROPOUT = "?"


class AlleleUsed(Value, frozen=True):
    """`probability` is the one that the rule used. `unseen` flags an allele that this population lacks."""

    allele: str
    status: Status
    unseen: bool
    count: Copies
    pseudocount: Weight
    probability: float


class LocusMatch(Value, frozen=True):
    locus: str
    genotype: Literal["heterozygous", "homozygous", "dropout"]
    total: Copies
    strength: Weight
    alleles: Annotated[list[AlleleUsed], Meta(min_length=1, max_length=2)]
    match_probability: float
    likelihood_ratio: float


class Bound(Value, frozen=True):
    """The match probability is at most this, with probability `level`."""

    level: Level
    match_probability: float | None
    log10_likelihood_ratio: float


class PopulationMatch(Value, frozen=True, kw_only=True):
    """A probability or ratio beyond the range of floating point is null; its logarithm never is."""

    population: Population
    match_probability: float | None
    likelihood_ratio: float | None
    log10_likelihood_ratio: float
    most_cautious: bool = False
    bound: Bound | None = None
    loci: Annotated[list[LocusMatch], Meta(min_length=1, max_length=limits.PROFILE_LOCI)] | None = None


class Sensitivity(Value, frozen=True):
    rule: Rule
    prior: str | None
    theta: float
    match_probability: float | None
    log10_likelihood_ratio: float


class Match(PopulationMatch, frozen=True, kw_only=True):
    """With several populations, this is the most cautious one's result, and `populations` has them all."""

    revision: int
    rule: Rule
    theta: Theta
    relationship: Relationship
    prior: Prior
    software: str
    sample: str | None = None
    profile: Profile | None = None
    lenders: Lenders | None = None
    left_out: dict[str, str] | None = None
    populations: Annotated[list[PopulationMatch], Meta(min_length=1, max_length=100)] | None = None
    sensitivity: list[Sensitivity] | None = None
    datasets: dict[str, str] | None = None
    approximate: bool = False


class Matches(Value, frozen=True):
    revision: int
    results: list[Match]
    notes: list[str]


def from_log10(log10: float) -> float | None:
    return 10**log10 if abs(log10) < 300 else None


def bound_of(genotypes: Genotypes, theta: float, relationship: str, level: float) -> Bound:
    log10 = log_upper_bound(genotypes, theta, relationship, level) / math.log(10)
    return Bound(level, from_log10(log10), -log10)


def recomputed(receipt: Match, result: PopulationMatch) -> tuple[Floats, Frequencies, Bound | None]:
    """Each locus's match probability and frequencies, and the bound, from counts and pseudo-counts alone."""
    if not (loci := result.loci):
        raise invalid("receipt", "it has no loci, so it is a summary. Match that profile again to get a receipt.")
    for locus in loci:
        counted, borrowed = sum(a.count for a in locus.alleles), max(a.pseudocount for a in locus.alleles)
        alleles = 2 if locus.genotype == "heterozygous" else 1
        if not locus.total or counted > locus.total or borrowed >= locus.strength or len(locus.alleles) != alleles:
            raise invalid("receipt", f"its figures for {locus.locus} contradict each other, so it was altered.")

    def side(nth: int) -> Marginals:
        rows = [(at.alleles[nth].count, at.total, at.alleles[nth].pseudocount, at.strength, True) for at in loci]
        return Marginals(*map(np.array, zip(*rows, strict=True)))

    genotypes = Genotypes(np.array([Zygosity[locus.genotype] for locus in loci]), side(0), side(-1))
    frequencies = frequencies_by(receipt.rule, genotypes, receipt.theta)
    chances = match_probability(genotypes.zygosity, frequencies, receipt.theta, receipt.relationship)
    return (
        chances,
        frequencies,
        result.bound and bound_of(genotypes, receipt.theta, receipt.relationship, result.bound.level),
    )
