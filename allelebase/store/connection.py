"""Connections and transactions, on SQLite and PostgreSQL. Drivers' errors are translated here."""

import functools
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import ClauseElement, Connection, Engine, Executable, create_engine
from sqlalchemy.exc import SQLAlchemyError

from allelebase.errors import AllelebaseError, Forbidden, InvalidInput, Unavailable
from allelebase.store.location import Location

WRITER_PATIENCE_SECONDS = 3600


class Store:
    """Reads need no transaction: they name a revision first, and what it holds never changes."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self.is_sqlite = location.path is not None
        self.engine = _sqlite_engine(location.path) if location.path else _postgresql_engine(location)
        self._faults = (SQLAlchemyError, self.engine.dialect.loaded_dbapi.Error)
        self._file_state: tuple[int, int] | None = None
        self._compiled = functools.cache(lambda statement: str(statement.compile(self.engine)))

    def close(self) -> None:
        self.engine.dispose()

    def read(self, statement: Executable) -> Sequence[Any]:
        with self.connected() as connection:
            return connection.execute(statement).all()

    def probe(self, statement: ClauseElement, *values: object, retry: bool = True) -> list[Any]:
        """Run a statement that every lookup needs straight on the driver, at a fifth of `read`'s cost."""
        self._notice_another_file()
        try:
            connection = self.engine.raw_connection()
            try:
                driver: Any = connection.driver_connection
                return list(driver.execute(self._compiled(statement), values).fetchall())
            except self._faults:
                connection.invalidate()
                raise
            finally:
                connection.close()
        except self._faults as error:
            # After a restart of PostgreSQL every pooled connection is dead, though the server is up.
            self.engine.dispose()
            if retry:
                return self.probe(statement, *values, retry=False)
            raise self._translated(error) from error

    @contextmanager
    def connected(self) -> Iterator[Connection]:
        self._notice_another_file()
        try:
            with self.engine.connect() as connection:
                yield connection
        except self._faults as error:
            raise self._translated(error) from error

    @contextmanager
    def frozen(self) -> Iterator[Connection]:
        """A connection on which every table is as it was at the first read."""
        with self.connected() as connection:
            begin = "BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
            connection.exec_driver_sql(begin)
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, which lands whole when the block ends, or not at all."""
        with ExitStack() as stack:
            if self.is_sqlite:
                stack.enter_context(self._turn_to_write())
            connection = stack.enter_context(self.connected())
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN ISOLATION LEVEL READ COMMITTED")
            yield connection
            connection.commit()
            if self.is_sqlite:
                _checkpoint(connection)

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        # SQLite up to 3.51.2 can lose a commit that races a checkpoint, so the two share one lock.
        from filelock import FileLock

        lock = FileLock(f"{self.location.path}.lock", timeout=WRITER_PATIENCE_SECONDS)
        try:
            lock.acquire()
        except OSError as error:
            raise Unavailable(f"Cannot write to {self.location}: {error.strerror or error}.") from error
        try:
            yield
        finally:
            lock.release()

    def _notice_another_file(self) -> None:
        """Open connections would go on reading a SQLite file that has since been replaced."""
        if self.location.path is None:
            return
        try:
            status = os.stat(self.location.path)
        except OSError:
            self.engine.dispose()
            raise Unavailable(
                f"There is no database at {self.location}: run `allelebase init` to create one."
            ) from None
        if self._file_state != (status.st_ino, status.st_mtime_ns):
            self._file_state = (status.st_ino, status.st_mtime_ns)
            self.engine.dispose()

    def _translated(self, error: BaseException) -> AllelebaseError:
        cause = getattr(error, "orig", None) or error
        code = getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", None) or ""
        if code == "25006" or code.startswith("SQLITE_READONLY"):
            return Forbidden("This database is read-only, as a replica is. Send writes to the primary.")
        if code == "SQLITE_NOTADB":
            return Unavailable(f"{self.location} is not an allelebase database: run `allelebase init` elsewhere.")
        reason = str(cause).partition("\n")[0].rstrip(".")
        if code in ("53100", "SQLITE_FULL", "SQLITE_IOERR_WRITE"):
            return Unavailable(f"The database could not be written ({reason}). Nothing changed: free some space.")
        return Unavailable(f"The database at {self.location} cannot be used: {reason}.")


def _checkpoint(connection: Connection) -> None:
    """Leave the main file whole, so that a plain copy of it is a database."""
    try:
        connection.exec_driver_sql("PRAGMA busy_timeout = 20000")
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        connection.exec_driver_sql("PRAGMA busy_timeout = 30000")
    except SQLAlchemyError:
        # The commit is safe in the log, and reporting a failure would say that it was not.
        connection.invalidate()


def _sqlite_engine(path: Path) -> Engine:
    def connect() -> sqlite3.Connection:
        # mode=rw never creates a file. Without an isolation level, `Store` alone begins transactions.
        connection = sqlite3.connect(
            f"{path.as_uri()}?mode=rw", uri=True, timeout=30, isolation_level=None, check_same_thread=False
        )
        try:
            connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    return create_engine("sqlite:///file", creator=connect, max_overflow=-1, hide_parameters=True)


def _postgresql_engine(location: Location) -> Engine:
    # Without these, a server that vanishes from the network would be waited for for hours.
    patience = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 3}
    options = {name: value for name, value in patience.items() if name not in location.url.query}
    try:
        return create_engine(
            location.url,
            isolation_level="AUTOCOMMIT",
            paramstyle="format",
            connect_args=options,
            max_overflow=-1,
            hide_parameters=True,
        )
    except ImportError:
        raise InvalidInput(
            'PostgreSQL needs its driver: in the project\'s folder run pip install ".[postgres]"'
        ) from None
