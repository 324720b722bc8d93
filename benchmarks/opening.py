"""How soon a link shows its episode, and how soon the next one comes."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from tests.support.browser import episode_url
from tests.support.hub import Hub
from tests.support.server import running, streamlit_run

from .figures import COMPARISON, Comparison, Row
from .lerobot_data import Recording
from .remote import LATENCY_S
from .viewing import App, new_app
from .workshop import Workshop

ROUNDS = 7
RECORDING = Recording(20, per_video=20)
DRAWN, LISTED = "document.querySelector('[data-plot-drawn]')", "document.querySelector('.eb-side a')"
STARTING_S = 1.5  # about as long as Streamlit takes to start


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
                + _seconds_until(app, url, [*both, LISTED])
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
    time.sleep(0.5)
    return [each / 1000 for each in milliseconds]


def turning(shop: Workshop) -> Iterator[Row]:
    """Each press is the first in a new browser. Its delay counts from the link's first frame."""
    yield COMPARISON
    source = shop.stamped(RECORDING)
    with new_app() as app:
        rounds = []
        for turn in range(ROUNDS + 1):
            delays = 0, turn / ROUNDS * STARTING_S, None
            rounds.append([_seconds_to_turn(app, source, 2 * turn, delay) for delay in delays])
    at_once, later, settled = zip(*rounds[1:], strict=True)
    usual, work = statistics.median(settled), "`]` as soon as a link's first frame shows"
    yield Comparison(work, statistics.median(at_once), "`]` on a settled page", usual).share(2)
    yield Comparison(f"At any time in the next {STARTING_S} s", statistics.median(later), "", usual).gain()
    yield Comparison("The slowest of those", max(later), "", usual).gain()


def _seconds_to_turn(app: App, source: Path, episode: int, delay: float | None) -> float:
    page = app.page("about:blank")
    page.add_init_script(
        f"requestAnimationFrame(() => probe.when(() => probe.shows({episode})).then(() => {{"
        f" probe.arm('keydown', () => probe.shows({episode + 1})); console.log('shown'); }}))"
    )
    with page.expect_console_message(lambda message: message.text == "shown"):
        page.goto(episode_url(app.url, source, episode=episode), wait_until="commit")
    if delay is None:
        page.wait_for_function(LISTED)
    time.sleep(1.5 if delay is None else delay)
    page.keyboard.press("]")
    milliseconds = page.evaluate("probe.latency")
    page.context.close()
    time.sleep(0.5)
    return float(milliseconds) / 1000


def cached_links(shop: Workshop) -> Iterator[Row]:
    """An earlier run of the server has filled the cache. A copied link names the commit, and a typed one does not."""
    yield COMPARISON
    source, episodes = shop.stamped(RECORDING), range(0, 2 * (ROUNDS + 1), 2)
    with tempfile.TemporaryDirectory() as cache, Hub(LATENCY_S) as hub:
        commit = hub.push("bench/cached", source)
        variables = {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": "0", "EPISODE_BROWSER_CACHE": cache}
        with new_app(env=variables) as app:
            for episode in episodes:
                page = app.episode("bench/cached", episode)
                page.wait_for_function(DRAWN)
                page.context.close()
        links = (source, {}), ("hf://datasets/bench/cached", {"revision": commit}), ("bench/cached", {})
        with new_app(env=variables) as app:
            rounds = []
            for episode in episodes:  # the first warms the server up
                urls = (episode_url(app.url, place, episode=episode, **more) for place, more in links)
                rounds.append([_seconds_until(app, url, [f"probe.shows({episode}) && {DRAWN}"])[0] for url in urls])
    local, copied, typed = map(statistics.median, zip(*rounds[1:], strict=True))
    work = "A link to a cached episode of the Hub, to frame and plot"
    yield Comparison(work, copied, "The same episode, local", local).share(1.2)
    yield Comparison("Without a commit, so asking the Hub for the latest", typed, "", local).share(1.2)
