"""How probable is this allele in this population?"""

import bisect
from collections import defaultdict
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from msgspec import Meta

from allelebase import limits
from allelebase.errors import InvalidInput, invalid
from allelebase.genetics.labels import Kind, name_key
from allelebase.genetics.posterior import OTHER
from allelebase.service.estimates import Estimate, estimates, find_allele
from allelebase.service.parameters import Allele, Lenders, Locus, Population, Prior, Revision
from allelebase.service.session import Session
from allelebase.signatures import Level, Probability, Value, checked


class Frequencies(Value, frozen=True):
    """The listed alleles and `other` add to one. A variant locus has no `other`."""

    population: str
    locus: str
    kind: str
    revision: int
    total: int
    alleles: list[Estimate]
    other: Estimate | None


class Query(Value, frozen=True):
    population: Population
    locus: Locus
    allele: Allele | None = None


class NoData(Value, frozen=True):
    population: str
    locus: str
    allele: str | None
    revision: int
    status: Literal["no_data"]
    probability: None
    reason: str


# msgspec describes no union of structures that lack a tag, so the OpenAPI document is told of it apart.
if TYPE_CHECKING:
    Result = Estimate | NoData
else:
    Result = Any


class Batch(Value, frozen=True):
    revision: int
    results: list[Result]


class Lookups(Session):
    @checked
    def probability(
        self,
        population: Population,
        locus: Locus,
        allele: Allele | None = None,
        prior: Prior = "learned",
        level: Level = 0.95,
        revision: Revision | None = None,
        lenders: Lenders | None = None,
        threshold: Probability | None = None,
    ) -> Estimate:
        """One allele's probability. At a variant the allele is the ALT unless given."""
        smoother = self._smoother(revision)
        snapshot = smoother.snapshot
        smoothed = smoother.locus(
            snapshot.population(population), locus, allele, prior, smoother.lenders(prior, lenders)
        )
        wanted = [find_allele(smoothed.table, 0, allele)]
        return estimates(snapshot, smoothed, [0], wanted, prior_name(prior), level, threshold)[0]

    @checked
    def frequencies(
        self,
        population: Population,
        locus: Locus,
        prior: Prior = "learned",
        level: Level = 0.95,
        revision: Revision | None = None,
        lenders: Lenders | None = None,
        threshold: Probability | None = None,
    ) -> Frequencies:
        """Every listed allele of a locus, and `other`, which stands for all the rest."""
        smoother = self._smoother(revision)
        snapshot = smoother.snapshot
        smoothed = smoother.locus(snapshot.population(population), locus, None, prior, smoother.lenders(prior, lenders))
        table, kind = smoothed.table, Kind(smoothed.table.kinds[0])
        listed = [(row, table.alleles[row]) for row in np.flatnonzero(smoothed.prior.alleles).tolist()]
        wanted = listed + ([] if kind == Kind.variant else [(OTHER, "other")])
        found = estimates(snapshot, smoothed, [0] * len(wanted), wanted, prior_name(prior), level, threshold)
        other = None if kind == Kind.variant else found.pop()
        return Frequencies(
            found[0].population, table.loci[0], kind.name, snapshot.revision, found[0].total, found, other
        )

    @checked
    def probabilities(
        self,
        queries: Annotated[list[Query], Meta(max_length=limits.BATCH)],
        prior: Prior = "learned",
        level: Level = 0.95,
        revision: Revision | None = None,
        lenders: Lenders | None = None,
        threshold: Probability | None = None,
    ) -> Batch:
        """Many alleles at once, answered in order. One without data has the status no_data and no number."""
        smoother = self._smoother(revision)
        snapshot, allowed = smoother.snapshot, smoother.lenders(prior, lenders)
        numbers = {name: snapshot.population_numbers.get(name_key(name)) for name in {q.population for q in queries}}
        keys = snapshot.locus_keys([q.locus for q in queries], [q.allele for q in queries])
        results: dict[int, Estimate | NoData] = {}

        def no_data(at: int, reason: str) -> None:
            query = queries[at]
            results[at] = NoData(
                query.population, query.locus, query.allele, snapshot.revision, "no_data", None, reason
            )

        distinct = sorted({key for key in keys if isinstance(key, str)})
        size = 3 * snapshot.loci_at_once
        firsts = distinct[::size]
        chunks: list[defaultdict[int, list[tuple[int, str]]]] = [defaultdict(list) for _ in firsts]
        for at, (query, key) in enumerate(zip(queries, keys, strict=True)):
            if (population := numbers[query.population]) is None:
                no_data(at, "There is no such population.")
            elif isinstance(key, str):
                chunks[bisect.bisect(firsts, key) - 1][population].append((at, key))
            else:
                no_data(at, key.message)

        for nth, chunk in enumerate(chunks):
            whole = snapshot.table(distinct[nth * size : (nth + 1) * size])
            exists = {key: at for at, key in enumerate(whole.keys)}
            for population, asked in chunk.items():
                used = np.zeros(len(exists) + 1, bool)
                used[[exists.get(key, -1) for _, key in asked]] = True
                table = whole.of_loci(used[:-1] & (whole.totals[:, population] > 0))
                place = {key: at for at, key in enumerate(table.keys)}
                for at, key in asked:
                    if key not in place:
                        no_data(
                            at, "It was never typed in this population." if key in exists else "There is no such locus."
                        )
                if not place:
                    continue
                smoothed = smoother.smoothed(table, population, prior, allowed)
                typed, alleles = [(at, place[key]) for at, key in asked if key in place], []
                for at, locus in typed:
                    try:
                        alleles.append(find_allele(smoothed.table, locus, queries[at].allele))
                    except InvalidInput as error:
                        raise invalid(f"queries[{at}].allele", error.message.removeprefix("allele: ")) from None
                places, loci = zip(*typed, strict=True)
                found = estimates(snapshot, smoothed, loci, alleles, prior_name(prior), level, threshold)
                results.update(zip(places, found, strict=True))
        return Batch(snapshot.revision, [results[at] for at in range(len(queries))])


def prior_name(prior: Prior) -> str:
    return prior if isinstance(prior, str) else "own"
