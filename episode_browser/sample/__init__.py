"""The built-in sample: a simulated arm, written on first use as an ordinary LeRobot v3.0 dataset."""

import shutil
import threading
from pathlib import Path

from ..atomic import drafting
from ..loaders.errors import DatasetError
from ..loaders.sources import cache_folder
from .urdf import sample_urdf
from .writer import write_sample

FOLDER = "simulated-pick-and-place-1"  # numbered, so that a changed simulation is written anew
URDF = "arm.urdf"
_WRITING = threading.Lock()


def sample_folder() -> Path:
    target = cache_folder() / FOLDER
    with _WRITING:
        if not (_is_written(target) and (target / URDF).is_file()):
            try:
                if not _is_written(target):
                    _write_then_move(target)
                with drafting(target / URDF) as draft:  # apart, since the first release's sample has none
                    draft.write_text(sample_urdf(), encoding="utf-8")
            except OSError as error:
                remedy = "Free some space, or set EPISODE_BROWSER_CACHE to a folder that you can write to."
                raise DatasetError(str(target), f"the sample cannot be written ({error.strerror})", remedy) from error
    return target


def _is_written(folder: Path) -> bool:
    return (folder / "meta/info.json").is_file()


def _write_then_move(target: Path) -> None:
    """Another process never sees half a sample."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with drafting(target) as draft:
            write_sample(draft)
            if not _is_written(target):
                shutil.rmtree(target, ignore_errors=True)
    except OSError:
        if not _is_written(target):  # else another process got there first
            raise
