"""The built-in samples: a simulated arm's demonstrations, and a small policy's predictions and rollouts.

Each is written into the cache on first use. The datasets are ordinary ones, in LeRobot's v3.0 layout.
"""

import shutil
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..atomic import drafting
from ..loaders.errors import DatasetError
from ..loaders.readers import prediction_file_name
from ..loaders.sources import Folder, OnePerKey, cache_folder
from .contents import CHECKPOINTS, write_demonstrations, write_predictions, write_rollouts
from .urdf import sample_urdf

SCHEME = "sample://"
SAMPLE_SOURCE, ROLLOUTS_SOURCE = f"{SCHEME}pick-and-place", f"{SCHEME}rollouts"
URDF = "arm.urdf"
_WRITING = OnePerKey(threading.Lock)


@dataclass(frozen=True)
class Sample:
    title: str
    folder: str
    """It is numbered, so that a changed simulation is written anew."""
    write: Callable[[Path], None]


SAMPLES = {
    SAMPLE_SOURCE: Sample("Simulated sample", "simulated-pick-and-place-1", write_demonstrations),
    ROLLOUTS_SOURCE: Sample("Simulated rollouts", "simulated-rollouts-2", write_rollouts),
}
SAMPLE_PREDICTIONS = {f"{SAMPLE_SOURCE}/predictions/{name}": name for name in CHECKPOINTS}


def is_sample(location: str) -> bool:
    """Whether it is meant as one, even if it is mistyped."""
    return location.strip().lower().startswith(SCHEME)


def sample_folder(location: str) -> Path:
    """Returns the dataset's folder, which is whole. Raises DatasetError."""
    _check(location, SAMPLES, "sample dataset")
    sample = SAMPLES[location]
    with _writing(target := cache_folder() / sample.folder):
        _write_once(target, sample.write, "meta/info.json")
        if not (target / URDF).is_file():
            with drafting(target / URDF) as draft:  # apart, since the first release's sample has none
                draft.write_text(sample_urdf(), encoding="utf-8")
    return target


def sample_predictions(location: str) -> Folder:
    """Returns one checkpoint's folder of predictions, which is whole. Raises DatasetError."""
    _check(location, SAMPLE_PREDICTIONS, "sample of predictions")
    name = SAMPLE_PREDICTIONS[location]
    with _writing(target := cache_folder() / "simulated-predictions-2"):
        _write_once(target, write_predictions, f"{name}/{prediction_file_name(0)}")
    return _NamedFolder(target / name, location)


class _NamedFolder(Folder):
    """Neither links nor messages say where the cache is."""

    def __init__(self, path: Path, location: str) -> None:
        super().__init__(path)
        self.location = location

    def name(self, path: str = "") -> str:
        return f"{self.location}/{path}" if path else self.location


def _check(location: str, known: Collection[str], kind: str) -> None:
    if location not in known:
        raise DatasetError(location, f"there is no such {kind}", f"Choose from: {', '.join(known)}.")


@contextmanager
def _writing(target: Path) -> Iterator[None]:
    with _WRITING[target]:
        try:
            yield
        except OSError as error:
            remedy = "Free some space, or set EPISODE_BROWSER_CACHE to a folder that you can write to."
            raise DatasetError(str(target), f"the sample cannot be written ({error.strerror})", remedy) from error


def _write_once(target: Path, write: Callable[[Path], None], proof: str) -> None:
    """Writes the folder unless it has the file `proof`. Another process never sees half of it."""
    is_written = (target / proof).is_file
    if is_written():
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with drafting(target) as draft:
            write(draft)
            if not is_written():
                shutil.rmtree(target, ignore_errors=True)
    except OSError:
        if not is_written():  # else another process got there first
            raise
