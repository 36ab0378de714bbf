"""The one step from a file to grids of text."""

from allelebase.errors import InvalidInput
from allelebase.formats import delimited, workbooks
from allelebase.formats.sheets import Sheet
from allelebase.formats.source import Source


def grids(source: Source) -> list[list[Sheet]]:
    """Each way to read the file as sheets, likeliest first. Only delimited text has more than one."""
    if not source.start.strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"):
        raise InvalidInput(f"{source.name} is empty.")
    if source.start.startswith(workbooks.SIGNATURES):
        return [workbooks.read_workbook(source)]
    if source.start.startswith(b"PAR1"):
        from allelebase.formats.parquet import ParquetSheet

        return [[ParquetSheet(source)]]
    return [[sheet] for sheet in delimited.readings(source)]
