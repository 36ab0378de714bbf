"""The Beta distribution's quantiles and the intervals built on them, over arrays."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincinv, betaln, gammaln

from allelebase.arrays import Floats, Numbers

_SMALLEST = 1e-300


def quantile(alpha: ArrayLike, beta: ArrayLike, q: ArrayLike) -> Floats:
    """The x with P(X ≤ x) = q. This is the only place that inverts the Beta distribution.

    SciPy's inverse can be silently wrong (Beta(1000, 9090) is a case), so each result is checked
    through the distribution function, and those that fail are found again by bisection.
    """
    q = np.asarray(q)
    x: Floats = np.atleast_1d(betaincinv(alpha, beta, q))
    right = np.abs(betainc(alpha, beta, x) - q) <= 1e-9 * q * (1 - q)
    if not right.all():
        doubtful = ~right
        a, b, target = (np.broadcast_to(value, x.shape)[doubtful] for value in (alpha, beta, q))
        x[doubtful] = _repaired(a, b, target, x[doubtful])
    return x


def _repaired(alpha: Floats, beta: Floats, q: Floats, x: Floats) -> Floats:
    # Near 0 and 1 no float meets q closely; a result that brackets it is as right as floats allow.
    slack = np.minimum(x, 1 - x) * 1e-11 + 2 * np.spacing(x) + _SMALLEST
    below, above = betainc(alpha, beta, np.clip([x - slack, x + slack], 0, 1))
    wrong = ~((below <= q) & (q <= above))
    if wrong.any():
        alpha, beta, q = alpha[wrong], beta[wrong], q[wrong]
        # Positive floats sort as their bits do, so 62 halvings reach the last digit at any scale.
        low = np.zeros(len(q), np.int64)
        high = np.ones(len(q)).view(np.int64)
        for _ in range(62):
            middle = low + (high - low) // 2
            short = betainc(alpha, beta, middle.view(np.float64)) < q
            low, high = np.where(short, middle, low), np.where(short, high, middle)
        x[wrong] = high.view(np.float64)
    return x


def clopper_pearson(successes: Numbers, trials: Numbers, level: float) -> Floats:
    """Rows of lower limit, upper limit and one-sided upper bound (Clopper and Pearson 1934).

    The lower is a quantile of Beta(x, n − x + 1), the others of Beta(x + 1, n − x).
    """
    alpha = successes + _ADDED_SUCCESS
    beta = trials + 1 - alpha
    tails = np.array([[(1 - level) / 2], [(1 + level) / 2], [level]])
    limits = quantile(np.maximum(alpha, 1), np.maximum(beta, 1), tails)
    limits[alpha == 0] = 0
    limits[beta == 0] = 1
    return limits


_ADDED_SUCCESS = np.array([[0.0], [1.0], [1.0]])


def log_choose(n: ArrayLike, k: ArrayLike) -> Floats:
    n, k = np.asarray(n), np.asarray(k)
    result: Floats = -np.log1p(n) - betaln(k + 1, n - k + 1)
    return result


def log_rising(base: ArrayLike, steps: ArrayLike) -> Floats:
    """log a(a + 1)…(a + n − 1), which is log Γ(a + n) − log Γ(a), without that form's loss at large a."""
    some = np.maximum(steps, 1e-300)
    return np.where(np.asarray(steps) > 0, gammaln(some) - betaln(base, some), 0.0)


def log_beta_binomial(successes: ArrayLike, trials: ArrayLike, alpha: ArrayLike, beta: ArrayLike) -> Floats:
    """log P(x of n) = log C(n, x) + log B(α + x, β + n − x) − log B(α, β)."""
    x, n = np.asarray(successes), np.asarray(trials)
    result: Floats = log_choose(n, x) + betaln(alpha + x, beta + (n - x)) - betaln(alpha, beta)
    return result
