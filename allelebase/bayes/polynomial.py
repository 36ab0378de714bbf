"""One bounded parameter θ, with multinomial counts whose probabilities are polynomials in it."""

import math
from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta
from numpy.polynomial import polynomial
from scipy.special import gammaln, xlogy

from allelebase import limits
from allelebase.arrays import Floats
from allelebase.bayes.distributions import Tabulated
from allelebase.bayes.summaries import Count, Points, Real, Summarised, Update, density_points, summarise
from allelebase.errors import invalid
from allelebase.signatures import Level, Value, checked

Coordinate = Annotated[float, Meta(ge=-1e9, le=1e9)]
Height = Annotated[float, Meta(ge=0, le=1e100)]
Coefficients = Annotated[list[Coordinate], Meta(min_length=1, max_length=limits.DEGREE + 1)]
Knots = Annotated[list[tuple[Coordinate, Height]], Meta(min_length=2, max_length=limits.POINTS)]


class Category(Value, frozen=True):
    """`probability` lists the polynomial's coefficients, constant first."""

    count: Count
    probability: Coefficients


Categories = Annotated[list[Category], Meta(max_length=limits.CATEGORIES)]


class GridPrior(Summarised, frozen=True):
    """Straight lines through (θ, height) points, times the likelihood of any earlier categories."""

    points: Knots
    categories: Categories | None = None


class GridPosterior(Value, frozen=True):
    mean: float
    variance: float
    mode: float | None
    median: float
    points: list[tuple[float, float]]
    categories: list[Category]


class GridUpdate(Update, frozen=True):
    """`predictive` is the probability that the next observation falls in each category."""

    posterior: GridPosterior
    predictive: list[float]


@checked
def grid(
    support: tuple[Coordinate, Coordinate],
    categories: Categories,
    prior: Literal["uniform"] | GridPrior = "uniform",
    level: Level = 0.95,
    threshold: Real | None = None,
    points: Points = 0,
) -> GridUpdate:
    """Update one bounded parameter, under a prior that need not be conjugate, on a grid that refines itself."""
    low, high = support
    if not high - low > 1e-9 * max(abs(low), abs(high), 1e-9):
        raise invalid("support", "give the lower end first, and an upper end above it.")
    given = prior if isinstance(prior, GridPrior) else GridPrior([(low, 1.0), (high, 1.0)])
    earlier = given.categories or []
    knots, heights = np.array(given.points, float).T
    if (np.diff(knots) <= 0).any() or (knots[0], knots[-1]) != support or not heights.any():
        raise invalid("prior.points", "θ must rise from one end of the support to the other, some height above 0.")
    _check_not_negative(categories, support, "categories")
    _check_not_negative(earlier, support, "prior.categories")
    _check_sum(categories, support)

    def fitted(data: list[Category]) -> tuple[Tabulated, float]:
        if not any(category.count for category in data):
            x = np.union1d(np.linspace(low, high, 2049), knots)
            area = float(np.trapezoid(heights, knots))
            return Tabulated.from_heights(x, np.interp(x, knots, heights)), math.log(area)
        counts, coefficients = np.array([[category.count] for category in data]), _coefficients(data)

        def log_height(x: Floats) -> Floats:
            chances = np.maximum(polynomial.polyval(x, coefficients), 0)
            return np.asarray(xlogy(counts, chances).sum(axis=0) + xlogy(1, np.interp(x, knots, heights)))

        return _refined(log_height, np.union1d(np.linspace(low, high, 513), knots))

    before, log_before = fitted(earlier)
    posterior, log_after = fitted(earlier + categories)
    counts = np.array([category.count for category in categories], float)
    log_ways = float(gammaln(counts.sum() + 1) - gammaln(counts + 1).sum())
    moments, ranges = summarise(posterior, level, threshold)
    shape = list(zip(knots.tolist(), heights.tolist(), strict=True))
    return GridUpdate(
        posterior=GridPosterior(**moments, points=shape, categories=earlier + categories),
        **ranges,
        log_evidence=log_ways + log_after - log_before,
        predictive=[posterior.expectation(polynomial.polyval(posterior.x, c.probability)) for c in categories],
        density=density_points(points, before, posterior),
    )


def _refined(log_height: Callable[[Floats], Floats], x: Floats) -> tuple[Tabulated, float]:
    """Split cells until the trapezoid rule is right to about five digits. Also gives the log of the area."""
    y = log_height(x)
    if np.isneginf(y.max()):
        raise invalid("categories", "these counts are impossible wherever the prior is above zero.")
    for _ in range(30):
        relative = np.maximum(y - y.max(), -1e300)
        heights, width, rise = np.exp(relative), np.diff(x), np.diff(relative)
        mass = width * (heights[1:] + heights[:-1]) / 2
        share, steep = mass / mass.sum(), np.abs(rise)
        # A narrow peak can hide in either cell beside a local maximum, however low that looks so far.
        left, right = np.r_[0, rise], np.r_[-rise, 0]
        drop = np.maximum(left, right)
        peak = (np.minimum(left, right) >= 0) & (drop > 0.05) & (-relative < drop + 50)
        coarse = peak[1:] | peak[:-1] | (share > 1e-3) | (share * np.minimum(steep, 100) ** 2 > 2e-8)
        coarse &= width > 64 * np.spacing(np.maximum(np.abs(x[1:]), np.abs(x[:-1])))
        if not coarse.any() or len(x) > 30_000:
            break
        added = (x[:-1][coarse, None] + width[coarse, None] * np.arange(1, 4) / 4).ravel()
        order = np.argsort(np.r_[x, added], kind="stable")
        x, y = np.r_[x, added][order], np.r_[y, log_height(added)][order]
    heights = np.exp(y - y.max())
    return Tabulated.from_heights(x, heights), float(y.max() + np.log(np.trapezoid(heights, x)))


def _coefficients(categories: list[Category]) -> Floats:
    matrix = np.zeros((max((len(c.probability) for c in categories), default=1), len(categories)))
    for column, category in enumerate(categories):
        matrix[: len(category.probability), column] = category.probability
    return matrix


def _check_not_negative(categories: list[Category], support: tuple[float, float], field: str) -> None:
    for index, category in enumerate(categories):
        slope = polynomial.polytrim(polynomial.polyder(category.probability), 1e-100)
        x = np.r_[support, np.clip(polynomial.polyroots(slope).real, *support)]
        values = polynomial.polyval(x, category.probability)
        if values.min() < -1e-12:
            where = f"it is {values.min():.4g} at θ = {x[values.argmin()]:.4g}"
            raise invalid(f"{field}[{index}].probability", f"{where}, and cannot be negative.")


def _check_sum(categories: list[Category], support: tuple[float, float]) -> None:
    x = np.linspace(*support, 2 * limits.DEGREE + 1)
    totals = polynomial.polyval(x, _coefficients(categories).sum(axis=1))
    worst = np.abs(totals - 1).argmax()
    if abs(totals[worst] - 1) > 1e-6:
        where = f"the probabilities add to {totals[worst]:.7g} at θ = {x[worst]:.4g}"
        raise invalid("categories", f"{where}. They must add to one at every θ; list empty categories too.")
