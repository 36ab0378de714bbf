"""An upper credible bound on a profile's match probability, by quadrature: nothing here is random."""

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from allelebase.arrays import Floats
from allelebase.bayes.beta import quantile
from allelebase.genetics.matching import Frequencies, Genotypes, Zygosity, conditioned, match_probability

# A Fibonacci lattice spreads points evenly over the square of (p, q) quantiles.
_POINTS, _STRIDE = 2584, 1597
_SCORES = ndtri((np.arange(_POINTS) + 0.5) / _POINTS)
_PARTNER = np.arange(_POINTS) * _STRIDE % _POINTS
_NODES = np.linspace(_SCORES[0], _SCORES[-1], 49)
_BINS = 4096


def log_upper_bound(genotypes: Genotypes, theta: float, relationship: str, level: float) -> float:
    """The `level` quantile of Σ log Z over the posterior, conditioned on the profile. Loci are independent."""
    parts = conditioned(genotypes, theta)
    loci = []
    for at, zygosity in enumerate(genotypes.zygosity.tolist()):
        logs, weights = [], []
        for weight, a, b, total in ([float(column[at]) for column in part] for part in parts):
            if not weight:
                continue
            p = q = _draws(a, total - a)
            if zygosity == Zygosity.heterozygous:
                q = (1 - p) * (_draws(b, total - a - b)[_PARTNER] if total - a - b > 1e-9 * total else 1)
            logs.append(np.log(match_probability(zygosity, Frequencies(p, q, p * q), theta, relationship)))
            weights.append(np.full(_POINTS, weight / _POINTS))
        loci.append((np.concatenate(logs), np.concatenate(weights)))
    return min(_quantile_of_sum(loci, level), 0.0)


def _draws(alpha: float, beta: float) -> Floats:
    """Evenly spaced quantiles. A Beta's log odds are nearly linear in normal scores, so few are computed."""
    log_odds = logit(np.clip(quantile(alpha, max(beta, 1e-9), ndtr(_NODES)), 1e-300, 1 - 1e-15))
    return np.asarray(expit(np.interp(_SCORES, _NODES, log_odds)))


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
