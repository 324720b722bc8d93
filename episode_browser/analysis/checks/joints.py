"""Each action beside the state that responds to it."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ...loaders.model import Role
from ...loaders.readers import Array
from ..meaning import POSE_KINDS, RATE_KINDS, Stack, reference_span
from .episode_data import EpisodeData

SAMPLED_STEPS = 256
LIMIT_BAND = 0.1  # Within this share of its range from either end, a joint may be stopped by a limit or an obstacle.


@dataclass(frozen=True, eq=False)
class Joints:
    """An action and a state that says where something is, with the dimensions that go together side by side."""

    action: str
    state: str
    state_columns: Array
    commanded: Array  # It and the next are arrays of a stack. Velocities and changes per step have been summed.
    reached: Array
    is_target: Array  # The action says where the state should be, in the same terms.
    is_arm: Array  # It is no gripper and no finger, which stop wherever they meet an object.


def paired_joints(stack: Stack) -> list[Joints]:
    """Leaves out each pair of which either meaning is unknown."""
    meanings, found = stack.meanings, []
    columns = meanings.columns_in({name: stack.first.signals[name] for name in stack.actions + stack.positions})
    by_fields = defaultdict(list)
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
        is_rate, is_arm = stack.is_kind(action, *RATE_KINDS)[ours], stack.is_kind(state, "position")[theirs]
        commanded, reached = stack.summed(stack.values(action)[:, ours], is_rate), stack.values(state)[:, theirs]
        is_target = np.array([link.is_target for link in links])
        found.append(Joints(action, state, theirs, commanded, reached, is_target, is_arm))
    return found


def fit_lines(commanded: Array, reached: Array, is_counted: Array) -> tuple[Array, Array]:
    """Returns each state's slope over its action, and their correlation. Both are zero where either is constant.

    The last axis is the step.
    """
    weights = is_counted.astype(np.float64, order="C")
    counts = np.maximum(weights.sum(axis=-1, keepdims=True), 1)
    x, y = (np.subtract(each, each[..., :1], dtype=np.float64, order="C") for each in (commanded, reached))
    for each in x, y:
        each *= weights
        each -= each.sum(axis=-1, keepdims=True) / counts
        each *= weights
    xy, xx, yy = (np.einsum("...i,...i", *pair) for pair in ((x, y), (x, x), (y, y)))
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
