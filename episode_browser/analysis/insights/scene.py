"""Where the things in the scene lie when an episode begins and ends."""

from dataclasses import dataclass

import numpy as np

from ...loaders.readers import Array
from ..meaning import Motion
from .path import hand_rows

SETTLED_STEP = 2  # The rows before it may be stale, or show things that still drop into place.
NEARLY = 0.97  # A row from this share of the way on stands for an ending.
BEFORE_THE_END = 0, 1, 2, 4, 8, 16, 32, 64  # A reset may have to be left out, so earlier endings are kept too.


@dataclass(frozen=True, eq=False, slots=True)
class SceneStates:
    """The columns are the dimensions of `Meanings.scene`, and then those of the hand's position, if it is stored."""

    start: Array
    spans: Array
    last_steps: Array
    last_rows: Array

    def ending_by(self, step: int) -> Array | None:
        """Returns the row of this step or of one just before it, if any has been kept."""
        rows = self.last_rows[(self.last_steps <= step) & (self.last_steps >= NEARLY * step)]
        return next(iter(rows), None)


def scene_states(motion: Motion) -> SceneStates | None:
    scene, signals = motion.meanings.scene, motion.episode.signals
    if not scene:
        return None
    columns = motion.meanings.columns_in(signals)
    if not all(dimension in columns and dimension[0] in motion.by_column for dimension in scene):
        return None
    things = [signals[name].rows[:, columns[name, column]] for name, column in scene]
    hand = hand_rows(motion)
    rows = np.column_stack(things if hand is None else [*things, hand])[SETTLED_STEP:].astype(np.float32)
    last = np.array([len(rows) - 1 - steps for steps in BEFORE_THE_END if steps < len(rows) / 2], np.int32)
    spans = np.ptp(rows, axis=0)
    return SceneStates(rows[0].copy(), spans, last + SETTLED_STEP, rows[last]) if np.isfinite(spans).all() else None
