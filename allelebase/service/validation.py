"""Worked examples, published or computed elsewhere, run against this installation."""

import platform
import tempfile
from collections.abc import Iterator
from decimal import Decimal
from importlib.metadata import version
from pathlib import Path

import numpy as np

import allelebase
from allelebase import bayes
from allelebase.bayes.beta import quantile
from allelebase.bayes.binomial import BetaPrior
from allelebase.genetics.matching import Frequencies, Zygosity, match_probability
from allelebase.genetics.posterior import filtering_allele_frequency
from allelebase.service.database import Database
from allelebase.service.receipts import Match, Rule
from allelebase.service.replaying import replay
from allelebase.signatures import Value
from allelebase.store.history import timestamp

# A name, the expected figure to as many digits as are known, the computed one, and the source.
Case = tuple[str, str, float | None, str]

_INDEPENDENT = "computed independently"


class Check(Value, frozen=True):
    name: str
    expected: float
    computed: float
    source: str
    passed: bool


class Validation(Value, frozen=True):
    software: str
    time: str
    environment: str
    passed: bool
    checks: list[Check]


def validate() -> Validation:
    with tempfile.TemporaryDirectory() as folder, allelebase.init(Path(folder, "scratch.db")) as database:
        cases = [*_alleles(database), *_matches(database), *_statistics(database, Path(folder)), *_updates()]
    checks = [_checked(*case) for case in cases]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "sqlalchemy"))
    environment = f"Python {platform.python_version()}, {libraries}, {platform.platform()}"
    return Validation(
        f"allelebase {allelebase.__version__}", timestamp(), environment, all(c.passed for c in checks), checks
    )


def _checked(name: str, expected: str, computed: float | None, source: str) -> Check:
    """It passes within one unit of the last digit given."""
    found, unit = (
        float("nan") if computed is None else float(computed),
        10.0 ** int(Decimal(expected).as_tuple().exponent),
    )
    return Check(name, float(expected), found, source, abs(found - float(expected)) <= unit)


def _alleles(database: Database) -> Iterator[Case]:
    for prior, allele, mean, upper in (
        ("uniform", "9.3", "0.3419973", "0.3767601"),
        ("uniform", "12", "0.001367989", "0.005040513"),
        ("jeffreys", "9.3", "0.3434274", "0.3783295"),
        ("jeffreys", "12", "0.0006882312", "0.003455185"),
        ("perks", "9.3", "0.344552", "0.3795633"),
        ("perks", "12", "0.0001536807", "0.001452694"),
    ):
        found = database.probability("NIST Caucasian", "TH01", allele, prior)  # type: ignore[arg-type]
        yield f"NIST Caucasian TH01 {allele}, {prior}", mean, found.probability, _INDEPENDENT
        yield "  its upper 95% limit", upper, found.interval.upper, _INDEPENDENT
    yield "  Clopper-Pearson bound for 0 of 722", "0.004140618", found.classical.upper_bound, _INDEPENDENT
    yield "Beta(1000, 9090), 97.5% quantile", "0.1050128", quantile(1000.0, 9090.0, 0.975)[0], _INDEPENDENT
    yield (
        "faf95 for 8 of 41,464",
        "0.000096",
        filtering_allele_frequency(np.array([8]), np.array([41464]))[0],
        "gnomAD v4.0",
    )


def _matches(database: Database) -> Iterator[Case]:
    for zygosity, p, q, relationship, expected in (
        (Zygosity.homozygous, 0.23179, 0.23179, "unrelated", "0.06283"),
        (Zygosity.homozygous, 0.23179, 0.23179, "sibling", "0.38921"),
        (Zygosity.heterozygous, 0.33940, 0.04801, "unrelated", "0.03864"),
        (Zygosity.heterozygous, 0.33940, 0.04801, "sibling", "0.35955"),
    ):
        chance = match_probability(zygosity, Frequencies(*np.array([[p], [q], [p * q]])), 0.01, relationship)[0]
        yield (f"{zygosity.name} at {p}, {relationship}, theta 0.01", expected, chance, "Butler, Forensic DNA Typing")
    cases: list[tuple[Rule, list[str], str]] = [
        ("bayes", ["6", "9.3"], "0.163965"),
        ("bayes", ["9.3", "9.3"], "0.1298212"),
        ("bayes", ["9.3", "12"], "0.008603248"),
        ("nrc2", ["6", "9.3"], "0.1658565"),
        ("nrc2", ["9.3", "9.3"], "0.1303081"),
        ("nrc2", ["9.3", "12"], "0.01149996"),
    ]
    for rule, genotype, expected in cases:
        found = database.match("NIST Caucasian", {"TH01": genotype}, rule=rule, prior="uniform")
        assert isinstance(found, Match)
        yield f"Match at TH01 {', '.join(genotype)}, {rule}", expected, found.match_probability, _INDEPENDENT
        yield "  replayed from its receipt", expected, replay(found).match_probability, _INDEPENDENT


def _statistics(database: Database, folder: Path) -> Iterator[Case]:
    tables = {
        ("STRAF", "a"): "10 10 2;10 11 7;10 13 1;11 11 2;11 12 11;11 13 1;12 12 2;12 13 1;12 14 1;9 12 1",
        ("HWxtest", "a"): "1 1 83;1 2 49;2 2 18;1 3 74;2 3 34;3 3 21",
        ("HWxtest", "b"): "1 1 37;1 2 200;2 2 85",
    }
    rows = [",".join([*key, *row.split()]) for key, text in tables.items() for row in text.split(";")]
    (path := folder / "examples.csv").write_text("\n".join(["population,locus,allele1,allele2,people", *rows]))
    database.import_file(path)
    (locus,) = database.statistics("STRAF").loci
    for name, expected, computed in (
        ("Gene diversity", "0.7126436782", locus.gene_diversity),
        ("PIC", "0.6464152861", locus.pic),
        ("PM", "0.2223543401", locus.match_probability),
        ("Observed heterozygosity", "0.7931034483", locus.observed_heterozygosity),
        ("PE", "0.5863034294", locus.power_of_exclusion),
        ("TPI", "2.4166666667", locus.typical_paternity_index),
    ):
        yield name, expected, computed, "STRAF's test data"
    three, two = (row.hardy_weinberg for row in database.statistics("HWxtest", 1_000_000).loci)
    yield (
        "Hardy-Weinberg p, three alleles, by permutation",
        "0.099",
        three.p_value if three else None,
        "HWxtest vignette",
    )
    yield "Hardy-Weinberg p, two alleles", "1.45958e-06", two.p_value if two else None, _INDEPENDENT


def _updates() -> Iterator[Case]:
    willie = bayes.beta_binomial(37, 41, future_trials=10)
    yield "37 of 41, posterior mean", "0.8837209", willie.posterior.mean, _INDEPENDENT
    yield "  its HDI's lower limit", "0.788106", willie.hdi.lower, _INDEPENDENT
    yield (
        "Buffon's 2048 of 4040, Bayes factor",
        "34.4104",
        bayes.beta_binomial(2048, 4040).bayes_factor.factor,
        _INDEPENDENT,
    )
    ahead = bayes.beta_binomial(0, 0, BetaPrior(2.95, 10.82), future_trials=20).predictive.probabilities
    yield "Beta-Binomial(20, 2.95, 10.82), P(0 to 8)", "0.9181962", sum(ahead[:9]), "LearnBayes vignette"
    carrier = bayes.discrete({"carrier": 0.5, "clear": 0.5}, [{"carrier": 0.5, "clear": 1}] * 2).posterior["carrier"]
    yield "Haemophilia, after two healthy sons", "0.2000000", carrier, _INDEPENDENT
