import math

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from allelebase import bayes
from allelebase.errors import InvalidInput
from tests.samples import digits

PEAS = [(315, [0.75, -0.5, 0.25]), (108, [0, 0.5, -0.25]), (101, [0, 0.5, -0.25]), (32, [0.25, -0.5, 0.25])]
TWO_HUMPS = {"mixture": [{"weight": 3, "alpha": 6, "beta": 14}, {"weight": 1, "alpha": 14, "beta": 6}]}


def categories(pairs):
    return [{"count": count, "probability": probability} for count, probability in pairs]


def ends(interval):
    return [interval.lower, interval.upper]


def test_haemophilia():
    son = {"carrier": 0.5, "clear": 1}
    found = bayes.discrete({"carrier": 0.5, "clear": 0.5}, [son], {"affected": {"carrier": 0.5, "clear": 0}})
    assert (found.posterior["carrier"], found.predictive["affected"]) == pytest.approx((1 / 3, 1 / 6))
    assert found.log_evidence == pytest.approx(math.log(0.75))
    steps = bayes.discrete({"carrier": 7, "clear": 7}, [son, son]).steps
    assert [step.posterior["carrier"] for step in steps] == pytest.approx([1 / 3, 0.2])


def test_two_traits():
    found = bayes.discrete({"A": 0.5, "not": 0.5}, [{"not": 0.90, "A": 0.99}])
    assert found.posterior["A"] == digits("0.5238095")
    assert (found.odds.prior, found.odds.likelihood_ratio, found.odds.posterior) == pytest.approx((1, 1.1, 1.1))


def test_dice():
    faces = (4, 6, 8, 12, 20)
    rolls = {str(k): {str(n): (k <= n) / n for n in faces} for k in range(1, 21)}
    before = bayes.discrete({str(n): 1 for n in faces}, predict=rolls).predictive
    assert [600 * p for p in before.values()] == pytest.approx([81] * 4 + [51] * 2 + [31] * 2 + [16] * 4 + [6] * 8)
    assert sum(p * p for p in before.values()) == digits("0.0963333")
    after = bayes.discrete({str(n): 1 for n in faces}, [rolls["6"]]).posterior
    assert list(after.values()) == [0, *map(digits, ["0.3921569", "0.2941176", "0.1960784", "0.1176471"])]


def test_poisson_mean_among_hypotheses():
    means, data = range(20, 31), [24, 25, 31, 31, 22, 21, 26, 20, 16, 22]
    found = bayes.discrete({str(m): 1 for m in means}, [{str(m): stats.poisson.pmf(x, m) for m in means} for x in data])
    assert [found.posterior[m] for m in ("23", "24", "30")] == [
        *map(digits, ["0.2255195", "0.2566196", "0.0002607378"])
    ]


def test_ten_thousand_likelihoods_do_not_underflow():
    found = bayes.discrete({"a": 1, "b": 1}, [{"a": 1e-9, "b": 2e-9}] * 5000 + [{"a": 2e-9, "b": 1e-9}] * 5000)
    assert found.posterior["a"] == pytest.approx(0.5, rel=1e-6)
    assert found.log_evidence == pytest.approx(5000 * math.log(2e-18))


def test_three_of_three():
    found = bayes.beta_binomial(3, 3)
    posterior = found.posterior
    assert (posterior.alpha, posterior.beta, posterior.mean, posterior.mode) == (4, 1, 0.8, 1)
    assert (posterior.variance, found.classical.estimate) == (digits("0.02666667"), 1)
    assert ends(found.interval) + ends(found.hdi) == [digits("0.3976354"), digits("0.9936905"), digits("0.4728708"), 1]


def test_wiarton_willie():
    found = bayes.beta_binomial(37, 41, future_trials=10)
    posterior = found.posterior
    figures = [posterior.mean, posterior.variance, posterior.mode, *ends(found.interval), *ends(found.hdi)]
    figures += [found.predictive.probabilities[10], *ends(found.classical)]
    expected = "0.8837209 0.002335415 0.902439 0.7737751 0.9601945 0.788106 0.968521 0.3273109 0.7686855 0.9727725"
    assert figures == [*map(digits, expected.split())]
    assert math.exp(found.log_evidence) == pytest.approx(1 / 42)


@pytest.mark.parametrize(
    ("heads", "tosses", "expected"),
    [
        (2048, 4040, "0.810822 34.4104 0.38687"),
        (5067, 10000, "0.909868 32.5155 0.18352"),
        (12012, 24000, "0.561556 122.137 0.88198"),
    ],
)
def test_three_coins(heads, tosses, expected):
    found = bayes.beta_binomial(heads, tosses, threshold=0.5)
    assert [found.exceedance.probability, found.bayes_factor.factor, found.classical.p_value] == [
        *map(digits, expected.split())
    ]


def test_predictive_of_learnbayes():
    found = bayes.beta_binomial(0, 0, {"alpha": 2.95, "beta": 10.82}, future_trials=20)
    assert sum(found.predictive.probabilities[:9]) == digits("0.9181962")


@given(st.integers(0, 60), st.integers(0, 60), st.sampled_from([0.0, 0.01, 0.25, 1 / 3, 0.5, 0.9, 1.0]))
def test_p_value_is_the_sum_of_outcomes_no_likelier(successes, failures, null):
    n = successes + failures + 1
    terms = [math.comb(n, k) * null**k * (1 - null) ** (n - k) for k in range(n + 1)]
    expected = sum(term for term in terms if term <= terms[successes] * (1 + 1e-7))
    assert bayes.beta_binomial(successes, n, null=null).classical.p_value == pytest.approx(expected)


@given(
    st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50)), min_size=1, max_size=5),
    st.sampled_from(["jeffreys", TWO_HUMPS]),
)
def test_in_turn_equals_at_once_in_any_order(studies, prior):
    x, n = [s for s, _ in studies], [s + f for s, f in studies]
    at_once, sent_back = bayes.beta_binomial(sum(x), sum(n), prior), prior
    for pair in zip(x, n, strict=True):
        sent_back = msgspec.to_builtins(bayes.beta_binomial(*pair, sent_back).posterior)
    assert sent_back["median"] == pytest.approx(at_once.posterior.median)
    assert ends(bayes.beta_binomial(x[::-1], n[::-1], prior).interval) == pytest.approx(ends(at_once.interval))


def test_mixture_against_quadrature():
    def joint(p):
        return (3 * stats.beta.pdf(p, 6, 14) + stats.beta.pdf(p, 14, 6)) / 4 * stats.binom.pmf(5, 9, p)

    found, evidence = bayes.beta_binomial(5, 9, TWO_HUMPS, sensitivity=[TWO_HUMPS]), integrate.quad(joint, 0, 1)[0]
    assert math.exp(found.log_evidence) == pytest.approx(evidence) == math.exp(found.sensitivity[0].log_evidence)
    assert found.posterior.mean == pytest.approx(integrate.quad(lambda p: p * joint(p), 0, 1)[0] / evidence)
    assert integrate.quad(joint, 0, found.interval.lower)[0] / evidence == pytest.approx(0.025)
    assert integrate.quad(joint, *ends(found.hdi))[0] / evidence == pytest.approx(0.95, abs=1e-4)
    assert joint(found.hdi.lower) == pytest.approx(joint(found.hdi.upper), rel=1e-3)
    x = np.linspace(0, 1, 100_001)
    assert found.posterior.mode == pytest.approx(x[joint(x).argmax()], abs=2e-5)


def test_a_billion_trials():
    found = bayes.beta_binomial(3 * 10**8, 10**9, future_trials=2)
    half = 1.959964 * math.sqrt(0.21 / 1e9)
    assert ends(found.interval) + ends(found.hdi) == pytest.approx([0.3 - half, 0.3 + half] * 2, abs=2e-9)
    assert found.log_evidence == pytest.approx(-math.log(1e9), abs=1e-4)
    assert found.predictive.probabilities == pytest.approx([0.49, 0.42, 0.09])
    assert found.bayes_factor.log_factor < -8e7


def test_what_does_not_exist_is_none():
    found = bayes.beta_binomial(0, 0, {"mean": 0.5, "strength": 0.02}, points=10)
    assert (found.posterior.mode, found.classical, found.density.posterior[-1]) == (None, None, None)
    assert bayes.beta_binomial(1, 2, "haldane").log_evidence is None


def test_mendels_peas():
    found = bayes.grid([0, 0.5], categories(PEAS))
    figures = [found.posterior.mean, found.posterior.variance**0.5, *ends(found.interval)]
    assert figures == [*map(digits, ["0.4785313", "0.0168587", "0.43749", "0.49923"])]


@pytest.mark.parametrize(("x", "n"), [(3, 3), (37, 41), (0, 10**6), (2, 10**9), (371_234_567_890, 10**12)])
def test_grid_agrees_with_the_conjugate_answer_however_narrow(x, n):
    found, exact = bayes.grid([0, 1], categories([(x, [0, 1]), (n - x, [1, -1])])), stats.beta(x + 1, n - x + 1)
    sd = math.sqrt((x + 1) * (n - x + 1) / (n + 2) ** 2 / (n + 3))
    assert found.posterior.variance**0.5 == pytest.approx(sd, rel=1e-4)
    figures = [found.posterior.mean, *ends(found.interval)]
    assert figures == pytest.approx([(x + 1) / (n + 2), *exact.interval(0.95)], abs=5e-4 * sd, rel=0)
    assert found.log_evidence == pytest.approx(-math.log(n + 1), abs=1e-4 + n * 1e-14)


def test_grid_with_two_narrow_peaks_and_a_sloping_prior():
    data = categories([(36 * 10**7, [0, 0, 1]), (64 * 10**7, [1, 0, -1])])
    found = bayes.grid([-1, 1], data, {"points": [[-1, 0], [1, 2]]}, threshold=0)
    assert found.exceedance.probability == pytest.approx(1.6 / 2, abs=1e-4)


def test_grid_posterior_goes_back_as_a_prior():
    first = bayes.grid([0, 1], categories([(3, [0, 1]), (1, [1, -1])]))
    second = bayes.grid([0, 1], categories([(1, [0, 1]), (0, [1, -1])]), msgspec.to_builtins(first.posterior))
    assert (second.posterior.mean, math.exp(second.log_evidence)) == pytest.approx((5 / 7, 4 / 6), rel=1e-5)


def test_dirichlet_multinomial():
    found = bayes.dirichlet_multinomial([{"A": 2, "B": 1}, {"A": 1, "O": 0}], future_counts={"A": 1, "O": 2})
    assert found.posterior == {"A": 4, "B": 2, "O": 1}
    assert ends(found.marginals["B"].interval) == pytest.approx(stats.beta(2, 5).interval(0.95))
    logpmf = stats.dirichlet_multinomial.logpmf
    assert found.log_evidence == pytest.approx(logpmf([2, 1, 0], [1, 1, 1], 3) + math.log(3 / 6))
    assert found.predictive.log_probability == pytest.approx(logpmf([1, 0, 2], [4, 2, 1], 3))
    assert bayes.dirichlet_multinomial({"O": 1}, found.posterior).posterior["O"] == 2


def evidence_of(likelihood, prior):
    return integrate.quad(lambda x: likelihood(x) * prior.pdf(x), *prior.interval(1 - 1e-12), epsabs=0)[0]


def test_gamma_poisson():
    found = bayes.gamma_poisson([3, 7], [1, 2.5], {"shape": 2, "rate": 0.5}, future_exposure=2, threshold=3)
    posterior, ahead = stats.gamma(12, scale=1 / 4), stats.nbinom(12, 4 / 6)
    assert [*ends(found.interval), found.exceedance.probability] == pytest.approx(
        [*posterior.interval(0.95), posterior.sf(3)]
    )
    assert posterior.pdf(found.hdi.lower) == pytest.approx(posterior.pdf(found.hdi.upper))
    assert found.predictive.probabilities[:20] == pytest.approx(ahead.pmf(range(20)))
    assert ends(found.predictive.interval) == list(ahead.interval(0.95))
    expected = evidence_of(lambda r: stats.poisson.pmf(3, r) * stats.poisson.pmf(7, 2.5 * r), stats.gamma(2, scale=2))
    assert math.exp(found.log_evidence) == pytest.approx(expected)
    assert bayes.gamma_poisson(1, prior=msgspec.to_builtins(found.posterior)).posterior.shape == 13


def test_gamma_exponential():
    found = bayes.gamma_exponential([1, 2], [3], {"shape": 2, "rate": 1})
    assert (found.posterior.shape, found.posterior.rate) == (4, 7)
    wait, ahead = found.predictive, stats.lomax(4, scale=7)
    assert [wait.mean, wait.median, *ends(wait)] == pytest.approx([ahead.mean(), ahead.median(), *ahead.interval(0.95)])
    assert math.exp(found.log_evidence) == pytest.approx(evidence_of(lambda r: r**2 * math.exp(-6 * r), stats.gamma(2)))


def test_normal():
    found = bayes.normal([9, 12], 2, {"mean": 0, "sd": 4})
    assert (found.posterior.mean, found.posterior.variance) == pytest.approx((21 / 2.25, 4 / 2.25))
    assert found.predictive.sd == pytest.approx(math.sqrt(4 + 4 / 2.25))
    assert ends(found.hdi) == pytest.approx(ends(found.interval))
    assert found.log_evidence == pytest.approx(stats.multivariate_normal([0, 0], [[20, 16], [16, 20]]).logpdf([9, 12]))
    again = bayes.normal(12, 2, msgspec.to_builtins(bayes.normal(9, 2, {"mean": 0, "sd": 4}).posterior))
    assert again.posterior.mean == pytest.approx(found.posterior.mean)


@pytest.mark.parametrize(("alpha", "beta"), [(0.3, 0.4), (3.26, 7.19), (2, 1e6), (5e4, 20)])
def test_elicit_finds_the_beta_again(alpha, beta):
    found = bayes.elicit([{"probability": q, "value": stats.beta.ppf(q, alpha, beta)} for q in (0.9, 0.25)]).prior
    assert (found.alpha, found.beta) == pytest.approx((alpha, beta), rel=1e-6)


@pytest.mark.parametrize(
    ("function", "arguments", "field", "words"),
    [
        (bayes.beta_binomial, ([1, 5], [2, 4]), "successes[1]", "more than the 4 trials"),
        (bayes.beta_binomial, (0, 3, "haldane"), "prior", "improper"),
        (bayes.beta_binomial, (1, 10**14), "trials", "<="),
        (bayes.beta_binomial, (1, 2, {"alpha": 1}), "prior", "alpha and beta"),
        (bayes.beta_binomial, (1, 2, {"alpha": math.nan, "beta": 1}), "prior.alpha", ">="),
        (bayes.discrete, ({"a": 1, "b": 1}, [{"a": 1, "c": 1}]), "likelihoods[0]", "differ from the prior's: b, c"),
        (bayes.discrete, ({"a": 1, "b": 1}, [{"a": 1, "b": 0}, {"a": 0, "b": 1}]), "likelihoods[1]", "impossible"),
        (
            bayes.grid,
            ([0, 0.5], categories([PEAS[0], *[(100, [0, 0.25, -0.25])] * 2, PEAS[3]])),
            "categories",
            "add to 0.75",
        ),
        (bayes.grid, ([0, 2], categories([(1, [0, 1]), (1, [1, -1])])), "categories[1].probability", "negative"),
        (bayes.gamma_exponential, ([],), "prior", "improper"),
        (
            bayes.elicit,
            ([{"probability": 0.2, "value": 0.6}, {"probability": 0.8, "value": 0.4}],),
            "quantiles",
            "greater",
        ),
    ],
)
def test_bad_input_names_its_field(function, arguments, field, words):
    with pytest.raises(InvalidInput, match=words) as refusal:
        function(*arguments)
    assert refusal.value.field == field


def test_extreme_priors_keep_their_digits():
    spike = {"mixture": [{"weight": 1, "alpha": 0.01, "beta": 1}, {"weight": 1, "alpha": 2, "beta": 2}]}
    assert bayes.beta_binomial(0, 0, spike).interval.lower == pytest.approx(0.05**100, rel=1e-6, abs=0)
    assert bayes.beta_binomial(3, 10, {"alpha": 1e13, "beta": 1e13}).bayes_factor.factor == pytest.approx(1)
    assert bayes.normal(1e12, 1e12, {"mean": 1e-5, "sd": 1e-7}).posterior.mean == pytest.approx(1e-5)


def test_a_hypothesis_too_small_for_a_float_is_carried_on_in_logs():
    first = bayes.discrete({"x": 1, "y": 1}, [{"x": 1e-200, "y": 1}] * 2)
    second = bayes.discrete(first.posterior, [{"x": 1, "y": 1e-200}] * 2, log_prior=first.log_posterior)
    assert second.posterior["x"] == pytest.approx(0.5)
