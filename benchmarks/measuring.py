"""Clocks, and the table's rows."""

import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from tests.processes import COMMAND

# A small process in between, since a child's peak memory starts at its parent's.
_WATCHER = """import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024, file=sys.stderr)
sys.exit(bool(status))"""


class Run(NamedTuple):
    seconds: float
    megabytes: float


def run(*command, output=os.devnull, before=lambda: None, repeats=3):
    """The median of some runs of a whole command."""
    runs = []
    for _ in range(repeats):
        before()
        with open(output, "wb") as stdout:
            watched = [sys.executable, "-S", "-c", _WATCHER, *map(str, command)]
            done = subprocess.run(watched, stdout=stdout, stderr=subprocess.PIPE, text=True)
        assert not done.returncode, done.stderr
        runs.append(Run(*map(float, done.stderr.split()[-2:])))
    return statistics.median_low(runs)


def allelebase(*arguments, **settings):
    return run(*COMMAND, *arguments, **settings)


def remove(path):
    for file in path.parent.glob(f"{path.name}*"):
        file.unlink()


def empty_database(path):
    remove(path)
    allelebase("init", "--empty", "--db", path, repeats=1)


def seconds(call, repeats=5):
    """The median, after one call to warm up."""
    call()
    return statistics.median(once(call) for _ in range(repeats))


def once(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def program(name):
    """Its path; or None, and a row that says so."""
    found = shutil.which(name, path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    if not found:
        print(f"| not run: {name} is not installed | | | |")
    return found


def requests_a_second(server, paths, folder):
    """By wrk, on four connections, going through the paths in turn."""
    (folder / "paths").write_text("\n".join(paths))
    (folder / "paths.lua").write_text(
        f'local paths, at = {{}}, 0\nfor line in io.lines("{folder / "paths"}") do paths[#paths + 1] = line end\n'
        'function request() at = at % #paths + 1 return wrk.format("GET", paths[at]) end\n'
    )
    for path in paths[-200:]:
        assert server.request(path)[0] == 200
    command = ["wrk", "-t1", "-c4", "-d8s", "-s", folder / "paths.lua", server.url]
    report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert "Non-2xx" not in report, report
    return float(re.search(r"Requests/sec:\s+([\d.]+)", report)[1])


def shown(value, unit):
    if unit == "s" and value < 1:
        value, unit = 1000 * value, "ms"
    return f"{value:,.0f} {unit}".strip() if value >= 100 else f"{value:.3g} {unit}".strip()


def row(work, ours, peer=None, theirs=None, unit="s", note=""):
    versus = ratio = ""
    if theirs is not None:
        versus, ratio = (
            f"{peer}: {shown(theirs, unit)}",
            f"{ours / theirs if unit == 'a second' else theirs / ours:.2f}",
        )
    print(f"| {work} | {shown(ours, unit)}{note} | {versus} | {ratio} |", flush=True)
