"""When a gripper goes from one side to the other."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...loaders.readers import Array
from .movement import ASSUMED_FPS

SWING = 0.25  # A gripper opens or closes if it moves by this share of its range in the episode.
FLICKER_S, FLICKER_SHARE = (
    0.35,
    0.05,
)  # A swing does not count if it is undone within this time, and share of the steps.


class Swings(NamedTuple):
    steps: list[int]  # At these steps it is half way from one side to the other.
    rises_first: bool

    def rises(self, index: int) -> bool:
        return self.rises_first == (index % 2 == 0)


def swings_of(values: Array, fps: float | None) -> Swings:
    turns = _turning_points(values)
    steps = [start + _half_way(values[start : stop + 1]) for start, stop in pairwise(turns)]
    briefest = min(FLICKER_S * (fps or ASSUMED_FPS), FLICKER_SHARE * len(values))
    return Swings(_without_flicker(steps, len(values), briefest), bool(turns and values[turns[1]] > values[turns[0]]))


def _turning_points(values: Array) -> list[int]:
    """Returns the steps of the extremes between which it moves by a large share of its range."""
    least = float(SWING * np.ptp(values))
    if not least:
        return []
    moving = np.flatnonzero(np.diff(values))
    is_rising = values[moving + 1] > values[moving]
    candidates = [*moving[1:][is_rising[1:] != is_rising[:-1]].tolist(), len(values) - 1]
    levels = dict(zip([0, *candidates], values.take([0, *candidates]).tolist(), strict=True))
    turns, direction, low, high = list[int](), 0, 0, 0
    for step in candidates:
        if levels[step] < levels[low]:
            low = step
        if levels[step] > levels[high]:
            high = step
        if direction <= 0 and levels[step] - levels[low] >= least:
            turns.append(low)
            direction, high = 1, step
        elif direction >= 0 and levels[high] - levels[step] >= least:
            turns.append(high)
            direction, low = -1, step
    return [*turns, high if direction > 0 else low] if turns else []


def _without_flicker(swings: list[int], length: int, briefest: float) -> list[int]:
    """Leaves out the swings that are undone at once, or that come just before the episode's end."""
    kept: list[int] = []
    for swing in swings:
        if kept and swing - kept[-1] < briefest:
            kept.pop()
        elif length - swing >= briefest:
            kept.append(swing)
    return kept


def _half_way(swing: Array) -> int:
    return int((np.abs(swing - swing[0]) >= abs(swing[-1] - swing[0]) / 2).argmax())
