"""Alleles down and loci across, a table for each population: EuroForMix, LRmix, STRmix and journals."""

import re
from typing import NamedTuple

from allelebase.errors import listed
from allelebase.formats import tables
from allelebase.formats.intake import Intake
from allelebase.formats.layouts.long_header import STRAY_CELLS, sheet_population
from allelebase.formats.sheets import Row, Sheet, cell
from allelebase.formats.words import is_statistic, number, role, size_meaning
from allelebase.genetics.labels import repeat_label
from allelebase.genetics.markers import find_marker

_STATED_SIZE = re.compile(r"(\b2?n|sample size) ?[=:] ?(\d+)\b(?![.,]\d)( \w+)?", re.I)
_FOOTNOTE = re.compile(r" ?(\(2?n ?= ?\d+\)|[*†‡§]+)$", re.I)


class Corner(NamedTuple):
    """The row that names the loci, and the first column that names alleles."""

    row: int
    column: int


class _Block(NamedTuple):
    """A header, the title above it, and the rows under it."""

    title: str
    header: Row
    rows: list[tuple[int, Row]]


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
        blocks, population = _blocks(sheet, corner), ""
        loci = [name for block in blocks for name in _names(block.header, corner.column).values()]
        # A wide table goes on in blocks of other loci. Blocks of the same loci are other populations.
        stacked = len(set(loci)) < len(loci) and len(blocks) > 1
        for block in blocks:
            titled = re.search(r"\bpopulation: *(.+?)(?: *\((?:sample size|n) ?=[^()]*\))?$", block.title, re.I | re.M)
            population = (
                titled[1] if titled else block.title.rpartition("\n")[2] if stacked and block.title else population
            )
            population = population or sheet_population(sheet, len(sheets) > 1, intake)
            title = block.title if stacked else blocks[0].title
            columns += _columns(block, corner.column, population, f"{title} {sheet.name}", sheet, intake)
    tables.deliver(columns, intake)


def _blocks(sheet: Sheet, corner: Corner) -> list[_Block]:
    """A header that is only repeated, with no new title, starts none."""
    blocks: list[_Block] = []
    titles: list[str] = []
    for at, row in sheet.rows():
        is_header = role(cell(row, corner.column)) == "allele" and _names(row, corner.column)
        if at == corner.row or (blocks and is_header):
            title = "" if blocks and "cont" in "".join(titles[-1:]).casefold() else "\n".join(titles)
            if not blocks or title or row != blocks[-1].header:
                blocks.append(_Block(title, row, []))
            titles = []
        elif blocks and any(number(text.rstrip("% ")) is not None for text in row):
            blocks[-1].rows.append((at, row))
            titles = []
        else:
            titles.append(" ".join(row).strip()[:500])
    return [block for block in blocks if block.rows]


def _columns(
    block: _Block, first: int, population: str, title: str, sheet: Sheet, intake: Intake
) -> list[tables.Column]:
    label_columns = [at for at, text in enumerate(block.header) if role(text) == "allele"]
    for at, row in block.rows:
        if any(number(text) for text in row[len(block.header) :]):
            intake.findings.problem(STRAY_CELLS, sheet.name, at)
    columns, passed_over = [], []
    for place, header in _names(block.header, first).items():
        column = tables.Column(population, _FOOTNOTE.sub("", header), sheet.name, header)
        if stated := _STATED_SIZE.search(header) or _STATED_SIZE.search(title):
            column.size, column.size_means = stated[2], size_meaning(stated[0])
        # A table may have a column of alleles for each locus.
        labels = max((at for at in label_columns if at < place), default=first)
        for at, row in block.rows:
            label, text = cell(row, labels), cell(row, place)
            if role(label) in ("size", "people") or (text and not label and not column.entries):
                _take_size(column, label, text)
            elif is_statistic(label):
                passed_over.append(label)
            elif text:
                column.entries.append(tables.Entry(label, text, at))
        columns.append(column)
    if passed_over:
        intake.findings.note(f"Rows of statistics are passed over: {listed(dict.fromkeys(passed_over))}.")
    return columns


def _names(row: Row, allele_column: int) -> dict[int, str]:
    named = {at: text for at, text in enumerate(row) if text and at != allele_column and role(text) != "allele"}
    return {} if all(number(text) is not None for text in named.values()) else named


def _take_size(column: tables.Column, label: str, text: str) -> None:
    value = number(text.rstrip("% ")) or 0
    has_fractions = any(mark in entry.text for entry in column.entries for mark in ".,%")
    is_sum_of_shares = label.casefold().startswith(("total", "sum")) and (
        value < 1.5 or (has_fractions and 98 < value < 102)
    )
    if text and not is_sum_of_shares:
        column.size, column.size_means = text, size_meaning(label)
