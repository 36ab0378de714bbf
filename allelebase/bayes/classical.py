"""The frequentist answer for a proportion, to set beside the Bayesian one."""

import bisect
import math

import numpy as np
from scipy.special import betainc

from allelebase.bayes.beta import clopper_pearson
from allelebase.signatures import Value


class ClassicalProportion(Value, frozen=True):
    estimate: float
    lower: float
    upper: float
    p_value: float


def classical_proportion(successes: int, trials: int, null: float, level: float) -> ClassicalProportion:
    lower, upper, _ = clopper_pearson(np.array([successes]), np.array([trials]), level)[:, 0].tolist()
    return ClassicalProportion(successes / trials, lower, upper, exact_p_value(successes, trials, null))


def exact_p_value(successes: int, trials: int, null: float) -> float:
    """Two-sided: the probability of all outcomes that are no likelier than the one seen."""
    if successes > trials * null:
        successes, null = trials - successes, 1 - null
    if successes >= trials * null:
        return 1.0
    if null == 1:
        return 0.0
    log_odds = math.log(null / (1 - null))

    def no_likelier(x: int) -> bool:
        ways = math.lgamma(successes + 1) - math.lgamma(x + 1)
        ways += math.lgamma(trials - successes + 1) - math.lgamma(trials - x + 1)
        return ways + (x - successes) * log_odds <= 1e-7

    far_side = range(math.ceil(trials * null), trials + 1)
    mirror = far_side.start + bisect.bisect_left(far_side, True, key=no_likelier)
    lower_tail = betainc(trials - successes, successes + 1, 1 - null)
    upper_tail = betainc(mirror, trials - mirror + 1, null) if mirror <= trials else 0
    return min(1.0, float(lower_tail + upper_tail))
