"""The scan's memory as a dataset grows, and the table of episodes at 600,000 rows. See docs/performance.md."""

import gc
import os
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pyarrow as pa

from episode_browser import library, open_dataset
from episode_browser.checks import Tally, examine, judge
from episode_browser.links import Address
from episode_browser.overview import Selection, state, survey_of
from tests.support import lerobot
from tests.support.recordings import arm

from .memory import in_new_process, start_measuring

STEPS, COPIES, TABLE_ROWS = 220, 5, 600_000


def write_dataset(folder: Path, episodes: int) -> None:
    """One data file for every 100 episodes, with 25 dimensions of action and of state."""
    lerobot.write_v3(folder, [STEPS] * episodes, cameras=(), per_file={"data": 100})
    lerobot.edit_info(folder, features={})
    for file in range(episodes // 100):
        tables = []
        for episode in range(100 * file, 100 * file + 100):
            table, parts = lerobot.rows_of(episode, STEPS), [arm(COPIES * episode + n, STEPS) for n in range(COPIES)]
            for index, name in enumerate(["action", "state"]):
                values = np.hstack([part[name] for part in parts])
                table = table.set_column(index, name, pa.FixedSizeListArray.from_arrays(values.ravel(), 5 * COPIES))
            tables.append(table)
        lerobot.write_table(lerobot.v3_rows(folder, file), tables)


def scan(folder: Path, *, traced: bool) -> tuple[float, float]:
    """The MB that the tally keeps if `traced`, else the process's peak; and the seconds."""
    dataset = open_dataset(folder)
    examine(dataset, 0)
    peak, started = start_measuring(os.getpid()), time.perf_counter()
    if traced:
        tracemalloc.start()
    tally = Tally(dataset)
    for position in range(len(dataset)):
        tally.add(examine(dataset, position, cutoff=tally.cutoff))
    judge(dataset, tally)
    seconds, held = time.perf_counter() - started, tracemalloc.get_traced_memory()[0]
    del tally
    gc.collect()
    return (held - tracemalloc.get_traced_memory()[0]) / 1e6 if traced else peak(), seconds


def peak_of_scan(folder: Path) -> tuple[float, float]:
    return scan(folder, traced=False)


def time_the_table(folder: Path) -> None:
    lerobot.write_v3(folder, [5], cameras=())
    random = np.random.default_rng(0)
    tasks = [[f"Put object {number} in the bowl"] for number in random.integers(0, 20_000, TABLE_ROWS)]
    listing = {"episode_index": np.arange(TABLE_ROWS), "length": random.integers(20, 900, TABLE_ROWS), "tasks": tasks}
    lerobot.write_table(lerobot.v3_listing(folder), [pa.table(listing)])
    lerobot.edit_info(folder, total_episodes=TABLE_ROWS)
    started = time.perf_counter()
    survey = survey_of(address := Address(str(folder)), library.dataset_at(address))
    print(f"{TABLE_ROWS:,} episodes: opened and listed in {time.perf_counter() - started:.1f} s")
    for selection in (
        Selection(),
        Selection(sort="-length"),
        Selection("object 77", "100-500", review="none", sort="task"),
    ):
        started = time.perf_counter()
        matching = state.page_of_episodes(survey, selection, 9)["matching"]
        print(f"  {selection.query()}: {matching:,} match, {1000 * (time.perf_counter() - started):.0f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EPISODE_BROWSER_DATA"] = scratch
        for episodes in 200, 1000, 2000:
            write_dataset(folder := Path(scratch, str(episodes)), episodes)
            (kept, _), (peak, seconds) = scan(folder, traced=True), in_new_process(peak_of_scan, folder)
            print(f"{episodes:,} episodes: keeps {kept:.2f} MB, peak {peak:.0f} MB extra, {seconds:.1f} s on one core")
        time_the_table(Path(scratch, "table"))


if __name__ == "__main__":
    main()
