"""ROS 2 bags in SQLite, read page by page from wherever they lie."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, BinaryIO
from uuid import uuid4

import apsw

from ... import limits
from ...errors import DatasetError, ReadWarning, error_summary
from ...sources import Source
from .index import Channel, Chunk, Index, Record, unpacked

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
CHUNK_BYTES, CHUNK_MESSAGES = limits.MB, 2000
PAGE_COUNT = slice(28, 32)


class _File:
    """What SQLite asks of a file that never changes."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file, self._size = file, size

    def xRead(self, amount: int, offset: int) -> bytes:  # noqa: N802 (SQLite's names)
        self._file.seek(offset)
        data = bytearray(self._file.read(amount))
        if offset == 0 and len(data) >= PAGE_COUNT.stop:  # or it would refuse a file that is cut off
            data[PAGE_COUNT] = bytes(4)
        return bytes(data)

    def xFileSize(self) -> int:  # noqa: N802
        return self._size

    def xFileControl(self, *_: object) -> bool:  # noqa: N802
        return False

    def xClose(self) -> None:  # noqa: N802
        pass


class _FileSystem(apsw.VFS):
    def __init__(self, name: str, file: _File) -> None:
        super().__init__(name, base="")
        self._file = file

    def xOpen(self, *_: object) -> Any:  # noqa: N802
        return self._file


@contextmanager
def _database(source: Source, path: str) -> Iterator[apsw.Connection]:
    name = uuid4().hex
    with source.open(path) as file:
        system = _FileSystem(name, _File(file, source.require(path).size))
        try:
            with closing(
                apsw.Connection("file:bag?immutable=1", apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI, name)
            ) as database:
                database.config(apsw.SQLITE_DBCONFIG_ENABLE_VIEW, 0)  # a view could run for ever
                database.execute("PRAGMA temp_store = MEMORY")
                yield database
        except apsw.Error as error:
            cause = f"it is not a ROS 2 bag, or it is damaged ({error_summary(error)})"
            raise DatasetError(source.name(path), cause) from error
        finally:
            system.unregister()


def read_index(source: Source, path: str) -> Index:
    index, name = Index(), source.name(path)
    with _database(source, path) as database:
        definitions = {}
        with suppress(apsw.SQLError):  # bags from before ROS 2 Iron have none
            query = "SELECT topic_type, encoded_message_definition, encoding FROM message_definitions"
            definitions = {kind: (str(text).encode(), encoding) for kind, text, encoding in database.execute(query)}
        for number, topic, kind, encoding in database.execute(
            "SELECT id, name, type, serialization_format FROM topics"
        ):
            index.channels[number] = Channel(topic, kind, encoding, *definitions.get(kind, ()))
        listed = defaultdict(list)
        try:
            query = "SELECT topic_id, timestamp, id, length(data) FROM messages NOT INDEXED"
            for count, (number, *row) in enumerate(database.execute(query)):
                limits.TABLE_ROWS.check(count, name, "the bag")
                listed[number].append(row)
        except apsw.CorruptError:
            text = f"{name} is cut off or damaged. The messages before that are read."
            index.warnings.append(ReadWarning(text, is_cut_off=True))
    for number, channel in index.channels.items():
        index.chunks += _chunks(channel.topic, sorted(listed[number]))
    if (log := source.stat(f"{path}-wal")) and log.size:
        text = f"{name}-wal holds messages that have not reached the bag yet, and they are not read."
        remedy = "Open a copy once with `sqlite3 FILE 'PRAGMA wal_checkpoint'`."
        index.warnings.append(ReadWarning(f"{text} {remedy}", is_cut_off=True))
    return index


def _chunks(topic: str, rows: list[list[int]]) -> Iterator[Chunk]:
    start = size = 0
    for stop, (time, _, length) in enumerate(rows, 1):
        size += length or 0
        if size >= CHUNK_BYTES or stop - start == CHUNK_MESSAGES or stop == len(rows):
            numbers = [number for _, number, _ in rows[start:stop]]
            yield Chunk(rows[start][0], time, Counter({topic: stop - start}), size, numbers)
            start, size = stop, 0


def read_chunk(source: Source, path: str, index: Index, chunk: Chunk) -> list[Record]:
    (topic,), name = chunk.counts, source.name(path)
    limits.UNPACKED.check(chunk.size, name, "one message")
    with _database(source, path) as database:
        rows = list(database.executemany("SELECT timestamp, data FROM messages WHERE id = ?", zip(chunk.place)))
    return [
        Record(topic, time, unpacked(data, "zstd" if data.startswith(ZSTD_MAGIC) else "", name)) for time, data in rows
    ]
