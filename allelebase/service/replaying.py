"""Working a receipt out again, and setting it beside today's data."""

import math

import msgspec
import numpy as np

from allelebase.bayes.binomial import NAMED_SHAPES
from allelebase.errors import InvalidInput, NotFound
from allelebase.service.casework import Casework
from allelebase.service.parameters import Revision
from allelebase.service.receipts import DROPOUT, Bound, LocusMatch, Match, PopulationMatch, from_log10, recomputed
from allelebase.signatures import Value, checked


class ChangedCount(Value, frozen=True):
    population: str
    locus: str
    allele: str
    count_then: int
    total_then: int
    count_now: int
    total_now: int


class Replay(Value, frozen=True):
    """`agrees` says that the receipt's result follows from its own counts and pseudo-counts."""

    sample: str | None
    population: str
    revision: int
    agrees: bool
    match_probability: float | None
    log10_likelihood_ratio: float
    bound: Bound | None
    today: Match | None = None
    changed_counts: list[ChangedCount] | None = None
    not_today_because: str | None = None


@checked
def replay(receipt: Match) -> Replay:
    """Recompute a match result from what it records, with no database."""
    checks = [_check(receipt, result) for result in (receipt, *(receipt.populations or []))]
    _, log10, bound = checks[0]
    agrees = all(agreed for agreed, _, _ in checks)
    if sides := receipt.populations:
        cautious = min(sides, key=lambda side: side.log10_likelihood_ratio)
        agrees &= (cautious.population, cautious.loci) == (receipt.population, receipt.loci)
        agrees &= all(side.most_cautious == (side is cautious) for side in sides)
    return Replay(receipt.sample, receipt.population, receipt.revision, agrees, from_log10(-log10), log10, bound)


def _check(receipt: Match, result: PopulationMatch) -> tuple[bool, float, Bound | None]:
    """Whether one population's figures are as recorded, with its log10 likelihood ratio and bound."""
    chances, used, bound = recomputed(receipt, result)
    loci, log10 = result.loci or [], -float(np.log10(chances).sum())
    pairs = [
        (log10, result.log10_likelihood_ratio),
        (from_log10(log10), result.likelihood_ratio),
        (from_log10(-log10), result.match_probability),
        *zip(chances, (locus.match_probability for locus in loci), strict=True),
        *zip(1 / chances, (locus.likelihood_ratio for locus in loci), strict=True),
    ]
    alleles = [allele for locus in loci for allele in locus.alleles]
    for locus, both in zip(loci, zip(used.p, used.q, strict=True), strict=True):
        pairs += zip(both, (allele.probability for allele in locus.alleles), strict=False)
    pairs += ((allele.unseen, not allele.count) for allele in alleles)
    pairs += ((allele.status == "observed", allele.count > 0) for allele in alleles)
    if isinstance(receipt.prior, str) and (fixed := NAMED_SHAPES.get(receipt.prior)):
        pairs += ((allele.pseudocount, fixed) for allele in alleles)
    if bound and result.bound:
        pairs += zip(msgspec.structs.astuple(bound), msgspec.structs.astuple(result.bound), strict=True)
    same = all(math.isclose(now or 0, then or 0, rel_tol=1e-7) for now, then in pairs)
    return same and {locus.locus: _written(locus) for locus in loci} == receipt.profile, log10, bound


def _written(locus: LocusMatch) -> list[str]:
    return [locus.alleles[0].allele, DROPOUT if locus.genotype == "dropout" else locus.alleles[-1].allele]


class Replaying(Casework):
    @checked
    def replay(self, receipt: Match, revision: Revision | None = None) -> Replay:
        """Recompute a match result, and show what today's data would say and which counts changed."""
        then, results = replay(receipt), receipt.populations or [receipt]
        latest = self._at(revision).revision
        try:
            today = self.match(
                [result.population for result in results],
                receipt.profile,
                rule=receipt.rule,
                theta=receipt.theta,
                relationship=receipt.relationship,
                prior=receipt.prior,
                level=receipt.bound.level if receipt.bound else 0.95,
                revision=latest,
                lenders=receipt.lenders,
                bound=receipt.bound is not None,
            )
        except (NotFound, InvalidInput) as error:
            return msgspec.structs.replace(then, not_today_because=str(error))
        assert isinstance(today, Match)
        changed = [
            ChangedCount(new.population, now.locus, b.allele, a.count, before.total, b.count, now.total)
            for old, new in zip(results, today.populations or [today], strict=False)
            for before, now in zip(old.loci or [], new.loci or [], strict=False)
            for a, b in zip(before.alleles, now.alleles, strict=False)
            if (a.count, before.total) != (b.count, now.total)
        ]
        return msgspec.structs.replace(then, today=today, changed_counts=changed)
