"""Starts the processes of worker.py, and runs a query in one."""

import os
import queue
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
from cachetools import TTLCache

from ...loaders.errors import DatasetError
from ...loaders.limits import MB

MOST_SECONDS = 5.0
MOST_BYTES = 1000 * MB
MOST_WORKERS = 2
REFUSED_FOR_S = 60
OUT_OF_MEMORY = re.compile(r"Out of Memory|MemoryError|bad_alloc|alloc of size|Allocation failure")
# Arrow's own allocator and a pool of threads reserve address space, which would count against the limit.
ENVIRONMENT = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class QueryError(DatasetError):
    """An expression is mistaken, not allowed, or too costly."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__("The expression", cause, remedy)


class EngineError(Exception):
    """DuckDB refuses the query, in its own words."""


class _Worker:
    def __init__(self) -> None:
        command = [sys.executable, "-P", str(Path(__file__).with_name("worker.py")), str(MOST_BYTES)]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, bufsize=MB, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=os.environ | ENVIRONMENT
        )
        self._has_started = False

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, sql: str, table: pa.Table) -> pa.Table:
        if not self._has_started and self._exchange(None) is None:
            remedy = "Install episode-browser again, and check that `import duckdb` works."
            raise DatasetError("DuckDB", "it did not start", remedy)
        self._has_started, started = True, time.monotonic()
        answer = self._exchange(table.replace_schema_metadata({"sql": sql, "seconds": str(MOST_SECONDS)}))
        error = (answer.schema.metadata or {}).get(b"error", b"").decode() if answer is not None else ""
        if answer is None and time.monotonic() - started >= MOST_SECONDS:
            raise QueryError(f"it was stopped after {MOST_SECONDS:g} s", "Write a simpler one.")
        if answer is None or OUT_OF_MEMORY.search(error):
            self._end()
            raise QueryError(f"it was stopped, as it needs over {MOST_BYTES // MB:,} MB", "Write a simpler one.")
        if error:
            raise EngineError(error)
        return answer

    def _exchange(self, request: pa.Table | None) -> pa.Table | None:
        """Returns None if the process has ended."""
        assert self._process.stdin
        try:
            if request is not None:
                with pa.ipc.new_stream(self._process.stdin, request.schema) as stream:
                    stream.write_table(request)
                self._process.stdin.flush()
            return pa.ipc.open_stream(self._process.stdout).read_all()
        except BaseException as error:
            self._end()  # Half an answer must never be taken for the next query's.
            if isinstance(error, OSError | pa.ArrowException):
                return None
            raise

    def _end(self) -> None:
        self._process.kill()
        with suppress(OSError, ValueError):
            self._process.communicate()


_idle = queue.LifoQueue[_Worker | None]()
for _ in range(MOST_WORKERS):
    _idle.put(None)
# A page asks again whenever a scan advances, and would otherwise keep a core busy with what has been stopped.
_stopped: TTLCache[int, tuple[str, str]] = TTLCache(256, REFUSED_FOR_S)
_lock = threading.Lock()


def _alive(worker: _Worker | None) -> _Worker:
    return worker if worker and worker.is_alive else _Worker()


def warm_up() -> None:
    """Starts a process without waiting for it, so that the first query need not."""
    with suppress(queue.Empty):
        worker = _idle.get_nowait()
        try:
            worker = _alive(worker)
        finally:
            _idle.put(worker)


def run(sql: str, table: pa.Table | None = None) -> pa.Table:
    """The query calls the table `t`. Raises EngineError, or QueryError if it meets a limit."""
    with _lock:
        if earlier := _stopped.get(hash(sql)):
            raise QueryError(*earlier)
    worker = _idle.get()
    try:
        worker = _alive(worker)
        return worker.run(sql, pa.table({}) if table is None else table)
    except QueryError as error:
        with _lock:
            _stopped[hash(sql)] = error.cause, error.remedy
        raise
    finally:
        _idle.put(worker)
