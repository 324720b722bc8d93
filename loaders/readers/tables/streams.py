"""A row group can only be read forwards, so reads that have not reached its end are kept open for the next one."""

import threading
from collections.abc import Generator
from dataclasses import dataclass

import pyarrow as pa

from ...errors import DatasetError, short_list
from .files import TableFile


@dataclass(eq=False)
class _Stream:
    key: tuple[object, ...]
    batches: Generator[pa.RecordBatch, None, None]
    upcoming: int = 0


class Streams:
    """Each open stream holds a file and a decompressed page, so only the most recently used are kept."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._idle: list[_Stream] = []
        self._lock = threading.Lock()

    def towards(
        self, file: TableFile, columns: tuple[str, ...], group: int, size: int, wanted: int
    ) -> tuple[int, pa.RecordBatch]:
        """Reads the next batch of `size` rows on the way to batch number `wanted`, and returns it after its number."""
        key = file.identity, columns, group, size
        with self._lock:
            behind = [stream for stream in self._idle if stream.key == key and stream.upcoming <= wanted]
            stream = max(behind, key=lambda stream: stream.upcoming, default=None)
            if stream:
                self._idle.remove(stream)
        stream = stream or _Stream(key, file.batches(group, columns, size))
        if (batch := next(stream.batches, None)) is None:
            raise DatasetError(file.name, f"{short_list(columns, 3)} holds fewer rows than the file lists")
        number, stream.upcoming = stream.upcoming, stream.upcoming + 1
        if stream.upcoming * size < file.rows_in(group):
            with self._lock:
                self._idle = [*self._idle, stream][-self._most :]
        return number, batch
