"""The files that a server is making for its pages. They are held in memory, and only until they are fetched."""

import io
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from uuid import uuid4

from ...export.scene.options import Limits
from ...export.share import SharedFile
from ...jobs import Job, in_thread
from ...loaders.errors import DatasetError
from ...loaders.limits import MB

OWN_LIMITS, SHARED_LIMITS = Limits(size=400 * MB), Limits(3000, 2e9, 100 * MB)
AT_ONCE, SHARED_AT_ONCE = 4, 2
ABANDONED_S = 90  # a tab that is out of sight may ask only once a minute


@dataclass(eq=False)
class ClipJob(Job):
    id: str = field(default_factory=lambda: uuid4().hex)
    content: memoryview | None = None
    notes: list[str] = field(default_factory=list)
    asked_at: float = field(default_factory=time.monotonic)

    def advance(self, count: int = 1) -> None:
        self.cancel_if_abandoned()
        super().advance(count)

    def cancel_if_abandoned(self) -> None:
        if time.monotonic() - self.asked_at > ABANDONED_S:
            self.cancelled.set()


class ClipJobs:
    def __init__(self, *, is_shared: bool) -> None:
        self.limits = SHARED_LIMITS if is_shared else OWN_LIMITS
        self._most = SHARED_AT_ONCE if is_shared else AT_ONCE
        self._slots = threading.BoundedSemaphore(self._most)
        self._jobs: dict[str, ClipJob] = {}

    def _take_slot(self) -> None:
        if not self._slots.acquire(timeout=1):
            raise DatasetError("This server", f"it is making {self._most} files already", "Try again in a moment.")

    @contextmanager
    def planning(self) -> Iterator[None]:
        self._take_slot()
        try:
            yield
        finally:
            self._slots.release()

    def start(self, prepare: Callable[[], SharedFile]) -> ClipJob:
        """The job keeps its slot until its page lets the file go, which bounds the memory too."""
        self._take_slot()
        job = ClipJob("clip")
        self._jobs[job.id] = job

        def write() -> None:
            file = io.BytesIO()
            job.notes = prepare().write(file, job)
            job.content = file.getbuffer()

        def release() -> None:
            job.ended.wait()
            while not job.cancelled.wait(1):
                job.cancel_if_abandoned()
            del self._jobs[job.id]
            self._slots.release()

        job.start(write)
        in_thread("clip", release)
        return job

    def get(self, name: str) -> ClipJob | None:
        if job := self._jobs.get(name):
            job.asked_at = time.monotonic()
        return job
