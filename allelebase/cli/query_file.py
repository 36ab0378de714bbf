"""Answering a table of queries of any length, a batch at a time."""

import itertools
import re
import sys
from pathlib import Path
from typing import Any

import msgspec

from allelebase.errors import InvalidInput
from allelebase.formats.containers import grids
from allelebase.formats.exports import csv_bytes
from allelebase.formats.layouts.long_header import find_header
from allelebase.formats.sheets import cell
from allelebase.formats.source import Source
from allelebase.formats.words import unguarded
from allelebase.service.database import Database
from allelebase.service.estimates import Estimate
from allelebase.service.lookups import NoData, Query

_BATCH = 20_000
_COLUMNS = [
    "population",
    "locus",
    "allele",
    "revision",
    "status",
    "count",
    "total",
    "probability",
    "lower",
    "upper",
    "faf95",
    "exceedance",
]


def answer_file(database: Database, path: str, population: str | None, as_json: bool, options: dict[str, Any]) -> None:
    source = Source(Path(path), Path(path).name)
    needed = ["locus"] if population else ["population", "locus"]
    found = ((sheet, find_header(sheet, needed)) for sheets in grids(source) for sheet in sheets)
    sheet, header = next(((sheet, header) for sheet, header in found if header), (None, None))
    if sheet is None or header is None:
        raise InvalidInput(
            f"{source.name} needs a header with {' and '.join(needed)}, and allele unless all are variants."
        )
    columns = [header.column(name) for name in ("population", "locus", "allele")]
    rows = ((at, row) for at, row in enumerate(sheet.each_row(), 1) if at > header.row and row)
    # Pinned, so that an import meanwhile cannot change the answers halfway through.
    options["revision"] = database.probabilities([], revision=options["revision"]).revision
    output = sys.stdout.buffer
    output.write(b"" if as_json else csv_bytes([_COLUMNS]))
    while batch := list(itertools.islice(rows, _BATCH)):
        queries = []
        for at, row in batch:
            name, locus, allele = (unguarded(cell(row, column)) for column in columns)
            if len(row) > len(header.cells) or not locus or not (name := name or population or ""):
                raise InvalidInput(f"{source.name}, row {at}: it needs a population and a locus, and no extra cell.")
            queries.append(Query(name, locus, allele or None))
        try:
            results = database.probabilities(queries, **options).results
        except InvalidInput as error:
            if where := re.match(r"queries\[(\d+)\]\.", error.message):
                raise InvalidInput(
                    f"{source.name}, row {batch[int(where[1])][0]}, {error.message[where.end() :]}"
                ) from None
            raise
        output.write(msgspec.json.Encoder().encode_lines(results) if as_json else csv_bytes(map(_row, results)))


def _row(result: Estimate | NoData) -> list[object]:
    row: list[object] = [result.population, result.locus, result.allele, result.revision, result.status]
    if isinstance(result, NoData):
        return row + [None] * (len(_COLUMNS) - len(row))
    row += [result.count, result.total, result.probability, result.interval.lower, result.interval.upper]
    return [*row, result.classical.faf95, result.exceedance and result.exceedance.probability]
