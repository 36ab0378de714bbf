"""Delimited text."""

import csv
import functools
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

import charset_normalizer
import pyarrow as pa
import pyarrow.csv

from allelebase import limits
from allelebase.errors import InvalidInput, TooLarge
from allelebase.formats.sheets import HEAD_ROWS, Batch, Row, Sheet, stripped, transposed
from allelebase.formats.source import Source

SEPARATORS = "\t;,| "


def readings(source: Source) -> list["DelimitedSheet"]:
    """The file cut at each separator, likeliest first. The layout that fits one of them decides."""
    # Ending the sample on a line's end, at an even length, cuts no character in two.
    sample = source.start if len(source.start) < 2**17 else source.start[: source.start.rfind(b"\n") & ~1]
    found = charset_normalizer.from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10)
    best = found.best()
    if best is None or "\0" in (text := str(best)):
        raise InvalidInput(f"{source.name} is not text, a workbook or Parquet. Save it as CSV in UTF-8.")
    lines = io.StringIO(text, newline=None).readlines()[:HEAD_ROWS]
    encoding = "utf-8-sig" if best.encoding == "utf_8" else best.encoding
    sheets = [DelimitedSheet(source, encoding, mark, lines) for mark in SEPARATORS if mark in text + "\t"]
    return sorted(sheets, key=_regularity, reverse=True)


def _regularity(sheet: Sheet) -> float:
    widths = Counter(len(row) for _, row in sheet.top() if len(row) > 1)
    return (widths.total() + max(widths.values(), default=0) / 100) * (0.5 if sheet.separator in " |" else 1)


class DelimitedSheet(Sheet):
    def __init__(self, source: Source, encoding: str, separator: str, lines: list[str]) -> None:
        self._source, self._encoding, self.separator = source, encoding, separator
        self.head = []
        try:
            self.head.extend(self._parsed(lines, 1))
        except InvalidInput:
            return  # The fault is reported if this reading is the one taken.

    def each_row(self) -> Iterator[Row]:
        with self._text() as text:
            yield from self._parsed(iter(lambda: self._source.line(text), ""), 1)

    def batches(self, skip: int) -> Iterator[Batch]:
        with self._text() as text:
            lines = iter(lambda: self._source.line(text), "")
            row = 1 + sum(1 for _ in itertools.islice(self._parsed(lines, 1), skip))
            for block in self._source.blocks(text):
                if '"' in block and block.count('"') % 2:
                    # A quoted cell may run over several lines.
                    for line in itertools.islice(lines, 100):
                        block += line
                        if line.count('"') % 2:
                            break
                rows = block.count("\n") + (not block.endswith("\n"))
                yield Batch(row, functools.partial(self._columns, block, row, rows))
                row += rows

    def _columns(self, block: str, first_row: int, rows: int) -> list[pa.StringArray]:
        width = block.count(self.separator, 0, block.find("\n") % (len(block) + 1)) + 1
        if width > limits.COLUMNS:
            raise TooLarge(f"{self._source.name}, row {first_row}: more than {limits.COLUMNS:,} columns.")
        if '"' in block:
            width = len(next(csv.reader([block.partition("\n")[0][:100_000]], delimiter=self.separator))) or 1
        if self.separator != " " and not ('"' in block and f'{self.separator} "' in block):
            data, names = block.encode(), list(map(str, range(width)))
            try:
                table = pyarrow.csv.read_csv(
                    pa.BufferReader(data),
                    pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
                    pyarrow.csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False),
                    pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
                )
                if table.num_rows == rows:
                    return [column.combine_chunks() for column in table.columns]
            except pa.ArrowInvalid:
                pass
        # Arrow reads only rows of one length, and people's files have notes and short rows too.
        return transposed(list(self._parsed(io.StringIO(block), first_row)))

    def _parsed(self, lines: Iterable[str], first_row: int) -> Iterator[Row]:
        reader, row = csv.reader(lines, delimiter=self.separator, skipinitialspace=True), first_row
        unclosed = "a quotation mark is not closed, or a cell is far too long. Mend that row."
        try:
            for cells in reader:
                spans_lines = reader.line_num > row - first_row + 1
                if spans_lines and any(re.search(rf"\n(.*\{self.separator}){{2}}", c[:2000]) for c in cells):
                    raise csv.Error
                row = first_row + reader.line_num
                yield stripped(cells)
        except csv.Error:
            raise InvalidInput(f"{self._source.name}, row {row}: {unclosed}") from None

    @contextmanager
    def _text(self) -> Iterator[IO[str]]:
        try:
            with self._source.opened() as stream, io.TextIOWrapper(stream, self._encoding) as text:
                yield text
        except UnicodeError:
            raise InvalidInput(f"{self._source.name} has bytes that are not text. Save it as CSV in UTF-8.") from None
