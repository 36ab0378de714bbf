import mpmath
import numpy as np
import pytest

from allelebase.bayes.beta import clopper_pearson, quantile
from tests.samples import digits

SHAPES = [0.01, 0.5, 3, 1000, 1e6, 1e9]


def exact_cdf(a, b, x):
    """By series for a small shape, and by quadrature around the peak for two large ones."""
    a, b, x = map(mpmath.mpf, (a, b, x))
    if x <= 0 or x >= 1:
        return int(x >= 1)
    if a > b:
        return 1 - exact_cdf(b, a, 1 - x)
    log_beta = mpmath.loggamma(a) + mpmath.loggamma(b) - mpmath.loggamma(a + b)
    if a < 100:
        return mpmath.exp(a * mpmath.log(x) - log_beta) / a * mpmath.hyp2f1(a, 1 - b, a + 1, x)
    sd = mpmath.sqrt(a * b / (a + b) ** 3)
    steps = mpmath.linspace(a / (a + b) - 12 * sd, x, 6)
    return mpmath.quad(lambda t: mpmath.exp((a - 1) * mpmath.log(t) + (b - 1) * mpmath.log1p(-t) - log_beta), steps)


@pytest.mark.parametrize("a", SHAPES)
@pytest.mark.parametrize("b", SHAPES)
def test_quantiles_agree_with_mpmath(a, b):
    with mpmath.workdps(30):
        for q, x in zip((0.025, 0.975), quantile(a, b, [0.025, 0.975]), strict=True):
            slack = 1e-8 * min(x, 1 - x) + 3 * np.spacing(x)
            assert exact_cdf(a, b, x - slack) <= q <= exact_cdf(a, b, x + slack)


def test_the_quantiles_that_scipy_gets_wrong():
    assert quantile(1000.0, 9090.0, [0.025, 0.975]).tolist() == [digits("0.09335373"), digits("0.1050128")]
    assert quantile(1000.0, 86541.0, 0.975)[0] == digits("0.01213768")


def test_quantiles_fall_steadily_at_a_shape_of_1000():
    assert (np.diff(quantile(1000.0, np.arange(1000.0, 100_000, 7), 0.975)) < 0).all()


def test_clopper_pearson():
    lower, upper, bound = clopper_pearson(np.array([249, 0, 0, 5]), np.array([722, 722, 200, 5]), 0.95)
    assert (lower[0], upper[0]) == (digits("0.3102057"), digits("0.3808187"))
    assert (lower[1], bound[1], bound[2]) == (0, digits("0.004140618"), digits("0.01486704"))
    assert (lower[3], upper[3]) == (pytest.approx(0.025 ** (1 / 5)), 1)
