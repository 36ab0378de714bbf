import numpy as np
import pytest

from allelebase.errors import InvalidInput
from tests.formats.examples import as_text
from tests.samples import held, related


def survey(copies, seed=0):
    return related(1, 6, copies, alleles=10, seed=seed)


def table(counts, shown="{:.6f}".format, size=None, adjust=lambda shares: shares):
    loci, alleles = sorted({key[1] for key in counts}), sorted({key[2] for key in counts})
    columns = [np.array([counts.get(("P0", locus, a), 0) for a in alleles]) for locus in loci]
    shares = np.array([adjust(column / column.sum()) for column in columns]).T
    rows = [[a, *(shown(p) if p else "" for p in row)] for a, row in zip(alleles, shares, strict=True)]
    return as_text([["Allele", *loci], *rows, *([["N", *[size] * len(loci)]] if size else [])])


@pytest.mark.parametrize(
    ("copies", "shown", "size"),
    [
        (722, "{:.3f}", 722),
        (722, "{:.4f}", 361),
        (9998, "{:.4f}", 9998),
        (4170, "{:.6g}", 2085),
        (500, "{:.1%}", 250),
        (10**6, "{}", 10**6),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_exact_counts_whether_the_size_is_people_or_alleles(scratch, write, copies, shown, size, seed):
    report = scratch.import_file(write(table(survey(copies, seed), shown.format, size)), population="P0")
    assert held(scratch) == survey(copies, seed)
    assert f"count {'alleles' if size == copies else 'people'}" in report.notes[0]


def test_the_size_is_asked_for_and_never_guessed(scratch, write):
    file = write(table(survey(722)))
    for options, words in (
        ({}, "Give --people N or --alleles N. They fit 722"),
        ({"people": 722}, "every count is even"),
        ({"people": 400}, "fit 722 alleles rather than 800"),
    ):
        with pytest.raises(InvalidInput, match=words):
            scratch.import_file(file, **options)


def test_a_locus_typed_in_fewer_people(scratch, write):
    counts = survey(1000) | {
        ("P0", "rare", allele): n for allele, n in (("10", 101), ("11", 60), ("12", 7), ("13", 94))
    }
    report = scratch.import_file(write(table(counts)), people=500, population="P0")
    assert held(scratch) == counts
    assert report.notes == ["Fewer were typed at rare: its total is 262, not 1,000."]


def test_a_floored_table_needs_approximate(scratch, write):
    file = write(table(survey(400), adjust=lambda p: np.maximum(p, 0.0125) / np.maximum(p, 0.0125).sum()))
    with pytest.raises(InvalidInput, match=r"floored.*--approximate"):
        scratch.import_file(file, people=200)
    assert scratch.import_file(file, people=200, approximate=True).approximate
    assert scratch.probability("lab", "L0", "10").approximate
    assert scratch.probability("lab", "L0", "10").total == 400


def test_a_coarse_table_is_refused(scratch, write):
    with pytest.raises(InvalidInput, match="rounded too coarsely"):
        scratch.import_file(write(table(survey(5000), "{:.3f}".format)), alleles=5000)
    with pytest.raises(InvalidInput, match="say what the sample size means"):
        scratch.import_file(write(table(survey(5000), "{:.3f}".format, 2500)), approximate=True)


def test_columns_that_do_not_add_up(scratch, write):
    with pytest.raises(InvalidInput, match=r"TPOX add to 1\.3"):
        scratch.import_file(write("Allele,TPOX,TH01\n8,0.8,0.5\n9,0.5,0.5\n"), people=50, approximate=True)
    with pytest.raises(InvalidInput, match=r"add to 34, but its sample size is 35.*--exclude-locus"):
        scratch.import_file(write("Allele,DYS391,TH01\n9,4,30\n10,30,40\nN,35,70\n"))


def test_a_variant_with_its_total(scratch, write):
    scratch.import_file(write("population,variant,allele,AC,AN\nafr,1-5-G-C,C,8,41464\n"))
    assert held(scratch) == {("afr", "1-5-G-C", "G"): 41456, ("afr", "1-5-G-C", "C"): 8}
