"""A mean, when the variance is known: precisions add, and the means are weighted by them."""

import math
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from allelebase import limits
from allelebase.bayes.distributions import Normal
from allelebase.bayes.summaries import Interval, Points, Update, density_points, equal_tailed, summarise
from allelebase.errors import invalid
from allelebase.signatures import Level, Value, checked

Measurement = Annotated[float, Meta(ge=-1e30, le=1e30)]
Spread = Annotated[float, Meta(ge=1e-30, le=1e30)]


class NormalBelief(Value, frozen=True):
    """Only the mean and sd count when this is a prior."""

    mean: Measurement
    sd: Spread
    variance: float | None = None
    mode: float | None = None
    median: float | None = None


class NormalPredictive(Value, frozen=True):
    mean: float
    sd: float
    interval: Interval


class NormalUpdate(Update, frozen=True):
    posterior: NormalBelief
    steps: list[NormalBelief]
    predictive: NormalPredictive


@checked
def normal(
    observations: Measurement | Annotated[list[Measurement], Meta(min_length=1, max_length=limits.STEPS)],
    sd: Spread,
    prior: Literal["flat"] | NormalBelief = "flat",
    level: Level = 0.95,
    threshold: Measurement | None = None,
    points: Points = 0,
) -> NormalUpdate:
    """Update a belief about a mean with observations whose standard deviation `sd` is known."""
    x = np.array(observations, float, ndmin=1)
    start = Normal(prior.mean, prior.sd) if isinstance(prior, NormalBelief) else None
    worth = (sd / start.sd) ** 2 if start else 0.0  # the prior, in observations
    n = worth + np.arange(1, len(x) + 1)
    means = (np.cumsum(x) + (worth * start.mean if start else 0)) / n
    steps = list(map(NormalBelief, means.tolist(), (sd / np.sqrt(n)).tolist()))
    posterior = Normal(steps[-1].mean, steps[-1].sd)
    if posterior.sd < max(1e-14 * abs(posterior.mean), 1e-30):
        raise invalid("sd", "the posterior is too narrow to work with. Centre or rescale the data.")
    log_evidence = None
    if start:
        scatter = float(((x - x.mean()) ** 2).sum()) / sd**2
        surprise = float(x.mean() - start.mean) ** 2 / (start.variance + sd**2 / len(x))
        log_evidence = -(len(x) * math.log(math.tau * sd**2) + math.log1p(len(x) / worth) + scatter + surprise) / 2
    moments, ranges = summarise(posterior, level, threshold)
    future = Normal(posterior.mean, math.hypot(posterior.sd, sd))
    return NormalUpdate(
        posterior=NormalBelief(sd=posterior.sd, **moments),
        **ranges,
        log_evidence=log_evidence,
        steps=steps,
        predictive=NormalPredictive(future.mean, future.sd, equal_tailed(future, level)),
        density=density_points(points, start, posterior, Normal(float(x.mean()), sd / math.sqrt(len(x)))),
    )
