"""The file in the data folder that remembers the files of columns. Each change is one transaction."""

import json
import os
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from typing import Any

import pyarrow as pa

from ...loaders.errors import DatasetError, error_summary
from ...loaders.sources import data_folder
from ..reviews.catalogue import Fingerprint, Place

STORE_VERSION = 1
BUSY_S = 30
FILE_NAME = "columns.sqlite"
# The contents are a table of their own, since SQLite writes a whole row again when a part of it changes.
SCHEMA = (
    "CREATE TABLE files (id TEXT UNIQUE, dataset TEXT, edition INTEGER, recordings TEXT)",
    "CREATE TABLE contents (id TEXT UNIQUE, about TEXT, rows BLOB)",
    f"PRAGMA user_version = {STORE_VERSION}",
)


class UnsavedError(DatasetError):
    """The data folder cannot be written."""


@dataclass(frozen=True)
class About:
    """What was known of a file when it was added. It never changes."""

    id: str
    name: str
    given_name: str
    """It differs from `name` where another file had that name already."""
    checksum: str
    is_per_step: bool
    keyless: int
    keyless_names: list[str]
    remarks: list[str]
    continues: list[str]
    """The ids of earlier files that cover other episodes. Their columns are continued and not replaced."""


Recordings = Sequence[Fingerprint | None]
"""The recording of each episode that a file names, in order. It is None where the dataset had no such episode."""


def editions(keys: Sequence[str]) -> dict[str, int]:
    """Returns the ids of a dataset's files, oldest first, and how often their recordings have been updated."""
    with _transaction(writes=False) as database:
        query = f"SELECT id, edition FROM files WHERE dataset IN ({','.join('?' * len(keys))}) ORDER BY rowid"
        return dict(database.execute(query, keys)) if database else {}


def load(file_id: str) -> tuple[About, pa.Table, Recordings] | None:
    """Returns None if the file has been removed meanwhile."""
    with _transaction(writes=False) as database:
        query = "SELECT about, rows, recordings FROM files JOIN contents USING (id) WHERE id = ?"
        if not (found := database and database.execute(query, [file_id]).fetchone()):
            return None
        about, rows, recordings = found
        table = pa.ipc.open_stream(rows).read_all()
        table.validate(full=True)
        return About(**json.loads(about)), table, list(map(_fingerprint, json.loads(recordings)))


def add(key: str, about: About, table: pa.Table, recordings: Recordings, replaced: Sequence[str]) -> None:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(table)
    contents, written = (about.id, json.dumps(asdict(about)), sink.getvalue().to_pybytes()), _written(recordings)
    with _transaction(writes=True) as database:
        assert database
        _delete(database, replaced)
        database.execute("INSERT INTO files VALUES (?, ?, 0, ?)", (about.id, key, written))
        database.execute("INSERT INTO contents VALUES (?, ?, ?)", contents)


def remove(file_ids: Sequence[str]) -> None:
    with _transaction(writes=True) as database:
        assert database
        _delete(database, file_ids)


def update_recordings(file_id: str, edition: int, recordings: Recordings) -> bool:
    """Returns False, and changes nothing, if another process has updated them since that edition."""
    written = _written(recordings)
    with _transaction(writes=True) as database:
        assert database
        query = "UPDATE files SET edition = edition + 1, recordings = ? WHERE id = ? AND edition = ?"
        return bool(database.execute(query, (written, file_id, edition)).rowcount)


def _delete(database: sqlite3.Connection, file_ids: Sequence[str]) -> None:
    for table in "files", "contents":
        database.executemany(f"DELETE FROM {table} WHERE id = ?", [(each,) for each in file_ids])


def _written(recordings: Recordings) -> str:
    rows = [
        seen and (seen.episode, seen.revision, seen.listing, seen.content, seen.length, seen.pictures, seen.places)
        for seen in recordings
    ]
    return json.dumps(rows, separators=(",", ":"))


def _fingerprint(row: list[Any] | None) -> Fingerprint | None:
    if row is None:
        return None
    episode, revision, listing, content, length, pictures, places = row
    places = tuple(Place(*place) for place in places)
    return Fingerprint(episode, sys.intern(revision), sys.intern(listing), content, length, pictures, places)


@contextmanager
def _transaction(*, writes: bool) -> Iterator[sqlite3.Connection | None]:
    """A reader gets None if nothing has been stored yet."""
    path = data_folder() / FILE_NAME
    try:
        if writes:
            path.parent.mkdir(parents=True, exist_ok=True)
        elif not os.path.exists(path):
            yield None
            return
        with closing(sqlite3.connect(path, timeout=BUSY_S, isolation_level=None)) as database:
            if writes and not path.stat().st_size:
                database.execute("PRAGMA auto_vacuum = FULL")  # A removed file gives its space back.
            database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > STORE_VERSION:
                cause = f"the remembered columns are in format {version}, from a newer episode-browser"
                raise DatasetError(FILE_NAME, cause, "Upgrade to use them; they have not been touched.")
            if writes and not version:
                for statement in SCHEMA:
                    database.execute(statement)
            yield database if writes or version else None
            database.execute("COMMIT")
    except (OSError, TypeError, ValueError, sqlite3.Error, pa.ArrowException) as error:
        cause = f"the columns cannot be {'saved' if writes else 'read'} ({error_summary(error)})"
        remedy = "Check the file and the free space in the data folder, or set EPISODE_BROWSER_DATA to another."
        raise (UnsavedError if writes else DatasetError)(FILE_NAME, cause, remedy) from error
