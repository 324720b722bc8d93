"""The file that holds all reviews. Rows are only ever added, each change in one synced transaction."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock

from ...atomic import drafting
from ...loaders.errors import DatasetError
from ...loaders.sources import data_folder
from . import schema
from .compatibility import migrate_format_1

BUSY_S = 30


def database_path() -> Path:
    return data_folder() / "reviews.sqlite"


@contextmanager
def reading() -> Iterator[sqlite3.Connection | None]:
    """Yields a connection within one transaction, or None if nothing has been reviewed yet."""
    path = database_path()
    with _faults_as_errors("read"):
        if not path.exists():
            yield None
            return
        with closing(_connect(path)) as database:
            database.execute("BEGIN")
            if _version(database) >= schema.TABLES_VERSION:
                yield database
                return
            database.execute("ROLLBACK")
            with _migrated(database) as migrated:
                yield migrated


@contextmanager
def writing() -> Iterator[sqlite3.Connection]:
    """Yields a connection within one transaction, during which nobody else writes. It is saved whole or not at all."""
    path = database_path()
    with _faults_as_errors("saved"):
        if not path.exists():
            _create(path)
        with closing(_connect(path)) as database:
            _begin_writing(database)
            yield database
            database.execute("COMMIT")


def last_change() -> int:
    """Returns the number of the last change to any dataset, by which pages learn of each other's changes."""
    with reading() as database:
        return int(database.execute("SELECT COALESCE(MAX(id), 0) FROM history").fetchone()[0]) if database else 0


def _connect(path: Path) -> sqlite3.Connection:
    # The default rollback journal: unlike a write-ahead log, it is safe in a network home folder.
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", timeout=BUSY_S, isolation_level=None, uri=True)


def _create(path: Path) -> None:
    """The file appears together with its tables, so an empty file can only be one that has lost its contents."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with drafting(path) as draft, closing(sqlite3.connect(draft, isolation_level=None)) as database:
                schema.create(database)


def _begin_writing(database: sqlite3.Connection) -> None:
    database.execute("BEGIN IMMEDIATE")
    if _version(database) == 1:
        migrate_format_1(database)


@contextmanager
def _migrated(database: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
    """Yields the migrated file, or a migrated copy in memory if the file may only be read."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
        try:
            _begin_writing(database)
            database.execute("COMMIT")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
                raise
            database.rollback()
            database.backup(copy)
            _begin_writing(copy)
            database = copy
        else:
            database.execute("BEGIN")
        yield database


def _version(database: sqlite3.Connection) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > schema.STORE_VERSION:
        cause = f"the reviews are in format {version}, from a newer episode-browser"
        raise DatasetError(database_path().name, cause, "Upgrade to use them; they have not been touched.")
    if version < 1:
        cause = "the file in the data folder is empty, so any reviews that it held are missing"
        raise DatasetError(database_path().name, cause, "Restore it from a backup, or delete it to start afresh.")
    return version


@contextmanager
def _faults_as_errors(verb: str) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        cause = f"the reviews cannot be {verb} ({getattr(error, 'strerror', None) or error})"
        remedy = "Check the file and the free space in the data folder, or set EPISODE_BROWSER_DATA to another."
        raise DatasetError(database_path().name, cause, remedy) from error
