"""The one-dimensional distributions that a posterior can be."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy import special

from allelebase.arrays import Floats
from allelebase.bayes.beta import quantile


class Distribution(Protocol):
    @property
    def mean(self) -> float: ...
    @property
    def variance(self) -> float: ...
    @property
    def mode(self) -> float | None: ...
    def quantile(self, q: Floats) -> Floats: ...
    def above(self, x: float) -> float: ...
    def log_density(self, x: Floats) -> Floats: ...


@dataclass(frozen=True)
class Beta:
    alpha: float
    beta: float

    @property
    def mean(self) -> float:
        return self.alpha / (self.alpha + self.beta)

    @property
    def variance(self) -> float:
        strength = self.alpha + self.beta
        return self.mean * (self.beta / strength) / (strength + 1)

    @property
    def mode(self) -> float | None:
        """None when the density is flat or has a peak at each end."""
        if self.alpha > 1 and self.beta > 1:
            return (self.alpha - 1) / (self.alpha + self.beta - 2)
        if self.alpha == self.beta == 1 or max(self.alpha, self.beta) < 1:
            return None
        return float(self.alpha > self.beta)

    def quantile(self, q: Floats) -> Floats:
        return quantile(self.alpha, self.beta, q)

    def above(self, x: float) -> float:
        return float(special.betaincc(self.alpha, self.beta, x))

    def log_density(self, x: Floats) -> Floats:
        kernel = special.xlogy(self.alpha - 1, x) + special.xlog1py(self.beta - 1, -x)
        return np.asarray(kernel - special.betaln(self.alpha, self.beta))


@dataclass(frozen=True)
class Gamma:
    shape: float
    rate: float

    @property
    def mean(self) -> float:
        return self.shape / self.rate

    @property
    def variance(self) -> float:
        return self.mean / self.rate

    @property
    def mode(self) -> float:
        return max(self.shape - 1, 0) / self.rate

    def quantile(self, q: Floats) -> Floats:
        return np.asarray(special.gammaincinv(self.shape, q) / self.rate)

    def above(self, x: float) -> float:
        return float(special.gammaincc(self.shape, max(x, 0) * self.rate))

    def log_density(self, x: Floats) -> Floats:
        scaled = np.minimum(x * self.rate, 1e300)
        kernel = special.xlogy(self.shape - 1, scaled) - scaled
        return np.asarray(kernel + math.log(self.rate) - math.lgamma(self.shape))


@dataclass(frozen=True)
class Normal:
    mean: float
    sd: float

    @property
    def variance(self) -> float:
        return self.sd**2

    @property
    def mode(self) -> float:
        return self.mean

    def quantile(self, q: Floats) -> Floats:
        return np.asarray(self.mean + self.sd * special.ndtri(q))

    def above(self, x: float) -> float:
        return float(special.ndtr((self.mean - x) / self.sd))

    def log_density(self, x: Floats) -> Floats:
        return np.asarray(-(((x - self.mean) / self.sd) ** 2) / 2 - math.log(self.sd * math.sqrt(math.tau)))


@dataclass(frozen=True)
class Tabulated:
    """A distribution known at many close points: its density there, and the probability up to each."""

    x: Floats
    density: Floats
    cumulative: Floats

    @classmethod
    def from_heights(cls, x: Floats, heights: Floats) -> "Tabulated":
        mass = np.cumsum(np.diff(x) * (heights[1:] + heights[:-1]) / 2)
        return cls(x, heights / mass[-1], np.r_[0, mass / mass[-1]])

    def expectation(self, values: Floats) -> float:
        return float(np.trapezoid(values * self.density, self.x))

    @property
    def mean(self) -> float:
        return self.expectation(self.x)

    @property
    def variance(self) -> float:
        return self.expectation((self.x - self.mean) ** 2)

    @property
    def mode(self) -> float | None:
        """None when separate places share the greatest density."""
        top = np.flatnonzero(self.density >= self.density.max() * (1 - 1e-12))
        apart = top[-1] - top[0] >= len(top) or self.cumulative[top[-1]] - self.cumulative[top[0]] > 0.01
        return None if apart else float(self.x[top[len(top) // 2]])

    def quantile(self, q: Floats) -> Floats:
        return np.asarray(np.interp(np.clip(q, 1e-15, 1 - 1e-15), self.cumulative, self.x))

    def above(self, x: float) -> float:
        return 1 - float(np.interp(x, self.x, self.cumulative))

    def log_density(self, x: Floats) -> Floats:
        return np.asarray(np.log(np.maximum(np.interp(x, self.x, self.density), 1e-300)))


@dataclass(frozen=True)
class BetaMixture:
    weights: Floats
    alpha: Floats
    beta: Floats

    @property
    def mean(self) -> float:
        return float(self.weights @ (self.alpha / (self.alpha + self.beta)))

    @property
    def variance(self) -> float:
        mean = self.mean
        parts = map(Beta, self.alpha, self.beta)
        return float(self.weights @ [part.variance + (part.mean - mean) ** 2 for part in parts])

    @property
    def mode(self) -> float | None:
        rough = self.table.mode
        if rough is None or rough in (0, 1):
            return rough
        at = np.searchsorted(self.table.x, rough)
        near = np.linspace(self.table.x[at - 1], self.table.x[at + 1], 201)
        return float(near[self.log_density(near).argmax()])

    @cached_property
    def table(self) -> Tabulated:
        ends = quantile(self.alpha, self.beta, [[1e-9], [1 - 1e-9]])
        steps = np.linspace(ends[0], ends[1], max(2000 // len(self.weights), 300) // 2)
        x = np.unique(np.r_[0, steps.ravel(), 1])
        return Tabulated(x, np.exp(np.minimum(self.log_density(x), 600)), self._below(x))

    def quantile(self, q: Floats) -> Floats:
        from scipy.optimize import brentq

        def root(target: float, low: float, high: float) -> float:
            def miss(log_x: float) -> float:
                return float(self._below(np.exp(np.array(log_x))) - target)

            # In logs, since a small shape puts the answer hundreds of digits below one.
            ends = math.log(max(low, 1e-307)), math.log(max(high, 1e-307))
            if miss(ends[0]) >= 0 or miss(ends[1]) <= 0:
                return low if miss(ends[0]) >= 0 else high
            return math.exp(brentq(miss, *ends, xtol=1e-16, maxiter=300, disp=False))

        # The mixture's quantile lies between the least and the greatest of its components'.
        parts = quantile(self.alpha, self.beta, q[:, None])
        return np.array(list(map(root, q, parts.min(axis=1), parts.max(axis=1))))

    def above(self, x: float) -> float:
        return float(self.weights @ special.betaincc(self.alpha, self.beta, x))

    def log_density(self, x: Floats) -> Floats:
        parts = zip(self.weights, self.alpha, self.beta, strict=True)
        logs = [math.log(weight) + Beta(a, b).log_density(x) for weight, a, b in parts if weight > 0]
        return np.asarray(np.logaddexp.reduce(logs))

    def _below(self, x: Floats) -> Floats:
        return np.asarray(special.betainc(self.alpha, self.beta, x[..., None]) @ self.weights)
