"""The same ten people in every layout, as rows of cells, and ways to save rows as people do."""

import csv
import gzip
import io
import re
from collections import Counter

import pyarrow as pa
import pyarrow.parquet
import xlsxwriter
import xlwt
from odf import opendocument, table, text

TH01 = "6/6 6/7 6/9.3 7/9.3 9.3/9.3 6/8 7/7 6/9.3 8/9.3 6/7"
FGA = "21/22 20/22.2 22/22 21/24 20/21 22/24 21/21 22/22.2 20/22 21/22"
PEOPLE = [
    (f"s{n}", *a.split("/"), *b.split("/")) for n, (a, b) in enumerate(zip(TH01.split(), FGA.split(), strict=True))
]
COUNTS = Counter(
    ("Oslo", locus, allele) for p in PEOPLE for locus, allele in zip(("TH01", "TH01", "FGA", "FGA"), p[1:], strict=True)
)
LOCI = {name: {a: n for (_, locus, a), n in COUNTS.items() if locus == name} for name in ("TH01", "FGA")}
ALLELES = sorted({key[2] for key in COUNTS}, key=float)


def share(count):
    return f"{count / 20:.4f}" if count else ""


def by_locus(shown):
    return [["Allele", *LOCI], *([a, *(shown(counts.get(a, 0)) for counts in LOCI.values())] for a in ALLELES)]


def genotypes(header):
    return [["Sample", "Pop", *header], *([p[0], "Oslo", *p[1:]] for p in PEOPLE)]


PAIRS = [(p[0], locus, *p[at : at + 2]) for p in PEOPLE for locus, at in (("TH01", 1), ("FGA", 3))]

# Each layout's rows, and the options that it needs.
LAYOUTS = {
    "counts": ([["Population", "Locus", "Allele", "Count"], *([*key, str(n)] for key, n in COUNTS.items())], {}),
    "frequencies": (
        [
            ["Marker", "Pop", "Allele", "Frequency", "Count"],
            *([k[1], k[0], k[2], share(n), "10"] for k, n in COUNTS.items()),
        ],
        {},
    ),
    "genotype-counts": (
        [
            ["locus", "allele1", "allele2", "people"],
            *([*key, str(n)] for key, n in Counter(p[1:] for p in PAIRS).items()),
        ],
        {"population": "Oslo"},
    ),
    "by-locus": ([*by_locus(share), ["N", "20", "20"]], {"population": "Oslo"}),
    "by-locus, no size": (by_locus(share), {"population": "Oslo", "people": 10}),
    "by-locus, counts": ([*by_locus(str), ["n", "20", "20"]], {"population": "Oslo"}),
    "by-population": (
        [
            ["Marker", "Allele", "BP", "Oslo"],
            *([*key[1:], "171", str(n)] for key, n in COUNTS.items()),
            ["FGA", "-100", "NA", "0"],
        ],
        {},
    ),
    "strider": (
        [
            row
            for name, counts in LOCI.items()
            for row in ([name], ["Allele", "Oslo"], ["", "10"], *([a, share(n)] for a, n in counts.items()))
        ],
        {},
    ),
    "familias": (
        [row for name, counts in LOCI.items() for row in ([name], *([a, share(n)] for a, n in counts.items()), [])],
        {"population": "Oslo", "alleles": 20},
    ),
    "genotypes": (genotypes(["TH01", "TH01", "FGA", "FGA"]), {}),
    "genotypes, empty second header": (genotypes(["TH01", "", "FGA", ""]), {}),
    "genotypes, suffixes": (genotypes(["TH01_1", "TH01_2", "FGA.1", "FGA.2"]), {}),
    "genotypes, one cell": (
        [["ID", "TH01", "FGA"], *([p[0], "/".join(p[1:3]), "/".join(p[3:])] for p in PEOPLE)],
        {"population": "Oslo"},
    ),
    "genotypes, GenAlEx": (
        [
            ["2", "10", "1", "10"],
            ["A survey", "", "", "Oslo"],
            ["Tree", "Site", "TH01", "", "FGA", ""],
            *genotypes([])[1:],
        ],
        {},
    ),
    "genemapper": (
        [
            ["Sample Name", "Marker", "Allele 1", "Allele 2", "Height 1"],
            *([s, m, a, b * (a != b), "900"] for s, m, a, b in PAIRS),
        ],
        {"population": "Oslo"},
    ),
}


def as_text(rows, separator=",", ending="\n", encoding="utf-8", **settings):
    output = io.StringIO()
    csv.writer(output, delimiter=separator, lineterminator=ending, **settings).writerows(rows)
    return output.getvalue().encode(encoding)


def changed(rows, change):
    return [[change(cell) for cell in row] for row in rows]


def as_number(cell):
    return float(cell) if re.fullmatch(r"-?[\d.]+", cell) else cell


def as_xlsx(*sheets, names=()):
    output = io.BytesIO()
    with xlsxwriter.Workbook(output) as book:
        for nth, rows in enumerate(sheets):
            sheet = book.add_worksheet(names[nth] if names else None)
            for at, row in enumerate(changed(rows, as_number)):
                sheet.write_row(at, 0, row)
    return output.getvalue()


def as_xls(rows):
    book, output = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Sheet1")
    for at, row in enumerate(changed(rows, as_number)):
        for column, cell in enumerate(row):
            sheet.write(at, column, cell)
    book.save(output)
    return output.getvalue()


def as_ods(rows):
    book, sheet, output = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Sheet1"), io.BytesIO()
    for row in rows:
        sheet.addElement(line := table.TableRow())
        for cell in row or [""]:
            line.addElement(box := table.TableCell(valuetype="string"))
            box.addElement(text.P(text=cell))
    book.spreadsheet.addElement(sheet)
    book.write(output)
    return output.getvalue()


def as_parquet(rows):
    output = io.BytesIO()
    columns = [pa.array(column) for column in zip(*changed(rows[1:], as_number), strict=True)]
    pyarrow.parquet.write_table(pa.table(columns, rows[0]), output)
    return output.getvalue()


SAVED = {
    "plain": as_text,
    "tabs, CRLF, UTF-16": lambda rows: as_text(rows, "\t", "\r\n", "utf-16"),
    "BOM, all quoted": lambda rows: as_text(rows, encoding="utf-8-sig", quoting=csv.QUOTE_ALL),
    "bars, CR": lambda rows: as_text(rows, "|", "\r"),
    "semicolons, decimal commas": lambda rows: as_text(
        changed(rows, lambda c: re.sub(r"(?<=\d)\.(?=\d)", ",", c) if c[:1].isdigit() else c), ";"
    ),
    "title, Windows-1252": lambda rows: as_text([["Table 1. Données, from Tromsø"], [], *rows], encoding="cp1252"),
    "blank rows": lambda rows: as_text([line for row in rows for line in (row, [""] * len(row))]),
    "padded cells": lambda rows: as_text(changed(rows, lambda cell: f" {cell} ")),
    "padded rows": lambda rows: as_text([row + [""] * (9 - len(row)) for row in rows]),
    "upper case": lambda rows: as_text(changed(rows, lambda cell: cell if cell == "Oslo" else cell.upper())),
    "wide letters": lambda rows: as_text(
        changed(rows, lambda cell: cell.replace("Oslo", "Ｏｓｌｏ").replace("FGA", "ＦＧＡ"))
    ),
    "gzip": lambda rows: gzip.compress(as_text(rows), mtime=0),
    "xlsx": as_xlsx,
    "xls": as_xls,
    "ods": as_ods,
}
