"""A new server and a headless Chromium, with probe.js in every page."""

import random
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page, ViewportSize, sync_playwright

from tests.support.browser import episode_url, launch_chromium, slider
from tests.support.server import running

from .processes import megabytes

PATIENCE_MS = 180_000
PROBE = Path(__file__).with_name("probe.js")
VIEWPORT: ViewportSize = {"width": 1440, "height": 900}


@dataclass(frozen=True)
class App:
    url: str
    pid: int
    browser: Browser

    def page(self, url: str) -> Page:
        page = self.browser.new_context(viewport=VIEWPORT).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.add_init_script(path=PROBE)
        page.goto(url)
        return page

    def episode(self, source: Path | str, episode: int = 0, **view: object) -> Page:
        """Returns once every camera shows a frame."""
        page = self.page(episode_url(self.url, source, episode=episode, **view))
        page.wait_for_function(f"probe.shows({episode})")
        return page

    def browser_megabytes(self) -> float:
        """Of the whole browser, since its main process holds the frames that its tabs have buffered."""
        session = self.browser.new_browser_cdp_session()
        processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
        session.detach()
        return sum(megabytes(process["id"], "RssAnon") for process in processes)


@contextmanager
def new_app(*options: object, env: Mapping[str, str] | None = None) -> Iterator[App]:
    servers: list[subprocess.Popen[bytes]] = []
    with running(*options, env=env, on_start=servers.append) as url, sync_playwright() as playwright:
        yield App(url, servers[0].pid, launch_chromium(playwright))


def _rest(page: Page, pauses: random.Random) -> None:
    """Long enough for the last run to end, and random so that events fall anywhere between two screen frames."""
    page.bring_to_front()
    time.sleep(pauses.uniform(0.6, 0.7))


def seconds_to_next_step(page: Page, pauses: random.Random) -> float:
    _rest(page, pauses)
    page.evaluate("{ const next = probe.shown() + 1; probe.arm('keydown', () => probe.shown() === next); }")
    page.keyboard.press("ArrowRight")
    return float(page.evaluate("probe.latency")) / 1000


def seconds_to_jump(page: Page, pauses: random.Random, share: float) -> float:
    """A click at that share of the timeline."""
    _rest(page, pauses)
    box = slider(page).bounding_box()
    assert box
    page.evaluate("{ const before = probe.statedStep(); probe.arm('pointerdown', () => probe.hasLeft(before)); }")
    page.mouse.click(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
    return float(page.evaluate("probe.latency")) / 1000


def seconds_to_next_episode(page: Page, pauses: random.Random, episode: int) -> float:
    _rest(page, pauses)
    page.evaluate(f"probe.arm('keydown', () => probe.shows({episode}))")
    page.keyboard.press("]")
    return float(page.evaluate("probe.latency")) / 1000
