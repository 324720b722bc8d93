"""The order in which episodes need a look, and More like this. Each is measured in one process, in processor time."""

import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import av

from episode_browser import find_episodes, open_dataset
from episode_browser.analysis.scan import Depth
from episode_browser.curation.dataset import ReviewedDataset
from episode_browser.curation.selection import Selection
from episode_browser.curation.table import ask, table_of

from .figures import COMPARISON, Comparison, Row, size, verdict
from .lerobot_data import Recording
from .processes import in_new_process, megabytes
from .workshop import Workshop

TRIALS = 21
MOST_MB = 1000


def ranking(shop: Workshop) -> Iterator[Row]:
    """`find_episodes` with an empty cache, from opening the dataset to its last row."""
    yield COMPARISON
    source = shop.lerobot(200)
    (first, again), (decoding, converting) = in_new_process(_rank_twice, source), in_new_process(_decode, source)
    work = "Ranking 200 episodes with two 640 × 480 AV1 cameras"
    yield Comparison(work, first, "PyAV decoding their frames to RGB", decoding + converting).gain(10)
    yield Comparison("The same", first, "PyAV decoding them, and converting none", decoding).gain()
    yield Comparison("Ranking them again, from the stored samples", again, "the first time", first).gain()


def _rank_twice(source: Path) -> list[float]:
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        os.environ["EPISODE_BROWSER_CACHE"] = cache
        for _ in range(2):
            started = time.process_time()
            rows = find_episodes(open_dataset(source))
            seconds.append(time.process_time() - started)
            assert all(row["odd_ending"] is not None for row in rows)
    return seconds


def _decode(source: Path) -> tuple[float, float]:
    started, converting, reformatter = time.process_time(), 0.0, av.video.reformatter.VideoReformatter()
    for path in source.glob("videos/**/*.mp4"):
        with av.open(path) as video:
            video.streams.video[0].thread_count = 1
            for frame in video.decode(video=0):
                before = time.process_time()
                reformatter.reformat(frame, format="rgb24", threads=1).to_ndarray()
                converting += time.process_time() - before
    return time.process_time() - started - converting, converting


def growth(shop: Workshop) -> Iterator[Row]:
    """The two cameras are 160x120, so that decoding, which grows evenly, does not hide what does not."""
    yield COMPARISON
    sources = [shop.stamped(Recording(count, per_video=20, size=(160, 120))) for count in (20_000, 2000)]
    many, few = (in_new_process(_rank_and_search, source) for source in sources)
    yield Comparison("Sampling and ranking 20,000 episodes", many["all"], "2,000", few["all"]).share(12)
    yield Comparison("Of that, comparing them", many["comparing"], "2,000", few["comparing"]).share(12)
    for name in "a moment", "an episode":
        yield Comparison(f"More like {name}, among 20,000", many[name], "2,000", few[name]).share(2)
    target = verdict(f"under {size(MOST_MB)}", is_met=many["peak"] < MOST_MB)
    yield "The process's peak memory, with 20,000", size(many["peak"]), "2,000", size(few["peak"]), "", target


def _rank_and_search(source: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as cache:
        os.environ["EPISODE_BROWSER_CACHE"] = cache
        started = time.process_time()
        reviewed = ReviewedDataset(open_dataset(source))
        list(reviewed.scanner.scan_all(Depth.SAMPLES))
        scanned, table = time.process_time(), table_of(reviewed)
        assert table.ranking.sampled == len(ask(reviewed, table, Selection(sort="needs_look desc"), 0)) == len(table)
        measured = {"all": time.process_time() - started, "comparing": time.process_time() - scanned}
        for name, steps in ("a moment", ":60-120"), ("an episode", ""):
            seconds = []
            for turn in range(TRIALS):
                started = time.process_time()
                assert len(ask(reviewed, table, Selection(like=f"{37 * turn}{steps}"), 0))
                seconds.append(time.process_time() - started)
            measured[name] = statistics.median(seconds)
    return measured | {"peak": megabytes(os.getpid(), "VmHWM")}
