"""Each action beside the state that responds to it."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ...loaders.model import Role
from ...loaders.readers import Array
from ..meaning import POSE_KINDS, RATE_KINDS, reference_span, subsample, summed
from .episode_data import EpisodeData

SAMPLED_STEPS = 256
LIMIT_BAND = 0.1  # Within this share of its range from either end, a joint may be stopped by a limit or an obstacle.


@dataclass(frozen=True, eq=False)
class Joints:
    """An action and a state that says where something is, with the columns that go together side by side."""

    action: str
    state: str
    state_columns: Array
    commanded: Array  # Velocities and changes per step have been summed.
    reached: Array
    is_target: Array  # The action says where the state should be, in the same terms.
    is_arm: Array  # It is no gripper and no finger, which stop wherever they meet an object.


def paired_joints(data: EpisodeData) -> list[Joints]:
    """Leaves out each pair of which either meaning is unknown."""
    motion, found = data.motion, []
    meanings, signals = motion.meanings, motion.actions | motion.positions
    columns, by_fields = meanings.columns_in(signals), defaultdict(list)
    for link in meanings.links:
        command, reading = meanings.at(link.action).kind, meanings.at(link.state).kind
        # A gripper is often driven on against its stop, so a rate is no sign that it should move.
        should_follow = (
            reading in POSE_KINDS if command in POSE_KINDS else command in RATE_KINDS and reading == "position"
        )
        if should_follow and link.action in columns and link.state in columns:
            by_fields[link.action[0], link.state[0]].append(link)
    for (action, state), links in by_fields.items():
        ours, theirs = np.array([(columns[link.action], columns[link.state]) for link in links]).T
        is_rate, is_arm = motion.is_kind(action, *RATE_KINDS)[ours], motion.is_kind(state, "position")[theirs]
        commanded, reached = summed(signals[action].rows[:, ours], is_rate), signals[state].rows[:, theirs]
        is_target = np.array([link.is_target for link in links])
        found.append(Joints(action, state, theirs, commanded, reached, is_target, is_arm))
    return found


def fit_lines(commanded: Array, reached: Array, *, without_limits: bool = False) -> tuple[Array, Array]:
    """Returns each state's slope over its action, and their correlation. Both are zero where either is constant."""
    x, y = (subsample(each, SAMPLED_STEPS).astype(np.float64) for each in (commanded, reached))
    band = LIMIT_BAND * np.ptp(y, axis=0) if without_limits else 0
    is_counted = (y >= y.min(axis=0) + band) & (y <= y.max(axis=0) - band)
    x, y = (is_counted * (each - each[0]) for each in (x, y))
    x, y = (is_counted * (each - each.sum(axis=0) / np.maximum(is_counted.sum(axis=0), 1)) for each in (x, y))
    xy, xx, yy = (np.einsum("ij,ij->j", *pair) for pair in ((x, y), (x, x), (y, y)))
    return xy / np.where(xx, xx, 1), xy / np.sqrt(np.where(xx * yy, xx * yy, 1))


def scaled_positions(data: EpisodeData) -> Array | None:
    """Returns the arm's measured positions as shares of their ranges, or None if they are unknown or never change.

    Commands will not do, since the robot may follow them late or not at all. A joint that hardly moves is measured
    against the others, so that its noise stays small.
    """
    pose, rows = data.motion.pose, data.motion.arm_rows()
    if pose is None or rows is None or data.episode.signals[pose].role is not Role.STATE:
        return None
    rows = rows.astype(np.float64)
    spans = np.ptp(rows, axis=0)
    return rows / np.maximum(spans, reference_span(spans)) if spans.any() else None
