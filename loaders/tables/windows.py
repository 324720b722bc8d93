"""Columns too large to hold, such as images, read in windows of a few rows."""

import threading
from collections.abc import Iterator

import pyarrow as pa

from ..cache import MB, ByteCache
from ..errors import DatasetError
from .files import TableFile

WINDOW_BYTES = 2 * MB
MAX_WINDOW_ROWS = 64

_WINDOWS: ByteCache[pa.Array] = ByteCache(128 * MB, lambda window: int(window.get_total_buffer_size()))


class WindowedColumn:
    """Parquet can only be read forwards within a row group, so each read goes on from where the last one ended."""

    def __init__(self, file: TableFile, column: str) -> None:
        self._file, self._column = file, column
        self._window_rows: dict[int, int] = {}
        self._lock = threading.Lock()
        self._stream: Iterator[pa.RecordBatch] = iter(())
        self._stream_at = -1, 0  # row group, next window

    def cell(self, row: int) -> pa.Array:
        """The row's value, as an array of one."""
        group = int(self._file.group_of(row))
        if group not in self._window_rows:
            fitting = WINDOW_BYTES // max(self._file.bytes_per_row(group, [self._column]), 1)
            self._window_rows[group] = int(min(max(fitting, 1), MAX_WINDOW_ROWS))
        window, offset = divmod(row - int(self._file.group_starts[group]), self._window_rows[group])
        values = _WINDOWS.fetch(self._key(group, window), lambda: self._read(group, window))
        return values.slice(offset, 1)

    def _key(self, group: int, window: int) -> tuple[object, ...]:
        return self._file.identity, self._column, group, window

    def _read(self, group: int, window: int) -> pa.Array:
        with self._lock:
            open_group, upcoming = self._stream_at
            if open_group != group or upcoming > window:
                self._stream, upcoming = self._file.batches(group, [self._column], self._window_rows[group]), 0
            self._stream_at = -1, 0  # stays so if the read fails
            for passed, batch in enumerate(self._stream, upcoming):
                values = _WINDOWS.put(self._key(group, passed), batch.column(0))
                if passed == window:
                    self._stream_at = group, window + 1
                    return values
        raise DatasetError(self._file.name, f"{self._column} holds fewer rows than the footer lists")
