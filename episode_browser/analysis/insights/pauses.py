"""Where everything stands still within an episode, and which of those steps can go."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ...loaders.model import Role
from ...loaders.readers import Array
from ..meaning import (
    POSE_KINDS,
    RATE_KINDS,
    Motion,
    Movement,
    Stack,
    blocks_of,
    is_continuous,
    motion_signals,
    movements,
    runs,
)
from ..meaning.movement import ASSUMED_FPS, seconds_to_steps
from .coasting import Stops

# These are shares of a dimension's range in the episode. A cut may hide about as much as passes for a pause.
STILL_BAND, DRIFT_A_SECOND, MOST_DRIFT = 0.01, 0.01, 0.03
NOISE_BANDS = 2  # Over a long rest, noise strays beyond its usual band.
WINDOW_S, SHORTEST_PAUSE_S = 0.2, 0.75
GRIP_S = 1  # A gripper that reports no position may take this long to follow its command.


@dataclass(frozen=True, slots=True)
class Pause:
    first: int
    last: int
    """The steps between these two can be cut out. If the arm coasts in them, the two sides cannot be joined."""
    progress: float  # This share of the episode's motion comes before it.


def can_tell_rest(motion: Motion) -> bool:
    """A steady value of an unknown kind may be a velocity, and so says nothing."""
    return any(each.kind in POSE_KINDS + RATE_KINDS for meanings in motion.by_column.values() for each in meanings)


def still_stretches(motion: Motion, window: int) -> list[range]:
    """Returns the stretches of three windows or more in which nothing moves by more than its band."""
    is_still = motion.own_array(_is_still, window)[: max(len(motion.episode) - window, 0)]
    stretches = [range(run.start, run.stop + window) for run in runs(is_still) if len(run) >= 2 * window]
    if not stretches or (movement := motion.movement) is None:
        return []
    # Slow, steady motion passes for stillness in any one window.
    rows, band = movement.rows, np.maximum(STILL_BAND * movement.ranges, movement.noise)
    return [each for each in stretches if (np.ptp(rows[each.start : each.stop], axis=0) <= 3 * band).all()]


def _is_still(stack: Stack, window: int) -> Array:
    """Tells for each episode and step whether all is within its band a window later."""
    is_still = np.ones((len(stack), max(stack.steps - window, 0)), bool)
    if found := stack.once(movements):
        bands = np.where(found.is_moving, np.maximum(STILL_BAND * found.ranges, found.noise), np.inf)[..., None]
        for block in blocks_of(found.values):
            values = found.values[:, block]
            is_still &= ~(np.abs(values[..., window:] - values[..., :-window]) > bands[:, block]).any(axis=1)
    return is_still


def _judged_movement(motion: Motion) -> Movement | None:
    """Returns None unless it shows all that moves. A dimension with a missing value is not in it."""
    has_gaps = not motion.stack.with_gaps.isdisjoint(motion_signals(motion.episode))
    return motion.movement if can_tell_rest(motion) and not has_gaps else None


def can_join(motion: Motion, first: int, last: int) -> bool:
    """Tells whether it is known that nothing moves between these two steps."""
    movement = _judged_movement(motion)
    return movement is not None and bool(_is_still_so_far(motion, movement, slice(first, last + 1))[-1])


def _is_still_so_far(motion: Motion, movement: Movement, steps: slice) -> Array:
    """Tells for each of the steps whether nothing has moved since the first."""
    rows = movement.rows[steps]
    seconds = np.arange(len(rows))[:, None] / (motion.episode.fps or ASSUMED_FPS)
    allowed = np.maximum(DRIFT_A_SECOND * seconds * movement.ranges, NOISE_BANDS * movement.noise)
    strayed = np.maximum.accumulate(rows) - np.minimum.accumulate(rows)
    is_still = (strayed <= np.minimum(allowed, MOST_DRIFT * movement.ranges)).all(axis=1)
    for signal in motion_signals(motion.episode).values():
        if not is_continuous(signal):
            is_still &= np.logical_and.accumulate((signal.rows[steps] == signal.rows[steps][0]).all(axis=1))
    return np.asarray(is_still)


def pauses_of(motion: Motion, active: range, swings: list[int]) -> list[Pause]:
    """Returns the pauses within the `active` steps. At the sorted steps of `swings`, a gripper opens or closes."""
    if (movement := _judged_movement(motion)) is None:
        return []
    window, shortest = (seconds_to_steps(motion.episode, seconds) for seconds in (WINDOW_S, SHORTEST_PAUSE_S))
    gripping = 0 if _has_gripper_reading(motion) else seconds_to_steps(motion.episode, GRIP_S)

    def usable(stretches: Iterable[range]) -> Iterator[range]:
        for stretch in stretches:
            before = bisect_right(swings, stretch.start + window)
            gripped = swings[before - 1] + gripping if before else 0
            steps = range(max(stretch.start, gripped), stretch.stop)
            if active.start < stretch.start and stretch.stop < active.stop and len(steps) >= shortest:
                yield steps

    stops = Stops(motion, shortest)
    found = [_longest_coast(stops, steps, window) for steps in usable(stops.stretches)]
    found += [_longest_rest(motion, movement, steps, window) for steps in usable(still_stretches(motion, window))]
    spans, is_taken = [], np.zeros(len(motion.episode), bool)
    for first, last in found:
        if last - first + 1 >= shortest and not is_taken[first : last + 1].any():
            is_taken[first : last + 1] = True
            spans.append((first, last))
    if not spans:
        return []
    travelled = np.cumsum(_moves(movement, window))
    return [Pause(first, last, float(travelled[first] / travelled[-1])) for first, last in sorted(spans)]


def _longest_coast(stops: Stops, stop: range, window: int) -> tuple[int, int]:
    starts = (start for start in stop[: 4 * window] if stops.only_coasts(range(start, stop.stop)))
    return next(starts, stop.stop) - 1, stop.stop


def _longest_rest(motion: Motion, movement: Movement, steps: range, window: int) -> tuple[int, int]:
    """The arm is still settling when a stretch begins, so its first few steps are each tried as the start."""
    starts = np.unique(np.linspace(steps.start, min(steps.start + 2 * window, steps[-1]), 11).astype(int)).tolist()
    best = steps.start, steps.start
    for first in starts:
        if steps[-1] - first > best[1] - best[0]:
            last = first + int(np.flatnonzero(_is_still_so_far(motion, movement, slice(first, steps.stop)))[-1])
            best = max(best, (first, last), key=lambda span: span[1] - span[0])
    return best


def _moves(movement: Movement, window: int) -> Array:
    """Returns for each step how far the dimension that moves most goes in the next window, or 0 for mere noise."""
    rows, moves = movement.rows, np.zeros(len(movement.rows))
    beyond_noise = np.abs(rows[window:] - rows[:-window]) - movement.noise.astype(rows.dtype)
    moves[:-window] = (beyond_noise / movement.ranges.astype(rows.dtype)).max(axis=1).clip(np.finfo(np.float32).tiny)
    return moves


def _has_gripper_reading(motion: Motion) -> bool:
    signals = motion.episode.signals
    states = (name for name in motion.by_column if signals[name].role is Role.STATE and is_continuous(signals[name]))
    return any(meaning.is_gripper for name in states for meaning in motion.by_column[name])
