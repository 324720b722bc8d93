"""Finds Chromium, and reads the player's state from what is on screen."""

import shutil
import time
from operator import attrgetter
from urllib.parse import parse_qsl, urlencode, urlsplit

from playwright.sync_api import expect

from episode_browser import open_dataset, read_reviews

from .lerobot import FRONT, WRIST
from .stamps import READ_CANVAS

PLAIN_HOST = "robots.test"  # mapped to loopback, but not a secure context as localhost is
PATIENCE_S = 30


def launch_chromium(playwright):
    """The Chromium on PATH, else Playwright's own."""
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    rules = f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    return playwright.chromium.launch(executable_path=path, args=[rules])


def episode_url(app, source, **parameters):
    return f"{app}/episode?{urlencode({'source': source, **parameters})}"


def link_of(page):
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).query, keep_blank_values=True))


def eventually(page, read, expected):
    deadline = time.monotonic() + PATIENCE_S
    while (seen := read()) != expected and time.monotonic() < deadline:
        page.wait_for_timeout(30)
    assert seen == expected


def on_screen(page, cameras=(FRONT, WRIST)):
    return [page.get_by_role("img", name=name, exact=True).evaluate(READ_CANVAS) for name in cameras]


def expect_frame(page, episode, step, cameras=(FRONT, WRIST)):
    eventually(page, lambda: on_screen(page, cameras), [[episode, step]] * len(cameras))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def chart_in(plot):
    """Every use waits for a drawn chart, since a switch or the scan's meanings may have just rebuilt the plots."""
    return plot.locator(".eb-curves:has(.eb-line)")


def chart(page, name):
    element = chart_in(page.get_by_role("figure", name=name))
    expect(element).to_be_attached()
    return element


def filter_box(page):
    return page.get_by_role("combobox", name="Filter")


def slider(page):
    return page.get_by_role("slider", name="Step", exact=True)


def pick(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def stamp_of(image):
    """The episode and step that an <img> shows."""
    return image.evaluate(f"""image => {{
      const canvas = new OffscreenCanvas(image.naturalWidth || 64, image.naturalHeight || 64);
      canvas.getContext("2d").drawImage(image, 0, 0);
      return ({READ_CANVAS})(canvas);
    }}""")


def press(page, keys, pause_ms=0):
    for key in keys.split():
        page.keyboard.press(key)
        page.wait_for_timeout(pause_ms)


def stored(source, *fields):
    """By episode, these fields of the reviews that have been saved."""
    return {at: attrgetter(*fields)(review) for at, review in read_reviews(open_dataset(source)).items()}
