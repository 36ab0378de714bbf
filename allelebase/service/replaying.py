"""Working a receipt out again, and setting it beside today's data."""

import math

import msgspec

from allelebase.errors import InvalidInput, NotFound
from allelebase.service.casework import Casework
from allelebase.service.parameters import Revision
from allelebase.service.receipts import DROPOUT, Bound, Match, PopulationMatch, from_log10, recomputed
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
    """`agrees` says that every figure of the receipt follows from its own counts and pseudo-counts."""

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
    results = [receipt, *(receipt.populations or [])]
    again = [recomputed(receipt, result) for result in results]
    agrees = all(
        _same(log10, result.log10_likelihood_ratio, result.match_probability, 1e-9)
        and (
            bound is None
            or result.bound is None
            or _same(
                bound.log10_likelihood_ratio,
                result.bound.log10_likelihood_ratio,
                result.bound.match_probability,
                1e-6,
            )
        )
        and math.isclose(from_log10(log10) or 0, result.likelihood_ratio or 0, rel_tol=1e-8)
        and _has_the_profile(receipt, result)
        for result, (log10, bound) in zip(results, again, strict=True)
    )
    log10, bound = again[0]
    return Replay(receipt.sample, receipt.population, receipt.revision, agrees, from_log10(-log10), log10, bound)


def _same(log10: float, stated_log10: float, stated_probability: float | None, tolerance: float) -> bool:
    same_probability = math.isclose(from_log10(-log10) or 0, stated_probability or 0, rel_tol=10 * tolerance)
    return abs(log10 - stated_log10) <= tolerance and same_probability


def _has_the_profile(receipt: Match, result: PopulationMatch) -> bool:
    used = {locus.locus: {allele.allele for allele in locus.alleles} for locus in result.loci or []}
    return used == {locus: set(alleles) - {DROPOUT} for locus, alleles in (receipt.profile or {}).items()}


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
