import argparse
import os
import tempfile
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from benchmarks import accuracy, everyday, scale

GROUPS = scale.GROUPS | everyday.GROUPS | accuracy.GROUPS
ON_REQUEST = {"hundred-million"}

parser = argparse.ArgumentParser("python -m benchmarks", description="Makes its own data, and prints a table.")
parser.add_argument("groups", nargs="*", help=f"Any of {', '.join(GROUPS)}. By default all but hundred-million.")
parser.add_argument("--keep", type=Path, help="A folder in which to keep the generated data between runs.")
parser.add_argument("--counts", nargs=2, metavar=("FILE", "COPIES"), help="Score the priors on this file too.")
arguments = parser.parse_args()
if unknown := set(arguments.groups) - set(GROUPS):
    parser.error(f"no group {', '.join(unknown)}")
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])

with tempfile.TemporaryDirectory() as scratch:
    folder = arguments.keep or Path(scratch)
    folder.mkdir(exist_ok=True)
    print("| Work | allelebase | Peer | Times better |\n|---|---|---|---|")
    for name in arguments.groups or [name for name in GROUPS if name not in ON_REQUEST]:
        GROUPS[name](folder)
    if arguments.counts:
        accuracy.of_file(Path(arguments.counts[0]), int(arguments.counts[1]))
