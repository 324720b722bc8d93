"""The first frame of a 2 GB MCAP, beside the `mcap` library."""

import io
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from episode_browser import open_dataset
from tests.support import logs
from tests.support.web import Server

from .figures import COMPARISON, Comparison, Row, size, verdict
from .workshop import Workshop

ROUNDS, LOG_BYTES, FPS, JOINT_RATE = 7, 2 * 10**9, 30, 120
CAMERAS = "/front/image/compressed", "/wrist/image/compressed"


def write_long_log(folder: Path) -> None:
    """Two 640x480 cameras of noisy JPEGs, in the library's default chunks."""
    pictures = []
    for pixels in np.random.default_rng(0).integers(0, 255, (50, 480, 640, 3), np.uint8):
        Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=50)
        pictures.append(file.getvalue())

    def events() -> Iterator[tuple[object, ...]]:
        for tick in range(LOG_BYTES // (2 * len(pictures[0])) * JOINT_RATE // FPS):
            seconds, (step, phase) = tick / JOINT_RATE, divmod(tick, JOINT_RATE // FPS)
            yield seconds, logs.JOINTS, *logs.joint_state(logs.NAMES, logs.joints_at(seconds))
            if phase < len(CAMERAS):
                yield seconds, CAMERAS[phase], *logs.compressed(pictures[(step + 25 * phase) % 50], "jpeg")

    logs.write_log(folder / "take", "mcap", events(), chunk_size=2**20)


def mcap(shop: Workshop) -> Iterator[Row]:
    yield COMPARISON
    file = shop.made("mcap", write_long_log) / "take.mcap"

    def trial(work: str) -> dict[str, float]:
        return shop.peers.trial([sys.executable, "-m", "benchmarks.trials.logs", work, file])

    ours, theirs = zip(*((trial("first_frame"), trial("by_library")) for _ in range(ROUNDS)), strict=True)
    np.testing.assert_allclose(ours[0]["answer"], theirs[0]["answer"])
    now, other = (statistics.median(each["seconds"] for each in own) for own in (ours, theirs))
    yield Comparison("First frame", now, "`mcap` by its index, and decoding", other).share(1.5)
    for work, result in ("Memory for it", ours[0]), ("Memory for all signals", trial("all_signals")):
        yield work, size(result["megabytes"]), "", "", "", verdict("under 500 MB", is_met=result["megabytes"] < 500)
    with Server(file.parent) as web:
        open_dataset(f"{web.url}/{file.name}")[0].cameras[CAMERAS[0]][0]
        time.sleep(1)  # for whatever reads ahead
        sent, whole = web.sent() / 1e6, file.stat().st_size / 1e6
    target = verdict("under 5%", is_met=sent < 0.05 * whole)
    yield "Fetched for it from a server", f"{sent:.1f} MB", "The file", size(whole), f"{sent / whole:.2%}", target
