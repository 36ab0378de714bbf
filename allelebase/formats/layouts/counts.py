"""Long form: population, locus, allele, count. It streams, so it may be of any size."""

import functools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from allelebase import limits
from allelebase.arrays import Ints
from allelebase.errors import shortened
from allelebase.formats.arrow import filled, flags
from allelebase.formats.findings import MOST_LISTED
from allelebase.formats.intake import Intake, Place
from allelebase.formats.layouts.long_header import (
    Header,
    find_header,
    note_unread,
    refuse_stray_cells,
    sheet_population,
)
from allelebase.formats.parallel import map_ahead
from allelebase.formats.sheets import Batch, Sheet, padded
from allelebase.formats.words import bare, whole_number


def recognise(sheet: Sheet) -> Header | None:
    header = find_header(sheet)
    if header is None:
        return None
    numbers = [at for name in ("count", "frequency", "size", "people") for at in header.roles.get(name, [])]
    plain = len(numbers) == 1 and ("count" in header.roles or bare(header.cells[numbers[0]]) == "n")
    return header if plain else None


def read(sheets: list[tuple[Sheet, Header]], intake: Intake) -> None:
    for sheet, header in sheets:
        used = [header.column(*names) for names in (["population"], ["locus"], ["allele"], ["count", "size"])]
        note_unread(header, used, intake)
        unnamed = sheet_population(sheet, len(sheets) > 1, intake) if used[0] is None else ""
        deliver = functools.partial(_deliver, sheet, header, used, unnamed, intake)
        for _ in map_ahead(deliver, sheet.batches(header.row)):
            if intake.findings.full:
                return


def _deliver(sheet: Sheet, header: Header, used: list[int | None], unnamed: str, intake: Intake, batch: Batch) -> None:
    columns = padded(batch.columns(), len(header.cells))
    rows = np.arange(batch.first_row, batch.first_row + len(columns[0]))
    texts = [pa.repeat(unnamed, len(rows)) if at is None else columns[at] for at in used]
    usable = ~refuse_stray_cells(columns[len(header.cells) :], rows, sheet, intake.findings)

    if pc.all(pc.ascii_is_decimal(texts[3])).as_py() and pc.max(pc.binary_length(texts[3])).as_py() < len(
        str(limits.COUNT)
    ):
        counts = texts[3].cast(pa.uint32()).to_numpy()
    else:
        counts, faults = _parsed_counts(texts[3])
        is_comment = flags(pc.starts_with(columns[0], "#")) & (counts < 0)
        usable &= np.any([filled(column) for column in columns], axis=0) & ~is_comment
        for at in np.flatnonzero(usable & (counts < 0))[: MOST_LISTED + 1].tolist():
            text = texts[3][at].as_py().strip()
            subject = f"count {shortened(text)}" if text else "the count"
            intake.findings.problem(f"{subject} {faults[text]}.", sheet.name, rows[at], header.title(used[3]), text)
        counts = np.maximum(counts, 0)
    if not usable.all():
        texts, counts, rows = [column.filter(usable) for column in texts], counts[usable], rows[usable]
    if len(rows):
        populations, loci, alleles = (column.dictionary_encode() for column in texts[:3])
        intake.add(Place(sheet.name, *map(header.title, used[:3])), populations, loci, alleles, counts, rows)


def _parsed_counts(column: pa.StringArray) -> tuple[Ints, dict[str, str]]:
    """-1 where a count cannot be read, and the fault of each such text."""
    encoded, values, faults = column.dictionary_encode(), [], {}
    for text in map(str.strip, encoded.dictionary.to_pylist()):
        try:
            values.append(whole_number(text))
        except ValueError as error:
            values.append(-1)
            faults[text] = str(error)
    return np.array(values, np.int64)[encoded.indices.to_numpy()], faults
