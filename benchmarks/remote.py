"""Requests, bytes and time to the first frame from a distant Hub, beside downloading.

The baseline runs the same code on the result of `snapshot_download`, and is told which files hold the episode.
"""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from unittest.mock import patch

from episode_browser import Episode, open_dataset
from episode_browser.loaders.errors import counted
from tests.support.hub import Hub
from tests.support.remote import restart, settle

from .figures import Row, times
from .remote_data import CASES
from .workshop import Workshop

LATENCY_S, BYTES_PER_SECOND = 0.05, 12.5e6


def remote(shop: Workshop) -> Iterator[Row]:
    yield "Format", "First frame", "Whole episode", "Second visit", "Downloading its files first", "Ratio"
    with tempfile.TemporaryDirectory() as downloads, Hub(LATENCY_S) as hub, patch.dict(os.environ):
        os.environ |= {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
        hub.storage.bytes_per_second = BYTES_PER_SECOND
        for label, (write, position, patterns) in CASES.items():
            hub.push(name := f"bench/{write.__name__}", shop.made(f"remote-{write.__name__}", write))
            slow, downloaded, _ = _measure(hub, partial(_download_first, name, position, patterns, downloads))
            quick, at_first, in_all = _measure(hub, partial(_first_frame, name, position))
            *_, second = _measure(hub, partial(_first_frame, name, position))
            cells = f"{quick:.1f} s, {at_first}", in_all, second, f"{slow:.1f} s, {downloaded}"
            yield label, *cells, times(slow / quick)


def _first_frame(source: str, position: int) -> Episode:
    episode = open_dataset(source)[position]
    assert episode.files
    episode.files.each(lambda camera: camera[0], episode.cameras.values())
    return episode


def _download_first(name: str, position: int, patterns: list[str], folder: str) -> Episode:
    from huggingface_hub import snapshot_download

    return _first_frame(
        snapshot_download(name, repo_type="dataset", allow_patterns=patterns, cache_dir=folder), position
    )


def _measure(hub: Hub, show: Callable[[], Episode]) -> tuple[float, str, str]:
    """The seconds to the first frame, the traffic by then, and the traffic after every frame."""

    def traffic() -> str:
        requests = hub.everything()
        return f"{counted(len(requests), 'request')}, {sum(request.sent for request in requests) / 1e6:.1f} MB"

    restart()
    hub.forget()
    started = time.perf_counter()
    episode = show()
    seconds, at_first = time.perf_counter() - started, traffic()
    for camera in episode.cameras.values():
        for step in range(len(camera)):
            camera[step]
    settle()
    return seconds, at_first, traffic()
