"""The way that the arm takes through an episode, and where it leaps as no arm can."""

from dataclasses import dataclass

import numpy as np

from .....loaders.model import Role
from .....loaders.readers import Array
from ....meaning import Stack, arm_places, blocks_of, chosen, reference_spans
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
    """Returns the second largest difference along the second axis, since one joint alone may wrap around or glitch."""
    largest = np.abs(differences[:, 0])
    second = np.zeros_like(largest)
    for dimension in range(1, differences.shape[1]):
        sizes = np.abs(differences[:, dimension])
        np.maximum(second, np.minimum(largest, sizes), out=second)
        np.maximum(largest, sizes, out=largest)
    return np.asarray(second)


def pace(speeds: Array) -> float:
    """Returns the mean speed over the distance rather than over time, so that waiting does not lower it."""
    return float(speeds @ speeds / total) if (total := speeds.sum()) else np.inf


def is_sudden(sizes: Array) -> Array:
    """Tells for each move, along the last axis, whether it is far larger than those around it."""
    steps = sizes.shape[-1]
    largest, width = np.zeros((*sizes.shape[:-1], steps + 2 * AROUND), sizes.dtype), 1
    largest[..., AROUND:-AROUND] = sizes
    while shift := min(width, AROUND - width):  # Each place ends up with the largest of AROUND moves from there on.
        largest, width = np.maximum(largest[..., shift:], largest[..., :-shift]), width + shift
    return np.asarray(sizes > SUDDEN * np.maximum(largest[..., :steps], largest[..., -steps:]))


def ranges(spans: Array) -> Array:
    """Takes a row for each episode. A joint that hardly moves is measured against the others."""
    return np.asarray(np.maximum(spans, reference_spans(spans) / 2))


def measured_path(data: EpisodeData) -> ArmPath | None:
    pose = data.motion.pose
    return data.motion.own(_paths, pose) if pose and data.episode.signals[pose].role is Role.STATE else None


def commanded_paths(data: EpisodeData) -> list[ArmPath]:
    return [path for name in data.motion.actions if (path := data.motion.own(_paths, name))]


def _paths(stack: Stack, name: str) -> list[ArmPath | None]:
    """An episode has None unless the field shows an arm that travels."""
    paths: list[ArmPath | None] = [None] * len(stack)
    moves = _moves(stack, name)
    if moves.shape[1] < 2:
        return paths
    is_leap = np.concatenate([is_sudden(np.abs(moves[:, block])) for block in blocks_of(moves)], axis=1)
    spans = np.ptp((moves * ~is_leap).cumsum(axis=2), axis=2)
    moves /= ranges(spans)[..., None]
    speeds, leaps = distance(moves), distance(moves * is_leap)
    poses = np.zeros((*moves.shape[:2], stack.steps), moves.dtype)
    moves.cumsum(axis=2, out=poses[..., 1:])
    del moves, is_leap  # An episode may have millions of steps.
    is_away = distance(poses - poses[..., -1:]) >= FAR
    arrivals = (stack.steps - is_away[:, ::-1].argmax(axis=1)) * is_away.any(axis=1)
    for place in np.flatnonzero(spans.any(axis=1)).tolist():
        steps, arrival = int(stack.lengths[place]), int(arrivals[place])
        own_speeds, own_leaps = speeds[place, : steps - 1], leaps[place, : steps - 1]
        # The noise of a parked arm crosses its own range in a few steps, and so does an arm in a very short episode.
        if not FAST * pace(own_speeds[own_leaps == 0]) > 1:
            leaping = (1 + (own_leaps >= FAR).nonzero()[0]).tolist()
            is_late = arrival - 1 >= (steps - 1) / 2
            paths[place] = ArmPath(name, poses[place, :, :steps].T, own_speeds, leaping, arrival * is_late)
    return paths


def _moves(stack: Stack, name: str) -> Array:
    """Returns how the positions change from each step to the next, even if the pose is stored as changes."""
    values = stack.once(arm_places) if name == stack.pose else None
    if values is None:
        values = chosen(stack.values(name), stack.is_kind(name, "position"))
    moves = np.diff(values).astype(np.float32, order="C", copy=False)
    # A quaternion that changes its sign, or an angle that goes from 180° to -180°, has not moved.
    moves[~np.isfinite(moves) | (np.abs(values[..., 1:] + values[..., :-1]) < np.abs(moves) / 20)] = 0
    return moves
