"""Questions to the table of episodes: a filter or an order on the page, and a condition over steps."""

import re
import statistics
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from playwright.sync_api import Page

from episode_browser import open_dataset
from episode_browser.curation.dataset import ReviewedDataset
from episode_browser.curation.selection import Selection
from episode_browser.curation.table import ask, table_of
from loaders.readers.steps import Array
from loaders.sources.memory_cache import clear_caches
from tests.support import lerobot
from tests.support.browser import button, filter_box

from .figures import COMPARISON, Comparison, Row
from .lerobot_data import JOINTS, Recording
from .processes import in_new_process
from .viewing import App, new_app
from .workshop import Workshop

TRIALS = 15
SCAN_MS = 1_800_000
FIELDS = ["action", "observation.state"]
TOP_ROW = "document.querySelector('.eb-list-body:not([inert]) .eb-canvas .eb-row a')?.textContent"


def filters(shop: Workshop) -> Iterator[Row]:
    """From the key or the click until the right episode heads the table. No question is asked twice."""
    yield COMPARISON
    with new_app() as app:
        lists = [_scanned_list(shop, app, count) for count in (50_000, 500)]
        for work, trial in ("A new filter", _time_a_filter), ("A new order", _time_an_order):
            seconds = [[trial(page, columns, turn) for page, columns in lists] for turn in range(TRIALS)]
            many, few = map(statistics.median, zip(*seconds, strict=True))
            yield Comparison(f"{work} of 50,000 scanned episodes, to the screen", many, "500", few).share(2)


def _scanned_list(shop: Workshop, app: App, count: int) -> tuple[Page, Array]:
    source = shop.made(f"short-{count}", partial(Recording(count, steps=30, cameras=0).write, scenes=[]))
    columns = np.random.default_rng(0).random((TRIALS, count))
    file = source.with_name(f"scores-{count}.parquet")
    pq.write_table(pa.table({"episode": range(count)} | {f"score{at}": each for at, each in enumerate(columns)}), file)
    shown = "".join(f"&column=score{at}" for at in range(TRIALS))
    page = app.page(f"{app.url}/dataset?source={source}&tab=episodes{shown}")
    page.get_by_text(re.compile("^Scanned")).wait_for()
    if button(page, "Scan all").is_visible():
        button(page, "Scan all").click()
    page.get_by_text(f"Scanned {count:,} of").wait_for(timeout=SCAN_MS)
    button(page, "Your columns…").click()
    page.locator("dialog input[type=file]").set_input_files(file)
    page.get_by_role("columnheader", name="score0").wait_for(state="attached")
    page.keyboard.press("Escape")
    page.wait_for_function(f"{TOP_ROW} === '0'")
    return page, columns


def _arm(page: Page, event: str, episode: int) -> None:
    page.bring_to_front()
    time.sleep(1.5)  # The page runs again in Streamlit after each question.
    page.evaluate(f"probe.arm('{event}', () => {TOP_ROW} === '{episode}')")


def _time_a_filter(page: Page, columns: Array, turn: int) -> float:
    """Half of the episodes match."""
    filter_box(page).fill(f"score{turn} > 0.5 and episode >= {10 * turn + 1} and mentions(task, 'cube')")
    _arm(page, "keydown", 10 * turn + 1 + int((columns[turn, 10 * turn + 1 :] > 0.5).argmax()))
    page.keyboard.press("Enter")
    return float(page.evaluate("probe.latency")) / 1000


def _time_an_order(page: Page, columns: Array, turn: int) -> float:
    if not turn:
        button(page, "Clear the filter").click()
    _arm(page, "click", int(columns[turn].argmax()))
    button(page, f"score{turn}").click()
    return float(page.evaluate("probe.latency")) / 1000


def conditions(shop: Workshop) -> Iterator[Row]:
    """A condition on one dimension of the action and one of the state, with empty caches and DuckDB running."""
    yield COMPARISON
    for layout, source in ("v3.0", shop.lerobot(2000)), ("v2.1", shop.made("v2-2000", _write_own_files)):
        ours, theirs = in_new_process(_time_a_condition, source)
        work = f"A condition over the steps of 2,000 LeRobot {layout} episodes"
        yield Comparison(work, ours, "pyarrow reading those columns", theirs).share(2)


def _write_own_files(folder: Path) -> None:
    lerobot.write_v2(folder, [221] * 2000, cameras=())
    random = np.random.default_rng(0)
    for name in FIELDS:
        lerobot.edit_feature(folder, name, shape=[JOINTS], names=None)
        for episode in range(2000):
            values = np.cumsum(random.standard_normal((221, JOINTS), np.float32), axis=0)
            lerobot.put_column(lerobot.v2_rows(folder, episode), name, values.tolist(), pa.list_(pa.float32()))


def _time_a_condition(source: Path) -> tuple[float, float]:
    reviewed, files = ReviewedDataset(open_dataset(source)), sorted(source.glob("data/*/*.parquet"))
    ours, theirs = [], []
    for turn in range(TRIALS):
        started = time.perf_counter()
        table = pq.read_table(files, columns=FIELDS)
        theirs.append(time.perf_counter() - started)
        action, state = (np.asarray(table[name].combine_chunks().flatten()).reshape(len(table), -1) for name in FIELDS)
        low, high = (round(float(np.median(each)) + turn / 10**4, 4) for each in (action[:, 0], state[:, 2]))
        when = f'"action[0]" > {low:.4f} and "observation.state[2]" < {high:.4f}'
        clear_caches()
        started = time.perf_counter()
        answer = ask(reviewed, table_of(reviewed), Selection(when=when), float("inf"))
        ours.append(time.perf_counter() - started)
        assert answer.spans is not None
        assert (np.diff(answer.spans) + 1).sum() == ((action[:, 0] > low) & (state[:, 2] < high)).sum() > 0
    return statistics.median(ours), statistics.median(theirs)
