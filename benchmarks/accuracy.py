"""How well the learned prior predicts gene copies that it has not seen."""

import tempfile
from pathlib import Path

import numpy as np
from scipy.special import digamma

import allelebase
from allelebase.genetics import learned
from allelebase.genetics.counts import CountTable
from allelebase.genetics.evaluation import RULES, add_scores, trials
from allelebase.genetics.labels import Kind
from allelebase.genetics.overlap import parts_of
from allelebase.genetics.posterior import credible_limits, marginals
from allelebase.genetics.priors import Pseudocounts
from benchmarks import simulating
from benchmarks.measuring import row

FIXED = ("uniform", "jeffreys", "perks")


def lange(trial):
    """Lange 1995: one Dirichlet a locus, fitted across all populations. It has no `other`, which gets 0.05."""
    table = trial.table
    alpha = 30 * (table.counts.sum(axis=1) + 0.01) / table.totals.sum(axis=1)[table.locus_of]
    for _ in range(150):
        strength = table.per_locus(alpha)[:, None]
        gain = (digamma(table.counts + alpha[:, None]) - digamma(alpha[:, None])).sum(axis=1)
        alpha = alpha * gain / (digamma(table.totals + strength) - digamma(strength)).sum(axis=1)[table.locus_of] + 1e-6
    return Pseudocounts(alpha, 0.05 * (table.kinds != Kind.variant))


def report(work, tables, copies, repeats, with_lange=True):
    """`tables` pairs each table with the populations to cut in it."""
    scores, rules = {}, RULES | ({"Lange": lange} if with_lange else {})
    for seed, (table, population) in enumerate(tables):
        for trial in trials(table, population, copies, repeats, seed):
            add_scores(trial, rules, scores, 0.95)
    ours, errors = scores["learned"], {name: score.error / score.loci for name, score in scores.items()}
    note = f"; unseen × {ours.unseen_predicted / ours.unseen_real:.2f}; covers {ours.covered / ours.classes:.1%}"
    best = min(FIXED, key=errors.get)
    row(f"Error, {work}, n = {copies}", errors["learned"], best, errors[best], "", note)
    if with_lange:
        row("  against empirical Bayes", errors["learned"], "Lange", errors["Lange"], "")


def whole_table(database):
    """Without pools."""
    snapshot = database._at(None)
    table = snapshot.table(sorted(snapshot.named_loci))
    return table.of_populations([at for at in range(len(table.populations)) if not parts_of(table, at)])


def each_population(table):
    return [(table, at) for at in range(len(table.populations))]


def of_file(path, copies):
    with tempfile.TemporaryDirectory() as folder, allelebase.init(Path(folder, "a.db"), empty=True) as database:
        database.import_file(path)
        report(path.name, each_population(whole_table(database)), copies, 40)


def simulated(random, ancestral, kind, sizes):
    """Three continents of related populations. Gives the table, and the true frequencies in the same shape."""
    continents = [simulating.drifted(random, ancestral, 0.08) for _ in range(3)]
    truth = np.stack([simulating.drifted(random, continents[n % 3], 0.003 * (1 + n % 4)) for n in range(len(sizes))])
    counts = np.stack([random.multinomial(size, p) for size, p in zip(sizes, truth, strict=True)])
    loci, alleles = ancestral.shape
    names = [f"{n:06}" for n in range(loci)]
    table = CountTable(
        [f"p{n}" for n in range(len(sizes))],
        names,
        names,
        np.full(loci, kind),
        np.arange(loci + 1) * alleles,
        [f"a{n}" for n in range(alleles)] * loci,
        counts.reshape(len(sizes), -1).T,
    )
    # A variant that nobody has is in no file.
    listed = table.rows_in_use() & (table.per_locus(table.counts.any(axis=1) * 1) > 1)[table.locus_of]
    return table.of_rows(listed), truth.reshape(len(sizes), -1).T[listed]


def estimated(table, population):
    fit = learned.fit(table, population, np.arange(len(table.populations)), Kind(table.kinds[0]))
    return marginals(table, population, learned.pseudocounts(table, fit), table.locus_of, np.arange(len(table.alleles)))


def priors(folder):
    with allelebase.open(simulating.reference_database(folder / "reference.db")) as database:
        table = whole_table(database)
    for copies in (100, 200):
        report("20 reference populations", each_population(table), copies, 20)
    alone = [table.of_populations([at]) for at in range(len(table.populations))]
    report("each with no other population", [(one.of_rows(one.rows_in_use()), 0) for one in alone], 100, 5, False)
    single = [
        pair
        for at in range(len(table.loci))
        for pair in each_population(table.of_loci(table.is_among({table.keys[at]})))
    ]
    report("each with one locus", single, 100, 1, False)

    random = np.random.default_rng(6)
    common, rare = random.uniform(0.05, 0.5, 150), simulating.rare_spectrum(random, 6000)
    for work, ancestral, kind, sizes in (
        ("simulated microhaplotypes", random.dirichlet(np.full(12, 0.3), 40), Kind.label, [300] * 12),
        ("simulated SNPs", np.c_[1 - common, common], Kind.variant, [300] * 12),
        ("simulated rare variants", np.c_[1 - rare, rare], Kind.variant, [400, 20000, 8000, 4000, 400, 2000]),
    ):
        table, truth = simulated(random, ancestral, kind, sizes)
        report(work, each_population(table), 100, 1)
        found = estimated(table, 0)
        lower, upper = credible_limits(found.alpha, found.beta, 0.95, found.mean)
        real = truth[:, 0]
        row(
            "  intervals that hold the true frequency, if above 0.001",
            100 * ((lower <= real) & (real <= upper))[real > 1e-3].mean(),
            unit="%",
        )
    elsewhere = table.counts[:, 1:].sum(axis=1)
    for work, which in (
        ("private variants", (found.copies > 1) & (elsewhere == 0)),
        ("variants not seen here", found.copies == 0),
    ):
        row(f"  {work}: estimate over truth", found.mean[which].sum() / real[which].sum(), unit="")


GROUPS = {"priors": priors}
