"""A row for each locus and allele, and a column for each population, as likeLTD has it."""

from allelebase.formats import tables
from allelebase.formats.intake import Intake
from allelebase.formats.layouts.long_header import STRAY_CELLS, Header, find_header, note_unread
from allelebase.formats.sheets import Sheet, cell
from allelebase.formats.words import bare, is_statistic, number, role, size_meaning
from allelebase.genetics.labels import locus_name

_ANNOTATIONS = {
    "lus",
    "bp",
    "length",
    "repeats",
    "repeatnumber",
    "motif",
    "chr",
    "chrom",
    "chromosome",
    "pos",
    "position",
    "dye",
    "comment",
    "notes",
}


def recognise(sheet: Sheet) -> Header | None:
    header = find_header(sheet)
    if header is None or header.roles.keys() & {"population", "sample", "count", "frequency"}:
        return None
    body = [row for at, row in sheet.top() if at > header.row]
    return header if any(number(cell(row, at)) is not None for at in _populations(header) for row in body) else None


def read(sheets: list[tuple[Sheet, Header]], intake: Intake) -> None:
    columns: dict[tuple[str | None, int, str], tables.Column] = {}
    for sheet, header in sheets:
        locus, allele, populations = header.column("locus"), header.column("allele"), _populations(header)
        note_unread(header, [locus, allele, *populations], intake)
        name = ""
        for at, row in sheet.rows():
            if at <= header.row or role(cell(row, locus)) == "size":
                continue
            if len(row) > len(header.cells):
                intake.findings.problem(STRAY_CELLS, sheet.name, at)
            # A journal's table names each locus on its first row only.
            name, label = cell(row, locus) or name, cell(row, allele)
            key = locus_name(name).key
            for n in populations:
                blank = tables.Column(header.cells[n], name, sheet.name, header.cells[n])
                column = columns.setdefault((sheet.name, n, key), blank)
                if role(label) in ("size", "people"):
                    column.size, column.size_means = cell(row, n), size_meaning(label)
                elif is_statistic(label):
                    intake.findings.note(f"Rows named {label} are statistics, and are passed over.")
                else:
                    column.entries.append(tables.Entry(label, cell(row, n), at))
    tables.deliver(list(columns.values()), intake)


def _populations(header: Header) -> list[int]:
    return [
        at
        for at, title in enumerate(header.cells)
        if title and role(title) not in ("locus", "allele", "size") and bare(title) not in _ANNOTATIONS
    ]
