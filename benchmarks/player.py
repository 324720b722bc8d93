"""Key press to pixels against plain Streamlit, and the frame rate of two 640x480 cameras. See docs/performance.md."""

import argparse
import os
import random
import statistics
import tempfile
from itertools import cycle, islice
from pathlib import Path

import av
import numpy as np
from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from episode_browser import open_dataset
from episode_browser.loaders import Array
from episode_browser.settings import SAMPLE_SOURCE
from tests.support import lerobot
from tests.support.browser import episode_url, launch_chromium
from tests.support.server import running, streamlit_run
from tests.support.stamps import stamp, write_video

HERE = Path(__file__).parent
SIZE, FPS, STEPS = (640, 480), 30, 450
ROUNDS, PRESSES = 4, 15
LEROBOT_AV1 = {"g": "2", "crf": "30", "preset": "12"}


def write_dataset(root: Path, footage: Path | None) -> Path:
    if footage:
        with av.open(footage) as video:
            scenes = [frame.to_ndarray(format="rgb24") for frame in islice(video.decode(video=0), STEPS)]
    else:
        scenes = list(open_dataset(SAMPLE_SOURCE)[0].cameras["observation.images.front"])
    frames: list[Array] = []
    for step, scene in zip(range(STEPS), cycle(scenes)):
        frames.append(np.array(Image.fromarray(scene).resize(SIZE)))
        frames[-1][:16] = stamp(0, step, (SIZE[0], 32))[16:]
    lerobot.write_v2(root, [STEPS])
    os.environ["SVT_LOG"] = "1"
    for camera in lerobot.FRONT, lerobot.WRIST:
        write_video(lerobot.v2_video(root, 0, camera), frames, FPS, "libsvtav1", LEROBOT_AV1)
    return root


def open_page(browser: Browser, url: str) -> Page:
    page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
    page.add_init_script(path=HERE / "probe.js")
    page.goto(url)
    page.wait_for_function("probe.shown() === 0", timeout=120_000)
    page.wait_for_selector(".scatterlayer .trace")
    return page


def press_latencies(page: Page, pauses: random.Random) -> list[float]:
    page.bring_to_front()
    latencies = []
    for _ in range(PRESSES):
        # Long enough for the last run to end, and random so that presses fall anywhere between two screen frames.
        page.wait_for_timeout(pauses.uniform(600, 700))
        page.evaluate("probe.arm(probe.shown() + 1)")
        page.keyboard.press("ArrowRight")
        latencies.append(page.evaluate("probe.latency"))
    return latencies


def report_playback(page: Page, label: str) -> None:
    page.evaluate(f"() => {{ window.watched = probe.watch({STEPS - 1}); }}")
    page.keyboard.press("Space")
    watched = page.evaluate("watched")
    rate = (watched["shown"] - 1) / watched["seconds"]
    print(
        f"Playback, {label}: {watched['shown']} of {STEPS - 1} frames, {rate:.1f} a second ({rate / FPS:.1%} of {FPS})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--footage", type=Path, help="a video to take the pictures from (default: the sample's)")
    footage = parser.parse_args().footage
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        source = write_dataset(Path(folder, "data"), footage)
        browser = launch_chromium(playwright)
        # Outside the project's folder, so that the baseline runs on Streamlit's defaults.
        quiet = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
        environment = {"BENCHMARK_SOURCE": str(source), "PYTHONPATH": str(HERE.parent)}
        baseline_command = streamlit_run(HERE / "baseline_app.py")
        with running() as app, running(*quiet, command=baseline_command, cwd=folder, env=environment) as baseline:
            player = open_page(browser, episode_url(app, source))
            report_playback(player, "just opened")
            player.keyboard.press("Home")
            player.wait_for_function("probe.shown() === 0")
            report_playback(player, "buffered")
            player.keyboard.press("Home")

            plain = open_page(browser, baseline)
            plain.get_by_role("slider").focus()
            pauses, ours, theirs = random.Random(0), [], []
            for _ in range(ROUNDS):
                ours += press_latencies(player, pauses)
                theirs += press_latencies(plain, pauses)
    for name, latencies in ("player", ours), ("st.slider + st.image + st.plotly_chart", theirs):
        median, high = np.percentile(latencies, [50, 95])
        print(f"Key press to pixels, {name}: median {median:.1f} ms, 95th percentile {high:.1f} ms")
    print(f"The player is {statistics.median(theirs) / statistics.median(ours):.1f}x sooner ({len(ours)} presses each)")


if __name__ == "__main__":
    main()
