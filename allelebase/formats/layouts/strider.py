"""STRidER's CSV: a block for each locus, of its name, the populations, their people, and then the alleles."""

from allelebase.formats import tables
from allelebase.formats.intake import Intake
from allelebase.formats.layouts.long_header import STRAY_CELLS
from allelebase.formats.sheets import Sheet, cell
from allelebase.formats.words import role, size_meaning
from allelebase.genetics.markers import find_marker


def recognise(sheet: Sheet) -> int | None:
    """The row of the first locus."""
    top = sheet.top()
    for (at, title), (_, header), (_, sizes) in zip(top, top[1:], top[2:], strict=False):
        if len(title) == 1 and role(header[0]) == "allele" and len(header) > 1:
            repeats = sum(role(row[0]) == "allele" and row != header for _, row in top) or not sizes[0]
            of_populations = not any(
                find_marker(text) or role(text) in ("count", "frequency", "locus") for text in header[1:]
            )
            return at if of_populations and (find_marker(title[0]) or (repeats and " " not in title[0])) else None
    return None


def read(sheets: list[tuple[Sheet, int]], intake: Intake) -> None:
    columns: list[tables.Column] = []
    for sheet, _ in sheets:
        rows = sheet.rows()
        headers = [at for at, (_, row) in enumerate(rows) if at and role(row[0]) == "allele"]
        for start, end in zip(headers, [*headers[1:], len(rows) + 1], strict=True):
            locus, header = rows[start - 1][1][0], rows[start][1]
            block = {n: tables.Column(name, locus, sheet.name, name) for n, name in enumerate(header) if n and name}
            columns += block.values()
            for at, row in rows[start + 1 : end - 1]:
                if len(row) > len(header):
                    intake.findings.problem(STRAY_CELLS, sheet.name, at)
                for n, column in block.items():
                    if not row[0] or role(row[0]) in ("size", "people"):
                        column.size, column.size_means = cell(row, n), size_meaning(row[0] or "people")
                    else:
                        column.entries.append(tables.Entry(row[0], cell(row, n), at))
    tables.deliver(columns, intake)
