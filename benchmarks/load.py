"""Ten viewers who play different episodes."""

import io
import os
import statistics
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

from PIL import Image

from episode_browser.api.player import PICTURE, RECORD_HEADER
from tests.support.browser import episode_url
from tests.support.stamps import BITS, read_stamp

from .bare_tab import BareTab
from .figures import Row, duration, size, times, verdict
from .lerobot_data import FPS, LONGEST_CLIP, SIZE, STAMP_ROWS, Recording
from .processes import megabytes, processor_seconds
from .viewing import App, new_app
from .workshop import Workshop

VIEWERS, MINUTES, SAMPLES_A_MINUTE = 10, 5, 10
RECORDING = Recording(VIEWERS, 4500, per_video=VIEWERS)  # longer than a tab's buffer, so the server never rests
BATCH = 30


def viewers(shop: Workshop) -> Iterator[Row]:
    return _in_tabs(shop, VIEWERS)


def one_viewer(shop: Workshop) -> Iterator[Row]:
    """At full speed, which fills the tab's buffer early enough to show what comes after."""
    return _in_tabs(shop, 1)


def _in_tabs(shop: Workshop, count: int) -> Iterator[Row]:
    """Their browser shares the server's processor."""
    source = shop.stamped(RECORDING)
    with new_app() as app:
        tabs = [_tab_at(app, episode_url(app.url, source, episode=n, loop=1), n) for n in range(count)]
        for tab in tabs:
            tab.press_space()
        before = [tab.evaluate("probe.counts.shown") for tab in tabs]
        started, busy, samples = time.monotonic(), processor_seconds(app.pid), []
        for number in _ticks():
            pause = _seconds_to_pause(tabs[number % count])
            samples.append((pause, _seconds_to_answer(app), megabytes(app.pid), app.browser_megabytes()))
        counts = [tab.evaluate("probe.counts") for tab in tabs]
        seconds, busy = time.monotonic() - started, processor_seconds(app.pid) - busy
        errors = [text for tab in tabs for text in tab.evaluate("probe.errors()")]
    pauses, answers, server, browser = zip(*samples, strict=True)
    shown = [each["shown"] - first for each, first in zip(counts, before, strict=True)]
    yield from _playback_rows(shown, sum(each["wrong"] for each in counts), seconds, busy)
    yield "Errors", "; ".join(errors[:3]) or "0", verdict("none", is_met=not errors)
    yield _latency_row("Space to a paused page", pauses)
    yield _latency_row("A request to the server", answers)
    yield _memory_row("The server's memory", server)
    yield _memory_row("The browser's memory", browser)


def distant_viewers(shop: Workshop) -> Iterator[Row]:
    """As if their browsers ran elsewhere: each asks for every frame, at the size that a real page asks for."""
    source = shop.stamped(RECORDING)
    with new_app() as app, ThreadPoolExecutor(VIEWERS) as pool:
        urls = [_frame_urls(app, episode_url(app.url, source, episode=episode)) for episode in range(VIEWERS)]
        started, busy = time.monotonic(), processor_seconds(app.pid)
        playing = [pool.submit(_play, own, episode, started) for episode, own in enumerate(urls)]
        answers, server = zip(*[(_seconds_to_answer(app), megabytes(app.pid)) for _ in _ticks()], strict=True)
        shown, wrong = zip(*(each.result() for each in playing), strict=True)
        seconds, busy = time.monotonic() - started, processor_seconds(app.pid) - busy
    yield from _playback_rows(shown, sum(wrong), seconds, busy)
    yield _latency_row("A request to the server", answers)
    yield _memory_row("The server's memory", server)


def _ticks() -> Iterator[int]:
    started = time.monotonic()
    for number in range(MINUTES * SAMPLES_A_MINUTE):
        time.sleep(max(started + 60 * (number + 1) / SAMPLES_A_MINUTE - time.monotonic(), 0))
        yield number


def _tab_at(app: App, url: str, episode: int) -> BareTab:
    tab = BareTab(app.browser, url)
    tab.wait_for(f"window.probe?.shows({episode}) && !!document.querySelector('[data-plot-drawn]')")
    tab.evaluate(f"void probe.audit({episode})")
    return tab


def _seconds_to_pause(tab: BareTab) -> float:
    tab.evaluate("probe.arm('keydown', () => document.querySelector('.eb-play').ariaLabel === 'Play')")
    tab.press_space()
    latency = tab.evaluate("probe.latency")
    tab.press_space()
    return float(latency) / 1000


def _seconds_to_answer(app: App) -> float:
    started = time.monotonic()
    urlopen(f"{app.url}/_stcore/health").close()
    return time.monotonic() - started


def _frame_urls(app: App, url: str) -> list[str]:
    """For each camera, what the page asks for, but for the steps."""
    page, urls = app.page("about:blank"), {}
    page.on("request", lambda request: "?height=" in request.url and urls.update([request.url.split("?")]))
    page.goto(url)
    page.wait_for_selector("[data-plot-drawn]")
    page.context.close()
    assert [path.split("/")[-2] for path in urls] == ["frames"] * RECORDING.cameras
    return [f"{path}?{query.partition('steps=')[0]}" for path, query in urls.items()]


def _play(urls: Sequence[str], episode: int, started: float) -> tuple[int, int]:
    """How many steps arrived, and how many frames were another's."""
    played = wrong = 0
    while time.monotonic() < started + 60 * MINUTES:
        steps = [(played + offset) % RECORDING.steps for offset in range(BATCH)]
        for url in urls:
            with urlopen(f"{url}steps={','.join(map(str, steps))}") as response:
                for step in steps:
                    label, kind, length = RECORD_HEADER.unpack(response.read(RECORD_HEADER.size))
                    assert (label, kind) == (step, PICTURE)
                    wrong += _stamp_of(response.read(length)) != (episode, step % LONGEST_CLIP)
        played += BATCH
        time.sleep(max(started + played / FPS - time.monotonic(), 0))
    return played, wrong


def _stamp_of(jpeg: bytes) -> tuple[int, ...]:
    with Image.open(io.BytesIO(jpeg)) as picture:
        picture.draft("L", (picture.width // 4, picture.height // 4))
        strip = 0, 0, picture.width, picture.height * STAMP_ROWS / SIZE[1]
        return read_stamp(picture.resize((BITS, 2), Image.Resampling.NEAREST, strip))


def _playback_rows(shown: Sequence[int], wrong: int, seconds: float, busy: float) -> Iterable[Row]:
    yield "Measure", "Result", "Target"
    yield f"Frames a second for each viewer, of {FPS}", f"{min(shown) / seconds:.1f} to {max(shown) / seconds:.1f}", ""
    yield "The server's share of the processor", f"{busy / seconds / len(os.sched_getaffinity(0)):.0%}", ""
    yield "Wrong frames", f"{wrong} in {sum(shown):,} steps", verdict("none", is_met=not wrong)


def _latency_row(name: str, seconds: Sequence[float]) -> Row:
    return name, f"median {duration(statistics.median(seconds))}, worst {duration(max(seconds))}", ""


def _memory_row(name: str, values: Sequence[float]) -> Row:
    minutes = [statistics.median(values[at : at + SAMPLES_A_MINUTE]) for at in range(0, len(values), SAMPLES_A_MINUTE)]
    growth = minutes[-1] / minutes[-3]
    return f"{name}, by minute", ", ".join(map(size, minutes)), verdict(f"flat ({times(growth)})", is_met=growth < 1.05)
