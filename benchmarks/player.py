"""The player in Chromium: how soon it answers, how evenly it plays, and what that costs the server.

A press counts from the key event to the first animation frame in which all cameras show the new step.
"""

import io
import random
import statistics
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image
from playwright.sync_api import Page

from episode_browser import open_dataset
from episode_browser.player.pictures import JPEG_QUALITY
from tests.support.browser import button, slider
from tests.support.predictions import save_predictions, true_chunks
from tests.support.robots import chain
from tests.support.server import running, streamlit_run

from .figures import COMPARISON, Comparison, Row, verdict
from .lerobot_data import FPS, JOINTS, LONGEST_CLIP, Recording
from .peers import PROJECT
from .processes import processor_seconds
from .viewing import new_app, seconds_to_jump, seconds_to_next_episode, seconds_to_next_step
from .workshop import Workshop

SHORT, LONG = Recording(1, LONGEST_CLIP), Recording(2, 30_000)
ROUNDS, PRESSES = 4, 15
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
    yield from _server_cost(shop, "av1", "AV1")
    yield from _server_cost(shop, "h264", "long-GOP H.264")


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
        for work, awaited, view in (
            (f"Three 640×480 cameras and {JOINTS} joints, with no predictions", STARTED, {}),
            (f"Beside two policies' chunks of {HORIZON} steps, asked at every step", PREDICTED, attached),
            ("The same, with the joints grouped", PREDICTED, attached | {"plots": "grouped"}),
        ):
            shown, seconds = sorted(_watched(source, awaited, last, view) for _ in range(3))[1]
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


def _server_cost(shop: Workshop, codec: str, name: str) -> Iterator[Row]:
    recording = Recording(4, 2 * LONGEST_CLIP, cameras=1, codec=codec)
    source, ours, theirs = shop.stamped(recording), [], []
    with new_app() as app:
        # The first episode warms the server up.
        page = app.episode(source)
        for episode in range(1, recording.episodes):
            page.keyboard.press("]")
            page.wait_for_function(f"probe.shows({episode})")
            time.sleep(3)  # for the page's run and the film strip, which playing does not repeat
            before = processor_seconds(app.pid)
            page.keyboard.press("Space")
            button(page, "Pause").wait_for()
            theirs.append(_decode_and_encode(min(source.rglob("*.mp4"))))  # beside the same busy browser
            button(page, "Play").wait_for()
            ours.append(processor_seconds(app.pid) - before)
            assert int(slider(page).input_value()) == recording.steps - 1
        before = processor_seconds(app.pid)
        time.sleep(recording.steps / FPS)
        paused = processor_seconds(app.pid) - before
    work, against = f"Server CPU to play {recording.steps} frames of {name}", "PyAV decode and JPEG encode"
    yield Comparison(work, statistics.median(ours), against, statistics.median(theirs)).gain(20)
    yield Comparison("For as long with that tab paused", paused, "", statistics.median(theirs)).gain()


def _decode_and_encode(video: Path) -> float:
    started, reformatter = time.process_time(), VideoReformatter()
    with av.open(video) as container:
        container.streams.video[0].codec_context.thread_count = 1
        for frame in container.decode(video=0):
            pixels = reformatter.reformat(frame, format="rgb24", threads=1).to_ndarray()
            Image.fromarray(pixels).save(io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
    return time.process_time() - started


def next_episode(shop: Workshop) -> Iterator[Row]:
    yield COMPARISON
    seconds: dict[int, list[float]] = {200: [], 2000: [], 20_000: []}
    pauses = random.Random(0)
    for _ in range(3):
        for episodes, own in seconds.items():
            source = shop.lerobot(episodes)
            with new_app() as app:
                page = app.episode(source, 130)
                own += [seconds_to_next_episode(page, pauses, episode) for episode in range(131, 146)]
    for few, many in (200, 2000), (2000, 20_000):
        ours, theirs = (statistics.median(seconds[episodes]) for episodes in (many, few))
        yield Comparison(f"Next episode of {many:,}, to first frame", ours, f"The same of {few:,}", theirs).share(1.3)
