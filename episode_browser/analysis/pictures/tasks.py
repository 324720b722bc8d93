"""Finds episodes whose pictures fit another task better than their own."""

from collections.abc import Sequence

import numpy as np

from ...loaders.readers import Array
from ..meaning import groups_of
from .cells import pooled
from .colours import blended, blending, histograms
from .peers import Pictures

HUES = 1, 9, 9  # Brightness is left out.
FEWEST_EPISODES, MOST_TASKS = 4, 64
LEAST_SPREAD = 0.1
TELLING = 2  # A feature tells two tasks apart if their medians lie this many standard deviations from each other.
LEAST_APART = 8  # All such features together must put them this far apart, or ordinary episodes would cross over.
CLEARLY = 4  # standard deviations
MOST_CONFUSED = 0.25  # If more of a task's episodes fit another, then the pictures do not tell the two apart.
CHANGE_UNIT = 30  # levels


def task_features(pictures: Pictures) -> Array:
    """Returns the most that it ever shows of each colour, the same of what moves, and where the scene has changed."""
    moving = histograms(pictures.classes, pictures.moving**2)
    shown = [blended(counts, HUES).max(axis=0) for counts in (pictures.counts, moving)]
    change = pooled(pictures.cells[-1] - pictures.cells[0], 4).ravel() / CHANGE_UNIT
    return np.concatenate([np.log(0.1 + np.concatenate(shown)), change]).astype(np.float16)


def _deviation(features: Array) -> Array:
    """Estimates the standard deviation from the median deviation, and errs on the high side if there are few rows."""
    typical = np.median(np.abs(features - np.median(features, axis=0)), axis=0)
    return np.asarray((1.5 * typical + LEAST_SPREAD) * (1 + FEWEST_EPISODES / len(features)))


class TaskFit:
    """The tasks of one scene. Its arrays have a row for each episode."""

    def __init__(self, features: Sequence[Array], tasks: Array) -> None:
        groups = [each for each in groups_of(tasks) if len(each) >= FEWEST_EPISODES and tasks[each[0]] >= 0]
        groups = sorted(groups, key=len, reverse=True)[:MOST_TASKS]
        self.shares = np.full(len(tasks), np.nan)
        """How far it lies from its own task (0) towards another (1), or NaN if no other can be told from its own."""
        self.others = np.zeros(len(tasks), np.int32)
        self._tasks, self._medians, self._deviations = tasks, dict[int, Array](), dict[int, Array]()
        if len(groups) < 2:
            return
        rows = {tasks[each[0]]: np.array([features[at] for at in each], np.float32) for each in groups}
        self._medians = {task: np.median(each, axis=0) for task, each in rows.items()}
        self._deviations = {task: _deviation(each) for task, each in rows.items()}
        for members in groups:
            offsets = rows[tasks[members[0]]] - self._medians[tasks[members[0]]]
            for other in rows:
                self._compare(members, offsets, other)

    def _compare(self, members: Array, offsets: Array, other: int) -> None:
        own = self._tasks[members[0]]
        apart = self._medians[other] - self._medians[own]
        spread = (self._deviations[own] + self._deviations[other]) / 2
        is_telling = np.abs(apart) > TELLING * spread
        if np.linalg.norm((apart / spread)[is_telling]) < LEAST_APART:
            return
        # An object that is half hidden still counts in full, once it lies clearly outside its own task.
        clearly = np.copysign(np.minimum(np.abs(apart), CLEARLY * self._deviations[own]), apart)
        votes, weights = (offsets[:, is_telling] / clearly[is_telling]).clip(-1, 1), (apart / spread)[is_telling]
        # It must lack what its own task shows, and show what the other does. A hidden object does only the first.
        sides = [side for side in (weights.clip(min=0) ** 2, weights.clip(max=0) ** 2) if side.any()]
        shares = np.min([votes @ side / side.sum() for side in sides], axis=0)
        # An episode that is unlike both tasks is only odd.
        to_own, to_other = (np.abs(each / spread).sum(axis=1) for each in (offsets, offsets - apart))
        shares[to_other > to_own] = 0
        if np.mean(shares > 0.5) <= MOST_CONFUSED:
            is_nearer = ~(shares <= self.shares[members])
            self.shares[members[is_nearer]], self.others[members[is_nearer]] = shares[is_nearer], other

    def telling_cells(self, row: int, classes: Array, moving: Array) -> Array:
        """Returns a map for each of an episode's pictures, of the colours that belong to the other task."""
        hues = int(np.prod(HUES))
        more = (self._medians[self.others[row]] - self._medians[self._tasks[row]])[hues : 2 * hues]
        return np.asarray((blending(HUES) @ np.where(more > 1, more, 0))[classes] * moving)
