"""Long-form exports, which stream: counts as CSV or Parquet, and genotype counts."""

import csv
import io
import tempfile
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from allelebase.arrays import Ints
from allelebase.formats.arrow import flags
from allelebase.formats.parallel import map_ahead
from allelebase.formats.spool import sort_order
from allelebase.formats.words import guarded, reversible
from allelebase.genetics.counts import CountTable
from allelebase.genetics.labels import Kind

COLUMNS = ["population", "locus", "allele", "count"]


def counts_csv(tables: Iterable[CountTable]) -> Iterator[bytes]:
    yield csv_bytes([COLUMNS])
    yield from map_ahead(_lines, tables, threads=1)


def counts_parquet(tables: Iterable[CountTable]) -> Iterator[bytes]:
    import pyarrow.parquet

    schema = pa.schema(zip(COLUMNS, [pa.string()] * 3 + [pa.int64()], strict=True))
    with tempfile.TemporaryFile() as file:
        with pyarrow.parquet.ParquetWriter(file, schema, write_page_checksum=True) as writer:
            for table in tables:
                rows, columns = _cells(table)
                texts = zip(
                    (table.populations, table.loci, table.alleles), (columns, table.locus_of[rows], rows), strict=True
                )
                arrays = [pa.array(list(map(reversible, names)), pa.string()).take(index) for names, index in texts]
                writer.write_table(pa.table([*arrays, table.counts[rows, columns]], schema=schema))
        file.seek(0)
        yield from iter(lambda: file.read(2**20), b"")


def csv_bytes(rows: Iterable[Sequence[object]], separator: str = ",") -> bytes:
    text = io.StringIO()
    safe = ([guarded(value) if isinstance(value, str) else value for value in row] for row in rows)
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(safe)
    return text.getvalue().encode()


def _cells(table: CountTable) -> tuple[Ints, Ints]:
    """By locus, population and allele. A typed variant keeps its zero, so that both rows are always there."""
    typed_variants = (table.totals > 0) & (table.kinds == Kind.variant)[:, None]
    rows, columns = np.nonzero((table.counts > 0) | typed_variants[table.locus_of])
    order = sort_order(table.locus_of[rows] * len(table.populations) + columns)
    return rows[order], columns[order]


def _lines(table: CountTable) -> bytes:
    rows, columns = _cells(table)
    if not len(rows):
        return b""
    alleles = pc.binary_join_element_wise(
        "", _as_cells(table.loci).take(table.locus_of), _as_cells(table.alleles), "", ","
    )
    counts = pa.array(table.counts[rows, columns]).cast(pa.string())
    lines = pc.binary_join_element_wise(
        _as_cells(table.populations).take(columns), alleles.take(rows), counts, "\n", ""
    )
    _, offsets, text = lines.buffers()
    return bytes(text[: np.frombuffer(offsets, np.int32)[len(lines)]])


def _as_cells(names: Sequence[str]) -> pa.StringArray:
    texts = pa.array(names, pa.string())
    special = flags(pc.match_substring_regex(texts, r"""^['=+\-@]|[,"]"""))
    quoted = [csv_bytes([[text]]).decode()[:-1] for text in texts.filter(special).to_pylist()]
    return pc.replace_with_mask(texts, special, pa.array(quoted, pa.string())) if quoted else texts
