"""Parquet."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet

from allelebase import limits
from allelebase.errors import InvalidInput, TooLarge
from allelebase.formats.sheets import Batch, Row, Sheet, stripped
from allelebase.formats.source import Source


class ParquetSheet(Sheet):
    """Its columns' names are row 1."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.head = list(itertools.islice(self.each_row(), 100))

    def each_row(self) -> Iterator[Row]:
        with self._opened() as file:
            yield stripped(file.schema_arrow.names)
            for batch in file.iter_batches(1_000):
                yield from map(stripped, zip(*(column.to_pylist() for column in _as_text(batch)), strict=True))

    def batches(self, skip: int) -> Iterator[Batch]:
        with self._opened() as file:
            row = 2
            for batch in file.iter_batches(max(1_000_000 // len(file.schema_arrow), 1)):
                skipped = min(max(skip + 1 - row, 0), batch.num_rows)
                yield Batch(row + skipped, _as_text(batch.slice(skipped)).copy)
                row += batch.num_rows
                self._source.progress("Reading", row / (file.metadata.num_rows + 2))

    @contextmanager
    def _opened(self) -> Iterator[pyarrow.parquet.ParquetFile]:
        try:
            with pyarrow.parquet.ParquetFile(self._source.path, page_checksum_verification=True) as file:
                cells = file.metadata.num_rows * file.metadata.num_columns
                if cells > 2**26 + limits.EXPANSION_RATIO * self._source.path.stat().st_size:
                    raise TooLarge(f"{self._source.name} unpacks to over {limits.EXPANSION_RATIO} times its size.")
                yield file
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise InvalidInput(
                f"{self._source.name} is not a Parquet table of plain columns, or is damaged. Write it again."
            ) from error


def _as_text(batch: pa.RecordBatch) -> list[pa.StringArray]:
    batch.validate(full=True)
    return [column.cast(pa.string()).fill_null("") for column in batch.columns]
