"""Alleles down and loci across, a sheet for each population: EuroForMix, LRmix, STRmix and journals."""

import re
from typing import NamedTuple

from allelebase.errors import listed
from allelebase.formats import tables
from allelebase.formats.intake import Intake
from allelebase.formats.layouts.long_header import STRAY_CELLS, sheet_population
from allelebase.formats.sheets import Row, Sheet, cell
from allelebase.formats.words import bare, number, role
from allelebase.genetics.labels import repeat_label
from allelebase.genetics.markers import find_marker

_STATISTICS = re.compile(
    r"h(o|e|obs|exp|et|om)|hwe\w*|p(i|d|e|m|pe|ic|val|value)|mp|tpi|gd|fis|fst|maf|min\w+|"
    r"(obs|exp)\w*|heterozyg\w+|homozyg\w+|power\w+|match\w+|exact\w+"
)


class Corner(NamedTuple):
    """The row that names the loci, and the column that names the alleles."""

    row: int
    column: int


def recognise(sheet: Sheet) -> Corner | None:
    top = sheet.top()
    for at, (row_number, row) in enumerate(top):
        roles = [role(text) for text in row[:1000]]
        if "allele" in roles:
            column = roles.index("allele")
            # Some tables put "Allele" on a row of its own, under the loci.
            above = (n for n, cells in reversed(top[: at + 1]) if _names(cells, column))
            is_long = {"locus", "population", "sample", "count", "frequency"} & set(roles)
            return None if is_long or (header := next(above, None)) is None else Corner(header, column)
        markers = [find_marker(text) for text in row[1:] if text]
        first_cells = [cell(cells, 0) for _, cells in top[at + 1 : at + 4]]
        if markers and all(markers) and roles[0] in (None, "locus") and any(map(repeat_label, first_cells)):
            return Corner(row_number, 0) if len(set(markers)) == len(markers) and not find_marker(row[0]) else None
    return None


def read(sheets: list[tuple[Sheet, Corner]], intake: Intake) -> None:
    columns: list[tables.Column] = []
    for sheet, corner in sheets:
        titles = [" ".join(row).strip() for at, row in sheet.top() if at < corner.row]
        population = _titled_population(titles) or sheet_population(sheet, len(sheets) > 1, intake)
        stated = re.search(r"(?:\bn|sample size) ?[=:] ?(\d+)\b(?![.,]\d)", " ".join([*titles, sheet.name or ""]), re.I)
        current: dict[int, tables.Column] = {}
        header, passed_over = list[str](), list[str]()
        for at, row in sheet.rows():
            label = cell(row, corner.column)
            if at == corner.row or (at > corner.row and role(label) == "allele" and _names(row, corner.column)):
                if row != header:
                    header, names = row, _names(row, corner.column)
                    current = {n: tables.Column(population, names[n], sheet.name, names[n]) for n in names}
                    columns += current.values()
                    for column in current.values():
                        column.size = stated[1] if stated else ""
                continue
            texts = {n: cell(row, n) for n in current}
            if not any(number(text.rstrip("% ")) is not None for text in texts.values()) and not repeat_label(label):
                continue
            if any(number(text) for text in row[len(header) :]):
                intake.findings.problem(STRAY_CELLS, sheet.name, at)
            if role(label) in ("size", "people") or (not label and not any(c.entries for c in current.values())):
                _take_sizes(current, texts, label)
            elif _STATISTICS.fullmatch(bare(label)) and label.isascii():
                passed_over.append(label)
            else:
                for n, column in current.items():
                    column.entries.append(tables.Entry(label, texts[n], at))
        if passed_over:
            intake.findings.note(f"Rows of statistics are passed over: {listed(dict.fromkeys(passed_over))}.")
    tables.deliver(columns, intake)


def _names(row: Row, allele_column: int) -> dict[int, str]:
    named = {at: text for at, text in enumerate(row) if text and at != allele_column and role(text) != "allele"}
    return {} if all(number(text) is not None for text in named.values()) else named


def _take_sizes(columns: dict[int, tables.Column], texts: dict[int, str], label: str) -> None:
    values = [number(text.rstrip("% ")) or 0 for text in texts.values() if text]
    is_sum_of_shares = bare(label) in ("total", "sum") and (
        all(value < 1.5 for value in values)
        or (
            any(e.text.count(".") + e.text.count(",") for c in columns.values() for e in c.entries)
            and all(abs(value - 100) < 2 for value in values)
        )
    )
    for at, column in columns.items():
        if not is_sum_of_shares:
            column.size = texts[at]
            column.size_is_people = role(label) == "people" or bool(re.search("individ|people|persons", label, re.I))


def _titled_population(titles: list[str]) -> str | None:
    for title in titles:
        if found := re.search(r"\bpopulation: *(.+?)(?: *\((?:sample size|n) ?=[^()]*\))?$", title[:500], re.I):
            return found[1]
    return None
