"""Each locus's statistics, and the distances between populations."""

import itertools
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta

from allelebase import limits
from allelebase.arrays import Ints
from allelebase.errors import invalid
from allelebase.genetics import diversity, hardy_weinberg
from allelebase.genetics.counts import CountTable
from allelebase.genetics.markers import inheritance
from allelebase.genetics.packing import GenotypeCounts
from allelebase.service.listings import After, key_after
from allelebase.service.parameters import PageSize, Population, Revision
from allelebase.service.session import Session
from allelebase.signatures import Value, checked

_MOST_DRAWS = 2_000_000_000


class HardyWeinberg(Value, frozen=True):
    """`corrected_p_value` is Holm's, over the loci tested in this answer."""

    p_value: float
    standard_error: float
    permutations: int
    corrected_p_value: float


class LocusStatistics(Value, frozen=True):
    """A statistic with no value is null, and `reasons` says why."""

    locus: str
    total: int
    alleles: int
    gene_diversity: float | None
    pic: float
    people: int | None
    observed_heterozygosity: float | None
    match_probability: float | None
    power_of_discrimination: float | None
    power_of_exclusion: float | None
    typical_paternity_index: float | None
    hardy_weinberg: HardyWeinberg | None
    reasons: dict[str, str]


class Statistics(Value, frozen=True):
    population: str
    revision: int
    loci: list[LocusStatistics]
    next: str | None


class Distance(Value, frozen=True):
    populations: tuple[str, str]
    fst: float | None
    loci: int
    reason: str | None = None


class Distances(Value, frozen=True):
    revision: int
    estimator: str
    pairs: list[Distance]


class Describing(Session):
    @checked
    def statistics(
        self,
        population: Population,
        permutations: Annotated[int, Meta(ge=0, le=limits.PERMUTATIONS, description="0 skips the test.")] = 10_000,
        revision: Revision | None = None,
        limit: PageSize = 1000,
        after: After = "",
    ) -> Statistics:
        """Diversity at each locus and, where genotypes were counted, forensic parameters and Hardy-Weinberg."""
        start = key_after(after)
        snapshot = self._at(revision)
        number = snapshot.population(population)
        pages = snapshot.pages(number, start, size=min(max(limit + 1, 100), snapshot.loci_at_once))
        typed = (
            (table.loci[at], table.counts[table.rows(at), number], genotypes.get((table.keys[at], number)))
            for table, genotypes in ((snapshot.unpack(page), snapshot.genotypes(page)) for page in pages)
            for at in np.flatnonzero(table.totals[:, number]).tolist()
        )
        found = list(itertools.islice(typed, limit + 1))
        cells = sum(np.count_nonzero(counts) ** 2 for _, counts, genotypes in found if genotypes and len(genotypes) > 3)
        if cells * permutations > _MOST_DRAWS:
            raise invalid(
                "permutations", f"these loci allow up to {_MOST_DRAWS // cells:,}. Ask for fewer, or fewer loci."
            )
        rows = [_of_locus(*locus, permutations) for locus in found[:limit]]
        tests = {at: row.hardy_weinberg for at, row in enumerate(rows) if row.hardy_weinberg}
        for (at, test), p in zip(tests.items(), hardy_weinberg.holm([t.p_value for t in tests.values()]), strict=True):
            corrected = msgspec.structs.replace(test, corrected_p_value=p)
            rows[at] = msgspec.structs.replace(rows[at], hardy_weinberg=corrected)
        return Statistics(
            snapshot.populations[number], snapshot.revision, rows, rows[-1].locus if found[limit:] else None
        )

    @checked
    def fst(
        self,
        population: Annotated[Population, Meta(description="Only the pairs that have this one.")] | None = None,
        sampled: Annotated[bool, Meta(description="Use at most 2,000 of its loci of each kind.")] = False,
        revision: Revision | None = None,
    ) -> Distances:
        """Pairwise Fst over the autosomal loci that both populations have."""
        snapshot = self._at(revision)
        names, number = snapshot.populations, snapshot.population(population) if population else None
        if number is None and (sampled or len(names) > 1000):
            raise invalid("population", "this is required with `sampled`, and above 1,000 populations.")
        rows = np.arange(len(names)) if number is None else np.array([number])
        sums = np.zeros((3, len(rows), len(names)))
        whole = map(snapshot.unpack, snapshot.pages(None))
        for table in [snapshot.kept_table(snapshot.sample_keys(number))] if sampled else whole:
            sums += diversity.hudson_sums(_autosomal(table), rows)
        pairs = []
        for (at, one), other in itertools.product(enumerate(rows.tolist()), range(len(names))):
            if other > one or (number is not None and other != one):
                excess, between, loci = sums[:, at, other].tolist()
                fst = excess / between if between > 1e-9 else None
                reason = None if fst is not None else "no shared locus varies" if loci else "they share no locus"
                pairs.append(Distance((names[one], names[other]), fst, int(loci), reason))
        return Distances(snapshot.revision, "Hudson, as a ratio of sums", pairs)


def _autosomal(table: CountTable) -> CountTable:
    return table.of_loci(np.array([inheritance(name) == "autosomal" for name in table.loci], bool))


def _of_locus(locus: str, counts: Ints, genotypes: GenotypeCounts | None, permutations: int) -> LocusStatistics:
    reasons: dict[str, str] = {}
    forensic: dict[str, Any] = dict.fromkeys(diversity.ForensicParameters._fields)
    test, gene_diversity = None, diversity.gene_diversity(counts)
    if gene_diversity is None:
        reasons["gene_diversity"] = "only one gene copy was typed"
    if not genotypes:
        reasons |= dict.fromkeys([*forensic, "hardy_weinberg"], "there are no genotype counts")
    else:
        forensic = diversity.forensic_parameters(genotypes)._asdict()
        if forensic["typical_paternity_index"] is None:
            reasons["typical_paternity_index"] = "everyone is heterozygous"
        alleles = len({allele for pair in genotypes for allele in pair})
        if alleles < 2:
            reasons["hardy_weinberg"] = "there is only one allele"
        elif alleles > hardy_weinberg.MOST_ALLELES or genotypes.total() > hardy_weinberg.MOST_PEOPLE:
            reasons["hardy_weinberg"] = "there are too many alleles or people for the exact test"
        elif not permutations:
            reasons["hardy_weinberg"] = "no permutations were asked for"
        else:
            test = HardyWeinberg(*hardy_weinberg.exact_test(genotypes, permutations), 1.0)
    return LocusStatistics(
        locus,
        int(counts.sum()),
        int(np.count_nonzero(counts)),
        gene_diversity,
        diversity.information_content(counts),
        **forensic,
        hardy_weinberg=test,
        reasons=reasons,
    )
