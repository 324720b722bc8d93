"""The scan's memory as a dataset grows, and ways of storing one that must not slow it."""

import gc
import os
import statistics
import sys
import time
import timeit
import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from episode_browser import Dataset, open_dataset
from episode_browser.analysis.checks import check_episode
from episode_browser.analysis.scan import Depth, Scanner, ScanResults
from episode_browser.analysis.scan.store import stored_bytes
from episode_browser.links import Address
from episode_browser.server.state import Workspace
from episode_browser.settings import Settings
from tests.support import hdf5, lerobot, recordings

from .figures import COMPARISON, Comparison, Row, duration, size
from .processes import in_new_process, peak_from_now
from .workshop import Workshop


def scan(shop: Workshop) -> Iterator[Row]:
    yield "Episodes", "Kept by the scan", "Peak extra memory", "Time on one core", "Stored"
    for episodes in 200, 2000:
        folder = shop.lerobot(episodes)
        stored_bytes(clear=True)
        kept, (peak, seconds) = in_new_process(_kept, folder), in_new_process(_cost, folder)
        yield f"{episodes:,}", f"{kept:.1f} MB", size(peak), duration(seconds), size(stored_bytes() / 1e6)


def _scanned(dataset: Dataset) -> ScanResults:
    scanner = Scanner(dataset)
    scanner.store.forget()
    list(scanner.scan_all(Depth.ROWS))
    scanner.results.snapshot()
    return scanner.results


def _kept(folder: Path) -> float:
    dataset = open_dataset(folder)
    tracemalloc.start()
    results = _scanned(dataset)
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    del results
    gc.collect()
    return (held - tracemalloc.get_traced_memory()[0]) / 1e6


def _cost(folder: Path) -> tuple[float, float]:
    dataset = open_dataset(folder)
    check_episode(dataset, 0, recordings.meanings_of(dataset))
    peak, started = peak_from_now(os.getpid()), time.perf_counter()
    _scanned(dataset)
    return peak(), time.perf_counter() - started


def layouts(shop: Workshop) -> Iterator[Row]:
    """Ways of storing a dataset that must not cost much more than the usual one."""
    yield COMPARISON
    folders = [shop.made(f"rows-{name}", partial(_write_rows, is_one_group=name == "one")) for name in ("one", "many")]
    seconds: list[list[float]] = [[], []]
    for _ in range(5):
        for folder, own in zip(folders, seconds, strict=True):
            before = sum(os.times()[2:4])
            shop.peers.run(
                [sys.executable, "-m", "episode_browser", "check", folder, "--json", "--again"], allowed_exits=(0, 1)
            )
            own.append(sum(os.times()[2:4]) - before)
    one, many = map(statistics.median, seconds)
    yield Comparison("Processor time to `check` 1,000 episodes in one row group", one, "A group each", many).share(1.3)
    many, few = (
        in_new_process(_time_a_poll, shop.made(f"aloha-{count}", partial(_write_files, count=count)))
        for count in (20_000, 2000)
    )
    yield Comparison("Asking whether 20,000 ALOHA files have changed", many, "2,000", few).share(2)


def _write_rows(folder: Path, *, is_one_group: bool) -> None:
    lerobot.write_v3(folder, [220] * 1000, cameras=(), per_file={"data": 1000})
    path, random = lerobot.v3_rows(folder, 0), np.random.default_rng(0)
    for name in "action", "observation.state":
        values = np.cumsum(random.standard_normal((220_000, 26), np.float32), axis=0)
        lerobot.put_column(path, name, pa.FixedSizeListArray.from_arrays(values.ravel(), 26))
        lerobot.edit_feature(folder, name, shape=[26], names=None)
    pq.write_table(pq.read_table(path), path, row_group_size=10**6 if is_one_group else 220)


def _write_files(folder: Path, *, count: int) -> None:
    first = hdf5.write_aloha(folder, [0]) / "episode_0.hdf5"
    for number in range(1, count):
        (folder / f"episode_{number}.hdf5").hardlink_to(first)
    time.sleep(3)  # a folder that has just changed is listed again


def _time_a_poll(folder: Path) -> float:
    datasets, address = Workspace(Settings()).datasets, Address(str(folder))
    datasets.at(address)
    return statistics.median(timeit.repeat(lambda: datasets.at(address), number=1, repeat=21))
