"""A proportion: Beta(α, β) and x of n give Beta(α + x, β + n − x)."""

import math
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta
from scipy.special import xlog1py, xlogy

from allelebase import limits
from allelebase.arrays import Floats
from allelebase.bayes.beta import log_choose, log_rising
from allelebase.bayes.classical import ClassicalProportion, classical_proportion
from allelebase.bayes.distributions import Beta, BetaMixture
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
    equal_tailed,
    exp_or_none,
    finite_or_none,
    summarise,
)
from allelebase.errors import invalid
from allelebase.signatures import Level, Probability, Value, checked

NAMED_SHAPES = {"uniform": 1.0, "jeffreys": 0.5, "haldane": 0.0}


class Component(Value, frozen=True):
    weight: Weight
    alpha: Shape
    beta: Shape


Mixture = Annotated[list[Component], Meta(min_length=1, max_length=limits.COMPONENTS)]


class BetaPrior(Summarised, frozen=True):
    """Give alpha and beta, or mean and strength, or a mixture."""

    alpha: Shape | None = None
    beta: Shape | None = None
    strength: Shape | None = None
    mixture: Mixture | None = None


Prior = Literal["uniform", "jeffreys", "haldane"] | BetaPrior


class BetaPosterior(Value, frozen=True):
    mean: float
    variance: float
    mode: float | None
    median: float
    alpha: float | None = None
    beta: float | None = None
    mixture: list[Component] | None = None


class BinomialStep(Value, frozen=True):
    successes: int
    trials: int
    posterior: BetaPrior
    log_evidence: float | None


class PointNull(Value, frozen=True):
    """The Bayes factor favours the null over the prior when it is above one."""

    null: float
    factor: float | None
    log_factor: float | None


class BinomialPredictive(Value, frozen=True):
    """`probabilities[k]` is the probability of k successes in `trials` more."""

    trials: int
    mean: float
    probabilities: list[float]


class PriorSensitivity(Value, frozen=True):
    prior: Prior
    mean: float
    interval: Interval
    log_evidence: float | None


class BetaBinomialUpdate(Update, frozen=True):
    posterior: BetaPosterior
    steps: list[BinomialStep]
    bayes_factor: PointNull
    predictive: BinomialPredictive
    classical: ClassicalProportion | None
    sensitivity: list[PriorSensitivity]


@checked
def beta_binomial(
    successes: Count | Counts,
    trials: Count | Counts,
    prior: Prior = "uniform",
    level: Level = 0.95,
    threshold: Probability | None = None,
    null: Probability = 0.5,
    future_trials: Annotated[int, Meta(ge=0, le=limits.FUTURE_TRIALS)] = 1,
    points: Points = 0,
    sensitivity: Annotated[list[Prior], Meta(max_length=limits.COMPONENTS)] | None = None,
) -> BetaBinomialUpdate:
    """Update a belief about a proportion with one study, or with a list of them in turn."""
    x, n = _studies(successes, trials)
    start = _as_mixture(prior, "prior")
    path, log_evidence = _updated(start, x, n, "prior")
    posterior = _simplest(path[-1])
    moments, ranges = summarise(posterior, level, threshold)
    final = _parameters(path[-1])
    seen, total = int(x.sum()), int(n.sum())
    log_null = float(log_choose(n, x).sum() + xlogy(seen, null) + xlog1py(total - seen, -null))
    log_factor = log_null - log_evidence[-1]
    proper = min(start.alpha.min(), start.beta.min()) > 0
    steps = zip(x.tolist(), n.tolist(), path, log_evidence, strict=True)
    return BetaBinomialUpdate(
        posterior=BetaPosterior(**moments, alpha=final.alpha, beta=final.beta, mixture=final.mixture),
        **ranges,
        log_evidence=finite_or_none(log_evidence[-1]),
        steps=[BinomialStep(int(a), int(b), _parameters(at), finite_or_none(log)) for a, b, at, log in steps],
        bayes_factor=PointNull(null, exp_or_none(log_factor), finite_or_none(log_factor)),
        predictive=_predictive(path[-1], future_trials),
        classical=classical_proportion(seen, total, null, level) if total else None,
        density=density_points(
            points, _simplest(start) if proper else None, posterior, Beta(seen + 1, total - seen + 1)
        ),
        sensitivity=[_under(other, x, n, level, f"sensitivity[{i}]") for i, other in enumerate(sensitivity or [])],
    )


def _studies(successes: int | list[int], trials: int | list[int]) -> tuple[Floats, Floats]:
    x, n = np.array(successes, float, ndmin=1), np.array(trials, float, ndmin=1)
    if len(x) != len(n) or not len(x):
        raise invalid("successes", f"give one for each of the trials, not {len(x)} for {len(n)}.")
    if (x > n).any():
        at = int((x > n).argmax())
        field = f"successes[{at}]" if isinstance(successes, list) else "successes"
        raise invalid(field, f"{x[at]:.0f} is more than the {n[at]:.0f} trials.")
    if n.sum() > limits.TRIALS:
        raise invalid("trials", f"together they pass the limit of {limits.TRIALS:,}.")
    return x, n


def _as_mixture(prior: Prior, field: str) -> BetaMixture:
    match prior:
        case str():
            parts = [Component(1, NAMED_SHAPES[prior], NAMED_SHAPES[prior])]
        case BetaPrior(alpha=float(alpha), beta=float(beta), strength=None, mixture=None):
            if prior.mean is not None and not math.isclose(prior.mean * (alpha + beta), alpha, rel_tol=1e-3):
                raise invalid(f"{field}.mean", "it contradicts alpha and beta. Give one form of the prior.")
            parts = [Component(1, alpha, beta)]
        case BetaPrior(mean=float(mean), strength=float(strength), alpha=None, beta=None, mixture=None):
            if not 0 < mean < 1:
                raise invalid(f"{field}.mean", f"{mean} is not between 0 and 1.")
            parts = [Component(1, mean * strength, (1 - mean) * strength)]
        case BetaPrior(mixture=list(components), alpha=None, beta=None, strength=None):
            parts = [part for part in components if part.weight]
            if not parts or not all(part.alpha and part.beta for part in parts):
                raise invalid(f"{field}.mixture", "give weights and shapes above zero.")
        case _:
            raise invalid(field, "give alpha and beta, or mean and strength, or a mixture.")
    weights, alphas, betas = np.array([(part.weight, part.alpha, part.beta) for part in parts], float).T
    if any(0 < shape < 1e-100 for shape in (*alphas, *betas)):
        raise invalid(field, "a shape is 0 or at least 1e-100.")
    return BetaMixture(weights / weights.sum(), alphas, betas)


def _updated(prior: BetaMixture, x: Floats, n: Floats, field: str) -> tuple[list[BetaMixture], list[float]]:
    """The posterior after each study, and the log evidence so far (NaN under an improper prior)."""
    alpha = prior.alpha + np.cumsum(x)[:, None]
    beta = prior.beta + np.cumsum(n - x)[:, None]
    if min(alpha[-1].min(), beta[-1].min()) <= 0:
        raise invalid(field, "the posterior is improper. Give shapes above zero, or data of both kinds.")
    if max(alpha.max(), beta.max()) > LARGEST_SHAPE:
        raise invalid(field, f"with the data its shapes pass the limit of {LARGEST_SHAPE:g}.")
    if min(prior.alpha.min(), prior.beta.min()) <= 0:
        return list(map(BetaMixture, np.ones_like(alpha), alpha, beta)), [math.nan] * len(x)
    hits, trials = np.cumsum(x)[:, None], np.cumsum(n)[:, None]
    joint = xlogy(1, prior.weights) + log_rising(prior.alpha, hits) + log_rising(prior.beta, trials - hits)
    joint -= log_rising(prior.alpha + prior.beta, trials)
    marginal = np.logaddexp.reduce(joint, axis=1)
    weights = np.exp(joint - marginal[:, None])
    weights /= weights.sum(axis=1, keepdims=True)
    return list(map(BetaMixture, weights, alpha, beta)), (marginal + np.cumsum(log_choose(n, x))).tolist()


def _simplest(mixture: BetaMixture) -> Beta | BetaMixture:
    return mixture if len(mixture.weights) > 1 else Beta(float(mixture.alpha[0]), float(mixture.beta[0]))


def _parameters(mixture: BetaMixture) -> BetaPrior:
    alpha, beta = mixture.alpha.tolist(), mixture.beta.tolist()
    if len(alpha) > 1:
        return BetaPrior(mixture=list(map(Component, mixture.weights.tolist(), alpha, beta)), mean=mixture.mean)
    strength = alpha[0] + beta[0]
    return BetaPrior(alpha[0], beta[0], mean=alpha[0] / strength if strength else None)


def _predictive(posterior: BetaMixture, trials: int) -> BinomialPredictive:
    """By the ratio of neighbouring terms, which stays exact where α and β are in the billions."""
    k = np.arange(trials)[:, None]
    ratios = np.log((trials - k) / (k + 1) * (posterior.alpha + k) / (posterior.beta + (trials - k - 1)))
    logs = np.vstack([np.zeros_like(posterior.alpha), np.cumsum(ratios, axis=0)])
    terms = np.exp(logs - logs.max(axis=0))
    probabilities = (terms / terms.sum(axis=0)) @ posterior.weights
    return BinomialPredictive(trials, trials * posterior.mean, probabilities.tolist())


def _under(prior: Prior, x: Floats, n: Floats, level: float, field: str) -> PriorSensitivity:
    path, (pooled,) = _updated(_as_mixture(prior, field), x.sum(keepdims=True), n.sum(keepdims=True), field)
    log_evidence = pooled + float(log_choose(n, x).sum() - log_choose(n.sum(), x.sum()))
    posterior = _simplest(path[0])
    return PriorSensitivity(prior, posterior.mean, equal_tailed(posterior, level), finite_or_none(log_evidence))
