import math

import msgspec
import numpy as np
import pytest

import allelebase
from allelebase.errors import InvalidInput
from allelebase.genetics.matching import Frequencies, Zygosity, match_probability
from allelebase.service.replaying import replay
from tests.samples import OSLO, digits, long_form, related

WHITE = "NIST Caucasian"
PROFILE = {"TH01": ["9.3", "12"], "FGA": ["22", "22"], "D21S11": ["29", "38"], "vWA": ["17", "?"], "TPOX": ["6", "6"]}
SHARING = {
    "unrelated": (1, 0, 0),
    "parent-child": (0, 1, 0),
    "sibling": (0.25, 0.5, 0.25),
    "half-sibling": (0.5, 0.5, 0),
    "cousin": (0.75, 0.25, 0),
}


def textbook(kind, p, q, t, relationship):
    """The genotype's own probability, and another person's chance of it."""
    k0, k1, k2 = SHARING[relationship]
    if kind == "dropout":
        return p, k0 * np.minimum(2 * (t + (1 - t) * p), 1) + k1 + k2
    if kind == "homozygous":
        z2 = (2 * t + (1 - t) * p) * (3 * t + (1 - t) * p) / (1 + t) / (1 + 2 * t)
        return p * (t + (1 - t) * p), k0 * z2 + k1 * (2 * t + (1 - t) * p) / (1 + t) + k2
    z2 = 2 * (t + (1 - t) * p) * (t + (1 - t) * q) / (1 + t) / (1 + 2 * t)
    return p * q, k0 * z2 + k1 * (2 * t + (1 - t) * (p + q)) / 2 / (1 + t) + k2


def simulated(locus, theta, relationship, random, draws):
    """Match probabilities drawn from the posterior, and their weights given the profile."""
    alphas = [allele.count + allele.pseudocount for allele in locus.alleles]
    # Drawn with one more copy of each allele, and weighted back, since a rare allele's own draws are nearly all 0.
    shares = random.dirichlet([*(a + 1 for a in alphas), locus.total + locus.strength - sum(alphas)], draws)
    own, chance = textbook(locus.genotype, shares[:, 0], shares[:, 1], theta, relationship)
    weights = own / shares[:, :-1].prod(axis=1)
    return chance, weights / weights.sum()


@pytest.mark.parametrize(
    ("genotype", "expected"),
    [
        (["6", "9.3"], "0.1604841 0.163965 0.1624067 0.1658565"),
        (["9.3", "9.3"], "0.1185007 0.1298212 0.118939 0.1303081"),
        (["9.3", "12"], "0.001866095 0.008603248 0.004776667 0.01149996"),
    ],
)
def test_values_computed_elsewhere(reference, genotype, expected):
    found = [
        reference.match(WHITE, {"TH01": genotype}, rule=rule, theta=theta, prior="uniform").match_probability
        for rule in ("bayes", "nrc2")
        for theta in (0, 0.01)
    ]
    assert found == [*map(digits, expected.split())]


def test_butlers_examples():
    p, q = np.array([0.23179, 0.33940]), np.array([0.23179, 0.04801])
    kinds = np.array([Zygosity.homozygous, Zygosity.heterozygous])
    found = [
        z for who in ("unrelated", "sibling") for z in match_probability(kinds, Frequencies(p, q, p * q), 0.01, who)
    ]
    assert found == pytest.approx([0.06283, 0.03864, 0.38921, 0.35955], abs=1e-5)


def test_size_bias_and_the_2p_rule(reference):
    def chance(genotype, rule):
        return reference.match(WHITE, {"TH01": genotype}, rule=rule, theta=0).match_probability

    assert chance(["6", "12"], "size-bias") == pytest.approx(2 * 172 * 2 / 726**2)
    assert chance(["6", "6"], "size-bias") == pytest.approx((174 / 726) ** 2)
    assert chance(["?", "6"], "nrc2") == pytest.approx(2 * 170 / 722)


@pytest.mark.parametrize("relationship", SHARING)
def test_the_closed_form_against_simulation(reference, relationship):
    random = np.random.RandomState(0)
    for locus in reference.match(WHITE, PROFILE, relationship=relationship, theta=0.02).loci:
        chance, weights = simulated(locus, 0.02, relationship, random, 50_000)
        assert locus.match_probability == pytest.approx(chance @ weights, rel=0.004)


@pytest.mark.parametrize(
    ("profile", "theta", "prior"),
    [
        (PROFILE, 0.01, "learned"),
        (PROFILE, 0, "perks"),
        ({"TH01": ["12", "12"]}, 0.01, "uniform"),
        ({"TH01": ["12", "13"]}, 0, "learned"),
    ],
)
def test_the_bound_against_a_million_draws(reference, profile, theta, prior):
    found, random, logs = reference.match("NIST Asian", profile, theta=theta, prior=prior), np.random.RandomState(1), 0
    for locus in found.loci:
        chance, weights = simulated(locus, theta, "unrelated", random, 1_000_000)
        logs += np.log(random.permutation(chance.repeat(random.multinomial(len(chance), weights))))
    assert found.bound.match_probability == pytest.approx(math.exp(np.quantile(logs, 0.95)), rel=0.01)


def test_the_result_shows_its_working(reference):
    found = reference.match([WHITE, "FBI Navajo"], PROFILE | {"AMEL": ["X", "Y"], "DYS391": ["10"]}, sensitivity=True)
    assert set(found.left_out) == {"AMEL", "DYS391"}
    assert found.match_probability == pytest.approx(math.prod(locus.match_probability for locus in found.loci))
    assert found.match_probability == max(side.match_probability for side in found.populations)
    assert [side.population for side in found.populations if side.most_cautious] == [found.population]
    assert [(a.count, a.unseen) for a in found.populations[0].loci[0].alleles] == [(249, False), (0, True)]
    for row in found.sensitivity:
        alone = reference.match(found.population, PROFILE, rule=row.rule, theta=row.theta, prior=row.prior or "perks")
        assert row.match_probability == alone.match_probability
    assert len(found.sensitivity) == 18


def test_many_profiles_from_json_or_a_file(reference, write):
    profiles = {"a": {"TH01": ["6", "9.3"], "FGA": ["22", "22"]}, "b": {"TH01": ["7", "?"]}}
    expected = [reference.match(WHITE, profile).match_probability for profile in profiles.values()]
    assert [r.match_probability for r in reference.match(WHITE, profiles=profiles, receipts=False).results] == expected
    table = write("Sample,AMEL,AMEL,TH01,TH01,FGA,FGA\na,X,Y,6,9.3,22,22\nb,X,X,7,F,,\nLadder,X,Y,4,5,17,18\n")
    results = reference.match_file(table, population=WHITE).results
    assert [r.match_probability for r in results] == expected
    assert set(results[1].left_out) == {"Amelogenin", "FGA"}


@pytest.mark.parametrize(
    ("profile", "words"),
    [
        ({"TH01": ["6", "93"]}, "Did you mean 9.3"),
        ({"TH01": ["6", "7", "8"]}, "3 alleles"),
        ({"TH01": ["6"]}, "needs two alleles"),
        ({"TH01": ["6", "7"], "THO1": ["6", "7"]}, "given twice"),
        ({"TH01": ["6", "7"], "D21S1": ["29", "30"]}, "Did you mean D21S11"),
        ({"TH01": ["6", "7"], "TPOX": ["8", "8"]}, "never typed in UK White"),
        ({"AMEL": ["X", "Y"]}, "no autosomal locus"),
    ],
)
def test_nothing_is_dropped_in_silence(reference, profile, words):
    with pytest.raises(InvalidInput, match=words):
        reference.match("UK White", profile)


def test_thousands_of_loci_do_not_underflow(scratch, write):
    scratch.import_file(write(long_form(related(1, 2000, alleles=4))))
    found = scratch.match("P0", {f"L{n}": ["10", "11"] for n in range(2000)})
    assert found.log10_likelihood_ratio == pytest.approx(-sum(math.log10(at.match_probability) for at in found.loci))
    assert found.log10_likelihood_ratio > 1000
    assert found.match_probability is None
    assert replay(msgspec.to_builtins(found)).agrees


def test_a_correction_leaves_the_old_result_reproducible(database, write):
    profile = {"TH01": ["6", "7"], "FGA": ["21", "21"]}
    database.import_file(write(OSLO), name="oslo-2025")
    old = database.match("Oslo", profile)
    receipt = msgspec.json.decode(msgspec.json.encode(old))
    database.import_file(write(OSLO.replace("6,30", "6,29").replace("7,20", "7,21")), replaces="oslo-2025")

    assert database.match("Oslo", profile, revision=1) == old
    alone, beside = replay(receipt), database.replay(receipt)
    assert (alone.agrees, alone.match_probability, alone.bound) == (
        True,
        pytest.approx(old.match_probability),
        old.bound,
    )
    assert beside.today.match_probability == database.match("Oslo", profile).match_probability != old.match_probability
    assert [(c.allele, c.count_then, c.count_now) for c in beside.changed_counts] == [("6", 30, 29), ("7", 20, 21)]
    difference = database.diff(1, 2)
    assert [(c.locus, c.allele, c.before, c.after) for c in difference.counts] == [
        ("TH01", "6", 30, 29),
        ("TH01", "7", 20, 21),
    ]
    largest = difference.probabilities[0]
    assert [largest.before, largest.after] == [
        database.probability("Oslo", "TH01", "7", revision=r).probability for r in (1, 2)
    ]


@pytest.mark.parametrize("altered", ["count", "probability", "profile", "locus"])
def test_an_altered_receipt_does_not_agree(reference, altered):
    receipt = msgspec.to_builtins(reference.match(WHITE, PROFILE))
    if altered == "count":
        receipt["loci"][0]["alleles"][0]["count"] += 1
    elif altered == "profile":
        receipt["profile"]["FGA"] = ["23", "23"]
    else:
        (receipt if altered == "probability" else receipt["loci"][0])["match_probability"] /= 2
    assert not replay(receipt).agrees


def test_every_worked_example_passes(command):
    assert "FAIL" not in command("validate").stdout
    assert f"allelebase {allelebase.__version__}" in command("validate", "--json").stdout


@pytest.mark.parametrize(
    ("profile", "words"),
    [
        ({"mh01": ["acg", "ATG"]}, 'Did you mean "ACG"'),
        ({"mh01": ["ACG", "N"]}, "no allele"),
        ({"new": ["93", "6"]}, 'Did you mean "9.3"'),
        ({"new": ["6", "banana"]}, "not a number"),
        ({"D18S51": ["24", "12"]}, "overlaps >22"),
        ({"D18S51": ["<13", "12"]}, "overlaps 12"),
        ({"D18S51": ["١٢", "12"]}, "impossible"),
        ({"1-5-A-G": ["G", "G"], "1-5-A-T": ["T", "T"]}, "given twice"),
        ({"AMELX": ["X", "X"], "Y-M175": ["A", "A"], "MT-ND1": ["A", "A"]}, "no autosomal locus"),
    ],
)
def test_a_slip_is_never_scored_as_a_rare_allele(scratch, write, profile, words):
    alleles = "mh01 ACG,mh01 ATG,new 6,new 9.3,D18S51 12,D18S51 >22,1-5-A-G A,1-5-A-G G,1-5-A-T A,1-5-A-T T"
    scratch.import_file(write(long_form({("A", *pair.split()): 50 for pair in alleles.split(",")})))
    with pytest.raises(InvalidInput, match=words):
        scratch.match("A", profile)


def test_a_new_allele_that_only_resembles_a_known_one_is_matched(reference):
    assert reference.match(WHITE, {"Penta D": ["22", "2.2"]}).loci[0].alleles[0].status == "novel"


def test_a_receipt_cannot_be_headed_by_the_less_cautious_population(reference):
    receipt = msgspec.to_builtins(reference.match([WHITE, "NIST Asian"], PROFILE))
    other = next(side for side in receipt["populations"] if "most_cautious" not in side)
    assert replay(receipt).agrees
    assert not replay(receipt | other).agrees
    assert not replay(receipt | {"population": other["population"]}).agrees
