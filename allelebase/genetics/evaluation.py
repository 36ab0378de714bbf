"""Cross-validation: cut a population down, predict the gene copies left out, and score each prior."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import digamma, xlogy

from allelebase.arrays import Floats, Ints
from allelebase.bayes.beta import log_beta_binomial
from allelebase.bayes.multinomial import fixed_pseudocount
from allelebase.genetics import learned
from allelebase.genetics.counts import CountTable, run_starts
from allelebase.genetics.labels import Kind
from allelebase.genetics.overlap import sharing
from allelebase.genetics.priors import Pseudocounts

LEAST_SURPLUS = 1.6
_MOST_COPIES_FOR_COVERAGE = 500


@dataclass(frozen=True)
class Trial:
    """`table` holds the cut population. The classes are its rows and then each locus's `other`."""

    table: CountTable
    population: int
    allowed: Ints
    held_out: Ints
    held_out_few: Ints


@dataclass
class Score:
    """Sums over trials."""

    loci: int = 0
    error: float = 0
    unseen_predicted: float = 0
    unseen_real: float = 0
    classes: int = 0
    covered: float = 0


Rule = Callable[[Trial], Pseudocounts]


def _learned(trial: Trial) -> Pseudocounts:
    fit = learned.fit(trial.table, trial.population, trial.allowed, Kind(trial.table.kinds[0]))
    return learned.pseudocounts(trial.table, fit)


def _fixed(name: str) -> Rule:
    """Over every allele known to the database, so that all rules predict the same classes."""

    def rule(trial: Trial) -> Pseudocounts:
        has_other = trial.table.kinds != Kind.variant
        each = fixed_pseudocount(name, trial.table.sizes + 1.0 * has_other)
        return Pseudocounts(each[trial.table.locus_of], each * has_other)

    return rule


RULES: dict[str, Rule] = {"learned": _learned} | {name: _fixed(name) for name in ("uniform", "jeffreys", "perks")}


def trials(table: CountTable, population: int, copies: int, repeats: int, seed: int) -> Iterator[Trial]:
    """From a table of one kind of locus. Populations that share people with this one are taken out."""
    table = table.of_loci(table.totals[:, population] >= LEAST_SURPLUS * copies)
    if not table.loci:
        return
    others = np.delete(np.arange(len(table.populations)), population)
    overlapping = list(sharing(table, population, others))
    whole = table.counts[:, population]
    random = np.random.RandomState(seed)  # the one generator whose streams NumPy keeps
    for _ in range(repeats):
        counts = table.counts.copy()
        counts[:, overlapping] = 0
        counts[:, population] = kept = _drawn(table, whole, copies, random)
        cut = replace(table, counts=counts)
        listed = cut.rows_in_use()
        rest = whole - kept
        held_out, few = (
            np.r_[part[listed], table.per_locus(part * ~listed)]
            for part in (rest, _drawn(table, rest, _MOST_COPIES_FOR_COVERAGE, random))
        )
        yield Trial(cut.of_rows(listed), population, others, held_out, few)


def _drawn(table: CountTable, counts: Ints, copies: int, random: np.random.RandomState) -> Ints:
    """Up to so many gene copies at each locus, without replacement."""
    drawn, left = np.zeros_like(counts), table.per_locus(counts)
    wanted = np.minimum(left, copies)
    for nth in range(table.sizes.max()):
        loci = np.flatnonzero((table.sizes > nth) & (wanted > 0))
        rows = table.starts[loci] + nth
        left[loci] -= counts[rows]
        drawn[rows] = random.hypergeometric(counts[rows], left[loci], wanted[loci])
        wanted[loci] -= drawn[rows]
    return drawn


def add_scores(trial: Trial, rules: Mapping[str, Rule], scores: dict[str, Score], level: float) -> None:
    table, loci = trial.table, len(trial.table.loci)
    locus = np.r_[table.locus_of, np.arange(loci)]
    kept = np.r_[table.counts[:, trial.population], np.zeros(loci, int)]

    def locus_total(values: Floats | Ints) -> Floats:
        return np.bincount(locus, values)[locus].astype(float)

    real = trial.held_out / locus_total(trial.held_out)
    entropy = _entropy(kept + trial.held_out, locus_total(kept + trial.held_out))
    for name, rule in rules.items():
        prior = rule(trial)
        alpha = kept + np.r_[prior.alleles, prior.other]
        strength, exists = locus_total(alpha), alpha > 0
        covered = _coverage(
            trial.held_out_few[exists],
            locus_total(trial.held_out_few)[exists],
            alpha[exists],
            (strength - alpha)[exists],
            level,
        )
        score = scores.setdefault(name, Score())
        score.loci += loci
        score.error += float(-xlogy(real, alpha / strength).sum()) - entropy
        score.unseen_predicted += float((alpha / strength)[kept == 0].sum())
        score.unseen_real += float(real[kept == 0].sum())
        score.classes += len(covered)
        score.covered += float(covered.sum())


def _entropy(counts: Ints, totals: Floats) -> float:
    """Grassberger's (2003) estimate, summed over loci. The plain one is too low in small samples."""
    x, n = counts[counts > 0], totals[counts > 0]
    log_count = digamma(x) + (-1.0) ** x * (digamma((x + 1) / 2) - digamma(x / 2)) / 2
    return float((x / n * (np.log(n) - log_count)).sum())


def _coverage(seen: Ints, trials: Floats, alpha: Floats, beta: Floats, level: float) -> Floats:
    """How much of each held-out count's probability lies inside the central predictive interval.

    This is the randomised probability integral transform, whose mean is `level` for a calibrated prior.
    """
    starts = run_starts(seen + 1)
    of = np.arange(len(seen)).repeat(seen + 1)
    terms = np.exp(log_beta_binomial(np.arange(starts[-1]) - starts[of], trials[of], alpha[of], beta[of]))
    through, at = np.bincount(of, terms), terms[starts[1:] - 1]
    inside = np.minimum(through, (1 + level) / 2) - np.maximum(through - at, (1 - level) / 2)
    return np.asarray(np.clip(inside / np.maximum(at, 1e-300), 0, 1))
