import itertools
from pathlib import Path

import numpy as np
import pytest

from allelebase.errors import InvalidInput
from allelebase.formats.duplicates import _candidate_pairs
from tests.formats.examples import COUNTS, LAYOUTS, as_text, as_xlsx
from tests.samples import held


def counts_at(database, locus):
    return {key[2]: n for key, n in held(database).items() if key[1] == locus}


def crowd(people=60, loci=15):
    calls = np.random.RandomState(0).randint(8, 18, (people, 2 * loci)).astype(str).tolist()
    return [
        ["Sample", *(f"L{n // 2}" for n in range(2 * loci))],
        *([f"person{n}", *row] for n, row in enumerate(calls)),
    ]


def test_the_same_people_on_two_sheets_count_once(scratch, write):
    rows = [[row[0], *row[2:]] for row in LAYOUTS["genotypes"][0]]
    report = scratch.import_file(write(as_xlsx(rows, rows[:5], [rows[0], *rows[5:]], names=["All", "East", "West"])))
    assert [(p.name, p.largest_total) for p in report.populations] == [("East", 8), ("West", 12)]
    assert report.people == 10


def test_no_profile_or_sample_name_is_stored(scratch, write):
    scratch.import_file(write(as_text(crowd())))
    assert b"person" not in Path(scratch.location).read_bytes()


def test_each_oddity_gets_its_treatment_and_is_reported(scratch, write):
    report = scratch.import_file(
        write(
            "Sample,AMEL,AMEL,TH01,TH01,DYS391,DYS391,DXS8378,DXS8378,DYS385,DYS385,Age\n"
            "a,X,Y,6,7,10,10,11,,11,14,30\nb,X,X,6,OL,,,11,11,,,31\nc,X,Y,0,0,11,,12,12,12,13,32\nd,X,X,8,NA,0,0,10,12,,,33\n"
            "Allelic Ladder,X,Y,4,5,7,8,9,10,,,\n9947A,X,X,8,9.3,,,10,11,,,\n"
        )
    )
    assert counts_at(scratch, "TH01") == {"6": 1, "7": 1, "8": 1}
    assert counts_at(scratch, "DYS391") == {"10": 1, "11": 1}
    assert counts_at(scratch, "DXS8378") == {"10": 1, "11": 3, "12": 2}
    assert [s.people for s in scratch.statistics("lab").loci] == [2, None, 1]
    for words in (
        "Amelogenin",
        "off-ladder",
        "Allelic Ladder, 9947A",
        "Haploid",
        "1 half-missing",
        "DYS385",
        "Age",
        "X markers",
    ):
        assert words in " ".join(report.notes)


def test_a_homozygote_written_once(scratch, write):
    rows = [
        [*row[:3], row[3] * (row[2] != row[3]), row[4], row[5] * (row[4] != row[5])]
        for row in LAYOUTS["genotypes"][0][1:]
    ]
    header = LAYOUTS["genotypes"][0][0]
    assert "5 homozygotes written once" in scratch.import_file(write(as_text([header, *rows]))).notes[0]
    assert held(scratch) == COUNTS
    mixed = write("ind,pop,vWA,vWA\n1,A,16,16\n2,A,17,\n")
    with pytest.raises(InvalidInput, match="--single-allele"):
        scratch.import_file(mixed)
    scratch.import_file(mixed, single_allele="missing")
    assert counts_at(scratch, "vWA") == {"16": 2, "17": 1}


def test_three_alleles_are_named_and_never_cut_to_two(scratch, write):
    file = write("SampleName,Marker,Allele1,Allele2,Allele3\nr1,TPOX,8,10,11\nr2,TPOX,8,9,\n")
    with pytest.raises(InvalidInput, match='row 2, column "TPOX": sample "r1" has three alleles'):
        scratch.import_file(file)
    scratch.import_file(file, skip_triallelic=True)
    assert counts_at(scratch, "TPOX") == {"8": 1, "9": 1}


def test_repeated_names_and_profiles(scratch, write):
    rows = crowd()
    with pytest.raises(InvalidInput, match="repeats the name"):
        scratch.import_file(write(as_text([*rows, ["person3", *rows[9][1:]]])))
    twice = write(as_text([*rows, ["twin", *rows[9][1:]]]))
    with pytest.raises(InvalidInput, match=r'"twin" .row 62. has the same profile as "person8"'):
        scratch.import_file(twice)
    assert [scratch.import_file(twice, duplicates=way, dry_run=True).people for way in ("drop", "keep")] == [60, 61]
    report = scratch.import_file(write(as_text([*rows, ["typo", "19", *rows[9][2:-1], "19"]])))
    assert "Nearly identical" in report.notes[-1] and '"person8"' in report.notes[-1]


def test_the_quick_search_finds_what_comparing_every_pair_finds():
    random = np.random.RandomState(1)
    genotypes = random.randint(1, 12, (300, 20))
    for n in range(60):
        genotypes[n] = genotypes[299 - n]
        genotypes[n, random.choice(20, n % 3, replace=False)] = 12
    alike = {(a, b) for a, b in itertools.combinations(range(300), 2) if (genotypes[a] != genotypes[b]).sum() <= 2}
    assert len(alike) == 60
    assert alike <= set(zip(*_candidate_pairs(genotypes, np.full(20, -2.4)), strict=True))


def test_genepop(scratch, write):
    text = "A title, with a comma\nloc 1, loc 2\nmtDNA\n"
    text += "POP\nFarm , 0102 120124 01\nFarm , 0200\n 000000 02\npop\n, 0101 124124 01\n"
    assert scratch.import_file(write(text, "cats.gen"), rename=["cats 1=Farm"]).people == 3
    assert held(scratch, population="Farm") == {
        ("Farm", *key): n
        for key, n in {
            ("loc 1", "1"): 1,
            ("loc 1", "2"): 2,
            ("loc 2", "120"): 1,
            ("loc 2", "124"): 1,
            ("mtDNA", "1"): 1,
            ("mtDNA", "2"): 1,
        }.items()
    }


def test_haploid_columns_and_pooling(scratch, write):
    file = write("ind\tpop\tDYS19\tnew\na\tParis\t15\t09\nb\tRome\t0\t9\n")
    with pytest.raises(InvalidInput, match="several populations"):
        scratch.import_file(file, population="Paris")
    scratch.import_file(file, population="Europe")
    assert held(scratch) == {("Europe", "DYS19", "15"): 1, ("Europe", "new", "9"): 2}
    with pytest.raises(InvalidInput, match="needs two alleles a person"):
        scratch.import_file(write("ind,pop,TH01\n1,A,6\n"))
