"""A grid of text cells, whatever kind of file it came from."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from allelebase import limits
from allelebase.errors import TooLarge

Row = list[str]
HEAD_ROWS = 3_000
_HEADER_WITHIN = 60


class Batch(NamedTuple):
    """Consecutive rows. `columns` parses them when called, so that another thread can do it."""

    first_row: int
    columns: Callable[[], list[pa.StringArray]]


class Sheet(ABC):
    """`head` is the first rows, stripped. Rows are numbered from 1, as a spreadsheet shows them."""

    name: str | None = None
    separator = "\t"
    head: list[Row]

    @abstractmethod
    def each_row(self) -> Iterator[Row]:
        """Every row, stripped, and without its trailing empty cells."""

    @abstractmethod
    def batches(self, skip: int) -> Iterator[Batch]:
        """The rows after the first `skip`, unstripped. This is the way through a large file."""

    def top(self) -> list[tuple[int, Row]]:
        """The filled rows among which a header may stand, with their numbers."""
        return list(itertools.islice(((n, row) for n, row in enumerate(self.head, 1) if row), _HEADER_WITHIN))

    def rows(self) -> list[tuple[int, Row]]:
        """All filled rows with their numbers, for layouts that are read whole."""
        rows, cells = [], 0
        for number, row in enumerate(self.each_row(), 1):
            cells += len(row) or 1
            if cells > limits.TABLE_CELLS:
                raise TooLarge(
                    f"This layout is read up to {limits.TABLE_CELLS:,} cells. "
                    "Give larger data as just population, locus, allele and count, or as VCF."
                )
            if row:
                rows.append((number, row))
        return rows


class ListedSheet(Sheet):
    def __init__(self, name: str | None, rows: list[Row]) -> None:
        self.name, self._rows, self.head = name, rows, rows[:HEAD_ROWS]

    def each_row(self) -> Iterator[Row]:
        return iter(self._rows)

    def batches(self, skip: int) -> Iterator[Batch]:
        yield Batch(skip + 1, lambda: transposed(self._rows[skip:]))


def stripped(cells: Sequence[str]) -> Row:
    row = [text.strip() for text in cells]
    while row and not row[-1]:
        row.pop()
    return row


def cell(row: Row, at: int | None) -> str:
    return row[at] if at is not None and at < len(row) else ""


def transposed(rows: list[Row]) -> list[pa.StringArray]:
    width = max(map(len, rows), default=0)
    if width > limits.COLUMNS or width * len(rows) > limits.GENOTYPE_CELLS // 4:
        raise TooLarge(f"A row has {width:,} cells, which is too many for this file. Look for a stray cell.")
    return [pa.array(column, pa.string()) for column in itertools.zip_longest(*rows, fillvalue="")]


def padded(columns: list[pa.StringArray], width: int) -> list[pa.StringArray]:
    return columns + [pa.repeat("", len(columns[0]) if columns else 0)] * (width - len(columns))
