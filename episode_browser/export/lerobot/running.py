"""Runs the parts of an export on threads, processes or a cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar
from uuid import uuid4

from ...analysis.scan.workers import has_died
from ...jobs import CancelledError, Job
from ...links import Address
from ...loaders.errors import DatasetError
from ...loaders.model import Dataset
from ...loaders.readers import DECODERS
from ...loaders.sources import Policy
from ...opening import open_under

Item = TypeVar("Item")
Result = TypeVar("Result")

POLL_S = 0.1


class DatasetHandle:
    """The dataset itself in this process. Another process opens it anew, once."""

    def __init__(self, dataset: Dataset, policy: Policy) -> None:
        self._dataset: Dataset | None = dataset
        self._opening = Address.of(dataset), policy, uuid4().hex

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_dataset": None}

    def open(self) -> Dataset:
        return self._dataset or _opened(*self._opening)

    def close_videos(self) -> None:
        """An export goes through its episodes in order, so a worker process has no use for the videos behind it."""
        if self._dataset is None:
            DECODERS.clear()


@lru_cache(1)
def _opened(address: Address, policy: Policy, _export: str) -> Dataset:
    return open_under(policy, address)


@dataclass
class Runner:
    executor: Executor
    workers: int
    job: Job
    policy: Policy = field(default_factory=Policy)

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], on_failure: Callable[[], object] = tuple
    ) -> Generator[Result, None, None]:
        """Yields the results in order. If it ends early, it calls `on_failure` and waits for the work under way."""
        running: deque[Future[Result]] = deque()
        try:
            for item in items:
                running.append(self.executor.submit(work, item))
                if len(running) >= 2 * self.workers:
                    yield self._first(running)
            while running:
                yield self._first(running)
        finally:
            if running:
                on_failure()
                wait([future for future in running if not future.cancel()])

    def _first(self, running: deque[Future[Result]]) -> Result:
        while not self.job.cancelled.is_set():
            if wait([running[0]], POLL_S).done:
                first = running.popleft()
                if has_died(error := first.exception()):
                    remedy = "It may have run out of memory. Nothing has been written."
                    raise DatasetError("The export", "a worker process died", remedy) from error
                return first.result()
        raise CancelledError
