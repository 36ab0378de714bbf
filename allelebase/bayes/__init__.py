"""Bayes' rule, with no genetics in it. Every function is pure."""

from allelebase.bayes.binomial import beta_binomial
from allelebase.bayes.elicitation import elicit
from allelebase.bayes.gaussian import normal
from allelebase.bayes.hypotheses import discrete
from allelebase.bayes.multinomial import dirichlet_multinomial
from allelebase.bayes.polynomial import grid
from allelebase.bayes.rates import gamma_exponential, gamma_poisson

__all__ = [
    "beta_binomial",
    "dirichlet_multinomial",
    "discrete",
    "elicit",
    "gamma_exponential",
    "gamma_poisson",
    "grid",
    "normal",
]
