"""Genepop: a title, the loci, and after each line "Pop" its individuals, as "name , 0102 0304"."""

import re

import numpy as np

from allelebase.errors import shortened
from allelebase.formats.findings import Findings
from allelebase.formats.intake import stem
from allelebase.formats.profiles import BLANK, Page, Vocabulary, check_size
from allelebase.formats.sheets import Row, Sheet


def recognise(sheet: Sheet) -> int | None:
    """The row of the first "Pop". Commas mean something here, so they must not have been cut at."""
    found = next((at for at, row in enumerate(sheet.head, 1) if at > 2 and _is_pop(row)), None)
    after = next((row for row in sheet.head[found:] if row), []) if found else []
    return found if "," in _line(sheet, after) and sheet.separator != " " else None


def read_page(sheet: Sheet, first_pop: int, vocabulary: Vocabulary, findings: Findings) -> Page:
    rows = sheet.rows()
    # Line 1 is the title, even when it is empty.
    header = [_line(sheet, row) for at, row in rows if 1 < at < first_pop]
    loci = [name.strip() for line in header for name in line.split(",") if name.strip()]
    people: list[tuple[int, int, list[str]]] = []
    populations = 0
    for at, row in rows:
        line = _line(sheet, row)
        if at >= first_pop and _is_pop(row):
            populations += 1
        elif at > first_pop and ("," in line or not people):
            people.append((at, populations, line.rpartition(",")[2].split()))
        elif at > first_pop:
            people[-1][2].extend(line.split())  # an individual may go on over several lines
    check_size(len(people), len(loci))

    calls = np.full((len(people), len(loci), 2), BLANK, np.int32)
    widths: list[set[int]] = [set() for _ in loci]
    for person, (at, _, codes) in enumerate(people):
        if len(codes) != len(loci):
            message = f"there are {len(codes)} genotypes for {len(loci)} loci. The title must be line 1 alone."
            findings.problem(message, sheet.name, at)
            continue
        for locus, code in enumerate(codes):
            if not re.fullmatch(r"\d{2,4}|\d{6}", code, re.A):
                findings.problem(
                    f'"{shortened(code)}" is not a genotype of 2, 3, 4 or 6 digits.', sheet.name, at, loci[locus], code
                )
            elif int(code):
                widths[locus].add(len(code))
                halves = [code] if len(code) < 4 else [code[: len(code) // 2], code[len(code) // 2 :]]
                calls[person, locus, : len(halves)] = [vocabulary.call(str(int(half))) for half in halves]
    for name, found in zip(loci, widths, strict=True):
        if len(found) > 1:
            message = "genotypes differ in their number of digits. A spreadsheet may have dropped leading zeros."
            findings.problem(message, sheet.name, None, name)
    findings.note("Genepop names no populations, so they are numbered. --rename OLD=NEW names them.")
    # Its identifiers are often a place's name, repeated, so they do not tell one person from another.
    return Page(
        sheet.name,
        np.array([at for at, _, _ in people], np.int64),
        [""] * len(people),
        [f"{stem(findings.file)} {number}" for _, number, _ in people],
        loci,
        calls,
        one_column=[name for name, found in zip(loci, widths, strict=True) if max(found, default=4) < 4],
    )


def _is_pop(row: Row) -> bool:
    return len(row) == 1 and bool(re.fullmatch(r"pop( [^,]*)?", row[0], re.I)) and not re.search(r"\d{4}", row[0])


def _line(sheet: Sheet, row: Row) -> str:
    return ("," if sheet.separator == "," else " ").join(row)
