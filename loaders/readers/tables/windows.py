"""Columns too large to hold, such as images, read in windows of a few rows."""

import threading

import pyarrow as pa

from ... import limits
from ...limits import MB
from ...sources.memory_cache import ByteCache
from .files import TableFile
from .streams import Streams

WINDOW_BYTES = 2 * MB
MAX_WINDOW_ROWS = 16

_WINDOWS: ByteCache[pa.Array] = ByteCache(
    "windows of large columns", lambda window: int(window.get_total_buffer_size())
)
_STREAMS = Streams(16)


class WindowedColumn:
    def __init__(self, file: TableFile, column: str) -> None:
        self._file, self._column = file, column
        self._window_rows: dict[int, int] = {}
        self._lock = threading.Lock()

    def cell(self, row: int) -> pa.Array:
        """Returns the row's value, as an array of one."""
        group = int(self._file.group_of(row))
        if group not in self._window_rows:
            row_bytes = self._file.bytes_per_row(group, [self._column])
            limits.UNPACKED.check(row_bytes, self._file.name, f"one row of {self._column}")
            fitting = WINDOW_BYTES // max(row_bytes, 1)
            self._window_rows[group] = int(min(max(fitting, 1), MAX_WINDOW_ROWS))
        window, offset = divmod(row - int(self._file.group_starts[group]), self._window_rows[group])
        values = _WINDOWS.fetch(self._key(group, window), lambda: self._read(group, window))
        return values.slice(offset, 1)

    def _key(self, group: int, window: int) -> tuple[object, ...]:
        return self._file.identity, self._column, group, window

    def _read(self, group: int, window: int) -> pa.Array:
        with self._lock:
            while (values := _WINDOWS.get(self._key(group, window))) is None:
                passed, batch = _STREAMS.towards(self._file, (self._column,), group, self._window_rows[group], window)
                values = _WINDOWS.put(self._key(group, passed), batch.column(0))
                if passed == window:
                    break
        return values
