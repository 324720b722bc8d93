"""A remote file as the seekable file object that parquet, video and HDF5 readers take."""

import io
from typing import TYPE_CHECKING

from ..activity import current_activity, fetching
from .file import LARGEST_WINDOW, RemoteFile

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class Handle(io.RawIOBase):
    """Reads are never short before the end of the file."""

    def __init__(self, file: RemoteFile) -> None:
        self._file, self._position = file, 0
        self._piece: tuple[int, bytes] = 0, b""
        self._run = range(0)
        """What has been read in one go outside any expected span. Reading on fetches half as much again."""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(offset + (0, self._position, self._file.size)[whence], 0)
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        first = self._position
        stop = self._file.size if size is None or size < 0 else min(first + size, self._file.size)
        is_expected = self._file.span_at(first) is not None
        run = self._run if self._run.stop == first and not is_expected else range(first, first)
        parts, at = [], first
        while at < stop:
            if not 0 <= at - self._piece[0] < len(self._piece[1]):
                with fetching(self._file.name):
                    self._piece = self._file.piece_at(at, max(stop - at, min(len(run) // 2, LARGEST_WINDOW)))
            start, data = self._piece
            parts.append(memoryview(data)[at - start : stop - start])
            at += len(parts[-1])
        self._position, self._run = at, range(at if is_expected else run.start, at)
        current_activity().count(used=at - first)
        return b"".join(parts)

    def readinto(self, buffer: "WriteableBuffer") -> int:
        target = memoryview(buffer).cast("B")
        data = self.read(len(target))
        target[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._piece = 0, b""
        super().close()
