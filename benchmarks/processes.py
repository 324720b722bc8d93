"""The memory and processor time of a process, as Linux reports them."""

import multiprocessing
import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")


def megabytes(pid: int, key: str = "VmRSS") -> float:
    return int(re.findall(rf"{key}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def peak_from_now(pid: int) -> Callable[[], float]:
    """Returns a function that gives the peak since now, in MB above the present size."""
    Path(f"/proc/{pid}/clear_refs").write_text("5")  # resets the peak
    before = megabytes(pid)
    return lambda: megabytes(pid, "VmHWM") - before


def processor_seconds(pid: int) -> float:
    return time.clock_gettime(~pid << 3 | 2)  # This is Linux's clock for a process. /proc counts in steps of 10 ms.


def in_new_process(function: Callable[..., Result], *arguments: object) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
