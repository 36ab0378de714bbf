"""What is reported of any one-dimensional posterior."""

import math
from typing import Annotated, TypedDict

import numpy as np
from msgspec import Meta

from allelebase import limits
from allelebase.arrays import Floats
from allelebase.bayes.distributions import BetaMixture, Distribution, Tabulated
from allelebase.signatures import Value

Real = Annotated[float, Meta(ge=-1e100, le=1e100)]
Weight = Annotated[float, Meta(ge=0, le=1e300)]
LARGEST_SHAPE = 10.0 * limits.TRIALS
Shape = Annotated[float, Meta(ge=0, le=LARGEST_SHAPE)]
Count = Annotated[int, Meta(ge=0, le=limits.TRIALS)]
Counts = Annotated[list[Count], Meta(max_length=limits.STEPS)]
Points = Annotated[int, Meta(ge=0, le=limits.POINTS, description="How many density points to give.")]
Label = Annotated[str, Meta(min_length=1, max_length=limits.NAME_LENGTH)]


class Interval(Value, frozen=True):
    level: float
    lower: float
    upper: float


class Exceedance(Value, frozen=True):
    threshold: float
    probability: float


class Density(Value, frozen=True):
    """Points for plotting. A density that is infinite or does not exist is null."""

    x: list[float]
    prior: list[float | None]
    posterior: list[float | None]
    likelihood: list[float | None] | None = None


class Summarised(Value, frozen=True, kw_only=True):
    """A distribution's summaries. They are ignored when a posterior is sent back as a prior."""

    mean: Real | None = None
    variance: Weight | None = None
    mode: Real | None = None
    median: Real | None = None


class Moments(TypedDict):
    mean: float
    variance: float
    mode: float | None
    median: float


class Ranges(TypedDict):
    interval: Interval
    hdi: Interval
    exceedance: Exceedance | None


class Update(Value, frozen=True, kw_only=True):
    interval: Interval
    hdi: Interval
    exceedance: Exceedance | None
    log_evidence: float | None
    density: Density | None


def summarise(posterior: Distribution, level: float, threshold: float | None) -> tuple[Moments, Ranges]:
    lower, median, upper = posterior.quantile(np.array([(1 - level) / 2, 0.5, (1 + level) / 2])).tolist()
    exceedance = None if threshold is None else Exceedance(threshold, posterior.above(threshold))
    return (
        Moments(mean=posterior.mean, variance=posterior.variance, mode=posterior.mode, median=median),
        Ranges(interval=Interval(level, lower, upper), hdi=highest_density(posterior, level), exceedance=exceedance),
    )


def equal_tailed(distribution: Distribution, level: float) -> Interval:
    return Interval(level, *distribution.quantile(np.array([(1 - level) / 2, (1 + level) / 2])).tolist())


def highest_density(distribution: Distribution, level: float) -> Interval:
    """The shortest interval that holds `level`: its ends are equally dense, or one is the support's."""
    from scipy.optimize import brentq

    if isinstance(distribution, BetaMixture):
        distribution = distribution.table

    def ends(left_tail: Floats | float) -> Floats:
        return distribution.quantile(np.minimum(np.array([left_tail, left_tail + level]), 1))

    def imbalance(left_tail: float) -> float:
        left, right = distribution.log_density(ends(left_tail)).tolist()
        return 0.0 if left == right else math.tanh(left - right)

    # Only a tabulated density can have several peaks, and so several local answers to choose among.
    tails = np.linspace(0, 1 - level, 257 if isinstance(distribution, Tabulated) else 3)
    both = ends(tails)
    width, (left, right) = both[1] - both[0], distribution.log_density(both)
    candidates = [tails[0], tails[-1]]
    turns = np.flatnonzero((left < right)[:-1] & (left >= right)[1:])
    for at in turns[width[turns].argsort()[:2]]:
        candidates.insert(0, brentq(imbalance, tails[at], tails[at + 1], xtol=1e-11, disp=False))
    if (left == right).all():
        candidates = [(1 - level) / 2]  # flat, so any will do
    return Interval(level, *min((ends(tail).tolist() for tail in candidates), key=lambda pair: pair[1] - pair[0]))


def density_points(
    points: int, prior: Distribution | None, posterior: Distribution, likelihood: Distribution | None = None
) -> Density | None:
    """Half of the points span all of the curves and half the posterior, which may be far narrower."""
    if not points:
        return None
    curves = (posterior, prior, likelihood)
    spans = np.array([curve.quantile(np.array([1e-4, 1 - 1e-4])) for curve in curves if curve])
    wide = np.linspace(spans.min(), spans.max(), points - points // 2)
    x = np.sort(np.r_[wide, np.linspace(spans[0, 0], spans[0, 1], points // 2 + 2)[1:-1]])

    def heights(curve: Distribution | None) -> list[float | None]:
        return [exp_or_none(log) for log in curve.log_density(x).tolist()] if curve else [None] * points

    return Density(x.tolist(), heights(prior), heights(posterior), heights(likelihood) if likelihood else None)


def exp_or_none(log: float) -> float | None:
    return math.exp(log) if log < 709 else None


def finite_or_none(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
