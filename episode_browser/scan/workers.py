"""The processes that a scan can run on."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec

from ..loaders import DatasetError, declare_threads_idle

MOST_PROCESSES = 32  # one process merges their reports, and cannot keep up with more


@dataclass(frozen=True)
class Workers:
    executor: Executor
    count: int


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_PROCESSES)


@contextmanager
def forked() -> Iterator[Workers | None]:
    """Workers that need no time to import, where forking is safe.

    Call it before any dataset is opened: a child would share the position of every open file.
    """
    if sys.platform != "linux" or core_count() == 1:
        yield None
        return
    with _processes(core_count(), "fork") as workers:
        workers.executor.submit(int)  # the first task starts them all
        declare_threads_idle()
        yield workers


def spawned(count: int) -> AbstractContextManager[Workers]:
    return _processes(count, "spawn")


@contextmanager
def _processes(count: int, method: str) -> Iterator[Workers]:
    pool = ProcessPoolExecutor(count, multiprocessing.get_context(method), _follow_parent)
    try:
        yield Workers(pool, count)
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leaves Ctrl-C to the parent, and ends when it does."""

    def end_with_it() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_it, daemon=True).start()
    declare_threads_idle()


@contextmanager
def cluster(scheduler: str) -> Iterator[Workers]:
    if find_spec("distributed") is None:
        raise DatasetError(scheduler, "a cluster needs the dask extra", "Install it with `pip install distributed`.")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        remedy = "Give the address that `dask scheduler` prints, such as tcp://head:8786."
        raise DatasetError(scheduler, "no Dask scheduler answers there", remedy) from error
    with client:
        yield Workers(client.get_executor(pure=False), max(sum(client.nthreads().values()), 4))
