"""How long the robot waits before it starts, and after it has finished."""

import numpy as np

from ...loaders.readers import Array
from ..meaning import Motion, seconds_to_steps
from .coasting import Stops

CLEAR_MOVE, FIRST_SIGN = 0.02, 0.005  # These are shares of a dimension's range.
SETTLING_S = 0.5
WORTH_TRIMMING_S = 0.5
STEPS_AT_ONCE = 64


def idle_ends(motion: Motion) -> tuple[int, int] | None:
    """Returns how many steps can go at each end so that one still step stays, or None if no position moves."""
    movement = motion.movement
    if movement is None:
        return None
    ranges = movement.ranges
    bands = np.maximum(CLEAR_MOVE * ranges, movement.noise), np.maximum(FIRST_SIGN * ranges, movement.noise)
    rows, settling = movement.rows, seconds_to_steps(motion.episode, SETTLING_S)
    head, tail = _still_steps(rows, *bands, settling), _still_steps(rows[::-1], *bands, settling)
    # A stale first row, or a follower that snaps to its leader, comes before the wait.
    if head < settling < len(rows):
        later = _still_steps(rows[settling:], *bands, settling)
        if later >= settling:
            head = settling + later
    # An arm may sag for longer than that, while its commands show that the operator has not begun.
    head = max([head, *(stop[-1] for stop in Stops(motion, settling).stretches if not stop.start)])
    return (head, tail) if head + tail < len(rows) - 1 else None


def _still_steps(rows: Array, clear: Array, faint: Array, reach: int) -> int:
    """Counts the steps before the first clear move. Its faint beginning, of at most `reach` steps, is part of it."""
    for start in range(0, len(rows), STEPS_AT_ONCE):
        has_moved = (np.abs(rows[start : start + STEPS_AT_ONCE] - rows[0]) > clear).any(axis=1)
        if has_moved.any():
            moved = start + int(has_moved.argmax())
            earliest = max(moved - 1 - reach, 0)
            is_still = (np.abs(rows[earliest:moved] - rows[earliest]) <= faint).all(axis=1)
            return moved - 1 - int(is_still[::-1].argmax())
    return len(rows)
