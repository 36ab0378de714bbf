"""Exports for other forensic programs, and the workbook for a paper's supplement."""

import io
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from allelebase.errors import InvalidInput
from allelebase.formats.exports import csv_bytes
from allelebase.formats.words import reversible
from allelebase.genetics.labels import allele_order

_MILLION = 10**6


class LocusShares(NamedTuple):
    """Frequencies above zero that add to one."""

    locus: str
    total: int
    shares: dict[str, float]


def _grid(loci: Sequence[LocusShares], absent: object) -> list[list[object]]:
    alleles = sorted({allele for locus in loci for allele in locus.shares}, key=allele_order)
    rows: list[list[object]] = [[a, *(locus.shares.get(a, absent) for locus in loci)] for a in alleles]
    return [["Allele", *(locus.locus for locus in loci)], *rows]


def _sized_grid(loci: Sequence[LocusShares], absent: object) -> list[list[object]]:
    return [*_grid(loci, absent), ["N", *(locus.total for locus in loci)]]


def _decimals(rows: list[list[object]]) -> bytes:
    # Not every reader takes 1e-05, and 12 places keep counts recoverable out of two billion.
    return csv_bytes([f"{value:.12f}" if isinstance(value, float) else value for value in row] for row in rows)


def euroformix(loci: Sequence[LocusShares]) -> bytes:
    """Also LRmix's: empty cells, and no N row."""
    return _decimals(_grid(loci, ""))


def strmix(loci: Sequence[LocusShares]) -> bytes:
    """Zeros, and the total of gene copies in a last row N."""
    return _decimals(_sized_grid(loci, 0))


def familias(loci: Sequence[LocusShares]) -> bytes:
    """Positive values that add to exactly one at six decimals."""
    rows: list[list[str]] = []
    for locus in loci:
        exact = np.array(list(locus.shares.values())) * _MILLION
        units = np.maximum(np.round(exact), 1).astype(int)
        units[units.argmax()] += _MILLION - units.sum()
        if units.min() < 1:
            raise InvalidInput(f"{locus.locus} has too many alleles for Familias's six decimals.")
        rows += [[locus.locus], *([a, f"{n / _MILLION:.6f}"] for a, n in zip(locus.shares, units, strict=True)), []]
    return csv_bytes(rows, "\t")


def supplement(populations: Mapping[str, Sequence[LocusShares]], about: Sequence[Sequence[object]]) -> bytes:
    """A sheet of raw frequencies for each population, and one of sources."""
    import xlsxwriter

    file = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(file, options) as book:
        bold, decimals = book.add_format({"bold": True}), book.add_format({"num_format": "0.0000"})
        sheets = [("About", about)]
        for number, (name, loci) in enumerate(populations.items(), 1):
            # A sheet's name is short and plain, so the title holds the population's real one.
            title = f"{number} {re.sub(r'[^A-Za-z0-9 ._-]', '_', name)}"[:31]
            sheets.append((title, [[f"Population: {name}"], *_sized_grid(loci, None)]))
        for title, rows in sheets:
            sheet = book.add_worksheet(title)
            sheet.set_column(0, max(map(len, rows)), 12)
            for row, cells in enumerate(rows):
                for column, value in enumerate(cells):
                    if isinstance(value, str):
                        sheet.write_string(
                            row, column, reversible(value), bold if row < 2 and rows is not about else None
                        )
                    elif value is not None:
                        sheet.write_number(row, column, value, decimals if isinstance(value, float) else None)
            if rows is not about:
                sheet.freeze_panes(2, 1)
    return file.getvalue()
