"""Real servers for tests, fault runs and benchmarks. All of them listen on loopback alone."""

import glob
import http.client
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing, contextmanager
from pathlib import Path

COMMAND = [sys.executable, "-m", "allelebase"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)
    return value


class Server:
    def __init__(self, port, process, log):
        self.port, self.process, self.log, self.url = port, process, log, f"http://127.0.0.1:{port}"

    def request(self, path, body=None, method=None, headers=None, parse=True):
        """The status and the body, parsed if it is JSON."""
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)) as connection:
            connection.request(method or ("GET" if body is None else "POST"), path, data, headers or {})
            response = connection.getresponse()
            content = response.read()
        is_json = parse and "json" in response.getheader("Content-Type", "")
        return response.status, json.loads(content) if is_json else content

    def fetch(self, path, body=None):
        status, content = self.request(path, body, parse=False)
        assert status == 200, content[:500]
        return content

    def answers(self, path):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return self.request(path)[0]
        except OSError:
            return None


@contextmanager
def running(command, ready, **settings):
    """A server that takes --port, stopped afterwards."""
    port = free_port()
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("wb") as output:
        process = subprocess.Popen([*map(str, command), "--port", str(port)], stdout=output, stderr=output, **settings)
        try:
            server = Server(port, process, log)
            wait_until(lambda: server.answers(ready))
            yield server
        finally:
            process.terminate()
            process.wait(30)


def serving(location, *options):
    return running([*COMMAND, "serve", "--db", location, *options], "/health")


def postgres_programs():
    found = sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb")) or filter(None, [shutil.which("initdb")])
    return next((Path(path).resolve().parent for path in reversed(list(found))), None)


class Postgres:
    """A cluster of its own in a temporary folder, or with `primary` a streaming replica of another."""

    def __init__(self, primary=None, within=None, settings=""):
        self.folder, self.port = Path(tempfile.mkdtemp(dir=within)), free_port()
        self.data, self._settings = self.folder / "data", settings
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        if primary:
            self.run("pg_basebackup", "-D", self.data, "-R", "-c", "fast", "-d", primary.url("postgres"))
        else:
            self.run("initdb", "-D", self.data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")

    def run(self, program, *arguments):
        command = [postgres_programs() / program, *map(str, arguments)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, user=self._user, cwd=self.folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} {self._settings}"
        self.run("pg_ctl", "start", "-w", "-D", self.data, "-l", self.folder / "log", "-o", options)

    def stop(self, mode="fast"):
        self.run("pg_ctl", "stop", "-D", self.data, "-m", mode)

    def url(self, name):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def execute(self, statement, name="postgres"):
        import psycopg

        with psycopg.connect(self.url(name), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self):
        """With a language's collation, as users have, which sorts text differently from Python."""
        name = f"db{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'")
        return self.url(name)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        if (self.data / "postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self.folder, ignore_errors=True)
