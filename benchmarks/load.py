"""Ten viewers who play different episodes for five minutes."""

import os
import statistics
import time
from collections.abc import Iterator
from urllib.request import urlopen

from playwright.sync_api import Page

from .figures import Row, duration, size, times, verdict
from .lerobot_data import FPS, Recording
from .processes import megabytes, processor_seconds
from .viewing import App, new_app
from .workshop import Workshop

VIEWERS, MINUTES, SAMPLES_A_MINUTE = 10, 5, 10
RECORDING = Recording(VIEWERS, 4500, per_video=VIEWERS)  # longer than a tab's buffer, so the server never rests


def viewers(shop: Workshop) -> Iterator[Row]:
    source = shop.stamped(RECORDING)
    errors: list[str] = []
    with new_app() as app:
        pages = [app.episode(source, episode, loop=1) for episode in range(VIEWERS)]
        for episode, page in enumerate(pages):
            page.on("pageerror", lambda error: errors.append(error.message))
            page.on("response", lambda response: response.ok or errors.append(response.url))
            page.evaluate(f"() => {{ probe.audit({episode}); }}")
            page.keyboard.press("Space")
        started, busy = time.monotonic(), processor_seconds(app.pid)
        before = [page.evaluate("probe.counts.shown") for page in pages]
        samples = []
        for number in range(MINUTES * SAMPLES_A_MINUTE):
            pages[0].wait_for_timeout(max(started + 60 * (number + 1) / SAMPLES_A_MINUTE - time.monotonic(), 0) * 1000)
            answers = _seconds_to_pause(pages[number % VIEWERS]), _seconds_to_answer(app)
            samples.append((*answers, megabytes(app.pid), app.tab_megabytes() / VIEWERS))
        counts = [page.evaluate("probe.counts") for page in pages]
        seconds, busy = time.monotonic() - started, processor_seconds(app.pid) - busy
        errors += [text for page in pages for text in page.locator(".eb-notice").all_inner_texts()]
    rates = sorted((count["shown"] - first) / seconds for count, first in zip(counts, before, strict=True))
    wrong, shown = (sum(count[name] for count in counts) for name in ("wrong", "shown"))
    pauses, answers, *memories = zip(*samples, strict=True)
    yield "Measure", "Result", "Target"
    yield f"Frames a second for each viewer, of {FPS}", f"{rates[0]:.1f} to {rates[-1]:.1f}", ""
    yield "Wrong frames", f"{wrong} of {shown:,}", verdict("none", is_met=not wrong)
    yield "Errors", "; ".join(errors[:3]) or "0", verdict("none", is_met=not errors)
    for name, values in ("Space to a paused page", pauses), ("A request to the server", answers):
        yield name, f"median {duration(statistics.median(values))}, worst {duration(max(values))}", ""
    for name, values in zip(("The server's memory", "A tab's memory"), memories, strict=True):
        minutes = [
            statistics.median(values[at : at + SAMPLES_A_MINUTE]) for at in range(0, len(values), SAMPLES_A_MINUTE)
        ]
        growth = minutes[-1] / minutes[-2]
        yield (
            f"{name}, by minute",
            ", ".join(map(size, minutes)),
            verdict(f"flat ({times(growth)})", is_met=growth < 1.05),
        )
    yield "The server's share of the processor", f"{busy / seconds / len(os.sched_getaffinity(0)):.0%}", ""


def _seconds_to_pause(page: Page) -> float:
    page.evaluate("probe.arm('keydown', () => document.querySelector('.eb-play').ariaLabel === 'Play')")
    page.keyboard.press("Space")
    latency = page.evaluate("probe.latency")
    page.keyboard.press("Space")
    return float(latency) / 1000


def _seconds_to_answer(app: App) -> float:
    started = time.monotonic()
    urlopen(f"{app.url}/_stcore/health").close()
    return time.monotonic() - started
