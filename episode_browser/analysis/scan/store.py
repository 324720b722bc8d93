"""Measurements in the cache folder, so that a restart scans nothing again. Losing them costs only time."""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ...loaders.errors import DatasetError, error_summary
from ...loaders.model import Dataset
from ...loaders.sources import cache_folder, disk_cache_limit
from ..checks import Depth
from .records import MEANINGS, Record, scan_key

SHARE_OF_DISK_CACHE = 0.1
BUSY_S = 5
PAGE = 256  # records
# The column `frames` has the depth.
SCHEMA = """
PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS scans (key TEXT PRIMARY KEY, used REAL);
CREATE TABLE IF NOT EXISTS records (
    scan TEXT, episode INT, frames INT, metadata TEXT, own TEXT, files TEXT, checksum INT, payload BLOB
);
CREATE UNIQUE INDEX IF NOT EXISTS by_episode ON records (scan, frames, episode);
"""


def store_path() -> Path:
    return cache_folder() / "scans" / "measurements-1.sqlite"


def stored_bytes(*, clear: bool = False) -> int:
    if clear:
        try:
            _delete(store_path())
        except OSError as error:
            raise DatasetError(
                str(store_path()), f"it cannot be deleted ({error_summary(error)})", "Delete it yourself."
            ) from error
    return sum(path.stat().st_size for path in store_path().parent.glob(f"{store_path().name}*"))


def _delete(path: Path) -> None:
    for suffix in "", "-wal", "-shm":
        Path(f"{path}{suffix}").unlink(missing_ok=True)


class MeasurementStore:
    """One dataset's records. No fault of the disk or the database is an error: the episodes are then read."""

    def __init__(self, dataset: Dataset) -> None:
        self._path, self._key = store_path(), scan_key(dataset)
        self._limit = 0 if dataset.is_in_memory else SHARE_OF_DISK_CACHE * disk_cache_limit()

    def pages(self, depth: Depth) -> Iterator[list[Record]]:
        """Yields a few episodes' records at a time, and closes the database in between."""
        after = MEANINGS
        while rows := self._rows_after(after, PAGE, depth):
            after = rows[-1][0]
            yield self._intact(rows, depth)

    def meanings(self) -> Record | None:
        records = self._intact(self._rows_after(MEANINGS - 1, 1, Depth.ROWS), Depth.ROWS)
        return next((record for record in records if record.episode == MEANINGS), None)

    def _rows_after(self, episode: int, most: int, depth: Depth) -> list[Any]:
        query = """SELECT episode, metadata, own, files, checksum, payload FROM records
                   WHERE scan = ? AND frames = ? AND episode > ? ORDER BY episode LIMIT ?"""
        rows = []
        if self._limit and self._path.exists():
            with self._ignoring_faults(), self._database() as database:
                rows = database.execute(query, (self._key, depth, episode, most)).fetchall()
                database.execute("UPDATE scans SET used = ? WHERE key = ?", (time.time(), self._key))
        return rows

    def _intact(self, rows: list[Any], depth: Depth) -> list[Record]:
        return [
            Record(episode, depth, metadata, own, json.loads(files), payload)
            for episode, metadata, own, files, checksum, payload in rows
            if isinstance(payload, bytes) and checksum == self._checksum(episode, files, payload)
        ]

    def save(self, records: Sequence[Record]) -> None:
        rows = [self._row(record) for record in records if record.files is not None]
        if rows and self._limit:
            with self._ignoring_faults(), self._database() as database:
                database.execute("INSERT OR REPLACE INTO scans VALUES (?, ?)", (self._key, time.time()))
                if self._make_room(database):
                    database.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
                    # A record with samples serves a scan of the rows too.
                    replaced = [
                        (key, Depth.ROWS, episode) for key, episode, depth, *_ in rows if depth is Depth.SAMPLES
                    ]
                    database.executemany("DELETE FROM records WHERE scan = ? AND frames = ? AND episode = ?", replaced)

    def confirm(self, records: Sequence[Record], version: str) -> None:
        """Marks them as valid for this version of the metadata too, which spares the next start the comparison."""
        rows = [(version, self._key, r.depth, r.episode) for r in records if r.metadata_version != version]
        if rows:
            with self._ignoring_faults(), self._database() as database:
                database.executemany(
                    "UPDATE records SET metadata = ? WHERE scan = ? AND frames = ? AND episode = ?", rows
                )

    def forget(self) -> None:
        if self._path.exists():
            with self._ignoring_faults(), self._database() as database:
                database.execute("DELETE FROM records WHERE scan = ?", (self._key,))

    def _row(self, record: Record) -> tuple[object, ...]:
        files = json.dumps(record.files)
        versions = record.metadata_version, record.episode_version, files
        checksum = self._checksum(record.episode, files, record.payload)
        return self._key, record.episode, record.depth, *versions, checksum, record.payload

    def _checksum(self, episode: int, files: str, payload: bytes) -> int:
        return zlib.crc32(payload, zlib.crc32(f"{self._key} {episode} {files}".encode()))

    def _make_room(self, database: sqlite3.Connection) -> bool:
        """Drops the scans that were used longest ago. Returns False if this one alone fills the store."""
        used = """SELECT (page_count - freelist_count) * page_size
                  FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        while database.execute(used).fetchone()[0] > self._limit:
            oldest = database.execute("SELECT key FROM scans WHERE key != ? ORDER BY used", (self._key,)).fetchone()
            if oldest is None:
                return False
            database.execute("DELETE FROM records WHERE scan = ?", oldest)
            database.execute("DELETE FROM scans WHERE key = ?", oldest)
        return True

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(0o700, parents=True, exist_ok=True)  # It may hold rows of private datasets.
        with closing(sqlite3.connect(self._path, timeout=BUSY_S)) as database:
            database.executescript(SCHEMA)
            with database:
                yield database

    @contextmanager
    def _ignoring_faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                with suppress(OSError):
                    _delete(self._path)
