"""An export that resamples and resizes, beside FFmpeg doing the same to the videos alone. It needs `ffmpeg`."""

import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from episode_browser import open_dataset
from episode_browser.export.lerobot.videos import ENCODERS

from .export import EXPORT, peak_megabytes, seconds_to_write
from .figures import COMPARISON, Comparison, Row, duration, size, times, verdict
from .lerobot_data import Recording
from .workshop import Workshop

RATE, SIDE, MOST_GROWTH = 10, 224, 1.3


def _export(source: Path, scratch: Path, side: int) -> list[object]:
    (recipe := scratch / "recipe.json").write_text(json.dumps({"rate": RATE, "size": [side, side]}))
    return [*EXPORT, source, scratch / "out", "--recipe", recipe]


def _ffmpeg_seconds(shop: Workshop, source: Path, out: Path) -> float:
    """It has our encoder's settings and scaler."""
    encoder, settings = ENCODERS["h264"]
    scale = f"scale={SIDE}:{SIDE}:force_original_aspect_ratio=decrease:flags=bilinear"
    options = ["-vf", f"fps={RATE},{scale},pad={SIDE}:{SIDE}:-1:-1", "-c:v", encoder]
    options += [word for name, value in settings.items() for word in (f"-{name}", value)]
    videos = sorted(source.rglob("*.mp4"), key=lambda path: -path.stat().st_size)
    commands = [["ffmpeg", "-v", "error", "-i", video, *options, out / f"{at}.mp4"] for at, video in enumerate(videos)]
    out.mkdir()
    return seconds_to_write(shop, commands, out)


def reshaping(shop: Workshop) -> Iterator[Row]:
    """Each side works for minutes, so one trial is enough."""
    yield COMPARISON
    source = shop.lerobot(200)
    with tempfile.TemporaryDirectory(dir=source.parent) as scratch:
        command, out = _export(source, Path(scratch), SIDE), Path(scratch, "out")
        ours, theirs = seconds_to_write(shop, [command], out), _ffmpeg_seconds(shop, source, out)
    work = f"Export 200 episodes at {RATE} fps and {SIDE} × {SIDE}"
    yield Comparison(work, ours, "`ffmpeg`, on their videos alone", theirs).share(1.3)


def reshaping_memory(shop: Workshop) -> Iterator[Row]:
    """The cameras are small, so that 2,000 episodes take minutes."""
    yield "Episodes", "Time", "Peak memory of all its processes", "Growth", "Target"
    first = None
    for episodes in 200, 2000:
        source = shop.stamped(Recording(episodes, per_video=20, size=(160, 120)))
        with tempfile.TemporaryDirectory(dir=source.parent) as scratch:
            started = time.monotonic()
            peak = peak_megabytes(_export(source, Path(scratch), 96))
            seconds, first = time.monotonic() - started, first or peak
            if (written := len(open_dataset(Path(scratch, "out")))) != episodes:
                raise RuntimeError(f"The export has {written} of {episodes} episodes.")
        target = verdict(f"at most {MOST_GROWTH}×", is_met=peak <= MOST_GROWTH * first)
        yield f"{episodes:,}", duration(seconds), size(peak), times(peak / first), target
