"""The header of one message in an Arrow stream, read from its flatbuffer. pyarrow would read the body first."""

import struct

SCHEMA, RECORD_BATCH = 1, 3


class MessageHeader:
    """Parsing raises struct.error if an offset leads outside the header."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        message = self._number("<I", 0)
        self.kind = self._number("<B", self._field(message, 1))
        self.body_bytes = self._number("<q", self._field(message, 3))
        self._batch = self._follow(self._field(message, 2)) if self.kind == RECORD_BATCH else None
        self.rows = self._number("<q", self._field(self._batch, 0))

    def unpacked_bytes(self, body: memoryview) -> int:
        """A compressed buffer starts with its true size, or with -1 if it was stored as it is."""
        buffers = self._follow(self._field(self._batch, 2))
        if buffers is None or self._field(self._batch, 3) is None:
            return len(body)
        places = struct.iter_unpack("<qq", self._data[buffers + 4 :][: 16 * self._number("<I", buffers)])
        return sum(max(struct.unpack_from("<q", body, start)[0], size) for start, size in places if size)

    def _number(self, code: str, at: int | None) -> int:
        return 0 if at is None else int(struct.unpack_from(code, self._data, at)[0])

    def _follow(self, at: int | None) -> int | None:
        return at and at + self._number("<I", at)

    def _field(self, table: int | None, index: int) -> int | None:
        if table is None:
            return None
        layout, slot = table - self._number("<i", table), 4 + 2 * index
        offset = self._number("<H", layout + slot) if slot < self._number("<H", layout) else 0
        return table + offset if offset else None
