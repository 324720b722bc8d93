"""Measurements in the cache folder, so that a restart scans nothing again. Losing them costs only time."""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from ...loaders.errors import DatasetError, error_summary
from ...loaders.model import Dataset
from ...loaders.sources import cache_folder, disk_cache_limit
from ..checks import Depth
from .records import MEANINGS, Record, scan_key

SHARE_OF_DISK_CACHE = 0.1
BUSY_S = 5
PAGE = 256  # records
# An episode's entry names the batch that has its newest measurements. A batch goes when its last entry does.
# Nothing waits for the disk, since the checksums show what a power cut has spoilt.
# Release 0.2.0 filled `records`, which nothing would evict, and which could leave no room for a new scan.
SCHEMA = """
PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
DROP TABLE IF EXISTS records;
CREATE TABLE IF NOT EXISTS scans (key TEXT PRIMARY KEY, used REAL);
CREATE TABLE IF NOT EXISTS batches (id INTEGER PRIMARY KEY AUTOINCREMENT, payload BLOB);
CREATE TABLE IF NOT EXISTS entries (
    scan TEXT, depth INT, episode INT, metadata TEXT, own TEXT, files TEXT, batch INT, row INT, checksum INT,
    PRIMARY KEY (scan, depth, episode)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_batch ON entries (scan, depth, batch, row);
CREATE TRIGGER IF NOT EXISTS emptied AFTER DELETE ON entries BEGIN
    DELETE FROM batches WHERE id = old.batch AND NOT EXISTS (
        SELECT 1 FROM entries WHERE scan = old.scan AND depth = old.depth AND batch = old.batch
    );
END;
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


def serving(depth: Depth) -> list[Depth]:
    """Returns the depths whose records serve a scan to this one. A scan of the frames has other findings."""
    return [depth] if depth is Depth.FRAMES else [each for each in Depth if depth <= each < Depth.FRAMES]


class MeasurementStore:
    """One dataset's records. No fault of the disk or the database is an error: the episodes are then read."""

    def __init__(self, dataset: Dataset) -> None:
        self._path, self._key = store_path(), scan_key(dataset)
        self._limit = 0 if dataset.is_in_memory else SHARE_OF_DISK_CACHE * disk_cache_limit()
        self._is_marked_as_used = False

    def pages(self, depth: Depth) -> Iterator[list[Record]]:
        """Yields a few episodes' records at a time, batch by batch, and closes the database in between."""
        condition = f"episode != {MEANINGS} AND (batch, row) > (?, ?) ORDER BY batch, row LIMIT {PAGE}"
        records, last = self._select(depth, condition, (-1, -1))
        while last:
            yield records
            records, last = self._select(depth, condition, last)

    def meanings(self) -> Record | None:
        return next(iter(self._select(Depth.ROWS, "episode = ?", (MEANINGS,))[0]), None)

    def _select(self, depth: Depth, condition: str, values: tuple[int, ...]) -> tuple[list[Record], tuple[int, ...]]:
        """Returns the records that are intact, and the batch and row of the last entry, if there is one."""
        query = "SELECT batch, row, episode, metadata, own, files, checksum FROM entries WHERE scan = ? AND depth = ?"
        entries, records = [], []
        if self._limit and self._path.exists():
            with self._ignoring_faults(), self._database() as database:
                entries = database.execute(f"{query} AND {condition}", (self._key, depth, *values)).fetchall()
                for batch, own_entries in groupby(entries, itemgetter(0)):
                    found = database.execute("SELECT payload FROM batches WHERE id = ?", (batch,)).fetchone()
                    if found and isinstance(payload := found[0], bytes):
                        start = zlib.crc32(payload)
                        records += [
                            Record(episode, depth, metadata, own, json.loads(files), payload, row)
                            for _, row, episode, metadata, own, files, checksum in own_entries
                            if checksum == self._checksum(episode, row, files, start)
                        ]
                if not self._is_marked_as_used:
                    database.execute("UPDATE scans SET used = ? WHERE key = ?", (time.time(), self._key))
                    self._is_marked_as_used = True
        return records, entries[-1][:2] if entries else ()

    def save(self, records: Sequence[Record]) -> None:
        lasting = [record for record in records if record.files is not None]
        if lasting and self._limit:
            with self._ignoring_faults(), self._database() as database:
                database.execute("INSERT OR REPLACE INTO scans VALUES (?, ?)", (self._key, time.time()))
                if self._make_room(database):
                    for _, batch in groupby(lasting, lambda record: id(record.payload)):
                        self._insert(database, list(batch))

    def _insert(self, database: sqlite3.Connection, records: list[Record]) -> None:
        payload, depth, entries = records[0].payload, records[0].depth, []
        batch = database.execute("INSERT INTO batches VALUES (NULL, ?)", (payload,)).lastrowid
        start = zlib.crc32(payload)
        for record in records:
            files, versions = json.dumps(record.files), (record.metadata_version, record.episode_version)
            checksum = self._checksum(record.episode, record.row, files, start)
            entries.append((self._key, depth, record.episode, *versions, files, batch, record.row, checksum))
        replaced = [each for each in Depth if each and depth in serving(each)]
        database.executemany(
            "DELETE FROM entries WHERE scan = ? AND depth = ? AND episode = ?",
            [(self._key, each, record.episode) for record in records for each in replaced],
        )
        database.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", entries)

    def confirm(self, records: Sequence[Record], version: str) -> None:
        """Marks them as valid for this version of the metadata too, which spares the next start the comparison."""
        rows = [(version, self._key, r.depth, r.episode) for r in records if r.metadata_version != version]
        if rows:
            with self._ignoring_faults(), self._database() as database:
                database.executemany(
                    "UPDATE entries SET metadata = ? WHERE scan = ? AND depth = ? AND episode = ?", rows
                )

    def forget(self) -> None:
        if self._path.exists():
            with self._ignoring_faults(), self._database() as database:
                database.execute("DELETE FROM entries WHERE scan = ?", (self._key,))

    def _checksum(self, episode: int, row: int, files: str, of_payload: int) -> int:
        return zlib.crc32(f"{self._key} {episode} {row} {files}".encode(), of_payload)

    def _make_room(self, database: sqlite3.Connection) -> bool:
        """Drops the scans that were used longest ago. Returns False if this one alone fills the store."""
        used = """SELECT (page_count - freelist_count) * page_size
                  FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        while database.execute(used).fetchone()[0] > self._limit:
            oldest = database.execute("SELECT key FROM scans WHERE key != ? ORDER BY used", (self._key,)).fetchone()
            if oldest is None:
                return False
            database.execute("DELETE FROM entries WHERE scan = ?", oldest)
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
