"""The process in which the HDF5 library runs. A damaged file can crash or hang it, and so ends only this."""

from __future__ import annotations

import faulthandler
import io
import os
import select
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from cachetools import LRUCache

from .library import h5py
from .messages import Answer, Connection, Read, Request

STUCK_S, LONGEST_S = 1.5, 120  # of processor time: without coming back from the library, and for a whole request
SLOWEST_UNPACKING = 5e6  # bytes a second, which even bzip2 exceeds
HEARTBEAT_S = 0.25
IDLE_S = 120
FILES_KEPT = 2
SMALL_READ, SMALL_READS_KEPT = 65_536, 16 << 20

_SMALL_READS: LRUCache[tuple[object, Read], bytes] = LRUCache(SMALL_READS_KEPT, lambda data: 200 + len(data))


class Bytes(io.RawIOBase):
    """The file as the library sees it. A local one is open only during a request, so its recorder is not locked out."""

    def __init__(self, request: Request, connection: Connection) -> None:
        self._identity, self._size, self._connection = request.identity, request.size, connection
        self._position = 0
        self._local: io.FileIO | None = None

    @contextmanager
    def opened(self, on_disk: tuple[str, int] | None) -> Iterator[None]:
        if on_disk is None:
            yield
            return
        path, inode = on_disk
        with io.FileIO(path) as self._local:
            if os.fstat(self._local.fileno()).st_ino != inode:
                raise FileNotFoundError("it was replaced while it was being read")
            yield

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        target = memoryview(buffer).cast("B")
        if self._local:
            self._local.seek(self._position)
            count = self._local.readinto(target) or 0
        else:
            data = self._ask(Read(self._position, len(target)))
            count = len(data)
            target[:count] = data
        self._position += count
        return count

    def _ask(self, read: Read) -> bytes:
        """An abandoned request is repeated from its start, so the index entries that it has read are kept."""
        data = _SMALL_READS.get((self._identity, read))
        if data is None:
            self._connection.send(read)
            if (data := self._connection.receive()) is None:
                raise InterruptedError
            if read.length <= SMALL_READ:
                _SMALL_READS[self._identity, read] = data
        return bytes(data)


class OpenFiles:
    """Opening a file takes the library longer than most reads."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._files: dict[object, tuple[Bytes, h5py.File]] = {}

    def answer(self, request: Request) -> Answer:
        stored, file = self._files.pop(request.identity, None) or (Bytes(request, self._connection), None)
        try:
            with stored.opened(request.on_disk):
                file = h5py.File(stored, "r") if file is None else file
                value = request.function(file, *request.arguments)
        except Exception as error:  # noqa: BLE001 (raised again in the other process)
            _close(file)  # nothing that the library has kept of it is trusted
            if not isinstance(error, InterruptedError):
                _SMALL_READS.clear()
            return Answer(error=MemoryError() if isinstance(error, MemoryError) else error)
        self._files[request.identity] = stored, file
        if len(self._files) > FILES_KEPT:
            _close(self._files.pop(next(iter(self._files)))[1])
        return Answer(value)


def _close(file: h5py.File | None) -> None:
    if file is not None:
        with suppress(OSError, RuntimeError):
            file.close()


@contextmanager
def _time_limit(allowance: float) -> Iterator[None]:
    """Counts processor time, so that neither a slow disk nor a busy machine is taken for damage.

    SIGPROF ends the process. A heartbeat puts it off, but Python runs that only when the library has returned.
    """
    if sys.platform == "win32":  # it has no such timers
        faulthandler.dump_traceback_later(LONGEST_S + allowance, exit=True)
        yield
        faulthandler.cancel_dump_traceback_later()
        return
    deadline = time.process_time() + LONGEST_S + allowance

    def put_off(*_: object) -> None:
        if time.process_time() < deadline:
            signal.setitimer(signal.ITIMER_PROF, STUCK_S + allowance)

    put_off()
    signal.signal(signal.SIGVTALRM, put_off)
    signal.setitimer(signal.ITIMER_VIRTUAL, HEARTBEAT_S, HEARTBEAT_S)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, signal.SIG_IGN)
        signal.setitimer(signal.ITIMER_PROF, 0)


def serve(incoming: int, outgoing: int) -> None:
    """Answers requests on these pipes until they close, or none has come for a while."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    faulthandler.disable()
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
    connection = Connection(os.fdopen(incoming, "rb"), os.fdopen(outgoing, "wb"))
    files = OpenFiles(connection)
    connection.send(h5py.__version__)  # from here on, an end is a file's doing
    with suppress(EOFError, BrokenPipeError):
        while sys.platform == "win32" or _is_asked_soon(incoming):
            request: Request = connection.receive()
            with _time_limit(request.unpacked_bytes / SLOWEST_UNPACKING):
                answer = files.answer(request)
            connection.send(answer)
            del answer


def _is_asked_soon(pipe: int) -> bool:
    waiting = select.poll()
    waiting.register(pipe, select.POLLIN)
    return bool(waiting.poll(1000 * IDLE_S))
