"""Where the product keeps things on this machine."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """For what can be fetched or worked out again."""
    return Path(os.environ.get("EPISODE_BROWSER_CACHE") or platformdirs.user_cache_dir("episode-browser"))


def data_folder() -> Path:
    """For what the user would miss."""
    return Path(os.environ.get("EPISODE_BROWSER_DATA") or platformdirs.user_data_dir("episode-browser"))
