"""Single episodes that are written into the cache as an export would hold them, for the player to show."""

import shutil
from contextlib import suppress
from pathlib import Path

from ...loaders.sources import cache_folder, disk_cache_limit

SHARE_OF_DISK_CACHE = 0.1


def previews_folder() -> Path:
    return cache_folder().resolve() / "previews"


def most_bytes() -> int:
    return int(SHARE_OF_DISK_CACHE * disk_cache_limit())


def make_room(limit: int | None) -> int:
    """Deletes the oldest previews until the rest take at most `limit` bytes. Returns what they take."""
    found = []
    for folder in previews_folder().glob("[!.]*"):  # The hidden ones are still being written.
        with suppress(OSError):  # Another server may be deleting it.
            found.append((folder.stat().st_mtime, sum(path.stat().st_size for path in folder.rglob("*")), folder))
    total = sum(size for _, size, _ in found)
    for _, size, folder in sorted(found):
        if limit is not None and total > limit:
            shutil.rmtree(folder, ignore_errors=True)
            total -= size
    return total
