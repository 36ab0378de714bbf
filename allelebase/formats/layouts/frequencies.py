"""Long form with frequencies, or with a sample size beside the counts."""

from allelebase.formats import tables
from allelebase.formats.intake import Intake
from allelebase.formats.layouts.long_header import STRAY_CELLS, Header, find_header, note_unread, sheet_population
from allelebase.formats.sheets import Row, Sheet, cell
from allelebase.formats.words import number, size_meaning
from allelebase.genetics.labels import locus_name, name_key

Groups = dict[tuple[str, str], list[tuple[int, Row]]]


def recognise(sheet: Sheet) -> Header | None:
    header = find_header(sheet)
    return header if header and header.roles.keys() & {"count", "frequency"} else None


def read(sheets: list[tuple[Sheet, Header]], intake: Intake) -> None:
    columns = []
    for sheet, header in sheets:
        population, locus, allele, count, frequency = map(
            header.column, ("population", "locus", "allele", "count", "frequency")
        )
        size = header.column("size", "people")
        note_unread(header, (population, locus, allele, count, frequency, size), intake)
        unnamed = sheet_population(sheet, len(sheets) > 1, intake) if population is None else ""
        groups: Groups = {}
        for at, row in sheet.rows():
            if at > header.row and len(row) > len(header.cells):
                intake.findings.problem(STRAY_CELLS, sheet.name, at)
            elif at > header.row and (len(row) > 1 or not row[0].startswith("#")):
                groups.setdefault((name_key(cell(row, population)), locus_name(cell(row, locus)).key), []).append(
                    (at, row)
                )

        # Beside a frequency, either "Count" or "n" may be the allele's count or the sample size.
        if frequency is not None and (count is None or size is None):
            either = count if size is None else size
            count, size = (None, either) if _is_sample_size(groups, either, frequency) else (either, None)
        values = frequency if count is None else count
        for rows in groups.values():
            first = rows[0][1]
            column = tables.Column(
                unnamed or cell(first, population), cell(first, locus), sheet.name, header.title(values) or ""
            )
            column.entries = [tables.Entry(cell(row, allele), cell(row, values), at) for at, row in rows]
            column.size, column.holds_frequencies = cell(first, size), count is None
            column.size_means = size_meaning(header.title(size) or "")
            columns.append(column)
            for at, row in rows:
                if not cell(row, values):
                    intake.findings.problem(
                        "the cell is empty. Write 0 for an allele not seen.", sheet.name, at, column.header
                    )
                if cell(row, size) != column.size:
                    message = f"the sample size differs from that of row {rows[0][0]}, at the same locus."
                    intake.findings.problem(message, sheet.name, at, header.title(size), cell(row, size))
        if count is not None and frequency is not None and size is None:
            _check_agreement(groups, count, frequency, sheet, header, intake)
    tables.complete_variants(columns)
    tables.deliver(columns, intake)


def _is_sample_size(groups: Groups, column: int | None, frequency: int) -> bool:
    """It is if, at most loci, it stays the same while the frequency changes."""

    def varies(rows: list[tuple[int, Row]], at: int | None) -> bool:
        return len({cell(row, at) for _, row in rows}) > 1

    telling = [not varies(rows, column) for rows in groups.values() if varies(rows, frequency)]
    if telling or column is None:
        return 2 * sum(telling) >= len(telling)
    return all(len(rows) == 1 for rows in groups.values())


def _check_agreement(groups: Groups, count: int, frequency: int, sheet: Sheet, header: Header, intake: Intake) -> None:
    for rows in groups.values():
        pairs = [(number(cell(row, count)) or 0, number(cell(row, frequency).rstrip("% ")) or 0) for _, row in rows]
        total, whole = (sum(side) for side in zip(*pairs, strict=True))
        for (at, row), (copies, share) in zip(rows, pairs, strict=True):
            if total and whole and abs(copies / total - share / (100 if whole > 50 else 1)) > 0.011:
                message = f"{copies:g} of {total:g} is not that frequency. A row may be missing or wrong."
                intake.findings.problem(message, sheet.name, at, header.title(frequency), cell(row, frequency))
