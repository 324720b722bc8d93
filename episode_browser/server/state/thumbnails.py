"""Thumbnails in the cache folder, so that a gallery is decoded once. Losing them costs only time."""

import hashlib
import json
import sqlite3
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...analysis.scan.records import dataset_identity, file_version
from ...loaders.model import Dataset
from ...loaders.sources import PIECE_BYTES, Pinned, RangeCache, cache_folder, disk_cache_limit

SHARE_OF_DISK_CACHE = 0.05


class Thumbnail(NamedTuple):
    step: int
    file: bytes


def key_of(dataset: Dataset, episode: int, wanted: object) -> str:
    version = dataset.revision or dataset.episode_version(dataset.position_of(episode))
    return hashlib.sha256(ascii((dataset_identity(dataset), episode, version, wanted)).encode()).hexdigest()


def load(dataset: Dataset, key: str) -> Thumbnail | None:
    """Returns None if any file that the thumbnail was drawn from has changed."""
    with suppress(sqlite3.Error, OSError):
        if pieces().limit and (found := pieces().at(key, 0)):
            head, _, file = found[1].partition(b"\n")
            step, versions = json.loads(head)
            files = Pinned(dataset.files)
            if dataset.revision or all(file_version(files, path) == version for path, version in versions.items()):
                return Thumbnail(step, file)
    return None


def save(key: str, thumbnail: Thumbnail, files: Pinned | None) -> None:
    versions = files and files.versions()
    data = json.dumps([thumbnail.step, versions]).encode() + b"\n" + thumbnail.file
    if versions is not None and len(data) <= min(PIECE_BYTES, pieces().limit):
        with suppress(sqlite3.Error, OSError):
            pieces().put(key, "thumbnails", 0, data, replace=True)


def pieces() -> RangeCache:
    return _pieces_at(cache_folder(), int(SHARE_OF_DISK_CACHE * disk_cache_limit()))


@lru_cache(1)
def _pieces_at(folder: Path, limit: int) -> RangeCache:
    return RangeCache(folder / "thumbnails" / "pieces-1.sqlite", limit)
