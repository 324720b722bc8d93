"""An Arrow IPC stream, as `save_to_disk` writes. It has no footer, so its batches are found by hopping headers."""

import struct
from collections.abc import Generator, Sequence
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from ... import limits
from ...errors import DatasetError, error_summary
from ...sources import Source
from ...sources.memory_cache import ByteCache
from .arrow_message import RECORD_BATCH, SCHEMA, MessageHeader
from .files import UNPACKED_ROWS, TableFile

FILE_MAGIC = b"ARROW1\0\0"
CONTINUATION = 0xFFFFFFFF

# A stream cannot be read by column, so whole batches are kept.
_BATCHES: ByteCache[pa.RecordBatch] = ByteCache("Arrow batches", lambda batch: int(batch.get_total_buffer_size()))


class ArrowStream(TableFile):
    def __init__(self, source: Source, path: str) -> None:
        super().__init__(source, path)
        self._spans: list[tuple[int, int]] = []
        with source.open(path) as file:
            try:
                self._index(file, source.require(path).size)
            except (pa.ArrowException, OSError, ValueError, struct.error) as error:
                raise self._damaged(error) from error

    def batches(self, group: int, columns: Sequence[str], size: int) -> Generator[pa.RecordBatch, None, None]:
        def copied(start: int) -> pa.RecordBatch:  # neither the copy nor a paused reader keeps the batch alive
            batch = _BATCHES.fetch((self.identity, group), lambda: self._read(group))
            return pa.concat_batches([batch.select(columns).slice(start, size)])

        self._source.require(self.path)
        yield from map(copied, range(0, self.rows_in(group), size))

    def bytes_per_row(self, group: int, columns: Sequence[str]) -> float:
        return self._spans[group][1] / max(self.rows_in(group), 1)

    def _index(self, file: BinaryIO, size: int) -> None:
        # Arrow's file format is a stream between a magic word and a footer.
        first = len(FILE_MAGIC) if file.read(len(FILE_MAGIC)) == FILE_MAGIC else 0
        offset, counts = first, [0]
        while offset < size or offset == first:
            file.seek(offset)
            marker, length = struct.unpack("<II", file.read(8))
            if marker == CONTINUATION and length == 0 and offset > first:
                break
            if marker != CONTINUATION or length > size - offset:
                raise ValueError(f"no message starts at byte {offset:,}")
            limits.METADATA.check(length, self.name, f"the header at byte {offset:,}")
            header = MessageHeader(file.read(length))
            end = offset + 8 + length + header.body_bytes
            expected = RECORD_BATCH if offset > first else SCHEMA
            if header.kind != expected or header.body_bytes < 0 or header.rows < 0 or end > size:
                raise ValueError(f"the message at byte {offset:,} is cut short or of an unsupported kind")
            if header.kind == SCHEMA:
                file.seek(first)
                self.schema = self._checked(pa.ipc.read_schema(pa.py_buffer(file.read(8 + length))))
            else:
                self._spans.append((offset, end - offset))
                counts.append(header.rows)
            offset = end
        limits.TABLE_ROWS.check(sum(counts), self.name, "the file")
        self.group_starts = np.cumsum(counts)

    def _read(self, group: int) -> pa.RecordBatch:
        limits.UNPACKED.check(self._spans[group][1], self.name, "one batch of rows")
        try:
            message = self._source.read(self.path, *self._spans[group])
            body_start = 8 + struct.unpack_from("<I", message, 4)[0]
            unpacked = MessageHeader(message[8:body_start]).unpacked_bytes(memoryview(message)[body_start:])
            limits.UNPACKED.check(unpacked, self.name, UNPACKED_ROWS)
            batch = pa.ipc.read_record_batch(pa.py_buffer(message), self.schema)
            batch.validate(full=True)  # unchecked offsets would crash the process
        except (pa.ArrowException, OSError, EOFError, struct.error) as error:
            self._source.discard(self.path)
            raise self._damaged(error) from error
        return batch

    def _damaged(self, error: Exception) -> DatasetError:
        return DatasetError(self.name, f"the Arrow stream is truncated or damaged ({error_summary(error)})")
