"""What running the HDF5 library in a process of its own costs, beside the first release, which ran it in ours."""

import json
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from . import remote_data
from .figures import COMPARISON, Comparison, Row
from .peers import PROJECT
from .workshop import FIRST_RELEASE, Workshop

ROUNDS = 7
CASES = {label: remote_data.CASES[label] for label in ("ALOHA", "robomimic", "D4RL", "Minari")}
# It runs on both versions, so it uses only the public names.
TRIAL = """
import json, sys, time
from episode_browser import open_dataset
dataset, position, times = open_dataset(sys.argv[1]), int(sys.argv[2]), []
for _ in range(11):
    episode = dataset[position]
    for camera in episode.cameras.values():
        camera[0]
    times.append(time.monotonic())
    position = max(position - 1, 0)
for camera in episode.cameras.values():
    for frame in camera:
        pass
print(json.dumps([times[0], (times[-1] - times[0]) / 10, time.monotonic() - times[-1]]))
"""


def hdf5(shop: Workshop) -> Iterator[Row]:
    yield COMPARISON
    for label, (write, position, _) in CASES.items():
        folder = shop.made(f"remote-{write.__name__}", write)
        ours, theirs = trials = list[dict[str, float]](), list[dict[str, float]]()
        for _ in range(ROUNDS):
            for project, own in zip((PROJECT, shop.first_release()), trials, strict=True):
                own.append(_trial(shop, project, folder, position))
        for work in ours[0]:
            now, before = (statistics.median(trial[work] for trial in own) for own in (ours, theirs))
            if before > 0.001:  # else it has no camera
                yield Comparison(f"{label}: {work}", now, f"Commit {FIRST_RELEASE}", before).share(1.2)


def _trial(shop: Workshop, project: Path, folder: Path, position: int) -> dict[str, float]:
    started, printed = shop.peers.run([sys.executable, "-c", TRIAL, folder, position], project=project)
    shown, another, frames = json.loads(printed)
    seconds = {"new process to first frame": shown - started, "another episode": another, "every frame": frames}
    check = [sys.executable, "-m", "episode_browser", "check", folder, "--json"]
    check += ["--again"] if project == PROJECT else []  # the first release stores no scan
    started, _ = shop.peers.run(check, allowed_exits=(0, 1), project=project)
    return seconds | {"`check`": time.monotonic() - started}
