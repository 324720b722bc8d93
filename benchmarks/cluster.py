"""A scan and an export on a Dask cluster of three worker processes, one of which is killed while it works.

The findings, and every byte that is exported, must equal those of a run on this machine alone.
"""

import hashlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from .figures import Row, duration
from .peers import PROJECT
from .workshop import Workshop

WORKERS, POLL_S = 3, 0.01
PRODUCT = [sys.executable, "-m", "episode_browser"]


def cluster(shop: Workshop) -> Iterator[Row]:
    """Raises if the results differ."""
    yield "Work on 200 episodes", "Alone", "On the cluster", "Killed", "Result"
    source = shop.lerobot(200)
    with tempfile.TemporaryDirectory(dir=source.parent) as scratch:
        folder = Path(scratch)
        check = [*PRODUCT, "check", source, "--json"]
        alone, expected = _run(check, folder / "cache-alone")
        seconds, found = _run_and_kill(check, folder / "cache", is_due=lambda tasks: tasks > 2 * WORKERS)
        _require_same("findings", json.loads(expected), json.loads(found))
        yield "`check`", duration(alone), duration(seconds), "In the middle of a batch", "The same findings"

        def is_writing_video(_tasks: int) -> bool:
            return len(list(folder.glob(".*/shards/*.mp4"))) >= WORKERS

        export = [*PRODUCT, "export", "--skip-decoding", source]
        alone, _ = _run([*export, folder / "alone"], folder / "cache-alone")
        seconds, _ = _run_and_kill([*export, folder / "together"], folder / "cache", is_due=is_writing_video)
        _require_same("exports", _contents(folder / "alone"), _contents(folder / "together"))
        if left := list(folder.glob(".*")):
            raise RuntimeError(f"The export left {left[0].name} behind.")
        yield "`export`", duration(alone), duration(seconds), "While it wrote a shard", "The same bytes"


def _run(command: Sequence[object], cache: Path, meanwhile: Callable[[], None] = lambda: None) -> tuple[float, str]:
    """Returns the seconds that it took, and what it printed."""
    started, variables = time.monotonic(), os.environ | {"EPISODE_BROWSER_CACHE": str(cache)}
    with tempfile.TemporaryFile("w+") as printed:
        with subprocess.Popen(list(map(str, command)), cwd=PROJECT, env=variables, stdout=printed) as process:
            while process.poll() is None:
                meanwhile()
                time.sleep(POLL_S)
        if process.returncode not in (0, 1):  # A check that finds something ends with 1.
            raise RuntimeError(f"{command} ended with {process.returncode}.")
        printed.seek(0)
        return time.monotonic() - started, printed.read()


def _run_and_kill(command: Sequence[object], cache: Path, is_due: Callable[[int], bool]) -> tuple[float, str]:
    """Kills a worker that is running a task, once `is_due` says so, given the number of tasks so far."""
    from distributed import LocalCluster

    killed: list[int] = []
    with LocalCluster(  # type: ignore[no-untyped-call]
        n_workers=WORKERS, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50
    ) as local:

        def kill_once() -> None:
            if not killed and is_due(local.scheduler.n_tasks):
                busy = [address for address, worker in dict(local.scheduler.workers).items() if worker.processing]
                killed.extend([nanny.pid for nanny in local.workers.values() if nanny.worker_address in busy][:1])
                for pid in killed:
                    os.kill(pid, signal.SIGKILL)

        result = _run([*command, "--scheduler", local.scheduler_address], cache, kill_once)
    if not killed:
        raise RuntimeError("The work ended before a worker could be killed.")
    return result


def _contents(root: Path) -> dict[str, object]:
    files = filter(Path.is_file, root.rglob("*"))
    return {str(path.relative_to(root)): hashlib.sha256(path.read_bytes()).digest() for path in files}


def _require_same(what: str, one: dict[str, object], other: dict[str, object]) -> None:
    if different := [key for key in one | other if one.get(key) != other.get(key)]:
        raise RuntimeError(f"The cluster's {what} differ in {', '.join(different)}.")
