"""What the app was started with, and where it keeps things."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

SAMPLE_SOURCE = "sample://pick-and-place"


@dataclass
class Launch:
    source: str | None = None
    """The location of the SOURCE on the command line."""
    subset: str | None = None
    split: str | None = None
    """With `subset`, the part that the SOURCE led to, where the dataset has several."""
    holds_several: bool = False
    """Whether that is a folder of several datasets."""


LAUNCH = Launch()


def cache_folder() -> Path:
    return Path(os.environ.get("EPISODE_BROWSER_CACHE") or platformdirs.user_cache_dir("episode-browser"))


def project_path(name: str) -> Path:
    """A folder that is inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name
