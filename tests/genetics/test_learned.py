from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, stats

from allelebase.genetics import learned
from allelebase.genetics.evaluation import _coverage
from allelebase.genetics.labels import Kind
from allelebase.genetics.newton import maximise
from allelebase.genetics.overlap import sharing
from allelebase.genetics.posterior import credible_limits
from benchmarks.accuracy import estimated, simulated
from benchmarks.simulating import rare_spectrum


def test_newton_finds_what_a_general_optimiser_finds():
    random = np.random.RandomState(0)
    w, c, m = np.r_[random.randint(1, 9, 40), -150, 1, 1, 1], np.r_[random.rand(41) * 5, 0, 0, 0], random.rand(41, 3)
    m, rates = np.vstack([m, np.eye(3)]), np.full(3, 0.5)
    best = optimize.minimize(lambda t: rates @ np.exp(t) - w @ np.log(c + m @ np.exp(t)), np.zeros(3), tol=1e-12)
    assert maximise(w, c, m, rates, np.ones(3)) == pytest.approx(np.exp(best.x), rel=1e-4)


def test_pseudocounts_follow_the_documented_model():
    random = np.random.default_rng(0)
    table, _ = simulated(random, random.dirichlet(np.ones(6), 12), Kind.label, [60, 200, 500, 90])
    fit = learned.fit(table, 0, np.arange(4), Kind.label)
    found, (average, root, flat, _, new) = learned.pseudocounts(table, fit), fit.shared_weights
    for locus in range(12):
        counts = table.counts[table.rows(locus)]
        own, trusted = counts[:, 0], counts[:, 1:] / (counts[:, 1:].sum(axis=0) + 100)
        pool, k = trusted.sum(axis=1), len(counts)
        base = (
            trusted @ fit.lender_weights[1:]
            + average * pool / pool.sum()
            + root * pool**0.5 / sum(pool**0.5)
            + flat / k
        )
        other, n = new * (k - 0.5), own.sum()
        odds = np.exp(fit.log_multiplier_shares) * [
            stats.dirichlet_multinomial.pmf([*own, 0], t * np.r_[base, other], n) for t in learned.MULTIPLIERS
        ]
        mixture_mean = sum(
            o * (own + t * base) / (n + t * (base.sum() + other))
            for o, t in zip(odds, learned.MULTIPLIERS, strict=True)
        )
        alpha = found.alleles[table.rows(locus)]
        assert (own + alpha) / (n + alpha.sum() + other) == pytest.approx(mixture_mean / odds.sum(), rel=1e-3, abs=1e-4)


@pytest.mark.parametrize(("loci", "least"), [(30, 0.92), (1, 0.9)])
def test_intervals_hold_the_true_frequency(loci, least):
    random, held = np.random.default_rng(1), []
    for _ in range(150 // loci):
        table, truth = simulated(random, random.dirichlet(np.ones(8), loci), Kind.label, [100] + [400] * 8)
        found = estimated(table, 0)
        lower, upper = credible_limits(found.alpha, found.beta, 0.95, found.mean)
        held += ((lower <= truth[:, 0]) & (truth[:, 0] <= upper))[truth[:, 0] > 0.001].tolist()
    assert least < np.mean(held) < 0.985


def test_rare_variants_are_neither_shrunk_away_nor_inflated():
    random = np.random.default_rng(2)
    rare = rare_spectrum(random, 5000)
    table, truth = simulated(random, np.c_[1 - rare, rare], Kind.variant, [400, 20000, 8000, 4000])
    found = estimated(table, 0)
    private, never_seen = (found.copies > 1) & (table.counts[:, 1:].sum(axis=1) == 0), found.copies == 0
    assert private.sum() >= 3
    assert (found.mean[private] > 0.9 * found.copies[private] / 400).all()
    assert 0.7 < found.mean[never_seen].sum() / truth[never_seen, 0].sum() < 1.4


def test_coverage_is_the_level_when_the_prior_is_true():
    random, ones = np.random.RandomState(3), np.ones(20_000)
    seen = random.binomial(30, random.beta(0.5, 6, len(ones)))
    assert _coverage(seen, 30 * ones, 0.5 * ones, 6 * ones, 0.9).mean() == pytest.approx(0.9, abs=0.006)
    assert _coverage(seen, 30 * ones, 50 * ones, 600 * ones, 0.9).mean() < 0.8


def test_a_pool_is_found_when_its_other_parts_are_unknown():
    random, found = np.random.default_rng(4), {"pool": 0, "independent": 0}
    for _ in range(20):
        table, _ = simulated(random, random.dirichlet(np.full(8, 0.4), 20), Kind.label, [200, 1000])
        found["independent"] += bool(sharing(table, 0, np.array([1])))
        found["pool"] += bool(sharing(replace(table, counts=table.counts.cumsum(axis=1)), 0, np.array([1])))
    assert found["independent"] == 0 and found["pool"] >= 19
