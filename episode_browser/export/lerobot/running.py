"""Runs an export's jobs on threads, processes or a cluster."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar
from uuid import uuid4

from ...links import Address
from ...loaders.errors import DatasetError
from ...loaders.model import Dataset
from ...loaders.sources import Policy
from ...opening import open_under

Job = TypeVar("Job")
Result = TypeVar("Result")

LOOKING_S = 0.1


class CancelledError(Exception):
    """The export was cancelled, and has left nothing behind."""


class DatasetHandle:
    """The dataset itself in this process. Another process opens it anew, once."""

    def __init__(self, dataset: Dataset, policy: Policy) -> None:
        self._dataset: Dataset | None = dataset
        self._opening = Address.of(dataset), policy, uuid4().hex

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_dataset": None}

    def open(self) -> Dataset:
        return self._dataset or _opened(*self._opening)


@lru_cache(1)
def _opened(address: Address, policy: Policy, _export: str) -> Dataset:
    return open_under(policy, address)


@dataclass
class Runner:
    executor: Executor
    workers: int
    policy: Policy = field(default_factory=Policy)
    on_progress: Callable[[str, int, int], None] = lambda work, done, total: None
    """Is told what is being done, and to how many of how many episodes it has been."""
    cancelled: threading.Event = field(default_factory=threading.Event)

    def map(
        self, work: Callable[[Job], Result], jobs: Iterable[Job], on_failure: Callable[[], object] = tuple
    ) -> Generator[Result, None, None]:
        """In order, with few results waiting. If it ends early, it calls `on_failure` and waits for the jobs."""
        running: deque[Future[Result]] = deque()
        try:
            for job in jobs:
                running.append(self.executor.submit(work, job))
                if len(running) >= 2 * self.workers:
                    yield self._first(running)
            while running:
                yield self._first(running)
        finally:
            if running:
                on_failure()
                wait([future for future in running if not future.cancel()])

    def _first(self, running: deque[Future[Result]]) -> Result:
        while not self.cancelled.is_set():
            if wait([running[0]], LOOKING_S).done:
                try:
                    return running.popleft().result()
                except BrokenExecutor as error:
                    remedy = "It may have run out of memory. Nothing has been written."
                    raise DatasetError("The export", "a worker process died", remedy) from error
        raise CancelledError
