"""Shares of several categories: Dirichlet(α) and counts x give Dirichlet(α + x)."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta
from scipy.special import gammaln

from allelebase import limits
from allelebase.arrays import Floats
from allelebase.bayes.beta import log_rising
from allelebase.bayes.distributions import Beta
from allelebase.bayes.summaries import (
    Count,
    Density,
    Exceedance,
    Interval,
    Label,
    Points,
    Shape,
    density_points,
    summarise,
)
from allelebase.errors import invalid, listed
from allelebase.signatures import Level, Probability, Value, checked

Tally = Annotated[dict[Label, Count], Meta(max_length=limits.CATEGORIES)]
FixedRule = Literal["uniform", "jeffreys", "perks"]


def fixed_pseudocount(rule: str, classes: Floats) -> Floats:
    """Each of k classes gets 1 (Laplace), 1/2 (Jeffreys) or 1/k (Perks 1947)."""
    return 1 / classes if rule == "perks" else np.full(classes.shape, 1.0 if rule == "uniform" else 0.5)


class Marginal(Value, frozen=True):
    mean: float
    variance: float
    mode: float | None
    median: float
    interval: Interval
    hdi: Interval
    exceedance: Exceedance | None
    density: Density | None


class MultinomialPredictive(Value, frozen=True):
    """Each category's probability in the next draw, and the log probability of `future_counts`."""

    next: dict[str, float]
    log_probability: float | None


class DirichletUpdate(Value, frozen=True):
    """`posterior` holds the Dirichlet's parameters, and `marginals` each category's Beta."""

    posterior: dict[str, float]
    marginals: dict[str, Marginal]
    steps: list[dict[str, float]]
    log_evidence: float | None
    predictive: MultinomialPredictive


@checked
def dirichlet_multinomial(
    counts: Tally | Annotated[list[Tally], Meta(min_length=1, max_length=limits.STEPS // 10)],
    prior: FixedRule | Annotated[dict[Label, Shape], Meta(max_length=limits.CATEGORIES)] = "uniform",
    level: Level = 0.95,
    threshold: Probability | None = None,
    future_counts: Tally | None = None,
    points: Points = 0,
) -> DirichletUpdate:
    """Update a belief about the shares of named categories, with one tally or a list in turn."""
    tallies = counts if isinstance(counts, list) else [counts]
    names = list(prior if isinstance(prior, dict) else {name: 0 for tally in tallies for name in tally})
    if not 2 <= len(names) <= limits.CATEGORIES:
        raise invalid("counts", f"name between 2 and {limits.CATEGORIES} categories, with 0 for those not seen.")
    if points * len(names) > 50 * limits.POINTS:
        raise invalid("points", f"all categories together may have {50 * limits.POINTS:,} points.")

    def in_order(tally: dict[str, int], field: str) -> Floats:
        if unknown := sorted(tally.keys() - set(names)):
            raise invalid(field, f"{listed(unknown)} is not among the categories: {listed(names)}.")
        return np.array([tally.get(name, 0) for name in names], float)

    def named(values: Floats) -> dict[str, float]:
        return dict(zip(names, values.tolist(), strict=True))

    classes = np.full(len(names), float(len(names)))
    start = np.array(list(prior.values())) if isinstance(prior, dict) else fixed_pseudocount(prior, classes)
    x = np.array([in_order(tally, "counts") for tally in tallies])
    if x.sum() > limits.TRIALS:
        raise invalid("counts", f"together they pass the limit of {limits.TRIALS:,}.")
    path = start + np.cumsum(x, axis=0)
    alpha, proper = path[-1], bool(start.min() >= 1e-100)
    if alpha.min() < 1e-100:
        raise invalid("prior", f'the posterior is improper at "{names[alpha.argmin()]}". Give it a weight above 0.')

    def marginal(parameters: Floats, at: int) -> Beta:
        return Beta(float(parameters[at]), float(parameters[:at].sum() + parameters[at + 1 :].sum()))

    def described(at: int) -> Marginal:
        moments, ranges = summarise(marginal(alpha, at), level, threshold)
        density = density_points(points, marginal(start, at) if proper else None, marginal(alpha, at))
        return Marginal(**moments, **ranges, density=density)

    future = None if future_counts is None else in_order(future_counts, "future_counts")
    return DirichletUpdate(
        posterior=named(alpha),
        marginals={name: described(at) for at, name in enumerate(names)},
        steps=[named(row) for row in path],
        log_evidence=_log_probability(x, start) if proper else None,
        predictive=MultinomialPredictive(
            named(alpha / alpha.sum()), None if future is None else _log_probability(future[None], alpha)
        ),
    )


def _log_probability(tallies: Floats, alpha: Floats) -> float:
    """The Dirichlet-multinomial probability of several tallies, one a row."""
    ways = gammaln(tallies.sum(axis=1) + 1).sum() - gammaln(tallies + 1).sum()
    return float(ways + log_rising(alpha, tallies.sum(axis=0)).sum() - log_rising(alpha.sum(), tallies.sum()))
