"""Time and memory at ten and a hundred times the size."""

import random
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Page

from episode_browser.settings import SAMPLE_SOURCE

from .figures import Row, duration, size, times, verdict
from .player import LONG
from .processes import megabytes
from .viewing import App, new_app, seconds_to_jump, seconds_to_next_step
from .workshop import Workshop

Measures = dict[str, float]
"""Seconds, or megabytes where the name speaks of memory."""


def episodes(shop: Workshop) -> Iterator[Row]:
    counts = 200, 2000, 20_000
    yield from _growth([f"{count:,} episodes" for count in counts], [_of_dataset(shop, count) for count in counts])


def steps(shop: Workshop) -> Iterator[Row]:
    counts = 3000, 30_000
    sources = [shop.stamped(replace(LONG, steps=count)) for count in counts]
    yield from _growth([f"{count:,} steps" for count in counts], list(map(_of_episode, sources)))


def _growth(sizes: Sequence[str], measures: Sequence[Measures]) -> Iterator[Row]:
    yield "Measure", *sizes, "Last growth", "Target"
    for name in measures[0]:
        values = [each[name] for each in measures]
        growths = [after / before for before, after in pairwise(values)]
        cells = map(size if "memory" in name else duration, values)
        yield name, *cells, times(growths[-1]), verdict("at most 10×", is_met=max(growths) <= 10)


def _warm_up(app: App) -> None:
    """The first page pays for the server's imports, whatever the data."""
    page = app.page(f"{app.url}/episode?source={SAMPLE_SOURCE}")
    page.wait_for_selector("[data-plot-drawn]")
    page.context.close()


def _seconds_until(page: Page, selector: str, started: float) -> float:
    page.wait_for_selector(selector)
    return time.monotonic() - started


def _memories(app: App) -> Measures:
    return {"The server's peak memory": megabytes(app.pid, "VmHWM"), "The browser's memory": app.browser_megabytes()}


def _of_dataset(shop: Workshop, count: int) -> Measures:
    source, found = shop.lerobot(count), {}
    trial = [sys.executable, "-m", "benchmarks.trials.ours", "lerobot_signals", source, count - 63]
    opened = [shop.peers.trial(trial) for _ in range(5)]
    found["Open it and read one episode's signals"] = statistics.median(result["seconds"] for result in opened)
    found["That process's memory"] = opened[0]["megabytes"]
    started, _ = shop.peers.run([sys.executable, "-m", "episode_browser", "check", source, "--again"])
    found["`check`"] = time.monotonic() - started
    with new_app() as app:
        _warm_up(app)
        started, page = time.monotonic(), app.episode(source, count - 63)
        found["A link in a new browser, to first frame"] = time.monotonic() - started
        started = time.monotonic()
        page.goto(f"{app.url}/dataset?{urlencode({'source': source, 'tab': 'episodes'})}")
        found["The Dataset page, to its list of episodes"] = _seconds_until(page, ".eb a[href*='episode=1']", started)
        page.goto(f"{app.url}/dataset?{urlencode({'source': source})}")
        page.wait_for_selector(".eb-verdict h2")
        time.sleep(20)  # for the scan that the page starts
        found |= _memories(app)
    return found


def _of_episode(source: Path) -> Measures:
    pauses, found = random.Random(0), {}
    with new_app() as app:
        _warm_up(app)
        started, page = time.monotonic(), app.episode(source)
        found["A link in a new browser, to first frame"] = time.monotonic() - started
        found["To the first plot"] = _seconds_until(page, "[data-plot-drawn]", started)
        time.sleep(10)
        found["Key press to pixels"] = statistics.median(seconds_to_next_step(page, pauses) for _ in range(21))
        jumps = [seconds_to_jump(page, pauses, tenth / 10) for tenth in (9, 5, 2, 7, 4, 8, 1, 6, 3)]
        found["A jump along the timeline"] = statistics.median(jumps)
        page.keyboard.press("Space")
        time.sleep(30)
        found |= _memories(app)
    return found
