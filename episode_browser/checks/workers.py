"""Runs `examine` over a dataset: in this process, on all cores, or on a Dask cluster."""

import multiprocessing
import os
import signal
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from uuid import uuid4

from ..links import Address
from ..loaders import Dataset, DatasetError, EditedError
from ..opening import open_dataset
from .examine import Report, examine
from .tally import Tally

WORTH_PROCESSES_S = 1.5  # each takes about half a second to start
BATCH_S, LARGEST_BATCH = 0.25, 64
REMOTE_WORKERS = 4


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
    return open_dataset(job.address.source, job.address.subset, job.address.split, job.address.revision)


def examine_batch(job: Job, episodes: dict[int, int], cutoff: float) -> list[Report]:
    """`episodes` maps positions to ids."""
    dataset = _opened(job)
    if len(dataset) != job.episodes or any(dataset.episode_ids[at] != number for at, number in episodes.items()):
        raise EditedError(dataset.location, "a worker finds other episodes here", "Check it again once it is complete.")
    return [examine(dataset, position, frames=job.frames, cutoff=cutoff) for position in episodes]


def scan(dataset: Dataset, address: Address, tally: Tally, *, frames: bool, scheduler: str | None) -> Iterator[None]:
    """Fills the tally, yielding as it advances. Raises DatasetError if some episodes cannot be looked at."""
    waiting, seconds = deque(range(len(dataset))), BATCH_S
    # Small datasets are done before a process could start. The first episode also pays for warming up.
    while waiting and not scheduler and (tally.scanned < 2 or seconds * len(waiting) < WORTH_PROCESSES_S):
        started = time.perf_counter()
        tally.add(examine(dataset, waiting.popleft(), frames=frames, cutoff=tally.cutoff))
        seconds = time.perf_counter() - started
        yield
    if not waiting:
        return
    job = Job(address, len(dataset), frames, uuid4().hex)
    with _cluster(scheduler) if scheduler else _cores(dataset) as (executor, workers):
        running: set[Future[list[Report]]] = set()
        size = min(max(round(BATCH_S / seconds), 1), LARGEST_BATCH) if not scheduler else 1 if frames else 8
        while waiting or running:
            while waiting and len(running) < 3 * workers:
                batch = [waiting.popleft() for _ in range(max(min(size, len(waiting) // workers), 1))]
                episodes = {position: dataset.episode_ids[position] for position in batch}
                running.add(executor.submit(examine_batch, job, episodes, tally.cutoff))
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for future in done:
                for report in _result(future, dataset):
                    tally.add(report)
            yield


def _result(future: Future[list[Report]], dataset: Dataset) -> list[Report]:
    error = future.exception()
    if type(error).__name__ in ("BrokenProcessPool", "KilledWorker"):
        remedy = "It may have run out of memory. Check again, without --frames if it happens twice."
        raise DatasetError(dataset.location, "a worker process died during the scan", remedy)
    return future.result()


@contextmanager
def _cores(dataset: Dataset) -> Iterator[tuple[Executor, int]]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = REMOTE_WORKERS if dataset.files.is_remote else cores  # more would only meet a server's rate limit
    # Not forked: a child would share the position of every open file.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, context, signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        yield pool, workers
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _cluster(scheduler: str) -> Iterator[tuple[Executor, int]]:
    if find_spec("distributed") is None:
        raise DatasetError(scheduler, "a cluster needs the dask extra", "Install it with `pip install distributed`.")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        remedy = "Give the address that `dask scheduler` prints, such as tcp://head:8786."
        raise DatasetError(scheduler, "no Dask scheduler answers there", remedy) from error
    with client:
        yield client.get_executor(pure=False), max(sum(client.nthreads().values()), 4)
