"""An upper credible bound on a profile's match probability, by quadrature: nothing here is random."""

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from allelebase.arrays import Floats
from allelebase.bayes.beta import quantile
from allelebase.genetics.matching import (
    Frequencies,
    Genotypes,
    Zygosity,
    conditioned,
    frequencies_by,
    match_probability,
)

_BINS = 4096


class _Lattice:
    """Two neighbouring Fibonacci numbers spread points evenly over the square of (p, q) quantiles."""

    def __init__(self, points: int, stride: int) -> None:
        self.scores = ndtri((np.arange(points) + 0.5) / points)
        self.partner = np.arange(points) * stride % points
        self._nodes = np.linspace(self.scores[0], self.scores[-1], 49)

    def draws(self, alpha: float, beta: float) -> Floats:
        """Evenly spaced quantiles. A Beta's log odds are nearly linear in normal scores, so few are computed."""
        log_odds = logit(np.clip(quantile(alpha, max(beta, 1e-9), ndtr(self._nodes)), 1e-300, 1 - 1e-15))
        return np.asarray(expit(np.interp(self.scores, self._nodes, log_odds)))


# Many loci smooth out each other's steps; a few need more points.
_COARSE, _FINE = _Lattice(2584, 1597), _Lattice(17711, 10946)


def log_upper_bound(genotypes: Genotypes, theta: float, relationship: str, level: float) -> float:
    """The `level` quantile of Σ log Z over the posterior, conditioned on the profile. Loci are independent."""
    parts = conditioned(genotypes, theta)
    lattice, loci = _FINE if len(genotypes.zygosity) < 6 else _COARSE, []
    for at, zygosity in enumerate(genotypes.zygosity.tolist()):
        logs, weights = [], []
        for weight, a, b, total in ([float(column[at]) for column in part] for part in parts):
            if not weight:
                continue
            p = q = lattice.draws(a, total - a)
            if zygosity == Zygosity.heterozygous:
                q = (1 - p) * (lattice.draws(b, total - a - b)[lattice.partner] if total - a - b > 1e-9 * total else 1)
            logs.append(np.log(match_probability(zygosity, Frequencies(p, q, p * q), theta, relationship)))
            weights.append(np.full(len(p), weight / len(p)))
        loci.append((np.concatenate(logs), np.concatenate(weights)))
    # Over thousands of loci the product is so skewed that its quantile falls under its mean.
    means = match_probability(genotypes.zygosity, frequencies_by("bayes", genotypes, theta), theta, relationship)
    return min(max(_quantile_of_sum(loci, level), float(np.log(means).sum())), 0.0)


def _quantile_of_sum(loci: list[tuple[Floats, Floats]], level: float) -> float:
    """Convolve the loci's distributions, each centred and binned on one circular grid."""
    means = [float(values @ weights) for values, weights in loci]
    centred = [(values - mean, weights) for (values, weights), mean in zip(loci, means, strict=True)]
    variance = sum(float(values**2 @ weights) for values, weights in centred)
    if variance < 1e-20:
        return sum(means)
    width = (16 * variance**0.5 + 2 * max(np.abs(values).max() for values, _ in centred)) / _BINS
    transform, blur = np.ones(_BINS // 2 + 1, complex), 0.0
    for values, weights in centred:
        below, beyond = np.divmod(values / width, 1)
        bins = below.astype(int)
        masses = np.bincount(bins % _BINS, weights * (1 - beyond), _BINS)
        transform *= np.fft.rfft(masses + np.bincount((bins + 1) % _BINS, weights * beyond, _BINS))
        blur += float(weights @ (beyond * (1 - beyond))) * width**2
    cumulative = np.maximum(np.fft.fftshift(np.fft.irfft(transform)), 0).cumsum()
    edges = (np.arange(_BINS) - _BINS // 2 + 0.5) * width
    # Sharing each value between two bins adds a known variance, which is taken out again.
    spread = float(np.interp(level * cumulative[-1], cumulative, edges)) * (variance / (variance + blur)) ** 0.5
    return float(sum(means) + spread)
