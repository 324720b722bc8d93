"""One range on its way from a server, and the threads that fetch ranges before they are asked for."""

import threading
from collections import deque
from collections.abc import Callable

from ...errors import DatasetError
from ..activity import AT_ONCE, current_activity

GIVE_WAY_S = 10

_URGENT: set["Download"] = set()
"""The urgent downloads that are running."""
_URGENT_ENDED = threading.Condition()


class Download:
    """The first thread to reach a download runs it, so a reader never queues behind another's read-ahead."""

    def __init__(self, span: range, fetch: Callable[[range], bytes], on_end: Callable[["Download"], None]) -> None:
        self.span, self._fetch, self._on_end = span, fetch, on_end
        self.activity = current_activity()
        self._claim, self._ended = threading.Lock(), threading.Event()
        self._data: bytes | None = None
        self._error: DatasetError | None = None

    def run(self) -> None:
        if not self._claim.acquire(blocking=False):
            return
        try:
            if current_activity().is_urgent:
                _URGENT.add(self)
            self._data = self._fetch(self.span)
        except DatasetError as error:
            self._error = error
        finally:
            with _URGENT_ENDED:
                _URGENT.discard(self)
                _URGENT_ENDED.notify_all()
            self._on_end(self)
            self._ended.set()

    def result(self) -> bytes | None:
        """Returns None if the thread that ran the download was interrupted."""
        self.run()
        self._ended.wait()
        if self._error:
            raise self._error
        return self._data


def give_way() -> None:
    """Work that is not urgent waits here, before it claims a range that a viewer might need."""
    if not current_activity().is_urgent:
        with _URGENT_ENDED:
            _URGENT_ENDED.wait_for(lambda: not _URGENT, GIVE_WAY_S)


class Fetchers:
    """Runs downloads in daemon threads, so that reading ahead never delays the end of the program."""

    def __init__(self) -> None:
        self._waiting: deque[Download] = deque()
        self._threads = 0
        self._lock = threading.Lock()

    def add(self, download: Download) -> None:
        with self._lock:
            self._waiting.append(download)
            if self._threads < AT_ONCE:
                self._threads += 1
                threading.Thread(target=self._work, name="fetch", daemon=True).start()

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._threads -= 1
                    return
                download = self._waiting.popleft()
            download.activity.run(give_way)
            download.activity.run(download.run)
