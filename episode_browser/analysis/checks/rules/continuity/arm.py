"""The way that the arm takes through an episode, and where it leaps as no arm can."""

from dataclasses import dataclass

import numpy as np

from .....loaders.model import Role
from .....loaders.readers import Array
from ....meaning import reference_span
from ...episode_data import EpisodeData
from .agreement import is_much_less

AROUND = 5  # A move is compared with this many on either side, among which a slow sensor reports again.
SUDDEN = 5  # No joint goes from a speed to this many times as much, and back, within a step.
FAR = 0.25  # A dimension is far from where it was if it differs by this share of its range.
FAST = 7  # An operator does not reach this many times the pace of the task.


@dataclass(frozen=True, eq=False)
class ArmPath:
    field: str
    poses: Array  # They are measured from the first pose, in shares of each dimension's range.
    speeds: Array  # Each is the distance from a step to the next.
    leaps: list[int]  # At these steps, the arm is suddenly far from where it was.
    arrival: int  # From this step on, the arm stays near its last pose. It is 0 unless it lies in the second half.

    def leads_home(self, start: int, stop: int) -> bool:
        """Tells whether the arm goes from one step to the other most of the way back to its first pose."""
        return is_much_less(*distance(self.poses[[stop, start]]))

    def goes_onward(self, step: int) -> bool:
        """Tells whether the leap to this step lies along the arm's motion before and after it."""
        before, leap, after = np.diff(self.poses[np.arange(step - 2, step + 2).clip(0, len(self.speeds))], axis=0)
        return all(each @ leap > np.linalg.norm(each) * np.linalg.norm(leap) / 2 for each in (before, after))


def distance(differences: Array) -> Array:
    """Returns the second largest difference of each row, since one joint alone may wrap around or glitch."""
    sizes = np.abs(differences)
    sizes.sort(axis=1)
    return np.array(sizes[:, -2])  # A view would keep all the columns in memory.


def pace(speeds: Array) -> float:
    """Returns the mean speed over the distance rather than over time, so that waiting does not lower it."""
    return float(np.square(speeds).sum() / speeds.sum()) if speeds.any() else np.inf


def is_sudden(sizes: Array) -> Array:
    """Tells for each move of each dimension whether it is far larger than those around it."""
    around = np.zeros_like(sizes)
    for shift in range(1, AROUND + 1):
        np.maximum(around[shift:], sizes[:-shift], out=around[shift:])
        np.maximum(around[:-shift], sizes[shift:], out=around[:-shift])
    return np.asarray(sizes > SUDDEN * around)


def ranges(spans: Array) -> Array:
    """A joint that hardly moves is measured against the others."""
    return np.asarray(np.maximum(spans, reference_span(spans) / 2))


def measured_path(data: EpisodeData) -> ArmPath | None:
    pose = data.motion.pose
    return _path(data, pose) if pose and data.episode.signals[pose].role is Role.STATE else None


def commanded_paths(data: EpisodeData) -> list[ArmPath]:
    return [path for name in data.motion.actions if (path := _path(data, name))]


def _path(data: EpisodeData, name: str) -> ArmPath | None:
    """Returns None unless the field shows an arm that travels."""
    moves = _moves(data, name)
    if moves.shape[1] < 2:
        return None
    is_leap = is_sudden(np.abs(moves))
    spans = np.ptp(np.where(is_leap, 0, moves).cumsum(axis=0), axis=0)
    if not spans.any():
        return None
    moves /= ranges(spans)
    speeds, leaps = distance(moves), distance(moves * is_leap)
    # The noise of a parked arm crosses its own range in a few steps, and so does an arm in a very short episode.
    if FAST * pace(speeds[leaps == 0]) > 1:
        return None
    poses = np.zeros((len(moves) + 1, moves.shape[1]), moves.dtype)
    moves.cumsum(axis=0, out=poses[1:])
    del moves, is_leap  # An episode may have millions of steps.
    away = np.flatnonzero(distance(poses - poses[-1]) >= FAR)
    arrival = int(away[-1]) + 1 if len(away) and away[-1] >= len(speeds) / 2 else 0
    return ArmPath(name, poses, speeds, (1 + np.flatnonzero(leaps >= FAR)).tolist(), arrival)


def _moves(data: EpisodeData, name: str) -> Array:
    """Returns how the positions change from each step to the next, even if the pose is stored as changes."""
    rows = data.motion.arm_rows() if name == data.motion.pose else None
    if rows is None:
        rows = data.episode.signals[name].rows[:, data.motion.is_kind(name, "position")]
    moves = np.diff(rows, axis=0).astype(np.float32, copy=False)
    # A quaternion that changes its sign, or an angle that goes from 180° to -180°, has not moved.
    moves[~np.isfinite(moves) | (np.abs(rows[1:] + rows[:-1]) < np.abs(moves) / 20)] = 0
    return moves
