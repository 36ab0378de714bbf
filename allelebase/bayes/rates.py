"""A rate: Gamma(a, b) and k events in time t give Gamma(a + k, b + t), however they were recorded."""

import bisect
import math
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta
from scipy.special import betainc, betaincc, gammaln, xlogy

from allelebase import limits
from allelebase.arrays import Floats
from allelebase.bayes.beta import log_rising
from allelebase.bayes.distributions import Gamma
from allelebase.bayes.summaries import (
    LARGEST_SHAPE,
    Count,
    Counts,
    Interval,
    Points,
    Shape,
    Summarised,
    Update,
    Weight,
    density_points,
    exp_or_none,
    summarise,
)
from allelebase.errors import invalid
from allelebase.signatures import Level, Value, checked

_LARGEST_RATE = 1e40
Duration = Annotated[float, Meta(ge=0, le=1e30)]
Durations = Annotated[list[Duration], Meta(max_length=limits.STEPS)]
Exposure = Annotated[float, Meta(ge=1e-30, le=1e30)]


class GammaPrior(Summarised, frozen=True):
    shape: Shape
    rate: Annotated[float, Meta(ge=0, le=_LARGEST_RATE)]


class GammaPosterior(Value, frozen=True):
    shape: float
    rate: float
    mean: float
    variance: float
    mode: float | None
    median: float


class CountPredictive(Value, frozen=True, tag_field="distribution", tag="negative-binomial"):
    """`probabilities[k]` is for `first + k` events; the list stops at 1,000 terms."""

    exposure: float
    mean: float
    variance: float
    interval: Interval
    first: int
    probabilities: list[float]


class WaitPredictive(Value, frozen=True, tag_field="distribution", tag="lomax"):
    """The next waiting time. A figure that is infinite is null."""

    mean: float | None
    median: float | None
    lower: float | None
    upper: float | None


class GammaUpdate(Update, frozen=True):
    posterior: GammaPosterior
    steps: list[GammaPrior]
    predictive: CountPredictive | WaitPredictive


@checked
def gamma_poisson(
    counts: Count | Counts,
    exposures: Exposure | Annotated[list[Exposure], Meta(max_length=limits.STEPS)] = 1.0,
    prior: Literal["jeffreys"] | GammaPrior = "jeffreys",
    level: Level = 0.95,
    threshold: Weight | None = None,
    future_exposure: Exposure = 1.0,
    points: Points = 0,
) -> GammaUpdate:
    """Update a belief about a rate with counts of events, each over an exposure."""
    events = np.array(counts, float, ndmin=1)
    if isinstance(exposures, list) and len(exposures) != len(events):
        raise invalid("exposures", f"give one for each of the counts, not {len(exposures)} for {len(events)}.")
    time = np.broadcast_to(exposures, events.shape)
    start = prior if isinstance(prior, GammaPrior) else GammaPrior(0.5, 0)
    constant = float((xlogy(events, time) - gammaln(events + 1)).sum())
    predictive = _future_count(_posterior(start, events, time), future_exposure, level)
    return _update(start, events, time, constant, predictive, level, threshold, points)


@checked
def gamma_exponential(
    times: Duration | Durations,
    censored: Durations | None = None,
    prior: Literal["jeffreys"] | GammaPrior = "jeffreys",
    level: Level = 0.95,
    threshold: Weight | None = None,
    points: Points = 0,
) -> GammaUpdate:
    """Update a belief about a rate with waiting times. Censored waits ended without an event."""
    waits = np.array(times, float, ndmin=1)
    time = np.r_[waits, censored or []]
    events = (np.arange(len(time)) < len(waits)).astype(float)
    start = prior if isinstance(prior, GammaPrior) else GammaPrior(0, 0)
    predictive = _future_wait(_posterior(start, events, time), level)
    return _update(start, events, time, 0, predictive, level, threshold, points)


def _posterior(prior: GammaPrior, events: Floats, time: Floats) -> Gamma:
    if events.sum() > min(limits.TRIALS, LARGEST_SHAPE - prior.shape):
        raise invalid("counts", f"together they pass the limit of {limits.TRIALS:,}.")
    posterior = Gamma(prior.shape + float(events.sum()), prior.rate + float(time.sum()))
    if min(posterior.shape, posterior.rate) < 1e-30:
        raise invalid("prior", "the posterior is improper. Give a shape and a rate above zero, or more data.")
    if posterior.rate >= _LARGEST_RATE:
        raise invalid("prior", f"with the data its rate reaches the limit of {_LARGEST_RATE:g}. Use larger units.")
    return posterior


def _update(
    prior: GammaPrior,
    events: Floats,
    time: Floats,
    log_constant: float,
    predictive: CountPredictive | WaitPredictive,
    level: float,
    threshold: float | None,
    points: int,
) -> GammaUpdate:
    posterior = _posterior(prior, events, time)
    moments, ranges = summarise(posterior, level, threshold)
    proper = min(prior.shape, prior.rate) >= 1e-30
    log_evidence = None
    if proper:
        log_evidence = log_constant + float(log_rising(prior.shape, events.sum()))
        log_evidence -= prior.shape * math.log1p(time.sum() / prior.rate)
        log_evidence -= float(events.sum()) * math.log(posterior.rate)
    shapes, rates = prior.shape + np.cumsum(events), prior.rate + np.cumsum(time)
    return GammaUpdate(
        posterior=GammaPosterior(posterior.shape, posterior.rate, **moments),
        **ranges,
        log_evidence=log_evidence,
        steps=list(map(GammaPrior, shapes.tolist(), rates.tolist())),
        predictive=predictive,
        density=density_points(points, Gamma(prior.shape, prior.rate) if proper else None, posterior),
    )


def _future_count(rate: Gamma, exposure: float, level: float) -> CountPredictive:
    mean, odds = rate.mean * exposure, exposure / rate.rate
    variance = mean * (1 + odds)
    if mean + 100 * math.sqrt(variance) > 1e15:
        raise invalid("future_exposure", "the number of events to predict passes 1e15. Give a smaller one.")

    def at_most(k: int) -> float:
        # Take the form whose argument is small, since one near 1 has lost its digits.
        if odds < 1:
            return float(betaincc(k + 1, rate.shape, odds / (1 + odds)))
        return float(betainc(rate.shape, k + 1, 1 / (1 + odds)))

    def count_at(q: float) -> int:
        # Cantelli's inequality bounds the search.
        return bisect.bisect_left(range(int(min(mean + math.sqrt(variance / (1 - q)), 2**62)) + 2), q, key=at_most)

    first, last = count_at(1e-9), count_at(1 - 1e-9)
    k = np.arange(first, min(last + 1, first + 1000))
    logs = log_rising(rate.shape, k) - gammaln(k + 1) - k * math.log1p(1 / odds) - rate.shape * math.log1p(odds)
    interval = Interval(level, count_at((1 - level) / 2), count_at((1 + level) / 2))
    return CountPredictive(exposure, mean, variance, interval, first, np.exp(logs).tolist())


def _future_wait(rate: Gamma, level: float) -> WaitPredictive:
    def wait_at(q: float) -> float | None:
        exponent = -math.log1p(-q) / rate.shape
        return rate.rate * math.expm1(exponent) if exponent < 500 else exp_or_none(exponent + math.log(rate.rate))

    mean = rate.rate / (rate.shape - 1) if rate.shape > 1 else None
    return WaitPredictive(mean, wait_at(0.5), wait_at((1 - level) / 2), wait_at((1 + level) / 2))
