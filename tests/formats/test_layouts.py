import gzip
import io
import random
import zipfile

import pytest

from allelebase import limits
from allelebase.errors import InvalidInput, TooLarge
from allelebase.formats import source, spool
from tests.formats.examples import COUNTS, LAYOUTS, LOCI, SAVED, as_parquet, as_text, as_xlsx, by_locus, share
from tests.samples import HEADER, OSLO, held, long_form, related


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_however_it_is_saved(scratch, write, layout):
    rows, options = LAYOUTS[layout]
    hashes = {}
    for way, save in SAVED.items():
        report = scratch.import_file(write(save(rows), way), dry_run=True, **options)
        hashes[way] = report.format, report.hash
    report = scratch.import_file(write(as_text(rows)), **options)
    assert held(scratch) == COUNTS
    assert hashes == dict.fromkeys(SAVED, (layout.split(",")[0], report.hash))


@pytest.mark.parametrize("layout", ["counts", "frequencies", "by-locus", "by-population", "genotypes", "genemapper"])
def test_columns_in_another_order(scratch, write, layout):
    rows, options = LAYOUTS[layout]
    scratch.import_file(write(as_text([row[::-1] for row in rows])), **options)
    assert held(scratch) == COUNTS


def test_parquet_with_numbers_for_alleles(scratch, write):
    scratch.import_file(write(as_parquet(LAYOUTS["counts"][0])))
    assert held(scratch) == COUNTS


def test_strider_xml(scratch, write):
    markers = "".join(
        f'<marker><name>{name}</name><origin name="Oslo" n="10">'
        + "".join(f'<frequency allele="{allele}">{n / 20:.5e}</frequency>' for allele, n in counts.items())
        + "</origin></marker>"
        for name, counts in LOCI.items()
    )
    scratch.import_file(
        write(f'<?xml version="1.0"?><frequencies>{markers}<marker><name>X</name></marker></frequencies>')
    )
    assert held(scratch) == COUNTS


def test_a_journals_workbook(scratch, write):
    header, *body = by_locus(share)
    sheet = [
        ["Results for Population: Oslo  (Sample Size = 10)"],
        ["", *header[1:]],
        ["", "10", "10"],
        ["Allele"],
        *body,
    ]
    sheet += [["Hobs", "0.7", "0.8"], ["Rare index", "0.3", "0.2"], header, ["Where N is people"], ["", "`"]]
    notes = scratch.import_file(write(as_xlsx([["This survey was made in spring."]], sheet))).notes
    assert held(scratch) == COUNTS
    assert all(words in " ".join(notes) for words in ("Hobs", "Rare index", "count people", '"Sheet1"'))


def test_labels_stay_as_typed(database, write):
    rows = [
        ("NA", "HLA-A", "A*02:01"),
        ("NA", "HLA-A", "02"),
        ("NA", "code", "0201"),
        ("NA", "snp", "a"),
        ("NA", "snp", "A"),
    ]
    database.import_file(write(long_form(dict.fromkeys(rows, 1)) + "NA,str,010,1\nNA,str,9.30,1\nNA,FGA,>27,1\n"))
    assert set(held(database)) == {*rows, ("NA", "str", "10"), ("NA", "str", "9.3"), ("NA", "FGA", ">27")}


def test_all_problems_are_listed_together_and_nothing_lands(database, write):
    rows = "A,TH01,6,-3\n\nA,TH01,7,1.5\nA,TH01,8,99999999999999999999\nA,TH01,9,1\n"
    rows += "a,THO1,9.0,2\nA,TH01,93,1\n,TH01,10,1\nA,FGA,20,0x10\n"
    with pytest.raises(InvalidInput) as refusal:
        database.import_file(write(HEADER + rows))
    assert [(p.row, p.column, p.value) for p in refusal.value.problems] == [
        (2, "count", "-3"),
        (4, "count", "1.5"),
        (5, "count", "99999999999999999999"),
        (7, "allele", "9.0"),
        (8, "allele", "93"),
        (9, "population", ""),
        (10, "count", "0x10"),
    ]
    assert 'lab.csv, row 2, column "count": count -3 is negative.' in str(refusal.value)
    assert database.revision == 0


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "is empty"),
        (HEADER, "no counts"),
        ("population,locus,allele\nA,TH01,6\n", "lacks a column: count"),
        ("population,locus,allele,count,count\nA,TH01,6,1,2\n", "could each be the count"),
        (HEADER + "A,TH01,9,3,12\n", "more cells than the header"),
        (HEADER + 'A,TH01,6,"1,234"\n', "thousands separator"),
        (HEADER + "A,x,09-Mar,1\n", "is a date"),
        (HEADER + "A,x,1,5\nA,x,Total,5\n", "is a sum"),
        (HEADER + "A,vWA,171,1\n", "fragment size"),
        (HEADER + "A\x07,x,1,1\n", "control character"),
        (HEADER + "A" * 201 + ",x,1,1\n", "longer than 200"),
        (HEADER + "A,1-5-A-G,G,1\n", "no REF"),
        (HEADER + "A,1-5-A-G,A,1\nA,1-5-A-G,T,1\n", "neither REF nor ALT"),
        ('population,locus,allele,count,note\nA,x,1,1,"oops\nA,x,2,1,\nA,x,3,1,\n', "quotation mark is not closed"),
        ("Dear colleague,\nthe table follows tomorrow.\n", "not a layout"),
        (gzip.compress(OSLO.encode(), mtime=0)[:-9], "cut short"),
        (b"PK\x03\x04 and no more", "not a workbook"),
        ('<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><frequencies>&b;</frequencies>', "XML entities"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_the_message_names_the_cause(scratch, write, content, words):
    with pytest.raises(InvalidInput, match=words):
        scratch.import_file(write(content))


def test_rename_and_exclude(scratch, write):
    file = write(OSLO + "n=5,TH01,6,10\nBergen,TH01,6,1\n")
    scratch.import_file(file, rename=["N=5=Tromsø"], exclude_population=["bergen"], exclude_locus=["fga"])
    assert {key[:2] for key in held(scratch)} == {("Oslo", "TH01"), ("Tromsø", "TH01")}
    for options, words in (
        ({"exclude_locus": ["FGB"]}, "FGB, which the file does not have"),
        ({"population": "X"}, "several"),
    ):
        with pytest.raises(InvalidInput, match=words):
            scratch.import_file(file, **options)


def test_a_pool_is_kept_and_reported(scratch, write):
    counts = related(3, 5)
    for (name, locus, allele), n in list(counts.items()):
        counts["All", locus, allele] = counts.get(("All", locus, allele), 0) + n * (name != "P1")
    assert '"All" is the sum of P0, P2.' in scratch.import_file(write(long_form(counts))).notes[0]


def test_a_shuffled_file_in_many_small_pieces(scratch, write, monkeypatch):
    counts = related(4, 60) | {("P1", f"chr2:{n}:a:g", base): n for n in range(1, 150) for base in "AG"}
    whole = scratch.import_file(write(long_form(counts)), dry_run=True)
    monkeypatch.setattr(source, "BLOCK", 900)
    monkeypatch.setattr(spool, "PIECE_CELLS", 16)
    monkeypatch.setattr(spool, "ROUND_CELLS", 100)
    text = long_form(dict(random.Random(0).sample(list(counts.items()), len(counts))))
    with pytest.raises(InvalidInput, match=f"row {len(counts) + 2}.*repeated: row 2 "):
        scratch.import_file(write(text + text.splitlines()[1]))
    assert scratch.import_file(write(text)).hash == whole.hash
    assert held(scratch) == {(p, f"2-{n}-A-G" if ":" in locus else locus, a): n for (p, locus, a), n in counts.items()}


def test_files_that_unpack_beyond_reason(scratch, write, monkeypatch):
    with pytest.raises(TooLarge, match="line longer"):
        scratch.import_file(write(gzip.compress(OSLO.encode() * 3000 + b"a" * 2**25)))
    far_cell = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(as_xlsx([["1", "2"]]))) as old, zipfile.ZipFile(far_cell, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'r="B1"', b'r="XFD1048576"'))
    with pytest.raises(TooLarge, match="stray cell"):
        scratch.import_file(write(far_cell.getvalue()))
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 10_000)
    with pytest.raises(TooLarge, match="Save it as CSV"):
        scratch.import_file(write(as_xlsx([["1"]])))
    monkeypatch.setattr(limits, "DECOMPRESSED_BYTES", 1000)
    with pytest.raises(TooLarge, match="unzips to over"):
        scratch.import_file(write(gzip.compress(OSLO.encode() * 100)))
