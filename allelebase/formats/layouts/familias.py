"""Familias text: a locus's name on a line, and then a line for each allele and its frequency."""

import itertools

from allelebase.formats import tables
from allelebase.formats.intake import Intake
from allelebase.formats.layouts.long_header import sheet_population
from allelebase.formats.sheets import Row, Sheet
from allelebase.formats.words import number
from allelebase.genetics.labels import repeat_label


def recognise(sheet: Sheet) -> int | None:
    """The row of the first locus."""
    top = sheet.top()
    for (at, name), (_, entry) in itertools.pairwise(top):
        if _is_entry(entry):
            return at if len(name) == 1 and not repeat_label(name[0]) and 0 <= (number(entry[1]) or 0) <= 1 else None
    return None


def read(sheets: list[tuple[Sheet, int]], intake: Intake) -> None:
    columns: list[tables.Column] = []
    for sheet, first in sheets:
        population = sheet_population(sheet, len(sheets) > 1, intake)
        for at, row in sheet.rows():
            if at < first:
                continue
            if _is_entry(row):
                columns[-1].entries.append(tables.Entry(row[0], row[1], at))
            elif repeat_label(row[0]) or (len(row) > 1 and sheet.separator != " "):
                intake.findings.problem("expected a locus's name, or an allele and its frequency.", sheet.name, at)
            else:
                name = " ".join(row)
                columns.append(tables.Column(population, name, sheet.name, name, holds_frequencies=True))
    tables.deliver(columns, intake)


def _is_entry(row: Row) -> bool:
    return len(row) == 2 and number(row[1]) is not None
