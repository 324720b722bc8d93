"""A policy's predictions, which lie outside the dataset: a NumPy file for each episode."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import limits
from ..errors import DatasetError, short_list
from ..sources import MEMORY_SCHEME, Located, Pinned
from .arrays.npz import npy_array
from .steps import Array

FILE_NAME = re.compile(r"(?:episode|ep|demo|traj)?[ _-]?([0-9]{1,18})\.npy", re.IGNORECASE)
HOW_TO_SAVE = "Save an array of steps × horizon × dimensions for each episode, as episode_000003.npy."


def prediction_file_name(episode_id: int) -> str:
    return f"episode_{episode_id:06d}.npy"


@dataclass(frozen=True)
class Predictions:
    """It says where one policy's predictions are."""

    name: str
    location: str
    locate: Callable[[], Located]
    """It may raise DatasetError. A dataset opens even if its predictions cannot be reached yet."""


class PredictionFiles:
    """Reads one version of the files. Every method but `changed` may raise DatasetError."""

    def __init__(self, predictions: Predictions) -> None:
        self._predictions = predictions
        self._found: tuple[Pinned, str | None] | None = None

    def _find(self) -> tuple[Pinned, str | None]:
        """Returns the folder, and the one file in it if a file was named."""
        if self._found is None:
            located = self._predictions.locate()
            self._found = Pinned(located.folder), located.file
        return self._found

    @property
    def _files(self) -> Pinned:
        return self._find()[0]

    def changed(self) -> bool:
        """Tells whether local files have been added, removed or written again."""
        try:
            return self._found is not None and not self._files.is_remote and self._files.changed()
        except DatasetError:
            return False

    @cached_property
    def listed(self) -> dict[int, list[str]] | None:
        """Returns the files of each episode, or None on a server that gives no listing."""
        files, only_file = self._find()
        if not (only_file or files.can_list):
            return None
        names = [only_file] if only_file else [entry.name for entry in files.entries()]
        listed: dict[int, list[str]] = {}
        for name in names:
            if numbered := FILE_NAME.fullmatch(name):
                listed.setdefault(int(numbered[1]), []).append(name)
        if not listed:
            found = f", only {short_list(names, 3)}" if names else ""
            raise DatasetError(files.location, f"it has no file that is named after an episode{found}", HOW_TO_SAVE)
        return dict(sorted(listed.items()))

    def path_of(self, episode_id: int) -> str | None:
        if self.listed is None:
            usual = prediction_file_name(episode_id)
            return usual if self._files.exists(usual) else None
        names = self.listed.get(episode_id, [])
        if len(names) > 1:
            cause = f"{' and '.join(names[:2])} are both named after episode {episode_id}"
            raise DatasetError(self._files.location, cause, "Remove one of them.")
        return names[0] if names else None

    def label(self, path: str) -> str:
        """Returns the file's name for messages."""
        is_held = self._predictions.location.startswith(MEMORY_SCHEME)
        return f"The predictions {self._predictions.name}" if is_held else self._files.name(path)

    def read(self, path: str) -> Array:
        """Returns real numbers, in single precision unless they are stored in more."""
        limits.PREDICTIONS.check(self._files.require(path).size, self.label(path), "the file")
        stored = npy_array(self._files, path)
        if stored.problem:
            raise DatasetError(stored.problem.file, stored.problem.cause, HOW_TO_SAVE)
        if stored.dtype.kind not in "biuf" or not stored.shape or not all(stored.shape):
            cause = f"it holds {stored.dtype} of the shape {stored.shape}, and not rows of numbers"
            raise DatasetError(self.label(path), cause, HOW_TO_SAVE)
        is_single = stored.dtype.itemsize <= np.dtype(np.float32).itemsize
        return stored.read(range(stored.shape[0])).astype(np.float32 if is_single else np.float64, copy=False)
