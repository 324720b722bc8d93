"""Where the product keeps things on this machine."""

import os
from pathlib import Path

import platformdirs

from .memory_cache import parse_size


def cache_folder() -> Path:
    """Returns the folder for what can be fetched or worked out again."""
    return Path(os.environ.get("EPISODE_BROWSER_CACHE") or platformdirs.user_cache_dir("episode-browser"))


def disk_cache_limit() -> int:
    return parse_size(os.environ.get("EPISODE_BROWSER_CACHE_SIZE") or "10GB", "EPISODE_BROWSER_CACHE_SIZE")


def data_folder() -> Path:
    """Returns the folder for what cannot be made again, such as reviews."""
    return Path(os.environ.get("EPISODE_BROWSER_DATA") or platformdirs.user_data_dir("episode-browser"))
