import csv
import io
import zipfile
from decimal import Decimal

import pytest

from tests.samples import long_form


def exported(database, *arguments, **options):
    return b"".join(database.export(*arguments, **options).chunks)


@pytest.mark.parametrize("format", ["counts", "parquet", "xlsx", "genotype-counts", "strmix"])
def test_an_export_with_a_sample_size_imports_back(reference, scratch, write, format):
    population = "NIST Asian" if format in ("strmix", "genotype-counts") else None
    scratch.import_file(write(exported(reference, format, population)), population=population)
    assert exported(scratch) == exported(reference, population=population)


@pytest.mark.parametrize("format", ["counts", "parquet", "xlsx", "strmix"])
def test_names_stay_text_and_come_back_unchanged(scratch, write, format):
    name = '=HYPERLINK("x"), +1'
    counts = {
        (name, locus, allele): n for locus in ("@site", "'=odd") for n, allele in enumerate(["=1+1", "-2", "-", "a"], 1)
    }
    first = scratch.import_file(write(long_form(counts).replace("'=", "''=")))
    content = exported(scratch, format)
    if format == "xlsx":
        with zipfile.ZipFile(io.BytesIO(content)) as book:
            assert not any(b"<f>" in book.read(part) for part in book.namelist())
    elif format != "parquet":
        cells = [cell for row in csv.reader(io.StringIO(content.decode())) for cell in row]
        assert not any(cell.startswith(("=", "@", "-2")) for cell in cells)
    scratch.retract(first.name, "to make room")
    assert scratch.import_file(write(content), population=name if format == "strmix" else None).hash == first.hash


def test_each_program_gets_what_it_wants(reference):
    def rows(format, **options):
        text = exported(reference, format, "NIST Caucasian", **options).decode()
        return list(csv.reader(io.StringIO(text), delimiter="\t" if format == "familias" else ","))

    def th01(format, **options):
        header, *body = rows(format, **options)
        return {row[0]: row[header.index("TH01")] for row in body}

    assert (float(th01("strmix")["9.3"]), th01("strmix")["12"], th01("strmix")["N"]) == (
        pytest.approx(249 / 722),
        "0",
        "722",
    )
    smoothed = th01("euroformix")
    assert ("N" in smoothed, smoothed["30"], float(smoothed["8.3"]) > 0) == (False, "", True)
    assert sum(float(cell or 0) for cell in smoothed.values()) == pytest.approx(1)
    assert float(th01("lrmix", prior="uniform")["9.3"]) == pytest.approx(250 / 730)
    sums = []
    for row in filter(None, rows("familias")):
        if len(row) == 1:
            sums.append(0)
        else:
            assert Decimal(row[1]) > 0 and len(row[1]) == 8
            sums[-1] += Decimal(row[1])
    assert sums == [1] * 29
