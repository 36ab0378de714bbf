"""Creating, migrating, checking and copying a database."""

import os
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path

from allelebase.errors import InvalidInput
from allelebase.formats.options import ImportOptions
from allelebase.resources import shipped_folder
from allelebase.service.database import Database
from allelebase.signatures import Value
from allelebase.store import integrity, migrating, versions
from allelebase.store.connection import Store
from allelebase.store.history import latest_revision
from allelebase.store.location import locate
from allelebase.store.schema import VERSION

Place = str | os.PathLike[str] | None


class Check(Value, frozen=True):
    schema: str
    revision: int
    damage: list[str]


def create(location: Place, *, empty: bool) -> None:
    with closing(Store(locate(location))) as store:
        migrating.prepare_empty(store)
        if empty:
            with store.writing() as connection:
                migrating.require_empty(store, connection)
                migrating.upgrade_on(connection)
            return
        # Loaded elsewhere and then copied, so that the three datasets land together or not at all.
        with tempfile.TemporaryDirectory() as folder:
            create(staged := Path(folder, "reference.db"), empty=True)
            with Database(staged) as database:
                load_reference_data(database)
            with closing(Store(locate(staged))) as source:
                integrity.copy(source, store)


def is_missing_default(location: Place) -> bool:
    place = locate(location)
    return place.is_default and place.path is not None and not place.path.exists()


def load_reference_data(database: Database) -> None:
    from allelebase.formats.source import Source

    folder = shipped_folder("seed_data")
    for dataset in tomllib.loads((folder / "sources.toml").read_text(encoding="utf-8"))["dataset"]:
        options = ImportOptions(name=dataset["name"], source=dataset["source"], licence=dataset["licence"])
        database.import_source(Source(folder / dataset["file"], dataset["file"]), options, None, "allelebase")


def schema_version(location: Place) -> str:
    with closing(Store(locate(location))) as store, store.connected() as connection:
        return versions.current_version(store, connection) or versions.BASE


def schema_versions() -> dict[str, str]:
    return migrating.known_versions()


def upgrade(location: Place, target: str | None) -> Path | None:
    with closing(Store(locate(location))) as store:
        _require_ours(store)
        return migrating.upgrade(store, target)


def downgrade(location: Place, target: str | None, *, force: bool) -> None:
    with closing(Store(locate(location))) as store:
        _require_ours(store)
        migrating.downgrade(store, target, force=force)


def check(location: Place) -> Check:
    with closing(Store(locate(location))) as store:
        versions.require_current(store)
        with store.frozen() as connection:
            return Check(VERSION, latest_revision(store)[0], integrity.damage(connection))


def copy(location: Place, target: str | os.PathLike[str]) -> int:
    """Gives the revision that the copy is at."""
    with closing(Store(locate(location))) as source, closing(Store(locate(target))) as destination:
        versions.require_current(source)
        path = destination.location.path
        was_there = path is None or path.exists()
        if path and path == source.location.path:
            raise InvalidInput("A database cannot be copied onto itself. Name a new place.")
        try:
            return integrity.copy(source, destination)
        except BaseException:
            if path and not was_there:
                destination.close()
                path.unlink(missing_ok=True)
            raise


def _require_ours(store: Store) -> None:
    """Before a write is begun, which would leave a lock file beside a stranger's database."""
    with store.connected() as connection:
        versions.current_version(store, connection)
