"""Input past a limit is refused in bounded memory, and without a hang."""

import gzip
import io
import subprocess
import sys
import zipfile

import pytest

from tests.formats.examples import as_ods, as_xlsx
from tests.processes import COMMAND
from tests.samples import HEADER, OSLO

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's limit on memory")


def rezipped(workbook, old, new):
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook)) as before, zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as after:
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(old, new))
    return output.getvalue()


def repeated_cells(rows):
    sheet = rezipped(as_ods([["1"]]), b"<table:table-row", b'<table:table-row table:number-rows-repeated="%d"' % rows)
    return rezipped(sheet, b"<table:table-cell", b'<table:table-cell table:number-columns-repeated="16000"')


CASES = {
    "gzip": ("import", lambda: gzip.compress(OSLO.encode()) + gzip.compress(b"\n" * 2**24) * 600, "unzips to over"),
    "columns": ("import", lambda: OSLO + "," * 10**6 + "x", "too many|columns"),
    "xlsx": ("import", lambda: rezipped(as_xlsx([["1", "2"]]), b'r="B1"', b'r="XFD1048576"'), "stray cell"),
    "ods": ("import", lambda: repeated_cells(5_000), "stray cell"),
    "name": ("import", lambda: HEADER + "A" * 100_000 + ",x,1,1\n", "longer than 200"),
    "populations": ("import", lambda: HEADER + "".join(f"p{n},x,1,1\n" for n in range(9000)), "more than 5,000"),
    "nesting": ("match", lambda: "[" * 10**6, "nested"),
    "containers": ("match", lambda: "[" + "[]," * 10**7 + "[]]", "lists and objects"),
}


@pytest.mark.parametrize("case", CASES)
def test_refused_within_two_gigabytes(scratch, write, case):
    import resource

    name, make, words = CASES[case]
    done = subprocess.run(
        [*COMMAND, name, write(make()), "--population", "Oslo", "--db", scratch.location],
        capture_output=True,
        text=True,
        timeout=60,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31)),
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert any(word in done.stderr for word in words.split("|")), done.stderr
