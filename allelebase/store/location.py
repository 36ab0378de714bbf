"""Where a database is."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from allelebase.errors import InvalidInput


@dataclass(frozen=True)
class Location:
    """`path` is the file of a SQLite database, and None for PostgreSQL."""

    url: URL
    path: Path | None
    is_default: bool = False

    def __str__(self) -> str:
        """Fit to show: without any password."""
        shown = self.url.set(drivername="postgresql").difference_update_query(["password", "sslpassword"])
        return str(self.path or shown.render_as_string(hide_password=True))


def locate(given: str | os.PathLike[str] | None) -> Location:
    text = os.fspath(given) if given is not None else os.environ.get("ALLELEBASE_DB") or None
    if text is None:
        return _file(platformdirs.user_data_path("allelebase", appauthor=False) / "allelebase.db", True)
    if text and "://" not in text and not re.search(r"\b(host|dbname|password)=", text):
        return _file(Path(text))
    refusal = InvalidInput("Give the database as a file's path or as postgresql://USER@HOST/NAME.")
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise refusal from None
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return _file(Path(str(url.database)))
    if "@" in (url.host or ""):
        raise InvalidInput("The database's URL has two @ signs. In a password, write @ as %40.")
    if url.get_backend_name() in ("postgresql", "postgres"):
        return Location(url.set(drivername="postgresql+psycopg"), None)
    raise refusal


def _file(path: Path, is_default: bool = False) -> Location:
    path = Path(os.path.expanduser(path)).resolve()
    return Location(URL.create("sqlite", database=str(path)), path, is_default)
