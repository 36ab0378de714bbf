import random

import numpy as np
import pytest

import allelebase
from allelebase.genetics import counts as counts_module
from tests.samples import HEADER, held, long_form, related


def lenders(database, population, **options):
    return {lender.population for lender in database.prior(population, **options).fits[0].lenders}


def test_it_beats_the_fixed_priors_and_is_calibrated(reference):
    scores = {score.prior: score for score in reference.evaluate(repeats=2).scores}
    ours = scores.pop("learned")
    assert 4 * ours.error < min(score.error for score in scores.values())
    assert 0.8 < ours.unseen_predicted / ours.unseen_real < 1.25
    assert 0.93 < ours.coverage < 0.97


def test_alone_it_is_level_with_the_fixed_priors(reference, scratch, write):
    scratch.import_file(write(long_form(held(reference, population="NIST Hispanic"))))
    ours, *fixed = scratch.evaluate().scores
    assert ours.error <= min(score.error for score in fixed)


def test_an_answer_explains_itself(reference):
    found = reference.probability("NIST Caucasian", "TH01", "9.3")
    assert found.probability == pytest.approx((249 + found.prior.pseudocount) / (722 + found.prior.strength))
    assert set(list(found.prior.lenders)[:2]) == {"UK White", "FBI Caucasian"}
    assert sum(found.prior.lenders.values()) == pytest.approx(1, abs=0.002)
    assert "UK White" not in reference.probability("NIST Caucasian", "TPOX", "8").prior.lenders
    assert reference.probability("NIST Caucasian", "TH01", "6", lenders=["uk indian"]).prior.lenders == {"UK Indian": 1}
    assert reference.probability("NIST Caucasian", "TH01", "6", lenders=[]).prior.lenders == {}


def test_the_two_pools_and_their_parts_do_not_lend_to_each_other(reference):
    pools = {
        "FBI African American, Bahamian and Jamaican": ["FBI African American", "FBI Bahamian", "FBI Jamaican"],
        "UK African and Caribbean": ["UK African", "UK Caribbean"],
    }
    for pool, parts in pools.items():
        assert lenders(reference, pool).isdisjoint(parts)
        assert all(pool not in lenders(reference, part) for part in parts)
    assert set(reference.prior("NIST Hispanic").fits[0].excluded) == set(pools)


@pytest.mark.parametrize("kind", ["copy", "near copy", "half", "fifth", "pool with strangers"])
def test_shared_people_do_not_lend(reference_copy, write, kind):
    generator = np.random.RandomState(0)
    with allelebase.open(reference_copy) as database:
        own = {key[1:]: n for key, n in held(database, population="NIST Hispanic").items()}
        before = database.probability("NIST Hispanic", "FGA", "22")
        other = {
            "copy": lambda n: n,
            "near copy": lambda n: max(n + generator.randint(-1, 2), 0),
            "half": lambda n: generator.binomial(n, 0.5),
            "fifth": lambda n: generator.binomial(n, 0.2),
            "pool with strangers": lambda n: n + generator.poisson(n * generator.gamma(3, 0.5)),
        }[kind]
        database.import_file(write(long_form({("Twin", *key): other(n) for key, n in own.items()})))
        assert "Twin" not in lenders(database, "NIST Hispanic")
        assert "NIST Hispanic" not in lenders(database, "Twin")
        assert database.probability("NIST Hispanic", "FGA", "22").probability == pytest.approx(before.probability)


def test_the_same_numbers_in_any_order_on_either_database(database, scratch, write):
    counts = related(5, 8)
    shuffled = dict(random.Random(0).sample(list(counts.items()), len(counts)))
    scratch.import_file(write(long_form(counts)))
    for name in ("P3", "P0", "P4", "P1", "P2"):
        database.import_file(write(long_form({key: n for key, n in shuffled.items() if key[0] == name})))
    assert database.prior("P1").fits == scratch.prior("P1").fits
    assert database.probability("P1", "L3", "12").interval == scratch.probability("P1", "L3", "12").interval


def test_past_the_sample_size_the_fit_does_not_depend_on_the_datasets(database, scratch, write):
    counts = related(2, counts_module.SAMPLE_LOCI + 500, alleles=3)
    scratch.import_file(write(long_form(counts)))
    for odd in (0, 1):
        database.import_file(write(long_form({key: n for key, n in counts.items() if int(key[1][1:]) % 2 == odd})))
    assert database.prior("P0").fits == scratch.prior("P0").fits
    assert database.prior("P0").fits[0].loci == counts_module.SAMPLE_LOCI


def test_a_large_sample_speaks_for_itself(reference_copy, write):
    with allelebase.open(reference_copy) as database:
        database.import_file(write(HEADER + "Big,TH01,6,9000000\nBig,TH01,7,1000000\n"))
        assert database.probability("Big", "TH01", "6").probability == pytest.approx(0.9, abs=1e-4)


def test_lenders_that_are_wrong_at_one_locus_are_not_followed_there(scratch, write):
    counts = related(5, 30, copies=200, fst=0.001)
    counts |= {(f"P{n}", "odd", "10"): 190 if n else 10 for n in range(5)} | {
        (f"P{n}", "odd", "11"): 10 + n if n else 190 for n in range(5)
    }
    scratch.import_file(write(long_form(counts)))
    assert scratch.probability("P0", "L0", "10").prior.strength > 200
    assert scratch.probability("P0", "odd", "11").probability == pytest.approx(0.95, abs=0.02)


def test_five_hundred_populations(scratch, write):
    scratch.import_file(write(long_form(related(500, 5))))
    found = scratch.frequencies("P7", "L1")
    assert len(lenders(scratch, "P7")) > 480
    assert all(abs(e.probability - e.classical.frequency) < 0.05 for e in found.alleles)


def test_a_copy_at_a_few_loci_does_not_lend(scratch, write):
    counts = {key: n for key, n in related(3, 20).items() if key[:2] != ("P1", "L3")}
    scratch.import_file(
        write(long_form(counts | {("P1", *k[1:]): n for k, n in counts.items() if k[:2] == ("P0", "L3")}))
    )
    assert lenders(scratch, "P0") == {"P2"}
