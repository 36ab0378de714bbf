"""Generated requests and mutated files. Nothing may give a 500, a traceback or a hang."""

import faulthandler
import random
import re
import subprocess
import sys
from collections import Counter

import allelebase
from allelebase.errors import AllelebaseError
from tests.formats.examples import LAYOUTS, SAVED, as_parquet
from tests.formats.test_vcf import SITES, vcf
from tests.processes import serving

_PIECES = [
    b"",
    b",",
    b";",
    b"\t",
    b"\n",
    b'"',
    b"\0",
    b"\xff",
    b"-",
    b".",
    b"0",
    b"1e999",
    b"9" * 30,
    b"NA",
    b"N",
    b"%",
    b"Allele",
    b"Pop",
    b"\xc2\xb2",
    b"/",
    b"=",
    b"1e-300",
]
_OPTIONS = [{}, {}, {"approximate": True}, {"duplicates": "drop", "skip_triallelic": True}, {"exclude_locus": ["TH01"]}]


def sample_files():
    files = [
        (SAVED[way](rows), options)
        for rows, options in LAYOUTS.values()
        for way in ("plain", "semicolons, decimal commas")
    ]
    files += [
        (save(LAYOUTS["counts"][0]), {})
        for save in (*(SAVED[way] for way in ("gzip", "xlsx", "xls", "ods")), as_parquet)
    ]
    texts = [
        SITES,
        vcf(
            "1 5 rs1 A G . . . GT 0|1 1|1",
            "1 6 . A G,T . . . GT:DP 0/2:3 1:4",
            "X 7 . A G . . . GT:DP 0/1:3 1:4",
            samples=["a", "b"],
        ),
        "Title\nloc1, loc2\nPop\na , 0102 120124\nb , 0200 000000\nPop\nc , 0101 124124\n",
        '<frequencies><marker><name>TH01</name><origin name="A" n="2"><frequency allele="6">0.25</frequency>'
        '<frequency allele="7">0.75</frequency></origin></marker></frequencies>',
    ]
    return files + [(text.encode(), {}) for text in texts] * 3


def mutated(content, chance):
    for _ in range(chance.randint(1, 3)):
        parts = re.split(rb"([,;\t\n=])" if chance.random() < 0.7 else rb"(\n)", content)
        at, other = chance.randrange(len(parts)), chance.randrange(len(parts))
        way = chance.randrange(6)
        if way == 0:
            content = content[: chance.randint(0, len(content))]
        elif way == 1:
            place = chance.randint(0, len(content))
            content = content[:place] + chance.choice(_PIECES) + content[place + 1 :]
        else:
            parts[at] = parts[other] if way == 2 else chance.choice(_PIECES)
            content = b"".join(parts)
    return content


def mutated_files(place, folder, rounds, seed=0):
    chance, files, outcomes = random.Random(seed), sample_files(), Counter()
    with allelebase.init(place) as database:
        for _ in range(rounds):
            content, options = chance.choice(files)
            (file := folder / "mutated").write_bytes(mutated(content, chance))
            faulthandler.dump_traceback_later(60, exit=True, file=sys.__stderr__)
            for attempt in (
                lambda: database.import_file(file, dry_run=True, **options | chance.choice(_OPTIONS)),  # noqa: B023
                lambda: database.match_file(file, population="NIST Asian", bound=False),
            ):
                try:
                    outcomes["read"] += bool(attempt())
                except AllelebaseError as error:
                    assert error.status < 500
                    outcomes["refused"] += 1
            faulthandler.cancel_dump_traceback_later()
    assert outcomes["read"] and outcomes["refused"]
    return f"{rounds:,} files, imported and matched: {outcomes['read']:,} read, {outcomes['refused']:,} refused"


def generated_requests(place, folder, examples, phases="examples,coverage,fuzzing"):
    with allelebase.init(place) as database:
        secret = database.create_token("robot")
    checks = "not_a_server_error,content_type_conformance,response_schema_conformance"
    with serving(place, "--quiet") as server:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json", "--checks", checks]
        command += ["-H", f"Authorization: Bearer {secret}", "-n", str(examples), "--phases", phases, "--seed", "1"]
        command += ["--request-timeout", "60", "--suppress-health-check", "all", "--generation-database", "none"]
        done = subprocess.run(command, capture_output=True, text=True, cwd=folder)
        log = server.log.read_text()
    assert done.returncode == 0 and 'File "' not in log, re.sub(r"(.{400}).+", r"\1", done.stdout + done.stderr + log)
    return re.search(r"\d+ generated.*", done.stdout)[0]
