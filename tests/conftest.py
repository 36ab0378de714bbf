import itertools
import os
import shutil

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import allelebase
from allelebase.api.access import STATE, Policy
from allelebase.cli.main import cli
from allelebase.wsgi import create_app
from tests.processes import Postgres, postgres_programs

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def need(found, what):
    """CI installs everything, so there nothing may be left out."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed: its tests are left out")
    return found


@pytest.fixture(autouse=True)
def away_from_the_users_database(monkeypatch, tmp_path):
    monkeypatch.setenv("ALLELEBASE_DB", str(tmp_path / "unset.db"))


@pytest.fixture(scope="session")
def postgres():
    need(postgres_programs(), "PostgreSQL")
    with Postgres(settings="-c fsync=off") as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", "postgresql"])
def new_place(request, tmp_path):
    """Makes places that hold no database yet, on each kind in turn."""
    if request.param == "postgresql":
        return request.getfixturevalue("postgres").new_database
    numbers = itertools.count()
    return lambda: str(tmp_path / f"{next(numbers)}.db")


@pytest.fixture
def place(new_place):
    allelebase.init(place := new_place(), empty=True).close()
    return place


@pytest.fixture
def database(place):
    """Empty, on each kind in turn."""
    with allelebase.open(place) as opened:
        yield opened


@pytest.fixture
def scratch(tmp_path):
    """Empty, on SQLite alone."""
    with allelebase.init(tmp_path / "scratch.db", empty=True) as opened:
        yield opened


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """The reference data, for reading only."""
    with allelebase.init(tmp_path_factory.mktemp("reference") / "reference.db") as opened:
        yield opened


@pytest.fixture
def reference_copy(reference, tmp_path):
    return str(shutil.copy(reference.location, tmp_path / "copy.db"))


@pytest.fixture
def write(tmp_path):
    def written(content, name="lab.csv"):
        (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return written


@pytest.fixture
def connect():
    """Makes a test client for a database, by default as `allelebase serve` on loopback would answer."""
    apps = []

    def client(place, policy=Policy(loopback=True)):  # noqa: B008
        apps.append(create_app(place, policy))
        return apps[-1].test_client()

    yield client
    for app in apps:
        app.extensions[STATE].database.close()


@pytest.fixture
def command():
    def run(*arguments, fails=False, **settings):
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False, **settings)
        assert bool(result.exit_code) == fails, result.output
        return result

    return run
