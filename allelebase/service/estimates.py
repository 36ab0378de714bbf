"""The answer for one allele. One vectorised path serves a single query, a locus and a batch."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.special import betaincc

from allelebase import limits
from allelebase.bayes.beta import clopper_pearson
from allelebase.bayes.summaries import Exceedance, Interval
from allelebase.errors import invalid, shortened
from allelebase.genetics.counts import CountTable
from allelebase.genetics.labels import Kind, allele_label, allele_order, name_objection, repeat_label
from allelebase.genetics.markers import find_marker
from allelebase.genetics.posterior import OTHER, credible_limits, filtering_allele_frequency, marginals
from allelebase.service.smoothing import Smoothed
from allelebase.service.snapshot import Snapshot
from allelebase.signatures import Value

Status = Literal["observed", "unseen", "novel"]


class BetaParameters(Value, frozen=True):
    alpha: float
    beta: float


class PriorUsed(Value, frozen=True):
    """`lenders` gives each lending population's share of what was borrowed at this locus."""

    name: str
    pseudocount: float
    strength: float
    lenders: dict[str, float] | None = None


class Classical(Value, frozen=True):
    """Clopper-Pearson. `upper_bound` is its one-sided limit, and `faf95` is gnomAD's, at a variant."""

    frequency: float
    lower: float
    upper: float
    upper_bound: float
    faf95: float | None = None


class Estimate(Value, frozen=True):
    """`approximate` marks a population some of whose counts were rounded from frequencies."""

    population: str
    locus: str
    allele: str
    revision: int
    status: Status
    count: int
    total: int
    probability: float
    interval: Interval
    posterior: BetaParameters
    prior: PriorUsed
    classical: Classical
    exceedance: Exceedance | None = None
    build: str | None = None
    approximate: bool = False
    warning: str | None = None


def find_allele(table: CountTable, locus: int, text: str | None) -> tuple[int, str]:
    """An allele's row, or OTHER, and its tidied label."""
    start, kind = table.starts.item(locus), table.kinds.item(locus)
    if text is None:
        if kind != Kind.variant:
            raise invalid("allele", f"this is required, since {table.loci[locus]} is not a variant.")
        return start + 1, table.alleles[start + 1]
    here = table.alleles_at(locus)
    if text in here:
        return start + here.index(text), text
    label = allele_label(text, kind)
    if kind == Kind.variant:
        label = {"REF": here[0], "ALT": here[1]}.get(label, label)
        if label not in here:
            name = shortened(table.loci[locus])
            raise invalid("allele", f'{name} has only {shortened(" and ".join(here))}, not "{shortened(text)}".')
    if label in here:
        return start + here.index(label), label
    if objection := name_objection(label, limits.ALLELE_LENGTH):
        raise invalid("allele", f"it {objection}.")
    return OTHER, label


def status_of(count: int, listed: bool) -> Status:
    return "observed" if count else "unseen" if listed else "novel"


def estimates(
    snapshot: Snapshot,
    smoothed: Smoothed,
    loci: Sequence[int],
    alleles: Sequence[tuple[int, str]],
    prior_name: str,
    level: float,
    threshold: float | None,
) -> list[Estimate]:
    table, population, prior = smoothed.table, smoothed.population, smoothed.prior
    at = np.array(loci)
    found = marginals(table, population, prior, at, np.array([row for row, _ in alleles]))
    alpha, beta, mean = found.alpha, found.beta, found.mean
    credible = credible_limits(alpha, beta, level, mean if prior_name == "learned" else None)
    is_variant = (table.kinds[at] == Kind.variant.value).tolist()
    nothing = [None] * len(at)
    faf95 = filtering_allele_frequency(found.copies, found.total).tolist() if any(is_variant) else nothing
    above = (
        nothing if threshold is None else [Exceedance(threshold, p) for p in betaincc(alpha, beta, threshold).tolist()]
    )
    lenders = smoothed.lenders()
    name, approximate = snapshot.populations[population], snapshot.approximate[population]
    columns = zip(
        loci,
        alleles,
        is_variant,
        *(column.tolist() for column in (*found, alpha, beta, mean)),
        *credible.tolist(),
        *clopper_pearson(found.copies, found.total, level).tolist(),
        faf95,
        above,
        strict=True,
    )
    return [
        Estimate(
            name,
            table.loci[locus],
            label,
            snapshot.revision,
            status_of(count, listed),
            count,
            total,
            probability,
            Interval(level, lower, upper),
            BetaParameters(a, b),
            PriorUsed(prior_name, pseudocount, strength, lenders[locus]),
            Classical(count / total, low, high, bound, faf if variant else None),
            exceedance,
            snapshot.build if variant else None,
            approximate,
            None if count or variant or label == "other" else doubt_about(table, locus, label, population),
        )
        for (
            locus, (_, label), variant, count, total, pseudocount, strength, listed, a, b, probability,
            lower, upper, low, high, bound, faf, exceedance,
        ) in columns
    ]  # fmt: skip


def doubt_about(table: CountTable, locus: int, label: str, population: int) -> str | None:
    """Why an allele that the population lacks may not be as rare as it looks."""
    marker, here = find_marker(table.loci[locus]), table.alleles_at(locus)
    if marker and (objection := marker.objection(label)):
        return f"Allele {shortened(label)} is impossible: {objection}"
    if table.kinds.item(locus) == Kind.repeat:
        if not repeat_label(label):
            return f'"{shortened(label)}" is not a number, as the other alleles are.'
        counts = table.counts[table.rows(locus), population].tolist()
        for other in (allele for allele, count in zip(here, counts, strict=True) if count):
            if _covers(other, label) or _covers(label, other):
                return f"Allele {label} overlaps {other}, which is how {table.populations[population]} counts it."
    spellings = {repeat_label(label) or label.casefold(), None if marker else f"{label[:-1]}.{label[-1]}"}
    alike = [] if label in here else [a for a in here if (repeat_label(a) or a.casefold()) in spellings]
    return f'There is no allele "{shortened(label)}" here. Did you mean "{alike[0]}"?' if alike else None


def _covers(bin: str, allele: str) -> bool:
    """Whether a label such as >27 takes in another."""
    beyond = allele_order(allele)[0] - allele_order(bin)[0]
    return (bin[0] == ">" and beyond > 0) or (bin[0] == "<" and beyond < 0)
