"""The threads, processes and clusters that a scan can run on."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from ...jobs import in_thread
from ...loaders.errors import DatasetError, error_summary
from ...loaders.readers import declare_threads_idle
from ...loaders.sources import memory_budget, set_memory_budget

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Result = TypeVar("Result")

BACKGROUND_NICENESS = 19
MOST_PROCESSES = 32  # one process merges their reports, and cannot keep up with more
OBJECTS_PER_COLLECTION = 50_000
KEPT_BYTES = 16_000_000
ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Workers:
    executor: Executor
    count: int
    kind: Literal["threads", "processes", "cluster"] = "processes"

    @property
    def most_running(self) -> int:
        """Batches. A process has its next one at hand while it works."""
        return self.count if self.kind == "threads" else 2 * self.count


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_PROCESSES)


@contextmanager
def forked() -> Iterator[Workers | None]:
    """Workers that need no time to import, where forking is safe.

    Call it before any dataset is opened: a child would share the position of every open file.
    """
    pool = None
    _collect_seldom()
    if sys.platform == "linux" and core_count() > 1:
        with suppress(OSError):  # Its locks are files, for which there may be no room.
            context = multiprocessing.get_context("fork")
            pool = ProcessPoolExecutor(core_count(), context, _prepare, (os.getpid(), core_count()))
    if pool is None:
        yield None
        return
    try:
        pool.submit(int)  # the first task starts them all
        declare_threads_idle()
        yield Workers(pool, core_count())
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def spawned(count: int, *, in_background: bool = False) -> Iterator[Workers]:
    """Processes `in_background` run at the lowest priority."""
    import loky  # the standard library's would import `__main__`, which under Streamlit is a page

    _mend_path()
    arguments = os.getpid(), count, BACKGROUND_NICENESS if in_background else 0
    try:
        pool = loky.ProcessPoolExecutor(count, initializer=_prepare, initargs=arguments, env=ENVIRONMENT)
    except OSError as error:
        cause = f"they cannot be started ({error_summary(error)})"
        raise DatasetError("The worker processes", cause, "Free some space in /dev/shm, and try again.") from error
    try:
        yield Workers(pool, count)
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def apart(work: Callable[..., None], *arguments: object) -> Iterator["Connection"]:
    """Runs `work(send, *arguments)` in a process of the lowest priority, and gives the end that receives."""
    from loky.backend.process import LokyProcess

    _mend_path()
    receiving, sending = multiprocessing.Pipe(duplex=False)
    given = sending, os.getpid(), BACKGROUND_NICENESS, work, *arguments
    process = LokyProcess(target=_work_apart, args=given, daemon=True, env=ENVIRONMENT)
    with receiving:
        with sending:
            in_thread("start", partial(_start_deaf, process)).result()
        try:
            yield receiving
        finally:
            process.terminate()
            process.join()


def _start_deaf(process: Any) -> None:
    """The process inherits this thread's mask, so that Ctrl-C cannot reach it even while it imports."""
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    process.start()


def _work_apart(
    sending: "Connection", parent: int, niceness: int, work: Callable[..., None], *arguments: object
) -> None:
    _prepare(parent, 2)
    if sys.platform == "linux":
        # Linux shares the processor among sessions first, so only a session of its own gives way to other terminals.
        with suppress(OSError):
            os.setsid()
            Path("/proc/self/autogroup").write_text(str(niceness), encoding="ascii")
    lower_priority(niceness)
    with suppress(BrokenPipeError):
        work(sending.send, *arguments)


def lower_priority(niceness: int) -> None:
    """Linux keeps a priority for each thread, and derives that of its reads from it."""
    if hasattr(os, "setpriority"):
        for thread in map(int, os.listdir("/proc/self/task")) if sys.platform == "linux" else [0]:
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, thread, niceness)


def _mend_path() -> None:
    """Streamlit puts this package's own folder on the path, where a worker would find the wrong `loaders`."""
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != Path(__file__).resolve().parents[2]]


def _collect_seldom() -> None:
    """A scan makes millions of objects and hardly any cycles, and looking for those would take a tenth of its time."""
    gc.freeze()
    gc.set_threshold(OBJECTS_PER_COLLECTION)


def _prepare(parent: int, count: int, niceness: int = 0) -> None:
    """Takes a share of the memory budget, leaves Ctrl-C to the parent, and ends when that does."""

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    _collect_seldom()
    # Once glibc has freed a block this large, it reuses the memory of smaller arrays, and spares the system.
    bytes(KEPT_BYTES)
    set_memory_budget(f"{max(memory_budget() // count // 10**6, 100)}MB")
    if hasattr(os, "nice"):
        os.nice(niceness)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    declare_threads_idle()


class _Threads(Executor):
    """Gives each task a thread in the caller's context, so that its downloads count towards the caller's job."""

    def submit(self, work: Callable[..., Result], /, *arguments: Any, **options: Any) -> Future[Result]:
        return in_thread("fetch", partial(copy_context().run, work, *arguments, **options))


def threads(count: int) -> Workers:
    return Workers(_Threads(), count, "threads")


def has_died(error: BaseException | None) -> bool:
    """Whether a task failed because its worker is gone."""
    distributed = sys.modules.get("distributed")
    return isinstance(error, BrokenExecutor) or bool(distributed and isinstance(error, distributed.KilledWorker))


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
        yield Workers(client.get_executor(pure=False), max(sum(client.nthreads().values()), 4), "cluster")
