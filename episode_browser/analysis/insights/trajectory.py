"""An episode's signals at a few of its steps: enough for the dataset's band, and for its path among all others."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...loaders.readers import Array
from ..meaning import Motion, is_continuous, motion_signals, summed
from .grasps import GripperTrace

POINTS, MOST_SWINGS = 64, 16
WIDEST, MOST_DIMENSIONS = 64, 160  # Padding does not count.
BAND, FEWEST_FOR_A_BAND = (0.1, 0.9), 5


@dataclass(frozen=True, eq=False)
class Trajectory:
    length: int
    steps: Array  # POINTS evenly spaced steps come first, and then those at which a gripper opens or closes.
    rows: dict[str, Array]
    traces: list[GripperTrace]
    sums: dict[str, Array]  # It has the signals with changes per step once more, with those summed over all steps.


def sample_trajectory(motion: Motion, traces: list[GripperTrace]) -> Trajectory:
    length = len(motion.episode)
    evenly = (np.arange(POINTS) * (length - 1) + POINTS // 2 - 1) // (POINTS - 1)
    steps = np.concatenate([evenly, *(trace.swings[:MOST_SWINGS] for trace in traces)]).astype(np.int32)
    rows, sums, room = {}, {}, MOST_DIMENSIONS
    for name, signal in (motion.positions | motion.actions | motion_signals(motion.episode)).items():
        known = motion.meanings.fields.get(name)
        used = signal.width - len(known.zeros if known else ())
        if is_continuous(signal) and used <= min(WIDEST, room):
            rows[name], room = signal.rows[steps].astype(np.float32), room - used
            if (is_change := motion.is_kind(name, "change per step")).any():
                sums[name] = summed(np.nan_to_num(signal.rows), is_change)[steps].astype(np.float32)
    return Trajectory(length, steps, rows, traces, sums)


def band_of(trajectories: Iterable[Trajectory], signal: str) -> Array | None:
    """Returns the low and the high edge at each share of an episode's length, with the shape (2, width, POINTS)."""
    found = [trajectory.rows[signal][:POINTS] for trajectory in trajectories if signal in trajectory.rows]
    shape, count = next(iter(Counter(rows.shape for rows in found).most_common(1)), (None, 0))
    if count < FEWEST_FOR_A_BAND:
        return None
    stacked = np.array([rows for rows in found if rows.shape == shape])
    columns = np.where(np.isfinite(stacked), stacked, np.nan).reshape(count, -1)
    # NumPy's own nanquantile takes one column at a time, and is fifty times slower.
    ordered, known = np.sort(columns, axis=0), np.count_nonzero(~np.isnan(columns), axis=0)
    places = np.outer(BAND, np.maximum(known - 1, 0))
    below, above = (np.take_along_axis(ordered, way(places).astype(int), 0) for way in (np.floor, np.ceil))
    return np.asarray(below + (above - below) * (places % 1)).reshape(2, POINTS, -1).swapaxes(1, 2)
