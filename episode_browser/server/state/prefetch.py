"""Fetches the next episode of a remote dataset while this one is watched."""

import threading
from contextlib import suppress

from ...links import Address
from ...loaders.errors import DatasetError
from ...loaders.model import Dataset
from ...loaders.sources import Activity
from .datasets import OpenDatasets

_PLACES = threading.BoundedSemaphore(4)


def prefetch(datasets: OpenDatasets, address: Address, dataset: Dataset, episode_id: int) -> None:
    """Returns at once. The downloads give way to any that a viewer waits for, and failures are left for the visit."""

    def fetch() -> None:
        try:
            with suppress(DatasetError):
                for camera in datasets.open_episode(address, dataset, episode_id).episode.cameras.values():
                    camera.prefetch()
        finally:
            _PLACES.release()

    if dataset.files.is_remote and _PLACES.acquire(blocking=False):
        threading.Thread(
            target=Activity(is_urgent=False, is_patient=False).run, args=[fetch], name="prefetch", daemon=True
        ).start()
