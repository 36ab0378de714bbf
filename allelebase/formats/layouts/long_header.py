"""The header of a table with a row for each allele, which three layouts share."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from allelebase.arrays import Flags, Ints
from allelebase.errors import InvalidInput, listed
from allelebase.formats.arrow import filled
from allelebase.formats.findings import MOST_LISTED, Findings
from allelebase.formats.intake import Intake
from allelebase.formats.sheets import Row, Sheet
from allelebase.formats.words import roles

STRAY_CELLS = "the row has more cells than the header. Put quotes around a cell that holds the separator."


class Header(NamedTuple):
    row: int
    cells: Row
    roles: dict[str, list[int]]

    def column(self, *wanted: str) -> int | None:
        """Of the first of these roles that is there."""
        for name in wanted:
            if len(found := self.roles.get(name, [])) > 1:
                names = listed(f'"{self.cells[at]}"' for at in found)
                raise InvalidInput(f"Columns {names} could each be the {name}. Delete or rename all but one.")
            if found:
                return found[0]
        return None

    def title(self, at: int | None) -> str | None:
        return None if at is None else self.cells[at]


def find_header(sheet: Sheet, needed: Collection[str] = ("locus", "allele")) -> Header | None:
    headers = (Header(number, row, roles(row[:1000])) for number, row in sheet.top())
    return next((header for header in headers if header.roles.keys() >= set(needed)), None)


def sheet_population(sheet: Sheet, several: bool, intake: Intake) -> str:
    """For a sheet that names no population in its cells."""
    return sheet.name if several and sheet.name else intake.unnamed_population()


def refuse_stray_cells(beyond: Sequence[pa.StringArray], rows: Ints, sheet: Sheet, findings: Findings) -> Flags:
    """Report the rows that have anything in these columns, which lie past the header's last."""
    stray = np.zeros(len(rows), bool)
    for column in beyond:
        stray |= filled(column)
    for row in rows[stray][: MOST_LISTED + 1]:
        findings.problem(STRAY_CELLS, sheet.name, row)
    return stray


def note_unread(header: Header, used: Collection[int | None], intake: Intake) -> None:
    if unread := [f'"{title}"' for at, title in enumerate(header.cells) if title and at not in used]:
        intake.findings.note(f"Columns that are not read: {listed(unread)}.")
