"""The file that FFmpeg reads a video through."""

import struct
from contextlib import suppress

from ...errors import DatasetError
from ...limits import MB
from ...sources import Source

LOCAL_BUFFER, REMOTE_BUFFER = 32_768, 4096
BOXES_TRIED = 6
HEAD_BYTES = 32_768  # FFmpeg also looks at the first frames
LARGEST_INDEX = 64 * MB
HEADER_BYTES = 300  # of an mp4's index: the movie's header and the first track's, which have a matrix each
IDENTITY_MATRIX = struct.pack(">9i", 1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30)


class VideoFile:
    """FFmpeg takes a failed read for damage or for the end, so the true cause is kept for afterwards."""

    def __init__(self, source: Source, path: str) -> None:
        self._file = source.open(path)
        self.name, self.seek, self.tell, self.close = path, self._file.seek, self._file.tell, self._file.close
        self.buffer_size = REMOTE_BUFFER if source.is_remote else LOCAL_BUFFER
        self._failure: DatasetError | None = None
        self.is_first_track_upright = False
        """This is True only for an mp4 whose headers plainly say so."""
        with suppress(struct.error):
            self._look_at_index(source, path)
        self.seek(0)

    def read(self, size: int) -> bytes:
        try:
            return b"" if self._failure else self._file.read(size)
        except DatasetError as error:
            self._failure = error
            return b""

    def raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    def _look_at_index(self, source: Source, path: str) -> None:
        """An mp4's index is its `moov` box, at either end, which FFmpeg would read a buffer at a time."""
        source.expect(path, [range(HEAD_BYTES)], at_once=HEAD_BYTES)
        start = 0
        for _ in range(BOXES_TRIED):
            self.seek(start)
            size, kind, large_size = struct.unpack(">I4sQ", self._file.read(16))
            size = large_size if size == 1 else size
            if size < 8 or (start == 0 and kind != b"ftyp"):
                return
            if kind == b"moov":
                source.expect(path, [range(start, start + size + HEAD_BYTES)], at_once=LARGEST_INDEX)
                self.is_first_track_upright = self._file.read(HEADER_BYTES).count(IDENTITY_MATRIX) == 2
                return
            start += size
