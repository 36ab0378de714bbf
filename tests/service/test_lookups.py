import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import allelebase
from allelebase.errors import InvalidInput, NotFound
from tests.samples import HEADER, digits, held, long_form

PRIORS = ["learned", "uniform", "jeffreys", "perks"]
TABLES = st.dictionaries(
    st.tuples(st.sampled_from("PQR"), st.sampled_from(["TH01", "x", "y"]), st.sampled_from(["6", "7", "9.3", "10"])),
    st.integers(1, 5) | st.integers(1, 10**8),
    min_size=1,
)


@pytest.mark.parametrize(
    ("prior", "allele", "expected"),
    [
        ("uniform", "9.3", "0.3419973 0.3767601 0.3080534"),
        ("uniform", "12", "0.001367989 0.005040513 3.468133e-05"),
        ("jeffreys", "9.3", "0.3434274 0.3783295 0.3093418"),
        ("jeffreys", "12", "0.0006882312 0.003455185 6.765889e-07"),
        ("perks", "9.3", "0.344552 0.3795633 0.3103553"),
        ("perks", "12", "0.0001536807 0.001452694"),
    ],
)
def test_posteriors_computed_elsewhere(reference, prior, allele, expected):
    found, figures = reference.probability("NIST Caucasian", "TH01", allele, prior), expected.split()
    assert [found.probability, found.interval.upper, found.interval.lower][: len(figures)] == [*map(digits, figures)]
    assert (found.status, found.total) == ("observed" if allele == "9.3" else "novel", 722)


def test_the_reference_data(reference):
    counts = held(reference)
    assert Counter(name.split()[0] for name in {key[0] for key in counts}) == {"NIST": 4, "FBI": 12, "UK": 6}
    th01 = {allele: n for (name, locus, allele), n in counts.items() if (name, locus) == ("NIST Caucasian", "TH01")}
    assert th01 == {"5": 1, "6": 170, "7": 140, "8": 69, "9": 86, "9.3": 249, "10": 6, "11": 1}
    assert sum(n for (name, locus, _), n in counts.items() if name.startswith("NIST") and locus == "vWA") == 2 * 1036
    assert [(d.loci, bool(d.source and d.licence)) for d in reference.datasets().items] == [
        (29, True),
        (23, True),
        (16, True),
    ]


def test_names_as_people_type_them(reference):
    assert reference.probability(" nist  CAUCASIAN", "tho1", "9.30") == reference.probability(
        "NIST Caucasian", "TH01", "9.3"
    )


def test_three_statuses_and_never_typed(reference):
    statuses = [reference.probability("NIST Caucasian", "TH01", allele).status for allele in ("6", "8.3", "12")]
    assert statuses == ["observed", "unseen", "novel"]
    assert "Did you mean 9.3?" in reference.probability("NIST Caucasian", "TH01", "93").warning
    for population, locus, words in (
        ("UK White", "TPOX", "never typed in UK White"),
        ("NIST Caucasian", "D21S1", "Did you mean D21S11"),
        ("NIST Caucasain", "TH01", "Did you mean NIST Caucasian"),
    ):
        with pytest.raises(NotFound, match=words):
            reference.probability(population, locus, "8")


def test_own_pseudocounts(reference):
    prior = {"pseudocount": 0.5, "other": 2, "alleles": {"THO1": {"12.0": 3, "6": 10}}}
    found = reference.frequencies("NIST Caucasian", "TH01", prior)
    by_allele, whole = {e.allele: e for e in found.alleles}, 722 + 7 * 0.5 + 10 + 3 + 2
    assert [by_allele[a].probability for a in ("6", "7", "12")] == pytest.approx(
        [180 / whole, 140.5 / whole, 3 / whole]
    )
    assert (by_allele["12"].status, found.other.probability) == ("unseen", pytest.approx(2 / whole))


def test_threshold(reference):
    found = reference.probability("NIST Caucasian", "TH01", "9.3", "uniform", threshold=0.35)
    assert found.exceedance.probability == pytest.approx(stats.beta.sf(0.35, 250, 481))


@pytest.mark.parametrize("prior", PRIORS)
def test_a_batch_is_its_single_queries(database, write, prior):
    rows = "A,TH01,6,3\nA,TH01,7,9\nB,TH01,8,4\nA,hap,x,5\nB,hap,y,5\nB,only,z,1\nA,1-5-A-G,A,9\nA,1-5-A-G,G,1\n"
    database.import_file(write(HEADER + rows))
    asked = [("B", "hap", "x"), ("A", "TH01", "8"), ("A", "chr1:5:A:G", None), ("A", "hap", "q"), ("a", "TH01", "6")]
    lacking = [("A", "only", "z"), ("C", "TH01", "6"), ("A", "nowhere", "6"), ("B", "1-5-A-G", "G")]
    queries = [dict(zip(("population", "locus", "allele"), query, strict=True)) for query in lacking + asked]
    results = database.probabilities(queries, prior).results
    assert [(result.status, result.probability) for result in results[:4]] == [("no_data", None)] * 4
    assert results[4:] == [database.probability(*query, prior) for query in asked]
    with pytest.raises(InvalidInput, match=r"queries\[0\].allele"):
        database.probabilities([{"population": "A", "locus": "1-5-A-G", "allele": "T"}])


def answers(database, counts, **options):
    pairs = sorted({key[:2] for key in counts})
    found = [database.frequencies(*pair, prior, **options) for pair in pairs for prior in PRIORS]
    return [[(e.allele, e.probability, e.interval) for e in [*f.alleles, f.other]] for f in found]


@settings(max_examples=25)
@given(TABLES, TABLES)
def test_the_promises(first, second):
    second = {key: count + first.get(key, 0) for key, count in second.items()}
    both = Counter(first) + Counter(second)
    with (
        tempfile.TemporaryDirectory() as folder,
        allelebase.init(Path(folder, "a.db"), empty=True) as in_steps,
        allelebase.init(Path(folder, "b.db"), empty=True) as at_once,
    ):

        def load(database, counts, name):
            Path(folder, name).write_text(long_form(counts))
            database.import_file(Path(folder, name), add=True)

        load(in_steps, first, "first.csv")
        before = answers(in_steps, first)
        load(in_steps, second, "second.csv")
        load(at_once, dict(reversed(both.items())), "both.csv")
        assert answers(in_steps, both) == answers(at_once, both)
        for locus in answers(at_once, both):
            assert sum(probability for _, probability, _ in locus) == pytest.approx(1)
            assert all(probability > 0 for _, probability, _ in locus)
        for locus in answers(at_once, both)[:: len(PRIORS)]:
            assert all(interval.lower <= probability <= interval.upper for _, probability, interval in locus)
        assert answers(in_steps, first, revision=1) == before
        in_steps.retract("second", "a test")
        assert answers(in_steps, first) == before
