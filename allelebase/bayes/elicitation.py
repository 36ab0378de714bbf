"""From two stated quantiles to the Beta that has them."""

import math
from typing import Annotated

import numpy as np
from msgspec import Meta
from scipy.special import betainc, btdtria

from allelebase.bayes.binomial import BetaPosterior
from allelebase.bayes.distributions import Beta
from allelebase.bayes.summaries import Interval, summarise
from allelebase.errors import invalid
from allelebase.signatures import Level, Value, checked

Inside = Annotated[float, Meta(ge=1e-12, le=1 - 1e-12)]


class Quantile(Value, frozen=True):
    """The proportion is below `value` with this `probability`."""

    probability: Inside
    value: Inside


class Elicited(Value, frozen=True):
    prior: BetaPosterior
    strength: float
    interval: Interval


@checked
def elicit(quantiles: tuple[Quantile, Quantile], level: Level = 0.95) -> Elicited:
    """Find the Beta prior that has two given quantiles."""
    from scipy.optimize import brentq

    low, high = sorted(quantiles, key=lambda quantile: quantile.probability)
    if not (low.probability < high.probability and low.value < high.value):
        raise invalid("quantiles", "the greater probability needs the greater value, and the two must differ.")

    def through_low(log_beta: float) -> Beta:
        return Beta(float(btdtria(low.probability, math.exp(log_beta), low.value)), math.exp(log_beta))

    def miss(log_beta: float) -> float:
        beta = through_low(log_beta)
        return float(betainc(beta.alpha, beta.beta, high.value)) - high.probability

    refusal = invalid("quantiles", "no Beta with shapes from 0.001 to 1e12 has them. Give less extreme ones.")
    # The Betas through the lower quantile narrow as β grows, so the miss changes sign once.
    below = math.log(1e-3)
    if not miss(below) < 0:
        raise refusal
    above = next((float(step) for step in np.linspace(below, math.log(1e12), 13)[1:] if miss(step) > 0), None)
    try:
        found = through_low(brentq(miss, below, above or below, xtol=1e-13, disp=False))
    except ValueError:
        raise refusal from None
    reached = betainc(found.alpha, found.beta, [low.value, high.value])
    if not (1e-3 <= found.alpha <= 1e12 and np.allclose(reached, [low.probability, high.probability], 1e-6, 0)):
        raise refusal
    moments, ranges = summarise(found, level, None)
    prior = BetaPosterior(**moments, alpha=found.alpha, beta=found.beta)
    return Elicited(prior, found.alpha + found.beta, ranges["interval"])
