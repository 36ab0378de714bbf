"""xlsx, xls and ods."""

import io
import re
import zipfile
from collections.abc import Iterator

from python_calamine import CalamineWorkbook, SheetTypeEnum

from allelebase import limits
from allelebase.errors import AllelebaseError, InvalidInput, TooLarge
from allelebase.formats.sheets import ListedSheet, Sheet, stripped
from allelebase.formats.source import Source

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MOST_CELLS = limits.GENOTYPE_CELLS // 10


def read_workbook(source: Source) -> list[Sheet]:
    with source.opened() as stream:
        data = stream.read(limits.WORKBOOK_BYTES + 1)
    try:
        _check_size(source, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets: list[Sheet] = []
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                last_row, last_column = sheet.end or (0, 0)
                _check_extent(source, last_row + 1, last_column + 1)
                rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                sheets.append(ListedSheet(about.name, [stripped(list(map(_text, row))) for row in rows]))
    except (AllelebaseError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # the reader reports some damage as a panic, which is no Exception
        raise InvalidInput(
            f"{source.name} is not a workbook that can be read: it is damaged, protected by a password, "
            "or another kind of archive. Save it again as xlsx or CSV."
        ) from error
    return sheets


def _text(value: object) -> str:
    # Fifteen digits are all that a spreadsheet shows: 17.100000000000001 is 17.1.
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _check_size(source: Source, data: bytes) -> None:
    too_large = TooLarge(f"{source.name} holds more than {limits.WORKBOOK_BYTES >> 20} MB. Save it as CSV.")
    if len(data) > limits.WORKBOOK_BYTES:
        raise too_large
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise too_large
        for member in archive.infolist():
            # The reader sets memory aside for the whole rectangle that holds a sheet's filled cells.
            extents = _ods_extents if member.filename == "content.xml" else _xlsx_extents
            for rows, columns in extents(archive.read(member)):
                _check_extent(source, rows, columns)


def _xlsx_extents(xml: bytes) -> Iterator[tuple[int, int]]:
    if filled := re.findall(rb"""c [^<>]{0,80}?\br=["']([A-Z]{1,3})(\d{1,9})["'][^>/]*>""", xml):
        letters = max({letters for letters, _ in filled}, key=lambda letters: (len(letters), letters))
        columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
        yield max(map(int, {row for _, row in filled})), columns


def _ods_extents(xml: bytes) -> Iterator[tuple[int, int]]:
    """A row or a cell may stand for any number like it."""
    rows = column = widest = 0
    for tag, attributes in re.findall(rb"<table:(table|table-row|(?:covered-)?table-cell)([ /][^<>]*)?>", xml):
        repeated = re.search(rb"""-repeated=["'](\d{1,12})""", attributes)
        times = int(repeated[1]) if repeated else 1
        if tag == b"table":
            rows = widest = 0
        elif tag == b"table-row":
            rows, column = rows + times, 0
        else:
            column += times
            if b"value" in attributes:
                yield rows, (widest := max(widest, column))


def _check_extent(source: Source, rows: int, columns: int) -> None:
    if rows * columns > _MOST_CELLS:
        raise TooLarge(
            f"{source.name} has a sheet of {rows:,} rows by {columns:,} columns, above the limit of "
            f"{_MOST_CELLS:,} cells. Delete any stray cell far from the table, or save it as CSV."
        )
