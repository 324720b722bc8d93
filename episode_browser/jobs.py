"""Long work that reports its progress and can be cancelled: a scan, an export, a clip or a slow read."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, TypeVar

from .diagnostics import report_failure
from .loaders.sources import Activity

Result = TypeVar("Result")

_log = logging.getLogger(__name__)


class CancelledError(Exception):
    """The job was cancelled, and has left nothing behind."""


@dataclass(eq=False)
class Job:
    """The work calls `begin` and `advance`. Any other thread may read the fields, and set `cancelled`.

    A server runs the work in the background with `start`. A command calls the work itself, and hands it the job.
    """

    name: str
    activity: Activity = field(default_factory=lambda: Activity(is_urgent=False))
    """It counts the job's downloads, which by default give way to those that a viewer is waiting for."""
    cancelled: threading.Event = field(default_factory=threading.Event)
    on_progress: Callable[[], object] = lambda: None
    phase: str = "Reading"
    done: int = 0
    total: int = 0
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    failure: str | None = None
    """The message for the user, once the state is "failed"."""
    ended: threading.Event = field(default_factory=threading.Event)

    def begin(self, phase: str, total: int) -> None:
        self.phase, self.done, self.total = phase, 0, total
        self.advance(0)

    def advance(self, count: int = 1) -> None:
        """Raises CancelledError if the job has been cancelled."""
        self.done += count
        self.on_progress()
        self.raise_if_cancelled()

    def raise_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise CancelledError

    def start(self, work: Callable[[], Result]) -> Future[Result]:
        """Runs the work in a thread of its own. A failure is recorded and logged, even if nobody reads the future."""
        return in_thread(self.name, partial(self._run, work))

    def _run(self, work: Callable[[], Result]) -> Result:
        started = time.monotonic()
        try:
            result = self.activity.run(work)
        except CancelledError:
            self.state = "cancelled"
            raise
        except Exception as error:
            self.failure = report_failure(f"The {self.name}", error)
            self.state = "failed"
            raise
        else:
            self.state = "done"
            return result
        finally:
            _log.info("The %s ended after %.2f s: %s", self.name, time.monotonic() - started, self.state)
            self.ended.set()


def in_thread(name: str, work: Callable[[], Result]) -> Future[Result]:
    """The thread is a daemon, so that one which is waiting out a rate limit does not keep the program from ending."""
    future = Future[Result]()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # noqa: BLE001 (raised again by whoever takes the result)
            future.set_exception(error)

    threading.Thread(target=run, name=name, daemon=True).start()
    return future
