"""Extra memory for a 25 MB RLDS episode and a 27,000-step GIA episode. Linux only. See docs/performance.md."""

import io
import multiprocessing
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image
from playwright.sync_api import sync_playwright

from episode_browser import open_dataset
from episode_browser.loaders import MB, Array
from tests.support import atari, rlds
from tests.support.browser import episode_url, expect_frame, launch_chromium
from tests.support.server import running

RLDS_STEPS, GIA_STEPS, ROWS_PER_SHARD = 65, 27_000, 755
IO_AI_TECH_CAMERAS = {
    "image": (360, 640, 3),
    "image_left_side": (360, 640, 3),
    "image_right_side": (360, 640, 3),
    "image_fisheye": (640, 800, 3),
    "depth": (720, 1280, 1),
}


def write_rlds(folder: Path) -> int:
    """Returns the size of an episode. The noise brings the JPEGs to the size of photographs."""

    def photograph(shape: tuple[int, ...]) -> bytes:
        file, noise = io.BytesIO(), np.random.default_rng(0).integers(116, 141, shape, np.uint8)
        Image.fromarray(noise.squeeze()).save(file, "JPEG", quality=85)
        return file.getvalue()

    values = {f"steps/{name}": [photograph(shape)] * RLDS_STEPS for name, shape in IO_AI_TECH_CAMERAS.items()}
    values["steps/action"] = np.ones((RLDS_STEPS, 7))
    schema = {name: rlds.image(*shape) for name, shape in IO_AI_TECH_CAMERAS.items()}
    rlds.write_dataset(folder, schema | {"action": rlds.tensor("float32", 7)}, [[values] * 4])
    return len(rlds.encode(values))


def busy_screen(episode: int, step: int) -> Array:
    """A stamp with blocks of noise at its edges, so that it compresses worse than a game's screen."""
    screen = atari.screen(episode, step).copy()
    blocks = np.random.default_rng(step).integers(0, 256, (2, 8, 48), np.uint8).repeat(2, 1).repeat(2, 2)
    screen[:16], screen[-16:] = blocks
    return screen


def write_gia(folder: Path) -> None:
    """One row group a shard, as the real files are expected to have."""
    rows = list(atari.gia_rows(atari.game(0, GIA_STEPS), busy_screen))
    folder.mkdir()
    for shard, start in enumerate(range(0, len(rows), ROWS_PER_SHARD)):
        pq.write_table(pa.concat_tables(rows[start : start + ROWS_PER_SHARD]), atari.shard_path(folder, shard))


def memory(pid: int, key: str) -> float:
    found = re.search(rf"{key}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    assert found
    return int(found[1]) / 1024


def start_measuring(pid: int) -> Callable[[], float]:
    """Returns a function that gives the peak since now, in MB above the present size."""
    Path(f"/proc/{pid}/clear_refs").write_text("5")  # resets the peak
    before = memory(pid, "VmRSS")
    return lambda: memory(pid, "VmHWM") - before


def measured(work: Callable[[Path], object], path: Path) -> tuple[float, float]:
    peak, started = start_measuring(os.getpid()), time.perf_counter()
    work(path)
    return peak(), time.perf_counter() - started


def in_new_process(function: Callable[..., object], *arguments: object) -> object:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def show_first_step(folder: Path) -> object:
    return [camera[0] for camera in open_dataset(folder)[3].cameras.values()]


def decode_every_frame(folder: Path) -> object:
    return [list(camera) for camera in open_dataset(folder)[3].cameras.values()]


def read_a_row_group(folder: Path) -> object:
    return pq.ParquetFile(atari.shard_path(folder, 0)).read_row_group(0).num_rows


def play_in_the_app(warm_up: Path, folder: Path) -> tuple[float, float, float]:
    """The server's extra MB, and the seconds to the first frame and through all frames."""
    servers: list[subprocess.Popen[bytes]] = []
    with running(on_start=servers.append) as app, sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page()
        page.goto(episode_url(app, warm_up))
        expect_frame(page, 1, 0, ["observation"])
        peak, started = start_measuring(servers[0].pid), time.perf_counter()
        with page.expect_request("**/frames/0?*") as request:
            page.goto(episode_url(app, folder))
        expect_frame(page, 0, 0, ["observation"])
        first = time.perf_counter() - started
        # Every frame, by the player's own route, while the page looks for joins.
        for start in range(0, GIA_STEPS, 60):
            steps = ",".join(map(str, range(start, start + 60)))
            with urlopen(f"{request.value.url.partition('?')[0]}?steps={steps}") as response:
                assert response.read().count(b"\x89PNG\r\n") == 60
        page.keyboard.press("End")
        expect_frame(page, 0, GIA_STEPS - 1, ["observation"])
        page.get_by_text("joins: none").wait_for()
        return peak(), first, time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        size = write_rlds(folder / "rlds")
        (ours, seconds), (eager, _) = (
            in_new_process(measured, work, folder / "rlds") for work in (show_first_step, decode_every_frame)
        )
        print(f"RLDS, {size / MB:.1f} MB episode: {ours:.0f} MB extra, {seconds * 1000:.0f} ms to all five cameras")
        print(f"  with every frame decoded: {eager:.0f} MB, {eager / ours:.1f}x as much", flush=True)

        in_new_process(write_gia, folder / "atari-pong")
        warm_up = atari.write_shards(folder / "atari-qbert", atari.gia_table(atari.game(1, 30)))
        ours, first, seconds = play_in_the_app(warm_up, folder / "atari-pong")
        whole, _ = in_new_process(measured, read_a_row_group, folder / "atari-pong")
        print(f"GIA, {GIA_STEPS:,} steps: {ours:.0f} MB extra, first frame in {first:.1f} s, all in {seconds:.0f} s")
        print(f"  reading one row group whole: {whole:.0f} MB, {whole / ours:.1f}x as much")


if __name__ == "__main__":
    main()
