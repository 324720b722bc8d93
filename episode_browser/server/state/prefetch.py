"""Fetches the next episode of a remote dataset while this one is watched."""

import threading

from ...jobs import Job
from ...links import Address
from ...loaders.model import Dataset
from ...loaders.sources import Activity
from .datasets import OpenDatasets

_SLOTS = threading.BoundedSemaphore(4)


def prefetch(datasets: OpenDatasets, address: Address, dataset: Dataset, episode_id: int) -> None:
    """Returns at once. The downloads give way to any that a viewer waits for, and failures are left for the visit."""

    def fetch() -> None:
        try:
            for camera in datasets.open_episode(address, dataset, episode_id).episode.cameras.values():
                camera.prefetch()
        finally:
            _SLOTS.release()

    if dataset.files.is_remote and _SLOTS.acquire(blocking=False):
        Job("prefetch", Activity(is_urgent=False, is_patient=False)).start(fetch)
