"""The files that a server is making for its pages. They are held in memory, and only until they are fetched."""

import io
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from uuid import uuid4

from ...export.scene.request import CancelledError, Limits, Progress
from ...export.share import Making
from ...loaders.errors import DatasetError, failure_text
from ...loaders.limits import MB
from ...loaders.sources import Activity

OWN_LIMITS, SHARED_LIMITS = Limits(size=400 * MB), Limits(3000, 2e9, 100 * MB)
AT_ONCE, SHARED_AT_ONCE = 4, 2
ABANDONED_S = 90  # a tab that is out of sight may ask only once a minute


@dataclass(eq=False)
class Job:
    id: str = field(default_factory=lambda: uuid4().hex)
    progress: Progress = field(default_factory=Progress)
    content: memoryview | None = None
    failure: str | None = None
    asked_at: float = field(default_factory=time.monotonic)


class Jobs:
    def __init__(self, *, is_shared: bool) -> None:
        self.limits = SHARED_LIMITS if is_shared else OWN_LIMITS
        self._most = SHARED_AT_ONCE if is_shared else AT_ONCE
        self._places = threading.BoundedSemaphore(self._most)
        self._jobs: dict[str, Job] = {}

    def _take_place(self) -> None:
        if not self._places.acquire(timeout=1):
            raise DatasetError("This server", f"it is making {self._most} files already", "Try again in a moment.")

    @contextmanager
    def planning(self) -> Iterator[None]:
        self._take_place()
        try:
            yield
        finally:
            self._places.release()

    def start(self, prepare: Callable[[], Making]) -> Job:
        self._take_place()
        job = Job()
        self._jobs[job.id] = job
        threading.Thread(
            target=Activity(is_urgent=False).run, args=[lambda: self._run(job, prepare)], name="share", daemon=True
        ).start()
        return job

    def get(self, name: str) -> Job | None:
        if job := self._jobs.get(name):
            job.asked_at = time.monotonic()
        return job

    def _run(self, job: Job, prepare: Callable[[], Making]) -> None:
        """It keeps its place until its file has been let go, which bounds the memory too."""
        ended = job.progress.cancelled

        def end_if_abandoned() -> None:
            if time.monotonic() - job.asked_at > ABANDONED_S:
                ended.set()

        job.progress.on_step = end_if_abandoned
        try:
            prepare().write(file := io.BytesIO(), job.progress)
            job.content = file.getbuffer()
        except CancelledError:
            pass
        except Exception as error:  # noqa: BLE001 (it must not end in silence)
            job.failure = failure_text(error)
        while not ended.wait(1):
            end_if_abandoned()
        del self._jobs[job.id]
        self._places.release()
