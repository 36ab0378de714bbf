"""Which schema a database has. This needs no Alembic, which is slow to import."""

from sqlalchemy import Connection, inspect

from allelebase.errors import Unavailable
from allelebase.resources import shipped_folder
from allelebase.store.connection import Store
from allelebase.store.schema import VERSION

BASE = "base"


def current_version(store: Store, connection: Connection) -> str | None:
    """None for a database with no tables. One that is foreign, or of a later release, is refused."""
    tables = set(inspect(connection).get_table_names())
    if not tables:
        return None
    stored = None
    if "alembic_version" in tables:
        stored = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        if tables == {"alembic_version"} and stored is None:
            return BASE
    if stored is None or not {"revisions", "datasets"} <= tables:
        raise Unavailable(f"{store.location} is not an allelebase database: run `allelebase init` elsewhere.")
    known = (path.name.partition("_")[0] for path in (shipped_folder("migrations") / "versions").glob("*.py"))
    if stored != VERSION and stored not in known:
        raise Unavailable(f"{store.location} has schema {stored}, from a later release: upgrade allelebase itself.")
    return str(stored)


def require_current(store: Store) -> None:
    with store.connected() as connection:
        version = current_version(store, connection)
    if version is None:
        raise Unavailable(f"{store.location} is empty: run `allelebase init` to set it up.")
    if version != VERSION:
        raise Unavailable(f"{store.location} has schema {version}, not {VERSION}: run `allelebase db upgrade`.")
