"""The scan's memory as a dataset grows, and the table of episodes at 600,000 rows."""

import gc
import os
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from episode_browser import Dataset, library, open_dataset
from episode_browser.checks import Tally, examine, judge
from episode_browser.links import Address
from episode_browser.overview import Selection, state, survey_of
from tests.support import lerobot

from .figures import Row, duration, size
from .processes import in_new_process, peak_from_now
from .workshop import Workshop

TABLE_ROWS, TASKS = 600_000, 20_000
SELECTIONS = {
    "The first page of its table": Selection(),
    "Sorted by length": Selection(sort="-length"),
    "Filtered by task, length and review": Selection("object 77", "100-500", review="none", sort="task"),
}


def scan(shop: Workshop) -> Iterator[Row]:
    yield "Episodes", "Kept by the scan", "Peak extra memory", "Time on one core"
    for episodes in 200, 2000:
        folder = shop.lerobot(episodes)
        kept, (peak, seconds) = in_new_process(_kept, folder), in_new_process(_cost, folder)
        yield f"{episodes:,}", f"{kept:.1f} MB", size(peak), duration(seconds)


def _scanned(dataset: Dataset) -> Tally:
    tally = Tally(dataset)
    for position in range(len(dataset)):
        tally.add(examine(dataset, position, cutoff=tally.cutoff))
    judge(dataset, tally)
    return tally


def _kept(folder: Path) -> float:
    dataset = open_dataset(folder)
    tracemalloc.start()
    tally = _scanned(dataset)
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    del tally
    gc.collect()
    return (held - tracemalloc.get_traced_memory()[0]) / 1e6


def _cost(folder: Path) -> tuple[float, float]:
    examine(dataset := open_dataset(folder), 0)
    peak, started = peak_from_now(os.getpid()), time.perf_counter()
    _scanned(dataset)
    return peak(), time.perf_counter() - started


def table(shop: Workshop) -> Iterator[Row]:
    yield "Work", "Time"
    yield from in_new_process(_time_the_table, shop.made("long-list", _write_long_list))


def _write_long_list(folder: Path) -> None:
    lerobot.write_v3(folder, [5], cameras=())
    random = np.random.default_rng(0)
    tasks = [[f"Put object {number} in the bowl"] for number in random.integers(0, TASKS, TABLE_ROWS)]
    listing = {"episode_index": np.arange(TABLE_ROWS), "length": random.integers(20, 900, TABLE_ROWS), "tasks": tasks}
    lerobot.write_table(lerobot.v3_listing(folder), [pa.table(listing)])
    lerobot.edit_info(folder, total_episodes=TABLE_ROWS)


def _time_the_table(folder: Path) -> list[Row]:
    started = time.perf_counter()
    survey = survey_of(address := Address(str(folder)), library.dataset_at(address))
    rows: list[Row] = [(f"Open {TABLE_ROWS:,} episodes with {TASKS:,} tasks", duration(time.perf_counter() - started))]
    for name, selection in SELECTIONS.items():
        started = time.perf_counter()
        assert state.page_of_episodes(survey, selection, 1)["matching"]
        rows.append((name, duration(time.perf_counter() - started)))
    return rows
