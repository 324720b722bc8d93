"""The player in Chromium: how soon it answers, how evenly it plays, and what that costs the server.

A press counts from the key event to the first animation frame in which all cameras show the new step.
"""

import io
import json
import random
import statistics
import tempfile
import time
from collections.abc import Iterator, Mapping
from itertools import count, islice
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image
from playwright.sync_api import Page

from episode_browser import open_dataset
from episode_browser.player.pictures import JPEG_QUALITY
from episode_browser.server.routes.endpoint import OWN_PAGE
from tests.support.browser import button, slider
from tests.support.predictions import save_predictions, true_chunks
from tests.support.robots import chain
from tests.support.server import running, streamlit_run

from .figures import COMPARISON, Comparison, Row, verdict
from .lerobot_data import FPS, JOINTS, LONGEST_CLIP, Recording
from .peers import PROJECT
from .processes import processor_seconds
from .viewing import App, new_app, seconds_to_jump, seconds_to_next_episode, seconds_to_next_step
from .workshop import Workshop

SHORT, LONG = Recording(1, LONGEST_CLIP), Recording(2, 30_000)
ROUNDS, PRESSES, TURNS = 4, 15, 10
PAUSED_S = 18  # a whole number of each of the page's polls
STARTED = "[data-testid=stMain] [data-plot-drawn]"
PREDICTED, HORIZON = f"{STARTED} .eb-chunk[d]", 50
BASELINE = "`st.slider` + `st.image` + `st.plotly_chart`"


def keys(shop: Workshop) -> Iterator[Row]:
    yield COMPARISON
    short, long, pauses = shop.stamped(SHORT), shop.stamped(LONG), random.Random(0)
    command = streamlit_run(Path(__file__).with_name("baseline_app.py"))
    options = "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"
    variables = {"BENCHMARK_SOURCE": str(short), "PYTHONPATH": str(PROJECT)}
    # Outside the project's folder, so that the baseline runs on Streamlit's defaults.
    with new_app() as app, running(*options, command=command, cwd=tempfile.gettempdir(), env=variables) as baseline:
        player, plain = app.episode(short), app.page(baseline)
        plain.wait_for_function("probe.shown() === 0")
        plain.wait_for_selector(".scatterlayer .trace")
        plain.get_by_role("slider").focus()
        ours, theirs, jumps = [], [], []
        for _ in range(ROUNDS):
            ours += [seconds_to_next_step(player, pauses) for _ in range(PRESSES)]
            theirs += [seconds_to_next_step(plain, pauses) for _ in range(PRESSES)]
        for _ in range(ROUNDS):
            # A new page has buffered nothing but the start, and the places lie 3,000 steps apart.
            player = app.episode(long)
            player.wait_for_selector("[data-plot-drawn]")
            jumps += [seconds_to_jump(player, pauses, tenth / 10) for tenth in pauses.sample(range(1, 10), 9)]
            player.context.close()
    usual = statistics.median(theirs)
    yield Comparison("Key press to pixels, buffered", statistics.median(ours), BASELINE, usual).gain(25)
    yield Comparison("A jump to an unbuffered step", statistics.median(jumps), "", usual).gain(2)


def playback(shop: Workshop) -> Iterator[Row]:
    yield COMPARISON
    source, last = shop.stamped(Recording(1, LONGEST_CLIP, cameras=3)), LONGEST_CLIP - 1
    for work, awaited in (
        ("Three 640×480 AV1 cameras, from the first frame of a cold start", "canvas[role=img]"),
        ("The same, once Streamlit has started", STARTED),
    ):
        shown, seconds = sorted(_watched(source, awaited, last, {}) for _ in range(3))[1]
        yield _shown_row(work, shown, seconds, last)


def _watched(source: Path, awaited: str, last: int, view: Mapping[str, str]) -> tuple[int, float]:
    """The frames that a new server and browser show, and the seconds from Space to the last."""
    with new_app() as app:
        page = app.episode(source, 0, **view)
        page.wait_for_selector(awaited)
        return _watch(page, last)


def _watch(page: Page, last: int) -> tuple[int, float]:
    page.evaluate(f"() => {{ window.watched = probe.watch({last}); }}")
    page.keyboard.press("Space")
    watched = page.evaluate("watched")
    return watched["shown"], watched["seconds"]


def _shown_row(work: str, shown: int, seconds: float, last: int) -> Row:
    ours, theirs = f"{shown} frames in {seconds:.1f} s", f"{last} in {last / FPS:.1f} s"
    share = shown / max(last, seconds * FPS)  # playback that waits loses frames too
    return work, ours, "Their own rate", theirs, f"{share:.0%}", verdict("95%", is_met=share >= 0.95)


def comparing(shop: Workshop) -> Iterator[Row]:
    yield COMPARISON
    four, two = (shop.stamped(Recording(4, LONGEST_CLIP, cameras, per_video=4)) for cameras in (1, 2))
    last = LONGEST_CLIP - 1
    with tempfile.TemporaryDirectory() as folder:
        urdf = Path(folder, "arm.urdf")
        urdf.write_text(_solid_arm())
        for work, link in (
            ("Four episodes of one 640×480 camera", f"compare?source={four}&episodes=0,1,2,3"),
            ("Two cameras beside the 3D tile", f"episode?source={two}&space=1"),
        ):
            shown, seconds = sorted(_watched_at(link, urdf, last) for _ in range(3))[1]
            yield _shown_row(work, shown, seconds, last)


def predictions(shop: Workshop) -> Iterator[Row]:
    yield COMPARISON
    source, last = shop.stamped(Recording(1, LONGEST_CLIP, cameras=3)), LONGEST_CLIP - 1
    chunks, random_numbers = (
        true_chunks(open_dataset(source)[0].signals["action"].values, HORIZON),
        np.random.default_rng(0),
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in "ab":
            drift = random_numbers.normal(0, 0.02, chunks.shape).cumsum(axis=1)
            save_predictions(Path(folder, name), {0: np.float32(chunks + drift)})
        attached = {"predictions": f"a={folder}/a|b={folder}/b"}
        for work, view in (
            (f"Three cameras beside two policies' chunks of {HORIZON} steps, for {JOINTS} joints", attached),
            ("The same, with the joints grouped", attached | {"plots": "grouped"}),
        ):
            shown, seconds = sorted(_watched(source, PREDICTED, last, view) for _ in range(3))[1]
            yield _shown_row(work, shown, seconds, last)


def _solid_arm() -> str:
    """It has as many triangles as any robot is drawn with."""
    ball = '<visual><origin xyz="{} 0 0"/><geometry><sphere radius="0.07"/></geometry></visual>'
    return chain([f"joint_{at}" for at in range(6)], "".join(ball.format(at / 200) for at in range(80)))


def _watched_at(link: str, urdf: Path, last: int) -> tuple[int, float]:
    with new_app("--urdf", urdf) as app:
        page = app.page(f"{app.url}/{link}")
        page.wait_for_selector(STARTED)
        if "space" in link:
            page.get_by_text("Joints and units are a guess.", exact=True).wait_for()
        return _watch(page, last)


def server_cost(shop: Workshop) -> Iterator[Row]:
    """What a paused tab costs in as long is subtracted. The video around the first frame has been sent already."""
    yield COMPARISON
    for codec, name in ("av1", "AV1"), ("h264", "long-GOP H.264"):
        recording = Recording(4, 2 * LONGEST_CLIP, cameras=1, codec=codec)
        source = shop.stamped(recording)
        with new_app() as app:
            page = app.episode(source)
            page.wait_for_selector(".eb-side a")
            _await_scan(app, source, is_running=False)
            time.sleep(5)  # for the page's last look at the scan
            at_first = processor_seconds(app.pid)
            time.sleep(PAUSED_S)
            started, before = time.monotonic(), processor_seconds(app.pid)
            page.keyboard.press("Space")
            button(page, "Pause").wait_for()
            button(page, "Play").wait_for()
            playing = processor_seconds(app.pid) - before
            paused = (before - at_first) / PAUSED_S * (time.monotonic() - started)
            assert int(slider(page).input_value()) == recording.steps - 1
        theirs = statistics.median(_decode_and_encode(min(source.rglob("*.mp4"))) for _ in range(3))
        work = f"Server CPU to play {recording.steps} frames of {name}, above a paused tab"
        yield Comparison(work, playing - paused, "PyAV decode and JPEG encode", theirs).gain(20)
        yield Comparison("The paused tab", paused, "", theirs).gain()


def _decode_and_encode(video: Path) -> float:
    started, reformatter = time.process_time(), VideoReformatter()
    with av.open(video) as container:
        container.streams.video[0].codec_context.thread_count = 1
        for frame in container.decode(video=0):
            pixels = reformatter.reformat(frame, format="rgb24", threads=1).to_ndarray()
            Image.fromarray(pixels).save(io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
    return time.process_time() - started


def next_episode(shop: Workshop) -> Iterator[Row]:
    """One page begins the scan afresh and stops it in turn. Its pictures keep it running long after its rows."""
    yield COMPARISON
    source, pauses, episodes = shop.lerobot(2000), random.Random(0), count(131)
    seconds: dict[bool, list[float]] = {True: [], False: []}
    with tempfile.TemporaryDirectory() as cache, new_app(env={"EPISODE_BROWSER_CACHE": cache}) as app:
        page = app.episode(source, 130)
        page.wait_for_selector(".eb-side a")
        for is_scanning in (True, False) * ROUNDS:
            _ask_dataset(app, source, "scan", {"do": "again" if is_scanning else "stop"})
            _await_scan(app, source, is_running=is_scanning)
            for episode in islice(episodes, TURNS):
                seconds[is_scanning].append(seconds_to_next_episode(page, pauses, episode))
            assert _ask_dataset(app, source, "progress")["isRunning"] == is_scanning, "The scan has ended too soon."
    ours, theirs = statistics.median(seconds[True]), statistics.median(seconds[False])
    yield Comparison("Next episode while 2,000 are being scanned", ours, "The same with no scan", theirs).share(1.2)
    with new_app() as app:  # So large a dataset is not scanned unasked.
        page = app.episode(shop.lerobot(20_000), 130)
        page.wait_for_selector(".eb-side a")
        large = statistics.median(seconds_to_next_episode(page, pauses, each) for each in range(131, 131 + 2 * TURNS))
    yield Comparison("Next episode of 20,000", large, "Of 2,000, with no scan", theirs).share(1.3)


def _ask_dataset(app: App, source: Path, route: str, posted: Mapping[str, str] | None = None) -> Any:
    def ask(path: str, body: Mapping[str, str] | None = None) -> Any:
        with urlopen(Request(app.url + path, json.dumps(body).encode() if body else None, {OWN_PAGE: "1"})) as answer:
            return json.load(answer)

    return ask(ask(f"/api/open?{urlencode({'source': source})}")["urls"]["dataset"] + f"/{route}", posted)


def _await_scan(app: App, source: Path, *, is_running: bool) -> None:
    """Waits until it has begun, or until it and the ranking that follows it are over."""
    while True:
        time.sleep(1)
        progress = _ask_dataset(app, source, "progress")
        if (progress["isRunning"] or progress["isRanking"]) == is_running:
            return
