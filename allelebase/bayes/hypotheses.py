"""Named hypotheses: posterior ∝ prior × likelihood, worked in logs."""

import math
from typing import Annotated

import numpy as np
from msgspec import Meta
from scipy.special import xlogy

from allelebase import limits
from allelebase.arrays import Floats
from allelebase.bayes.summaries import Label, Weight, exp_or_none, finite_or_none
from allelebase.errors import invalid, listed
from allelebase.signatures import Probability, Value, checked


class DiscreteStep(Value, frozen=True):
    posterior: dict[str, float]
    log_evidence: float


class Odds(Value, frozen=True):
    """posterior = prior × likelihood_ratio. A figure that is infinite or has no value is null."""

    hypothesis: str
    against: list[str]
    prior: float | None
    likelihood_ratio: float | None
    posterior: float | None
    log10_likelihood_ratio: float | None
    log10_posterior: float | None


class DiscreteUpdate(Value, frozen=True):
    prior: dict[str, float]
    posterior: dict[str, float]
    log_posterior: dict[str, float | None]
    log_evidence: float
    steps: list[DiscreteStep]
    odds: Odds | None
    predictive: dict[str, float]


@checked
def discrete(
    prior: Annotated[dict[Label, Weight], Meta(min_length=1, max_length=limits.HYPOTHESES)],
    likelihoods: Annotated[list[dict[Label, Weight]], Meta(max_length=10 * limits.STEPS)] | None = None,
    predict: dict[Label, dict[Label, Probability]] | None = None,
    compare: tuple[Label, Label] | None = None,
    log_prior: dict[Label, Annotated[float, Meta(ge=-1e100, le=0)] | None] | None = None,
) -> DiscreteUpdate:
    """Update named hypotheses. The prior may be probabilities, weights or odds: only ratios count.

    A probability under 1e-308 is 0. To carry one on, also send `log_posterior` back as `log_prior`.
    """
    names, likelihoods, predict = list(prior), likelihoods or [], predict or {}
    if len(names) * (len(likelihoods) + len(predict)) > limits.LIKELIHOOD_CELLS:
        raise invalid("likelihoods", f"together they hold more than {limits.LIKELIHOOD_CELLS:,} numbers.")
    if not any(prior.values()):
        raise invalid("prior", "every weight is zero. Give at least one above zero.")

    def in_order(given: dict[str, float], field: str) -> list[float]:
        if given.keys() != prior.keys():
            odd = listed(sorted(given.keys() ^ prior.keys()))
            raise invalid(field, f"its hypotheses differ from the prior's: {odd}. Name the same in both.")
        return [given[name] for name in names]

    rows = [list(prior.values()), *(in_order(row, f"likelihoods[{i}]") for i, row in enumerate(likelihoods))]
    terms = xlogy(1, rows)
    if log_prior:
        terms[0] = in_order({name: -math.inf if log is None else log for name, log in log_prior.items()}, "log_prior")
        if np.isneginf(terms[0]).all():
            raise invalid("log_prior", "every hypothesis is impossible.")
    joint = np.cumsum(terms, axis=0)
    marginal = np.logaddexp.reduce(joint, axis=1)
    if np.isneginf(marginal[-1]):
        field = f"likelihoods[{np.isneginf(marginal).argmax() - 1}]"
        raise invalid(field, "these data are impossible under every hypothesis that is still possible.")
    logs = joint - marginal[:, None]
    beliefs = np.exp(logs)
    beliefs /= beliefs.sum(axis=1, keepdims=True)
    named = [dict(zip(names, row, strict=True)) for row in beliefs.tolist()]
    log_evidence = (marginal - marginal[0]).tolist()
    return DiscreteUpdate(
        prior=named[0],
        posterior=named[-1],
        log_posterior=dict(zip(names, map(finite_or_none, logs[-1].tolist()), strict=True)),
        log_evidence=log_evidence[-1],
        steps=list(map(DiscreteStep, named[1:], log_evidence[1:])),
        odds=_odds(names, logs[0], logs[-1], compare) if len(names) > 1 or compare else None,
        predictive={
            event: float(beliefs[-1] @ in_order(chances, f"predict.{event}")) for event, chances in predict.items()
        },
    )


def _odds(names: list[str], log_prior: Floats, log_posterior: Floats, compare: tuple[str, str] | None) -> Odds:
    """Of the first hypothesis against all the rest, unless two are named."""
    if compare and (compare[0] == compare[1] or not set(compare) <= set(names)):
        raise invalid("compare", f"name two of the hypotheses: {listed(names)}.")
    first, *rest = [names.index(name) for name in compare] if compare else range(len(names))
    before, after = (float(logs[first]) - float(np.logaddexp.reduce(logs[rest])) for logs in (log_prior, log_posterior))
    return Odds(
        hypothesis=names[first],
        against=[names[i] for i in rest],
        prior=exp_or_none(before),
        likelihood_ratio=exp_or_none(after - before),
        posterior=exp_or_none(after),
        log10_likelihood_ratio=finite_or_none((after - before) / math.log(10)),
        log10_posterior=finite_or_none(after / math.log(10)),
    )
