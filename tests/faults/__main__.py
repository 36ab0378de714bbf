"""The full trials, on both databases. They need Linux and PostgreSQL, and the full disk needs root."""

import os
import sys
import tempfile
from pathlib import Path

from tests.faults import inputs, storage
from tests.processes import Postgres, wait_until


def full_disk(place, folder, cluster):
    if os.geteuid():
        return "not run: only root can mount a small disk"
    folder.chmod(0o755)
    with storage.small_disk(folder, 56 if cluster else 4) as (disk, enlarge):
        if not cluster:
            return storage.full_disk(str(disk / "a.db"), folder, make_room=enlarge)
        with Postgres(within=disk) as small:

            def recover():
                enlarge()
                # With no room for its own log PostgreSQL stops, as it would for an operator.
                if (small.data / "postmaster.pid").exists():
                    small.stop("immediate")
                wait_until(lambda: not (small.data / "postmaster.pid").exists())
                small.start()

            return storage.full_disk(small.url("postgres"), folder, make_room=recover)


TRIALS = {
    "kills": lambda place, folder, _: storage.killed_imports(place, folder, 200),
    "disk": full_disk,
    "crowd": lambda place, folder, _: storage.crowd(place, folder, writers=8, readers=8, imports=25),
    "import": lambda place, folder, _: storage.lookups_during_import(place, folder, 1_000_000),
    "restore": storage.restored_under_a_server,
    "restart": lambda _, folder, cluster: cluster and storage.restart_and_replica(folder),
    "requests": lambda place, folder, _: inputs.generated_requests(place, folder, 50),
    "files": lambda place, folder, cluster: inputs.mutated_files(place, folder, 5_000, seed=1 + bool(cluster)),
    "soak": lambda place, folder, _: storage.soak(place, folder, 300),
}

if __name__ == "__main__":
    with Postgres() as postgres:
        for name in sys.argv[1:] or TRIALS:
            for kind, cluster in (("SQLite", None), ("PostgreSQL", postgres)):
                with tempfile.TemporaryDirectory() as scratch:
                    place = cluster.new_database() if cluster else str(Path(scratch, "a.db"))
                    if seen := TRIALS[name](place, Path(scratch), cluster):
                        print(f"{name}, {kind}: {seen}", flush=True)
