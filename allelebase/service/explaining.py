"""The learned prior's whole fit, and how well each prior predicts this database."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from allelebase import __version__
from allelebase.errors import invalid
from allelebase.genetics import learned
from allelebase.genetics.labels import Kind
from allelebase.service.parameters import Lenders, Population, Revision
from allelebase.service.session import Session
from allelebase.service.smoothing import LenderNumbers, Smoother
from allelebase.signatures import Level, Value, checked
from allelebase.store.history import timestamp


class Lender(Value, frozen=True):
    """`share` is of all that is borrowed, averaged over loci. `weight` is the lender's own in the model."""

    population: str
    share: float
    weight: float


class KindFit(Value, frozen=True):
    """`strength` is the median over the loci fitted. `multipliers` pairs each with how often it is right."""

    kind: str
    loci: int
    strength: float
    lenders: list[Lender]
    excluded: dict[str, str]
    weights: dict[str, float]
    weights_without_lenders: dict[str, float]
    multipliers: list[tuple[float, float]]


class PriorFit(Value, frozen=True):
    population: str
    revision: int
    fits: list[KindFit]


class PriorScore(Value, frozen=True):
    """`error` is log loss above the population's entropy, in nats a locus. The unseen figures are means too."""

    prior: str
    error: float
    unseen_predicted: float
    unseen_real: float
    coverage: float


class Evaluation(Value, frozen=True):
    software: str
    time: str
    revision: int
    datasets: dict[str, str]
    copies: int
    repeats: int
    level: float
    populations: list[str]
    loci_predicted: int
    scores: list[PriorScore]


class Explaining(Session):
    @checked
    def prior(
        self, population: Population, revision: Revision | None = None, lenders: Lenders | None = None
    ) -> PriorFit:
        """The learned prior's fit for a population: who lends, in what shares, and who may not."""
        smoother = self._smoother(revision)
        snapshot, allowed = smoother.snapshot, smoother.lenders("learned", lenders)
        number = snapshot.population(population)
        kinds = sorted(set(snapshot.kept_table(snapshot.sample_keys(number)).kinds.tolist()))
        fits = [_described(smoother, number, Kind(kind), allowed) for kind in kinds]
        return PriorFit(snapshot.populations[number], snapshot.revision, fits)

    @checked
    def evaluate(
        self,
        copies: Annotated[int, Meta(ge=2, le=10**7)] = 100,
        repeats: Annotated[int, Meta(ge=1, le=1000)] = 5,
        populations: list[Population] | None = None,
        level: Level = 0.95,
        revision: Revision | None = None,
    ) -> Evaluation:
        """Cut each population down to so many gene copies, predict the rest, and score every prior."""
        from allelebase.genetics.evaluation import LEAST_SURPLUS, RULES, Score, add_scores, trials

        snapshot = self._at(revision)
        scores: dict[str, Score] = {}
        tested = {}
        for number in map(snapshot.population, populations or snapshot.populations):
            for kind in Kind:
                for trial in trials(snapshot.sample(number, kind), number, copies, repeats, seed=number):
                    add_scores(trial, RULES, scores, level)
                    tested[number] = snapshot.populations[number]
        if not scores:
            needed = LEAST_SURPLUS * copies
            raise invalid("copies", f"no population has the {needed:,.0f} gene copies that this needs. Give fewer.")
        return Evaluation(
            f"allelebase {__version__}",
            timestamp(),
            snapshot.revision,
            {dataset.name: dataset.hash for dataset in snapshot.datasets},
            copies,
            repeats,
            level,
            list(tested.values()),
            scores["learned"].loci,
            [
                PriorScore(
                    name, s.error / s.loci, s.unseen_predicted / s.loci, s.unseen_real / s.loci, s.covered / s.classes
                )
                for name, s in scores.items()
            ],
        )


def _described(smoother: Smoother, population: int, kind: Kind, allowed: LenderNumbers) -> KindFit:
    fit, names = smoother.fit(population, kind.value, allowed), smoother.snapshot.populations
    table = smoother.snapshot.sample(population, kind)
    prior = learned.pseudocounts(table, fit)
    shares = np.zeros(len(names)) if prior.shares is None else prior.shares.sum(axis=0)
    shares /= shares.sum() or 1
    alone = learned.ALONE_VARIANT if kind == Kind.variant else learned.ALONE
    return KindFit(
        kind.name,
        fit.loci,
        float(np.median(table.per_locus(prior.alleles) + prior.other)),
        [
            Lender(names[at], float(shares[at]), float(fit.lender_weights[at]))
            for at in (-shares).argsort(kind="stable").tolist()
            if shares[at]
        ],
        {names[at]: reason for at, reason in sorted(fit.lenders.excluded.items())},
        dict(zip(learned.SHARED, fit.shared_weights.tolist(), strict=True)) if shares.any() else {},
        dict(zip(alone, fit.alone_weights.tolist(), strict=True)),
        list(zip(learned.MULTIPLIERS.tolist(), np.exp(fit.log_multiplier_shares).tolist(), strict=True)),
    )
