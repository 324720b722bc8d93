"""Times one piece of work in a new process. It runs in the peers' environments too, so it needs only Python."""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path


def run(*works: Callable[..., list[float]]) -> None:
    """The command line names a work and its arguments. A work returns numbers that show it read the right data.

    Of several folders, joined as in PATH, the last is timed and the others warm the process up.
    """
    name, folders, *numbers = sys.argv[1:]
    work = next(work for work in works if work.__name__ == name)
    *others, folder = folders.split(os.pathsep)
    for other in others:
        work(other, *map(int, numbers))
    started = time.perf_counter()
    answer = work(folder, *map(int, numbers))
    seconds = time.perf_counter() - started
    peak = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
    result = {"seconds": seconds, "finished": time.monotonic(), "megabytes": peak, "answer": list(map(float, answer))}
    print(json.dumps(result), flush=True)
    os._exit(0)  # `datasets` can crash at exit while its threads still read ahead
