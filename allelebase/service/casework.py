"""How probable is it that another person has this profile?"""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta

from allelebase import __version__, limits
from allelebase.arrays import Floats, Ints
from allelebase.errors import InvalidInput, invalid, shortened
from allelebase.genetics.matching import Genotypes, Zygosity, frequencies_by, match_probability
from allelebase.genetics.posterior import Marginals, marginals
from allelebase.service.estimates import find_allele, status_of
from allelebase.service.lookups import prior_name
from allelebase.service.parameters import Lenders, Name, Population, Prior, Revision
from allelebase.service.questioned import ABSENT, Questioned, Resolved, from_file, from_profiles, resolved
from allelebase.service.receipts import (
    DROPOUT,
    AlleleUsed,
    Level,
    LocusMatch,
    Match,
    Matches,
    PopulationMatch,
    Profile,
    Relationship,
    Rule,
    Sensitivity,
    Theta,
    bound_of,
    from_log10,
)
from allelebase.service.session import Session
from allelebase.service.smoothing import Smoother
from allelebase.signatures import Value, checked, converted

Populations = Population | Annotated[list[Population], Meta(min_length=1, max_length=100)]
Many = Meta(min_length=1, max_length=limits.PROFILES)
Detail = Annotated[bool, Meta(description="By default on for up to 100 profiles.")]

_RECEIPTS_BY_DEFAULT = 100
_THETAS = (0.0, 0.01, 0.03)


class Method(Value, frozen=True, kw_only=True):
    population: Populations
    rule: Rule = "bayes"
    theta: Theta = 0.01
    relationship: Relationship = "unrelated"
    prior: Prior = "learned"
    level: Level = 0.95
    revision: Revision | None = None
    lenders: Lenders | None = None
    bound: bool | None = None
    receipts: bool | None = None
    sensitivity: bool = False


class Casework(Session):
    @checked
    def match(
        self,
        population: Populations,
        profile: Profile | None = None,
        profiles: Annotated[dict[Name, Profile], Many] | Annotated[list[Profile], Many] | None = None,
        rule: Rule = "bayes",
        theta: Theta = 0.01,
        relationship: Relationship = "unrelated",
        prior: Prior = "learned",
        level: Level = 0.95,
        revision: Revision | None = None,
        lenders: Lenders | None = None,
        bound: Detail | None = None,
        receipts: Detail | None = None,
        sensitivity: bool = False,
    ) -> Match | Matches:
        """The match probability of a `profile`, or of many `profiles`. Profiles are never stored or logged."""
        given = locals()
        method = Method(**{field: given[field] for field in Method.__struct_fields__})
        if profile is not None and profiles is None:
            return self._matched(from_profiles([None], [profile]), method).results[0]
        if profiles is None or profile is not None:
            raise invalid("profile", "give one profile, or else profiles.")
        if isinstance(profiles, dict):
            return self._matched(from_profiles(list(profiles), list(profiles.values())), method)
        return self._matched(from_profiles([str(n) for n in range(1, len(profiles) + 1)], profiles), method)

    def match_file(
        self,
        path: str | PathLike[str],
        *,
        file_name: str | None = None,
        single_allele: Literal["homozygote", "missing"] | None = None,
        **options: Any,
    ) -> Matches:
        """Match every person in a file of genotypes. The options are those of `match`."""
        method = converted(options, Method)
        return self._matched(from_file(Path(path), file_name or Path(path).name, single_allele), method)

    def _matched(self, questioned: Questioned, method: Method) -> Matches:
        calculation = _Calculation(self._smoother(method.revision), questioned, method)
        results = [calculation.result(at) for at in range(len(questioned.samples))]
        return Matches(calculation.snapshot.revision, results, [*questioned.notes, *calculation.notes()])


@dataclass(frozen=True)
class _Scored:
    """Each distinct genotype in one population, and each profile's log10 likelihood ratio."""

    genotypes: Genotypes
    frequencies: Floats
    chances: Floats
    log10_ratios: list[float]


class _Calculation:
    """Each distinct genotype is worked out once, however many profiles have it."""

    def __init__(self, smoother: Smoother, questioned: Questioned, method: Method) -> None:
        self.snapshot, self._smoother, self._questioned, self._method = (
            smoother.snapshot,
            smoother,
            questioned,
            method,
        )
        names = [method.population] if isinstance(method.population, str) else method.population
        self._populations = list(dict.fromkeys(map(self.snapshot.population, names)))
        self._lenders = smoother.lenders(method.prior, method.lenders)
        few = len(questioned.samples) <= _RECEIPTS_BY_DEFAULT
        self._receipts, self._bound = (few if given is None else given for given in (method.receipts, method.bound))
        work = questioned.calls.size * len(self._populations)
        if (self._receipts or self._bound or method.sensitivity) and work > limits.DETAILED_LOCI:
            raise invalid(
                "profiles",
                f"receipts and bounds are given for up to {limits.DETAILED_LOCI:,} loci in all. Turn both off.",
            )
        if len(questioned.samples) * len(self._populations) > limits.PROFILES:
            raise invalid("profiles", f"up to {limits.PROFILES:,} profiles × populations are matched at once.")
        self._resolved: Resolved = resolved(questioned, self.snapshot, self._populations)
        self._usable = list(self._resolved.usable.values())
        index = np.full(len(questioned.genotypes) + 1, ABSENT, np.int32)
        index[list(self._resolved.usable)] = np.arange(len(self._usable))
        self._calls: Ints = index[questioned.calls]
        if len(empty := np.flatnonzero((self._calls == ABSENT).all(axis=1))) or not self._usable:
            sample = questioned.samples[empty[0]] if len(empty) else None
            subject = f'Sample "{shortened(sample)}"' if sample else "The profile"
            raise InvalidInput(f"{subject} has no autosomal locus to match on.", field="profile")
        self._scored = [
            self._score(self._genotypes(at, method.prior), method.rule, method.theta) for at in self._populations
        ]
        self._cautious = np.argmin([scored.log10_ratios for scored in self._scored], axis=0).tolist()
        self._approximate = any(self.snapshot.approximate[at] for at in self._populations)

    def notes(self) -> list[str]:
        return [f"{self._questioned.loci[at]} is left out: {reason}." for at, reason in self._resolved.left_out.items()]

    def result(self, profile: int) -> Match:
        method, cautious = self._method, self._cautious[profile]
        several = len(self._populations) > 1
        sides = [self._in_population(profile, at) for at in range(len(self._populations))]
        extras = self._receipt(profile) if self._receipts else {}
        if method.sensitivity:
            extras["sensitivity"] = self._sensitivity(profile, self._populations[cautious])
        return Match(
            **sides[cautious],
            revision=self.snapshot.revision,
            rule=method.rule,
            theta=method.theta,
            relationship=method.relationship,
            prior=method.prior,
            software=f"allelebase {__version__}",
            sample=self._questioned.samples[profile],
            lenders=method.lenders,
            populations=[PopulationMatch(**s, most_cautious=at == cautious) for at, s in enumerate(sides)]
            if several
            else None,
            approximate=self._approximate,
            **extras,
        )

    def _genotypes(self, population: int, prior: Prior) -> Genotypes:
        lenders = self._lenders if prior == "learned" else None
        smoothed = self._smoother.smoothed(self._resolved.table, population, prior, lenders)
        table, pseudocounts = smoothed.table, smoothed.prior
        loci = np.array([locus for locus, _ in self._usable])

        def side(nth: int) -> Marginals:
            rows = [find_allele(table, at, pair[0 if pair[1] == DROPOUT else nth])[0] for at, pair in self._usable]
            return marginals(table, population, pseudocounts, loci, np.array(rows))

        zygosity = [Zygosity.dropout if b == DROPOUT else Zygosity(a == b) for _, (a, b) in self._usable]
        return Genotypes(np.array(zygosity), side(0), side(1))

    def _score(self, genotypes: Genotypes, rule: str, theta: float, calls: Ints | None = None) -> _Scored:
        frequencies = frequencies_by(rule, genotypes, theta)
        chances = match_probability(genotypes.zygosity, frequencies, theta, self._method.relationship)
        # Sorted, so that the sum is the same to the last bit in any order of loci.
        logs = np.sort(np.r_[-np.log10(chances), 0][self._calls if calls is None else calls], axis=1)
        return _Scored(genotypes, np.array(frequencies[:2]), chances, logs.cumsum(axis=1)[:, -1].tolist())

    def _in_population(self, profile: int, at: int) -> dict[str, Any]:
        scored, method = self._scored[at], self._method
        log10 = scored.log10_ratios[profile]
        fields: dict[str, Any] = {
            "population": self.snapshot.populations[self._populations[at]],
            "match_probability": from_log10(-log10),
            "likelihood_ratio": from_log10(log10),
            "log10_likelihood_ratio": log10,
        }
        if self._bound or self._receipts:
            own = self._calls[profile][self._calls[profile] != ABSENT]
            if self._bound:
                zygosity, *sides = scored.genotypes
                first, second = (Marginals(*(column[own] for column in side)) for side in sides)
                fields["bound"] = bound_of(
                    Genotypes(zygosity[own], first, second), method.theta, method.relationship, method.level
                )
            if self._receipts:
                fields["loci"] = [self._locus_match(scored, genotype) for genotype in own.tolist()]
        return fields

    def _locus_match(self, scored: _Scored, at: int) -> LocusMatch:
        zygosity, first, second = scored.genotypes
        locus, labels = self._usable[at]
        alleles = [
            AlleleUsed(
                label,
                status_of(int(side.copies[at]), bool(side.listed[at])),
                not side.copies[at],
                int(side.copies[at]),
                float(side.pseudocount[at]),
                float(used[at]),
            )
            for label, side, used in zip(labels, (first, second), scored.frequencies, strict=True)
        ]
        names: tuple[Literal["heterozygous", "homozygous", "dropout"], ...] = ("heterozygous", "homozygous", "dropout")
        return LocusMatch(
            self._resolved.table.loci[locus],
            names[zygosity[at]],
            int(first.total[at]),
            float(first.strength[at]),
            alleles if zygosity[at] == Zygosity.heterozygous else alleles[:1],
            float(scored.chances[at]),
            1 / float(scored.chances[at]),
        )

    def _receipt(self, profile: int) -> dict[str, Any]:
        questioned, left_out = self._questioned, self._resolved.left_out
        calls = questioned.calls[profile].tolist()
        usable = (self._usable[at] for at in self._calls[profile].tolist() if at != ABSENT)
        # The learned prior draws on every dataset; a fixed one, on the populations' own.
        wanted = [None] if self._method.prior == "learned" else self._populations
        return {
            "profile": {self._resolved.table.loci[locus]: labels for locus, labels in usable},
            "left_out": {
                questioned.loci[at]: left_out.get(at, "no alleles were given")
                for at, call in enumerate(calls)
                if (call != ABSENT and at in left_out) or (call == ABSENT and questioned.lists_empty_loci)
            },
            "datasets": {d.name: d.hash for at in wanted for d in self.snapshot.datasets_of(at)},
        }

    def _sensitivity(self, profile: int, population: int) -> list[Sensitivity]:
        own, rows = self._method.prior, []
        priors: list[Prior] = [own, *(name for name in ("learned", "uniform", "jeffreys", "perks") if name != own)]
        variants: list[tuple[Rule, Prior]] = [
            *(("bayes", prior) for prior in priors),
            ("nrc2", own),
            ("size-bias", own),
        ]
        for rule, prior in variants:
            genotypes = self._genotypes(population, prior)
            for theta in sorted({*_THETAS, self._method.theta}):
                (log10,) = self._score(genotypes, rule, theta, self._calls[[profile]]).log10_ratios
                rows.append(
                    Sensitivity(rule, prior_name(prior) if rule == "bayes" else None, theta, from_log10(-log10), log10)
                )
        return rows
