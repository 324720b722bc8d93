"""What the checks cost: looking at pictures, a very long episode, and comparing many episodes.

The memory for frames is the peak of checking one episode with its frames, less that of checking it without.
"""

import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import av

from episode_browser import open_dataset
from episode_browser.analysis.checks import Depth, check_episode
from episode_browser.analysis.insights_json import insights_of
from tests.support import lerobot, recordings

from .figures import COMPARISON, Comparison, Row
from .lerobot_data import Recording
from .processes import in_new_process, peak_from_now
from .workshop import Workshop

EPISODES, ROUNDS = 20, 3


def frames(shop: Workshop) -> Iterator[Row]:
    yield COMPARISON
    source = shop.lerobot(EPISODES)
    command, seconds = [sys.executable, "-m", "episode_browser", "check", source, "--frames", "--json", "--again"], []
    for _ in range(ROUNDS):
        started, printed = shop.peers.run(command, allowed_exits=(0, 1))
        seconds.append(time.monotonic() - started)
        assert json.loads(printed)["checked"]["black-camera"] == EPISODES
    cores = len(os.sched_getaffinity(0))
    work, decoding = f"`check --frames` of {EPISODES} episodes", in_new_process(_decoding, source) / cores
    yield Comparison(work, statistics.median(seconds), "PyAV decoding as many frames, on all cores", decoding).gain()

    folders = [shop.made(f"long-{steps}", partial(_write_long, steps=steps)) for steps in (100_000, 10_000)]
    long, short = (
        in_new_process(_peak, folder, True) - in_new_process(_peak, folder, False)  # noqa: FBT003
        for folder in folders
    )
    yield Comparison("Memory for the frames of 100,000 steps", long, "10,000", short, is_memory=True).gain()

    many, few = (in_new_process(_comparing, count) for count in (20_000, 2000))
    yield Comparison("Comparing 20,000 episodes, for findings and insights", many, "2,000", few).share(15)


def _decoding(source: Path) -> float:
    dataset, started = open_dataset(source), time.perf_counter()
    for path in source.rglob("*.mp4"):
        with av.open(path) as video:
            video.streams.video[0].thread_count = 1
            assert sum(1 for _ in islice(video.decode(video=0), dataset.total_steps)) == dataset.total_steps
    return time.perf_counter() - started


def _write_long(folder: Path, *, steps: int) -> None:
    recordings.write_teleoperated(folder, [recordings.teleoperated(0, steps=steps)], [lerobot.FRONT])


def _peak(folder: Path, with_frames: bool) -> float:  # noqa: FBT001
    dataset, peak = open_dataset(folder), peak_from_now(os.getpid())
    assert check_episode(
        dataset, 0, recordings.meanings_of(dataset), depth=Depth.FRAMES if with_frames else Depth.ROWS
    )[0].is_complete
    return peak()


def _comparing(count: int) -> float:
    dataset = recordings.Recordings([recordings.teleoperated(seed, steps=60) for seed in range(count)])
    results = recordings.check(dataset)
    started = time.perf_counter()
    assert insights_of(dataset, results.snapshot())["scanned"] == count
    return time.perf_counter() - started


def again(shop: Workshop) -> Iterator[Row]:
    yield COMPARISON
    before, after = (shop.stamped(Recording(count)) for count in (2000, 2001))
    first, second = [], []
    for _ in range(3):
        with tempfile.TemporaryDirectory(dir=before.parent) as scratch:
            folder = shutil.copytree(before, Path(scratch, "growing"), copy_function=os.link)
            check = [sys.executable, "-m", "episode_browser", "check", folder, "--json"]
            for own in first, second:
                started, printed = shop.peers.run(check, allowed_exits=(0, 1))
                own.append(time.monotonic() - started)
                assert json.loads(printed)["scanned"] == 2000 + (own is second)
                # As a recorder does it: new files, and new metadata.
                for file in (each.relative_to(after) for each in after.rglob("*") if each.is_file()):
                    if file.parts[0] == "meta" or not (folder / file).exists():
                        (folder / file).parent.mkdir(parents=True, exist_ok=True)
                        (folder / file).unlink(missing_ok=True)
                        shutil.copy(after / file, folder / file)
    work = "A second `check`, after one episode is added to 2,000"
    yield Comparison(work, statistics.median(second), "The first", statistics.median(first)).gain(10)
