"""Clips beside decoding and encoding their frames alone, and the size of an HTML file.

The baseline puts the two cameras side by side with PyAV, and uses the same encoder and settings. Imports do not count.
"""

import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .figures import COMPARISON, Comparison, Row, verdict
from .lerobot_data import LONGEST_CLIP, Recording
from .workshop import Workshop

ROUNDS = 5


def clips(shop: Workshop) -> Iterator[Row]:
    yield COMPARISON
    source = shop.stamped(Recording(1, LONGEST_CLIP))

    def trial(work: str) -> float:
        result = shop.peers.trial([sys.executable, "-m", "benchmarks.trials.clips", work, source, 300])
        assert result["answer"] == [300]
        return float(result["seconds"])

    rounds = [[trial(work) for work in ("alone", "full", "bare")] for _ in range(ROUNDS)]
    alone, full, bare = map(statistics.median, zip(*rounds, strict=True))
    yield Comparison("An MP4 of 300 steps, with plots", full, "Decoding and encoding its frames", alone).share(1.5)
    yield Comparison("The same with `--bare`", bare, "", alone).share(1.5)
    with tempfile.TemporaryDirectory() as folder:
        link, out = f"http://localhost/episode?source={source}&range=0-299", Path(folder, "a.html")
        _, said = shop.peers.run([sys.executable, "-m", "episode_browser", "clip", link, out])
        size, is_shrunk = out.stat().st_size / 1e6, "of their width" in said
    work = f"Those ten seconds as an HTML file, {'shrunk' if is_shrunk else 'at full size'}"
    yield work, f"{size:.1f} MB", "", "", "", verdict("under 10 MB", is_met=size < 10)
