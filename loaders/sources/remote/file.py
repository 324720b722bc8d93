"""One version of a remote file: decides what to fetch for each read, and fetches each byte once."""

import threading
from collections.abc import Iterable
from contextlib import closing

from ...errors import RemoteError
from ...limits import MB
from ..activity import MAY_WAIT, NotFetchedError, current_activity
from ..base import FileInfo
from .catalogue import Catalogue, cache_key
from .disk import disk_cache
from .downloads import Download, Fetchers, give_way
from .retries import TransientError
from .store import ChangedError, RangeIgnoredError

SMALL_FILE = 96 * 1024  # fetched whole
LEAST_READ = 2048
FIRST_WINDOW, LARGEST_WINDOW, GROWTH = MB // 4, 8 * MB, 4
SPANS_KEPT = 256
MOST_WITHOUT_RANGES = 1024 * MB


class RemoteFile:
    def __init__(self, catalogue: Catalogue, fetchers: Fetchers, path: str, info: FileInfo) -> None:
        self._catalogue, self._store, self._fetchers = catalogue, catalogue.store, fetchers
        self._path, self._info = path, info
        self.name, self.size = self._store.name(path), info.size
        self._key = cache_key(self._store.scope, path, info.size, info.version)
        self._running: list[Download] = []
        self._expected: dict[range, int] = {}
        """Spans that will be read through, each with the size of its last download."""
        self._comes_whole = False
        self._lock, self._whole_lock = threading.Lock(), threading.Lock()

    def expect(self, span: range) -> None:
        with self._lock:
            self._expected[span] = self._expected.pop(span, FIRST_WINDOW)
            if len(self._expected) > SPANS_KEPT:
                del self._expected[next(iter(self._expected))]

    def span_at(self, offset: int) -> range | None:
        with self._lock:
            return next((span for span in reversed(self._expected) if offset in span), None)

    def start(self, spans: Iterable[range]) -> None:
        """Begins to fetch whatever is missing of the spans, without waiting."""
        for span in spans if current_activity().may_download else ():
            with self._lock:
                downloads = [
                    self._begin(gap[at : at + LARGEST_WINDOW])
                    for gap in self._gaps(range(self.size) if self.size <= SMALL_FILE else span)
                    for at in range(0, len(gap), LARGEST_WINDOW)
                ]
            for download in downloads:
                self._fetchers.add(download)

    def piece_at(self, offset: int, length: int) -> tuple[int, bytes]:
        """Returns the start and bytes of a piece that includes `offset`. The reader wants `length` bytes."""
        span = self.span_at(offset)
        if length > LARGEST_WINDOW:
            self.start([range(offset, offset + min(length, 8 * LARGEST_WINDOW))])
        while (piece := disk_cache().at(self._key, offset)) is None:
            current_activity().check_may_download(self.name)  # here, since others may come to wait for a download
            if not MAY_WAIT.get():
                raise NotFetchedError((self.name, offset), lambda least: self.piece_at(offset, max(length, least)))
            give_way()
            with self._lock:
                download = next((running for running in self._running if offset in running.span), None)
                if download is None:
                    gap = next((gap for gap in self._gaps(self._window(offset, length, span)) if offset in gap), None)
                    download = self._begin(gap) if gap else None
            if download and (data := download.result()):
                piece = download.span.start, data
                break
        if span and current_activity().may_download:
            self._read_ahead(offset, span)
        return piece

    def discard(self) -> None:
        disk_cache().discard(self._key)

    def _window(self, offset: int, length: int, span: range | None) -> range:
        if self.size <= SMALL_FILE:
            return range(self.size)
        stop = offset + min(max(length, LEAST_READ), LARGEST_WINDOW)
        if span is None:
            return range(offset, stop)
        self._expected[span] = FIRST_WINDOW  # after a jump, a small download shows the frame soonest
        if len(span) <= 2 * FIRST_WINDOW:
            return range(span.start, max(stop if length > span.stop - offset else 0, span.stop))
        return range(offset, max(stop, min(offset + FIRST_WINDOW, span.stop)))

    def _read_ahead(self, offset: int, span: range) -> None:
        with self._lock:
            window = self._expected.get(span, FIRST_WINDOW)
            if not (gaps := self._gaps(range(offset, min(offset + window + 1, span.stop)))):
                return
            self._expected[span] = window = min(GROWTH * window, LARGEST_WINDOW)
        self.start([range(gaps[0].start, min(gaps[0].start + window, span.stop))])

    def _gaps(self, wanted: range) -> list[range]:
        """Returns the parts that are neither cached nor on their way."""
        at, stop, gaps = max(wanted.start, 0), min(wanted.stop, self.size), []
        held = [*(download.span for download in self._running), *disk_cache().spans(self._key, wanted)]
        for span in [*sorted(held, key=lambda span: span.start), range(stop, stop)]:
            gaps.append(range(at, min(span.start, stop)))
            at = max(at, span.stop)
        return list(filter(None, gaps))

    def _begin(self, span: range) -> Download:
        download = Download(span, self._fetch, self._end)
        download.activity.count(asked=len(span))
        self._running.append(download)
        return download

    def _end(self, download: Download) -> None:
        with self._lock:
            self._running.remove(download)

    def _fetch(self, span: range) -> bytes:
        try:
            if not self._comes_whole:
                try:
                    data = self._fetch_range(span)
                except RangeIgnoredError:
                    # This is noted for each file, since a host may send small files whole and large ones in parts.
                    self._comes_whole = True
                else:
                    disk_cache().put(self._key, self._store.base, span.start, data)
                    return data
            return self._fetch_whole(span)
        except ChangedError:
            self._catalogue.distrust()
            raise

    def _fetch_range(self, span: range) -> bytes:
        data = bytearray()

        def attempt() -> bytes:
            while (before := len(data)) < len(span):  # resumes where a dropped connection stopped
                try:
                    for chunk in self._chunks(span[before:]):
                        data.extend(chunk)
                except TransientError:
                    if len(data) - before < FIRST_WINDOW:  # real progress costs no attempt
                        raise
            return bytes(data)

        return self._store.retrier.run(self.name, attempt)

    def _chunks(self, span: range) -> Iterable[bytes]:
        """Makes one attempt, which yields exactly the span or fails."""
        left, activity = len(span), current_activity()
        with closing(self._store.read(self._path, self._info, span)) as chunks:
            for chunk in chunks:
                activity.count(received=min(len(chunk), left))
                yield chunk[:left]
                left -= len(chunk)
                if left < 0:
                    return
        if left:
            raise TransientError("the server's answer ended early")

    def _fetch_whole(self, span: range) -> bytes:
        cache = disk_cache()
        if self.size > min(MOST_WITHOUT_RANGES, cache.room // 2):
            cause = f"the server ignores Range requests, and {self.size / 1e6:,.0f} MB is too much to fetch whole"
            raise RemoteError(self.name, cause, "Serve it with one that honours them, such as nginx, or download it.")
        self._store.remarks["ranges"] = "The server ignores Range requests, so files are fetched whole."

        def attempt() -> bytes:
            current_activity().count(asked=self.size - len(span))
            at, pending, wanted = 0, bytearray(), bytearray()
            for chunk in self._chunks(range(self.size)):
                pending += chunk
                if len(pending) >= MB or at + len(pending) == self.size:
                    cache.put(self._key, self._store.base, at, bytes(pending))
                    wanted += pending[max(span.start - at, 0) : max(span.stop - at, 0)]
                    at, pending = at + len(pending), bytearray()
            return bytes(wanted)

        with self._whole_lock:
            data = bytearray()
            while len(data) < len(span) and (piece := cache.at(self._key, at := span.start + len(data))):
                data += piece[1][at - piece[0] : span.stop - piece[0]]
            return bytes(data) if len(data) == len(span) else self._store.retrier.run(self.name, attempt)
