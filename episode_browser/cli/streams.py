"""Standard output and error that cannot fail, so that a command finishes its work although they are full or closed."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from .common import fail


class _Outlet(io.RawIOBase):
    """Discards everything from its first failure on, so that what did arrive has no gap."""

    def __init__(self, stream: TextIO | None) -> None:
        buffer = stream and stream.buffer
        self._raw: Any = getattr(buffer, "raw", buffer)
        self.failure: str | None = None

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return bool(self._raw and self._raw.isatty())

    def fileno(self) -> int:
        return int(self._raw.fileno()) if self._raw else super().fileno()

    def write(self, data: Any) -> int | None:
        if not self._raw:
            self.failure = os.strerror(errno.EBADF)
        if not self.failure:
            try:
                written: int | None = self._raw.write(data)
                return written
            except OSError as error:
                self.failure = error.strerror
        return len(data)


def _guarded(stream: TextIO | None, errors: str) -> tuple[TextIO, _Outlet]:
    outlet = _Outlet(stream)
    is_prompt = isinstance(stream, io.TextIOWrapper) and (stream.line_buffering or stream.write_through)
    encoding = stream.encoding if stream else "utf-8"
    return io.TextIOWrapper(io.BufferedWriter(outlet), encoding, errors, line_buffering=is_prompt), outlet


@contextmanager
def guarded_streams() -> Iterator[None]:
    """If any output was lost, the command fails at its end, whatever status it would have had."""
    sys.stdout, output = _guarded(sys.stdout, "replace")  # A task's text may not fit the terminal's encoding.
    sys.stderr, _ = _guarded(sys.stderr, "backslashreplace")
    try:
        yield
    finally:
        sys.stdout.flush()
        if output.failure:
            fail(
                f"Not all of the output could be written ({output.failure}), though the command went on. "
                "Send it to a disk with free space, or to a program that reads all of it."
            )
