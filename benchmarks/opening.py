"""How soon a link shows its episode, and how soon the next one comes."""

import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from tests.support.browser import episode_url
from tests.support.server import running, streamlit_run

from .figures import COMPARISON, Comparison, Row
from .lerobot_data import Recording
from .viewing import App, new_app, seconds_to_next_episode
from .workshop import FIRST_RELEASE, Workshop

ROUNDS = 7
RECORDING = Recording(20, per_video=20)
DRAWN = "document.querySelector('[data-plot-drawn], .scatterlayer .trace')"  # the latter in the first release


def links(shop: Workshop) -> Iterator[Row]:
    yield COMPARISON
    source, command = shop.stamped(RECORDING), streamlit_run(Path(__file__).with_name("one_button_app.py"))
    options = "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"
    with new_app() as app, running(*options, command=command, cwd=tempfile.gettempdir()) as empty:
        rounds = []
        for episode in range(ROUNDS + 1):  # the first warms both servers up, and each opens another episode
            url, both = episode_url(app.url, source, episode=2 * episode), [f"probe.shows({2 * episode})", DRAWN]
            embedded = episode_url(app.url, source, episode=2 * episode + 1).replace("/episode?", "/embed?")
            rounds.append(
                _seconds_until(app, empty, ["document.querySelector('[data-testid=stButton] button')"])
                + _seconds_until(app, url, [*both, "document.querySelector('.eb-side a')"])
                + _seconds_until(app, embedded, [f"probe.shows({2 * episode + 1}) && {DRAWN}"])
            )
    usual, frame, plot, whole, embed = map(statistics.median, zip(*rounds[1:], strict=True))
    yield Comparison("A link in a new browser, to its frame", frame, "A Streamlit page with one button", usual).share(
        1.15
    )
    yield Comparison("To a drawn plot", plot, "", usual).share(1.3)
    yield Comparison("To the sidebar's list of episodes", whole, "", usual).gain()
    yield Comparison("Through `/embed`, to frame and plot", embed, "", usual).share(0.7)


def _seconds_until(app: App, url: str, conditions: list[str]) -> list[float]:
    page = app.page("about:blank")
    watching = ", ".join(f"probe.when(() => {each})" for each in conditions)
    page.add_init_script(f"window.times = new Promise(requestAnimationFrame).then(() => Promise.all([{watching}]))")
    page.goto(url, wait_until="commit")
    milliseconds = page.evaluate("window.times")
    page.context.close()
    time.sleep(1)
    return [each / 1000 for each in milliseconds]


def turning(shop: Workshop) -> Iterator[Row]:
    yield COMPARISON
    source, pauses, ours, theirs = shop.stamped(RECORDING), random.Random(0), list[float](), list[float]()
    for _ in range(2):
        for project, own in (None, ours), (shop.first_release(), theirs):
            with new_app(project=project) as app:
                page = app.episode(source)
                page.wait_for_function(DRAWN)
                for episode in range(1, 11):
                    time.sleep(1)
                    own.append(seconds_to_next_episode(page, pauses, episode, DRAWN))
    work = "Next episode, to frames and plots"
    yield Comparison(work, statistics.median(ours), f"Commit {FIRST_RELEASE}", statistics.median(theirs)).gain(5)
