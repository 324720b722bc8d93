"""Runs `examine` over a dataset: in this process, on all cores, or on a Dask cluster."""

import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from uuid import uuid4

from ..links import Address
from ..loaders import Dataset, DatasetError, EditedError, Policy
from ..opening import open_under
from .examine import Report, examine
from .tally import Tally
from .workers import Workers, core_count, spawned

WORTH_SPAWNING_S = 1.5  # each process takes about half a second to start
BATCH_S, LARGEST_BATCH = 0.1, 64
REMOTE_WORKERS = 4  # more would only meet a server's rate limit

Batch = tuple[list[Report], float]
"""With the seconds that they took."""


@dataclass(frozen=True)
class Job:
    """All that another process needs to examine the same episodes."""

    address: Address
    episodes: int
    frames: bool
    run: str
    """A cluster's workers outlive a scan, and the next must not use the dataset as it was."""


@lru_cache(1)
def _opened(job: Job) -> Dataset:
    return open_under(Policy(), job.address)


def examine_batch(job: Job, episodes: dict[int, int], cutoff: float) -> Batch:
    """`episodes` maps positions to ids."""
    dataset, started = _opened(job), time.perf_counter()
    if len(dataset) != job.episodes or any(dataset.episode_ids[at] != number for at, number in episodes.items()):
        raise EditedError(dataset.location, "a worker finds other episodes here", "Check it again once it is complete.")
    reports = [examine(dataset, position, frames=job.frames, cutoff=cutoff) for position in episodes]
    return reports, time.perf_counter() - started


def scan(dataset: Dataset, tally: Tally, *, frames: bool, workers: Workers | None = None) -> Iterator[None]:
    """Fills the tally, yielding as it advances. Raises DatasetError if some episodes cannot be looked at.

    Without `workers`, it starts processes if the work is worth it.
    """
    waiting, seconds = deque(range(len(dataset))), 0.0
    # The first episode also pays for warming up.
    while waiting and not workers and (tally.scanned < 2 or seconds * len(waiting) < WORTH_SPAWNING_S):
        started = time.perf_counter()
        tally.add(examine(dataset, waiting.popleft(), frames=frames, cutoff=tally.cutoff))
        seconds = time.perf_counter() - started
        yield
    if not waiting:
        return
    job, size = Job(Address.of(dataset), len(dataset), frames, uuid4().hex), 1
    running: set[Future[Batch]] = set()
    processes = REMOTE_WORKERS if dataset.files.is_remote else core_count()
    with nullcontext(workers) if workers else spawned(processes) as pool:
        while waiting or running:
            while waiting and len(running) < 2 * pool.count:
                batch = [waiting.popleft() for _ in range(max(min(size, len(waiting) // (2 * pool.count)), 1))]
                episodes = {position: dataset.episode_ids[position] for position in batch}
                running.add(pool.executor.submit(examine_batch, job, episodes, tally.cutoff))
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for future in done:
                reports, seconds = _result(future, dataset)
                size = min(round(BATCH_S * len(reports) / seconds), LARGEST_BATCH)
                for report in reports:
                    tally.add(report)
            yield


def _result(future: Future[Batch], dataset: Dataset) -> Batch:
    if type(future.exception()).__name__ in ("BrokenProcessPool", "KilledWorker"):
        remedy = "It may have run out of memory. Check again, without --frames if it happens twice."
        raise DatasetError(dataset.location, "a worker process died during the scan", remedy)
    return future.result()
