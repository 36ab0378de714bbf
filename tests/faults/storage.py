"""Kills, full disks, crowds and outages. Each trial asserts, and returns a line that says what it saw."""

import os
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from multiprocessing import get_context
from pathlib import Path

import allelebase
from allelebase.errors import Conflict
from allelebase.service import administration
from benchmarks.simulating import counts_csv
from tests.processes import COMMAND, Postgres, serving, wait_until
from tests.samples import HEADER, OSLO

LOOKUP = "/api/v1/probability?population=Oslo&locus=TH01&allele=6"

# It says when its imports are loaded, so that kills fall on the work and not on Python's start.
_IMPORTER = """import sys, allelebase, allelebase.service.landing
with allelebase.open(sys.argv[1]) as database:
    print(flush=True)
    database.import_file(sys.argv[2], name=sys.argv[3], rename=["A=" + sys.argv[3]])
    print("acknowledged", flush=True)"""


def with_oslo(place, folder, counts=OSLO):
    (file := folder / "oslo.csv").write_text(counts)
    with allelebase.init(place, empty=True) as database:
        database.import_file(file)
    return place


def killed_imports(place, folder, rounds, loci=20_000):
    with_oslo(place, folder)
    (file := folder / "large.csv").write_text(
        HEADER + "".join(f"A,1-{n + 1}-A-G,{a},{n + 1}\n" for n in range(loci) for a in "AG")
    )
    chance, outcomes, duration = random.Random(0), Counter(), None
    with allelebase.open(place) as database:
        for n in range(rounds + 1):
            before = database.revision
            with subprocess.Popen(
                [sys.executable, "-c", _IMPORTER, place, file, f"run{n}"], stdout=subprocess.PIPE
            ) as process:
                process.stdout.readline()
                started = time.perf_counter()
                if duration:
                    time.sleep(chance.uniform(0.2, 1.2) * duration)
                    process.kill()
                acknowledged = b"acknowledged" in process.stdout.readline()
                duration = duration or time.perf_counter() - started
            database.create_token(f"turn{n}")  # a write, which waits until the dead writer's has ended
            landed = database.revision - before
            assert landed >= acknowledged
            if landed:
                assert database.probability(f"run{n}", f"1-{loci}-A-G", prior="perks").count == loci
                database.retract(f"run{n}", "to keep the next import alike")
            outcomes["landed whole" if landed else "left nothing"] += bool(n)
    assert administration.check(place).damage == []
    return f"{rounds} kills: {outcomes['landed whole']} landed whole, {outcomes['left nothing']} left nothing"


def full_disk(place, folder, limit=lambda: None, make_room=lambda: None):
    """The place must have room for a few megabytes at most."""
    with_oslo(place, folder)
    command = [*COMMAND, "import", counts_csv(folder / "too_large.csv", 150_000), "--db", place]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit)
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    make_room()
    assert administration.check(place) == administration.Check(administration.VERSION, 1, [])
    subprocess.run(command, check=True, capture_output=True)
    assert administration.check(place).damage == []
    return done.stderr.strip().replace(str(place), "DB")


@contextmanager
def small_disk(folder, megabytes):
    """Needs root. Gives the folder, and a way to make it larger."""
    (disk := folder / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", disk], check=True)
    try:
        yield disk, lambda: subprocess.run(["mount", "-o", "remount,size=1g", disk], check=True)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def _write(place, folder, writer, imports):
    landed = 0
    with allelebase.open(place) as database:
        for n in range(imports):
            # Two writers always have the same file.
            (file := folder / f"{writer}.csv").write_text(HEADER + f"Oslo,TH01,6,{1 + n + imports * (writer // 2)}\n")
            try:
                landed += bool(database.import_file(file, add=True))
            except Conflict:
                continue
    return landed


def crowd(place, folder, writers, readers, imports):
    with_oslo(place, folder)
    answers, finished = {}, threading.Event()

    def read(server):
        while not finished.is_set():
            status, answer = server.request(LOOKUP)
            assert status == 200 and answers.setdefault(answer["revision"], answer) == answer

    with serving(place, "--workers", "2") as server, ThreadPoolExecutor(readers) as threads:
        reading = [threads.submit(read, server) for _ in range(readers)]
        try:
            with ProcessPoolExecutor(writers, get_context("spawn")) as pool:
                landed = sum(
                    job.result() for job in [pool.submit(_write, place, folder, n, imports) for n in range(writers)]
                )
        finally:
            finished.set()
        for job in reading:
            job.result()
        assert all(server.request(f"{LOOKUP}&revision={number}")[1] == answer for number, answer in answers.items())
        last = server.request(LOOKUP)[1]
    assert landed == last["revision"] - 1 == imports * writers // 2
    assert last["count"] == 30 + landed * (landed + 1) // 2
    assert administration.check(place).damage == []
    return (
        f"{landed} of {writers * imports} imports landed, each once; answers at {len(answers)} revisions never changed"
    )


def lookups_during_import(place, folder, loci):
    with allelebase.open(with_oslo(place, folder)) as database:
        headers = {"Authorization": f"Bearer {database.create_token('robot')}"}
    body, waits = counts_csv(folder / f"{loci}.csv", loci).read_bytes(), []
    with serving(place) as server, ThreadPoolExecutor(1) as thread:
        upload = thread.submit(server.request, "/api/v1/datasets", body, headers=headers)
        while not upload.done():
            started = time.perf_counter()
            assert server.request(LOOKUP)[1]["count"] == 30
            waits.append(time.perf_counter() - started)
            time.sleep(0.002)
        assert upload.result()[0] == 201
    return f"{len(waits):,} lookups while {10 * loci:,} counts landed; none failed, the slowest {max(waits):.2f} s"


def restored_under_a_server(place, folder, cluster=None):
    backup = with_oslo(str(folder / "backup.db"), folder, OSLO.replace("6,30", "6,31"))
    with serving(with_oslo(place, folder)) as server:
        assert server.request(LOOKUP)[1]["count"] == 30
        if cluster:
            name = place.rpartition("/")[2]
            cluster.execute(f"DROP DATABASE {name} WITH (FORCE)")
            cluster.execute(f"CREATE DATABASE {name}")
        else:
            os.remove(place)
        assert server.request(LOOKUP)[0] == server.request("/health")[0] == 503
        administration.copy(backup, place)
        answer = server.request(LOOKUP)[1]
        assert (answer["revision"], answer["count"]) == (1, 31)
    return "the restored database's answer, at the same revision number"


def restart_and_replica(folder):
    with ExitStack() as stack:
        primary = stack.enter_context(Postgres())
        place = with_oslo(primary.new_database(), folder)
        with allelebase.open(place) as database:
            headers = {"Authorization": f"Bearer {database.create_token('robot')}"}
        server, statuses, finished = stack.enter_context(serving(place)), Counter(), threading.Event()

        def load():
            while not finished.is_set():
                statuses.update(server.request(path)[0] for path in (LOOKUP, "/api/v1/loci"))

        with ThreadPoolExecutor(2) as threads:
            jobs = [threads.submit(load) for _ in range(2)]
            try:
                wait_until(lambda: statuses[200] > 20)
                primary.stop("immediate")
                wait_until(lambda: statuses[503] > 20)
                primary.start()
                before = statuses[200]
                wait_until(lambda: statuses[200] > before + 20)
            finally:
                finished.set()
        assert [job.result() for job in jobs] == [None, None] and set(statuses) == {200, 503}

        replica = stack.enter_context(Postgres(primary))
        mirror = stack.enter_context(serving(replica.url(place.rpartition("/")[2])))
        more = (HEADER + "Bergen,TH01,6,5\n").encode()
        status, refusal = mirror.request("/api/v1/datasets", more, headers=headers)
        assert status == 403 and "read-only" in refusal["detail"]
        assert server.request("/api/v1/datasets", more, headers=headers)[0] == 201
        wait_until(lambda: mirror.request(LOOKUP)[1]["revision"] == 2)
        assert mirror.request(LOOKUP) == server.request(LOOKUP)
    return f"{statuses[503]} answers of 503 and then recovery; the replica agrees, and refuses writes"


def soak(place, folder, seconds):
    """Random lookups, matches and pages. Memory in the last third may not pass the middle third's by 5%."""
    with allelebase.init(place) as database:
        database.import_file(counts_csv(folder / "soak.csv", 50_000))
        variants = [item.name for item in database.loci("afr", limit=10_000).items]
    chance, memory, end = random.Random(0), [], time.monotonic() + seconds

    def load(server):
        for made in range(10**7):
            if time.monotonic() > end:
                return made
            server.fetch(f"/api/v1/probability?population=afr&locus={chance.choice(variants)}")
            if not made % 20:
                server.fetch(
                    "/api/v1/match", {"population": "UK White", "profile": {"FGA": [str(chance.randint(15, 40)), "22"]}}
                )
                server.fetch(f"/locus?locus={chance.choice(variants)}")
        return made

    with serving(place, "--quiet") as server, ThreadPoolExecutor(4) as threads:
        jobs = [threads.submit(load, server) for _ in range(4)]
        while time.monotonic() < end:
            time.sleep(seconds / 30)
            workers = Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text().split()
            memory.append(sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in workers) / 256)
        lookups = sum(job.result() for job in jobs)
    middle, last = max(memory[10:20]), max(memory[20:])
    assert last < 1.05 * middle, memory
    return f"{lookups:,} lookups in {seconds} s with no error; memory {middle:.0f} MB, then {last:.0f} MB"
