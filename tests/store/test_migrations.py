import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect

import allelebase
from allelebase.errors import Conflict, Unavailable
from allelebase.service import administration
from allelebase.store.connection import Store
from allelebase.store.location import locate
from allelebase.store.schema import VERSION, metadata
from tests.samples import OSLO, held


def test_up_and_down_and_equal_to_the_models(place):
    assert list(administration.schema_versions())[-1] == VERSION
    with closing(Store(locate(place))) as store:
        administration.downgrade(place, "base", force=False)
        with store.connected() as connection:
            assert inspect(connection).get_table_names() == ["alembic_version"]
        administration.upgrade(place, None)
        with store.connected() as connection:
            assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_database_that_is_behind_says_what_to_run_and_loses_nothing(place, write):
    with allelebase.open(place) as database:
        database.import_file(write(OSLO))
        before = held(database)
    administration.downgrade(place, None, force=False)
    with pytest.raises(Unavailable, match="run `allelebase db upgrade`"):
        allelebase.open(place)
    kept = administration.upgrade(place, None)
    if "://" not in place:
        assert administration.schema_version(kept) == "0001"
    with allelebase.open(place) as database:
        assert held(database) == before


def test_a_downgrade_that_drops_data_needs_force(database, place, write):
    database.import_file(write(OSLO))
    with pytest.raises(Conflict, match="would drop the data in datasets"):
        administration.downgrade(place, "base", force=False)
    assert (administration.schema_version(place), len(held(database))) == (VERSION, 5)
    administration.downgrade(place, "base", force=True)
    assert administration.schema_version(place) == "base"


def test_ahead_and_foreign(place, new_place):
    with closing(Store(locate(place))) as store, store.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Unavailable, match="later release: upgrade allelebase"):
        allelebase.open(place)
    if "://" not in (foreign := new_place()):
        Path(foreign).touch()
    with closing(Store(locate(foreign))) as store, store.writing() as connection:
        connection.exec_driver_sql("CREATE TABLE recipes (name text)")
    for call in (allelebase.open, allelebase.init, lambda place: administration.upgrade(place, None)):
        with pytest.raises(Unavailable, match="not an allelebase database"):
            call(foreign)


def test_missing_or_not_a_database(tmp_path, write):
    with pytest.raises(Unavailable, match="run `allelebase init`"):
        allelebase.open(tmp_path / "typo.db")
    assert not list(tmp_path.iterdir())
    with pytest.raises(Unavailable, match="not an allelebase database"):
        allelebase.init(path := write(OSLO * 20))
    assert path.read_text() == OSLO * 20


def test_init_never_touches_a_database_that_is_there(place):
    with pytest.raises(Conflict, match="already holds a database"):
        allelebase.init(place)


def test_a_password_is_never_shown():
    assert "secret" not in str(locate("postgresql://lab:secret@localhost/alleles?password=secret"))


def test_a_plain_copy_of_the_file_is_whole(scratch, write):
    scratch.import_file(write(OSLO))
    with closing(sqlite3.connect(write(Path(scratch.location).read_bytes(), "copy.db"))) as copy:
        assert copy.execute("SELECT count(*) FROM loci").fetchone() == (2,)
