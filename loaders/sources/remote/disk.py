"""The cache of fetched bytes: pieces of files in SQLite, whose transactions make it safe to kill and to share."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

import google_crc32c

from ...errors import DatasetError, error_summary
from ...limits import MB
from ..memory_cache import share_of
from ..places import cache_folder, disk_cache_limit

PIECE_BYTES = MB // 4
REUSE_NOTED_S = 60
BUSY_S = 5
SCHEMA = """
PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
PRAGMA wal_autocheckpoint = 256; PRAGMA journal_size_limit = 4194304;
CREATE TABLE IF NOT EXISTS pieces (file TEXT, start INT, stop INT, origin TEXT, used INT, checksum INT, data BLOB);
CREATE UNIQUE INDEX IF NOT EXISTS by_place ON pieces (file, start, stop);
CREATE INDEX IF NOT EXISTS by_use ON pieces (used);
"""


class RangeCache:
    """Keeps ranges of files in one database, and evicts the least recently used. Raises sqlite3.Error and OSError."""

    def __init__(self, path: Path | None, limit: int) -> None:
        self.path, self.limit = path, limit
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._connection = self._connection or self._connect()
                with self._connection as database:
                    yield database
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    self._start_afresh()
                raise

    def _connect(self) -> sqlite3.Connection:
        if self.path:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)  # it may hold private datasets
        connection = sqlite3.connect(self.path or ":memory:", timeout=BUSY_S, check_same_thread=False)
        try:
            connection.executescript(SCHEMA)
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _start_afresh(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def at(self, file: str, offset: int) -> tuple[int, bytes] | None:
        """Returns the start and the bytes of the piece that holds `offset`."""
        query = "SELECT rowid, start, used, checksum, data FROM pieces WHERE file = ? AND start BETWEEN ? AND ?"
        with self._database() as database:
            found = database.execute(f"{query} AND stop > ?3", (file, offset - PIECE_BYTES, offset)).fetchone()
            if found is None:
                return None
            row, start, used, checksum, data = found
            if not isinstance(data, bytes) or _checksum(file, start, data) != checksum:
                database.execute("DELETE FROM pieces WHERE rowid = ?", (row,))
                return None
            if time.time() - used > REUSE_NOTED_S:
                with suppress(sqlite3.OperationalError):  # a full disk can still be read
                    database.execute("UPDATE pieces SET used = ? WHERE rowid = ?", (int(time.time()), row))
                    database.commit()
        return start, data

    def spans(self, file: str, wanted: range) -> list[range]:
        query = "SELECT start, stop FROM pieces WHERE file = ? AND start BETWEEN ? AND ?"
        with self._database() as database:
            rows = database.execute(query, (file, wanted.start - PIECE_BYTES, wanted.stop)).fetchall()
        return [range(*row) for row in rows]

    def put(self, file: str, origin: str, start: int, data: bytes, *, replace: bool) -> None:
        now = int(time.time())
        pieces = [(start + at, data[at : at + PIECE_BYTES]) for at in range(0, len(data), PIECE_BYTES)]
        rows = [(file, at, at + len(piece), origin, now, _checksum(file, at, piece), piece) for at, piece in pieces]
        with self._database() as database:
            if replace:
                database.execute("DELETE FROM pieces WHERE file = ?", (file,))
            database.executemany("INSERT OR REPLACE INTO pieces VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            oldest = "DELETE FROM pieces WHERE rowid IN (SELECT rowid FROM pieces ORDER BY used, rowid LIMIT 2)"
            while _used_bytes(database) > self.limit and database.execute(oldest).rowcount:
                pass
            if _pragma(database, "page_count") * _pragma(database, "page_size") > self.limit + 16 * MB:
                database.executescript("PRAGMA incremental_vacuum")  # the limit has been lowered

    def discard(self, file: str) -> None:
        with self._database() as database:
            database.execute("DELETE FROM pieces WHERE file = ?", (file,))

    def usage(self, *, clear: bool = False) -> dict[str, int]:
        """Returns the bytes held of each origin, largest first. Raises DatasetError, since a user has asked."""
        if not (self.path and self.path.exists()):
            return {}
        try:
            if clear:
                self.clear()
            with self._database() as database:
                query = "SELECT origin, SUM(stop - start) FROM pieces GROUP BY 1 ORDER BY 2 DESC"
                return dict(database.execute(query))
        except (sqlite3.Error, OSError) as error:
            cause = f"the cache cannot be used ({error_summary(error)})"
            raise DatasetError(str(self.path), cause, "Delete the file.") from error

    def clear(self) -> None:
        with self._database() as database:
            database.executescript("DELETE FROM pieces; PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")


def _checksum(file: str, start: int, data: bytes) -> int:
    """Covers the place too, so that a damaged index cannot serve one file's bytes for another's."""
    return int(google_crc32c.extend(google_crc32c.value(f"{file} {start}".encode()), data))


def _pragma(database: sqlite3.Connection, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchone()[0])


def _used_bytes(database: sqlite3.Connection) -> int:
    return (_pragma(database, "page_count") - _pragma(database, "freelist_count")) * _pragma(database, "page_size")


class DiskCache:
    """Never fails a read: what the disk will not take is held in memory, and `problem` says why."""

    def __init__(self, path: Path, limit: int) -> None:
        self.disk = RangeCache(path, limit)
        self._spare = RangeCache(None, share_of("remote data that the disk would not take"))
        self._uses_disk = limit >= MB
        self.problem: str | None = None

    @property
    def room(self) -> int:
        return self.disk.limit if self._uses_disk and not self.problem else self._spare.limit

    def at(self, file: str, offset: int) -> tuple[int, bytes] | None:
        found = self._spare.at(file, offset)
        with suppress(sqlite3.Error, OSError):
            return found or (self.disk.at(file, offset) if self._uses_disk else None)
        return None

    def spans(self, file: str, wanted: range) -> list[range]:
        found = self._spare.spans(file, wanted)
        with suppress(sqlite3.Error, OSError):
            found += self.disk.spans(file, wanted) if self._uses_disk else []
        return found

    def put(self, file: str, origin: str, start: int, data: bytes, *, replace: bool = False) -> None:
        if replace:
            self._spare.discard(file)
        try:
            if self._uses_disk:
                self.disk.put(file, origin, start, data, replace=replace)
                self.problem = None
                return
        except (sqlite3.Error, OSError) as error:
            self.problem = (
                f"The disk cache cannot be written ({error_summary(error)}), so a second visit will fetch this again. "
                "Free some space, or set EPISODE_BROWSER_CACHE to another folder."
            )
        self._spare.put(file, origin, start, data, replace=replace)

    def discard(self, file: str) -> None:
        self._spare.discard(file)
        with suppress(sqlite3.Error, OSError):
            self.disk.discard(file)


def disk_cache() -> DiskCache:
    return _cache_at(cache_folder(), disk_cache_limit(), os.getpid())


@lru_cache(1)
def _cache_at(folder: Path, limit: int, _process: int) -> DiskCache:
    return DiskCache(folder / "remote" / "pieces-1.sqlite", limit)
