"""Moving a database's schema up and down with Alembic."""

import sqlite3
from contextlib import closing
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, inspect, select, table

from allelebase.errors import Conflict, InvalidInput, Unavailable, listed
from allelebase.resources import shipped_folder
from allelebase.store.connection import Store
from allelebase.store.history import timestamp
from allelebase.store.versions import BASE, current_version


def known_versions() -> dict[str, str]:
    """Each schema version's description, oldest first."""
    scripts = ScriptDirectory(str(shipped_folder("migrations"))).walk_revisions()
    return {script.revision: script.doc for script in reversed(list(scripts))}


def prepare_empty(store: Store) -> None:
    """Make sure that the location holds a database with nothing in it."""
    if path := store.location.path:
        try:
            if store.location.is_default:
                path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.touch()
        except OSError as error:
            raise Unavailable(f"Cannot create {path}: {error.strerror}. Check its folder.") from error
    with store.connected() as connection:
        require_empty(store, connection)
        if path:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")


def require_empty(store: Store, connection: Connection) -> None:
    if current_version(store, connection) not in (None, BASE):
        raise Conflict(f"{store.location} already holds a database, and is left as it is. Name a new place.")


def upgrade_on(connection: Connection, target: str = "head") -> None:
    command.upgrade(_config(connection), target)


def upgrade(store: Store, target: str | None) -> Path | None:
    """Gives the copy that was kept of a SQLite file, if there was anything to migrate."""
    with store.writing() as connection:
        version = current_version(store, connection)
        order = [BASE, *known_versions()]
        if version is None:
            raise Unavailable(f"{store.location} is empty: run `allelebase init` to set it up.")
        ahead = order[order.index(version) :]
        if (target := target or order[-1]) not in ahead:
            raise InvalidInput(f"Cannot upgrade from {version} to {target}. Choose among {listed(ahead)}.")
        if target == version:
            return None
        kept = _keep_copy(store.location.path, version) if store.location.path else None
        upgrade_on(connection, target)
    return kept


def downgrade(store: Store, target: str | None, *, force: bool) -> None:
    """One step, unless a target is given."""
    with store.writing() as connection:
        version = current_version(store, connection) or BASE
        order = [BASE, *known_versions()]
        behind = order[: order.index(version)]
        if not behind or (target := target or behind[-1]) not in behind:
            raise InvalidInput(f"Cannot downgrade from {version}" + (f" to {target}." if target else "."))
        before = _filled_tables(connection)
        if store.is_sqlite:
            connection.exec_driver_sql("PRAGMA defer_foreign_keys = ON")
        command.downgrade(_config(connection), str(target))
        if not force and (lost := sorted(before - _filled_tables(connection))):
            raise Conflict(
                f"Going down to {target} would drop the data in {listed(lost)}: "
                "make a backup with `allelebase db copy`, then add --force."
            )


def _filled_tables(connection: Connection) -> set[str]:
    names = set(inspect(connection).get_table_names()) - {"alembic_version", "head"}
    return {name for name in names if connection.scalar(select(func.count()).select_from(table(name)))}


def _keep_copy(path: Path, version: str) -> Path:
    copy = path.with_name(f"{path.name}.schema-{version}.{timestamp().replace(':', '')}.bak")
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
    return copy


def _config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(shipped_folder("migrations")).replace("%", "%%"))
    return config
