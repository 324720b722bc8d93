"""Minutes of playing, in one tab and by many plain clients. Many tabs would measure Chromium, not the server."""

import os
import statistics
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

import av

from episode_browser.server.routes.player import PACKET_HEADER
from tests.support.browser import episode_url

from .bare_tab import BareTab
from .figures import Row, duration, size, times, verdict
from .lerobot_data import FPS, Recording
from .processes import megabytes, processor_seconds
from .viewing import App, new_app
from .workshop import Workshop

EPISODES, CLIENTS, MINUTES, SAMPLES_A_MINUTE = 10, 30, 3, 10
RECORDING = Recording(EPISODES, 4500, per_video=EPISODES)  # longer than a tab's buffer, so the server never rests
FILLING_STRIDE = 150  # steps


def one_viewer(shop: Workshop) -> Iterator[Row]:
    """Its browser shares the server's processor."""
    source = shop.stamped(RECORDING)
    with new_app() as app:
        tab = _filled_tab(app, episode_url(app.url, source, episode=0, loop=1))
        tab.press_space()
        started, busy = time.monotonic(), processor_seconds(app.pid)
        samples = [
            (_seconds_to_pause(tab), _seconds_to_answer(app), megabytes(app.pid), app.browser_megabytes())
            for _ in _ticks()
        ]
        counts, errors = tab.evaluate("probe.counts"), tab.evaluate("probe.errors()")
        seconds, busy = time.monotonic() - started, processor_seconds(app.pid) - busy
    pauses, answers, server, browser = zip(*samples, strict=True)
    yield from _playback_rows([counts["shown"]], counts["wrong"], seconds, busy)
    yield "Errors", "; ".join(errors[:3]) or "0", verdict("none", is_met=not errors)
    yield _latency_row("Space to a paused page", pauses)
    yield _latency_row("A request to the server", answers)
    yield _memory_row("The server's memory", server)
    yield _memory_row("The browser's memory", browser)


def distant_viewers(shop: Workshop) -> Iterator[Row]:
    """As if their browsers ran elsewhere: each asks for every packet, as a real page does."""
    source = shop.stamped(RECORDING)
    with av.open(min(source.rglob("*.mp4"))) as video:  # whose packets are stored in the order of their frames
        stored = [zlib.crc32(packet) for packet in video.demux(video=0) if packet.size]
    with new_app() as app, ThreadPoolExecutor(CLIENTS) as pool:
        urls = [_frame_urls(app, episode_url(app.url, source, episode=episode)) for episode in range(EPISODES)]
        started, busy = time.monotonic(), processor_seconds(app.pid)
        playing = [pool.submit(_play, urls[at % EPISODES], at % EPISODES, stored, started) for at in range(CLIENTS)]
        answers, server = zip(*[(_seconds_to_answer(app), megabytes(app.pid)) for _ in _ticks()], strict=True)
        shown, wrong = zip(*(each.result() for each in playing), strict=True)
        seconds, busy = time.monotonic() - started, processor_seconds(app.pid) - busy
    yield from _playback_rows(shown, sum(wrong), seconds, busy, must_keep_up=True)
    yield _latency_row("A request to the server", answers)
    yield _memory_row("The server's memory", server)


def _ticks() -> Iterator[int]:
    started = time.monotonic()
    for number in range(MINUTES * SAMPLES_A_MINUTE):
        time.sleep(max(started + 60 * (number + 1) / SAMPLES_A_MINUTE - time.monotonic(), 0))
        yield number


def _filled_tab(app: App, url: str) -> BareTab:
    tab = BareTab(app.browser, url)
    tab.wait_for("window.probe?.shows(0) && !!document.querySelector('[data-plot-drawn]')")
    # A buffer that is still filling would pass for a leak.
    for step in [*range(RECORDING.steps - FILLING_STRIDE, 0, -FILLING_STRIDE), 0]:
        tab.evaluate(f"probe.seek({step})")
    tab.evaluate("void probe.audit(0)")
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
    """For each camera, what the page asks for, but for the step."""
    page, urls = app.page("about:blank"), list[str]()
    page.on("request", lambda request: "?packets=" in request.url and urls.append(request.url.rpartition("=")[0]))
    page.goto(url)
    page.wait_for_function("probe.shown() === 0")
    page.context.close()
    own = list(dict.fromkeys(urls))[: RECORDING.cameras]  # any more are the next episode's
    assert len(own) == RECORDING.cameras
    return own


def _play(urls: Sequence[str], episode: int, stored: Sequence[int], started: float) -> tuple[int, int]:
    """How many steps arrived in time, and how many packets were another's."""
    played = wrong = 0
    while time.monotonic() < started + 60 * MINUTES:
        for url in urls:
            steps = []
            with urlopen(f"{url}={played % RECORDING.steps}") as response:
                while header := response.read(PACKET_HEADER.size):
                    step, _, _, length = PACKET_HEADER.unpack(header)
                    wrong += zlib.crc32(response.read(length)) != stored[episode * RECORDING.steps + step]
                    steps.append(step)
        assert steps[0] == played % RECORDING.steps
        played += len(steps)
        time.sleep(max(started + played / FPS - time.monotonic(), 0))
    return played, wrong


def _playback_rows(
    shown: Sequence[int], wrong: int, seconds: float, busy: float, *, must_keep_up: bool = False
) -> Iterable[Row]:
    slowest, fastest = min(shown) / seconds, max(shown) / seconds
    target = verdict(f"{FPS} for all", is_met=round(slowest, 1) >= FPS) if must_keep_up else ""
    yield "Measure", "Result", "Target"
    yield f"Frames a second for each viewer, of {FPS}", f"{slowest:.1f} to {fastest:.1f}", target
    yield "The server's share of the processor", f"{busy / seconds / len(os.sched_getaffinity(0)):.0%}", ""
    yield "Wrong frames", f"{wrong} in {sum(shown):,} steps", verdict("none", is_met=not wrong)


def _latency_row(name: str, seconds: Sequence[float]) -> Row:
    return name, f"median {duration(statistics.median(seconds))}, worst {duration(max(seconds))}", ""


def _memory_row(name: str, values: Sequence[float]) -> Row:
    minutes = [statistics.median(values[at : at + SAMPLES_A_MINUTE]) for at in range(0, len(values), SAMPLES_A_MINUTE)]
    growth = minutes[-1] / minutes[-2]
    return f"{name}, by minute", ", ".join(map(size, minutes)), verdict(f"flat ({times(growth)})", is_met=growth < 1.05)
