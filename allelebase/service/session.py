"""An open database, and the way to its state at any revision."""

import functools
import getpass
from os import PathLike
from typing import Self

from allelebase.errors import NotFound, invalid, shortened
from allelebase.genetics.labels import name_key
from allelebase.service.smoothing import Smoother
from allelebase.service.snapshot import Snapshot
from allelebase.store import history, versions
from allelebase.store.connection import Store
from allelebase.store.location import locate


class Session:
    """Safe to share between threads."""

    def __init__(self, location: str | PathLike[str] | None = None) -> None:
        self._store = Store(locate(location))
        self._kept = functools.lru_cache(maxsize=8)(self._load)
        try:
            versions.require_current(self._store)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def location(self) -> str:
        """The path, or the URL without its password."""
        return str(self._store.location)

    @property
    def revision(self) -> int:
        """The latest revision's number."""
        return history.latest_revision(self._store)[0]

    def ready(self) -> int:
        """The latest revision, if the database answers and has this release's schema."""
        versions.require_current(self._store)
        return self.revision

    def _at(self, revision: int | str | None) -> Snapshot:
        return self._smoother(revision).snapshot

    def _smoother(self, revision: int | str | None) -> Smoother:
        if revision is None:
            return self._kept(*history.latest_revision(self._store))
        wanted: int | str = name_key(str(revision))
        if str(wanted).isascii() and str(wanted).isdecimal():
            wanted = min(int(wanted), 2**31 - 1)
        elif not (str(wanted)[:1].isalpha() and str(wanted).isprintable()):
            raise invalid("revision", f'"{shortened(str(revision))}" is neither a number nor a tag.')
        found = history.find_revision(self._store, wanted) if wanted else (0, "")
        if found is None:
            kind = "revision" if isinstance(wanted, int) else "tag"
            message = f'No {kind} "{shortened(str(revision))}". The latest revision is {self.revision}.'
            raise NotFound(message, field="revision")
        return self._kept(*found)

    def _load(self, number: int, identity: str) -> Smoother:
        """The identity is part of the cache's key, so a database restored from a backup is read afresh."""
        versions.require_current(self._store)
        return Smoother(Snapshot(self._store, number, identity))


def local_user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "unknown"
