"""Follows one piece of work, such as opening an episode, through every thread that fetches for it."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from typing import TypeVar

from ..errors import RemoteError

Item = TypeVar("Item")
Result = TypeVar("Result")
AT_ONCE = 8


@dataclass(eq=False)
class Activity:
    is_urgent: bool = True
    """Other work gives way to urgent downloads."""
    asked: int = 0
    received: int = 0
    """`asked` counts the bytes that have been requested, and `received` those that have arrived."""
    used: int = 0
    """Bytes of remote files that were read, from the cache or not."""
    is_patient: bool = True
    """Whether to wait until a rate limit ends. A request that a page will repeat should fail at once and say why."""
    may_download: bool = True
    """If not, a server is only asked whether what is cached is current, and all else fails as in an outage."""
    _miss: RemoteError | None = None
    _waiting: tuple[str, float] = "", 0.0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def delay(self) -> str:
        """Returns a message about the wait before the next attempt, or "" if there is no wait."""
        reason, until = self._waiting
        left = until - time.monotonic()
        return f"{reason[0].upper()}{reason[1:]}. Trying again in {math.ceil(left):,} s." if left > 0 else ""

    def note_wait(self, reason: str, seconds: float) -> None:
        self._waiting = reason, time.monotonic() + seconds

    def check_may_download(self, name: str) -> None:
        if not self.may_download:
            self._miss = RemoteError(name, "it is not in the cache", "Reload to download it.")
            raise self._miss

    def raise_if_missed(self) -> None:
        """Call it before a result is kept, since a reader may have gone on without what was not in the cache."""
        if self._miss:
            raise self._miss

    def count(self, *, asked: int = 0, received: int = 0, used: int = 0) -> None:
        with self._lock:
            self.asked += asked
            self.received += received
            self.used += used

    def run(self, work: Callable[[], Result]) -> Result:
        token = _ACTIVITY.set(self)
        try:
            return work()
        finally:
            _ACTIVITY.reset(token)


_ACTIVITY: ContextVar[Activity] = ContextVar("activity")
_FAILURES: ContextVar[list[RemoteError] | None] = ContextVar("failures", default=None)


def current_activity() -> Activity:
    return _ACTIVITY.get(None) or Activity()


@contextmanager
def noting_failures() -> Iterator[list[RemoteError]]:
    """Collects what could not be fetched, even if a loader took it for damage and went on.

    A shard that is skipped for a time-out would renumber every later episode.
    """
    outer, failures = _FAILURES.get(), list[RemoteError]()
    token = _FAILURES.set(failures)
    try:
        yield failures
    finally:
        _FAILURES.reset(token)
        if outer is not None:
            outer += failures


@contextmanager
def fetching(name: str) -> Iterator[None]:
    """Notes a failure to fetch the file `name`, and does not wait for the same one twice."""
    failures = _FAILURES.get()
    if earlier := next((failure for failure in failures or () if failure.file == name), None):
        raise earlier
    try:
        yield
    except RemoteError as error:
        if failures is not None:
            failures.append(error)
        raise


class NotFetchedError(Exception):
    """A read would have to wait for a server, at a time when it must not. `fetch` brings at least so many bytes."""

    def __init__(self, place: tuple[str, int], fetch: Callable[[int], object]) -> None:
        super().__init__(place)
        self.place, self.fetch = place, fetch


MAY_WAIT: ContextVar[bool] = ContextVar("may wait", default=True)


def retry_until_cached(attempt: Callable[[], Result], nearby: int) -> Result:
    """Runs `attempt` again and again until all that it reads is in the cache, and waits only between the runs."""
    missed = set()
    while True:
        token = MAY_WAIT.set(False)
        try:
            return attempt()
        except NotFetchedError as error:
            miss = error
        finally:
            MAY_WAIT.reset(token)
        if miss.place in missed:  # it reads more than the cache holds
            return attempt()
        missed.add(miss.place)
        with fetching(miss.place[0]):
            miss.fetch(nearby)


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Maps `work` over the items in parallel threads, for work that mostly waits for a server."""
    items = list(items)
    if len(items) < 2:
        return list(map(work, items))
    pool = ThreadPoolExecutor(min(len(items), AT_ONCE))
    try:
        return [future.result() for future in [pool.submit(copy_context().run, work, item) for item in items]]
    finally:
        pool.shutdown(cancel_futures=True)
