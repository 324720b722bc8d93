"""Each action beside the state that follows it."""

from dataclasses import dataclass

import numpy as np

from ...loaders.readers import Array
from ..meaning import gripper_columns, subsample
from .episode_data import EpisodeData

SAMPLED_STEPS = 256


@dataclass(frozen=True, eq=False)
class Joints:
    """An action and its state, with the columns that go together side by side."""

    action: str
    state: str
    columns: list[int]
    """The state's."""
    asked: Array
    done: Array
    spans: Array
    """The action's."""
    is_gripper: Array


def paired_joints(data: EpisodeData) -> list[Joints]:
    found = []
    for pairing in data.robot.pairings:
        action, state = (data.episode.signals[name] for name in (pairing.action, pairing.state))
        columns = list(pairing.columns.values())
        asked, done = action.rows[:, list(pairing.columns)], state.rows[:, columns]
        grippers = [column for side in gripper_columns(pairing.state, state).values() for column in side]
        is_gripper = np.array([column in grippers for column in columns])
        found.append(Joints(pairing.action, pairing.state, columns, asked, done, np.ptp(asked, axis=0), is_gripper))
    return found


def _fit(joints: Joints) -> tuple[Array, Array]:
    """Of each state on its action: the slope, and the correlation. Both are zero where either is constant."""
    asked, done = (subsample(each, SAMPLED_STEPS).astype(np.float64) for each in (joints.asked, joints.done))
    asked, done = (each - each[0] - (each - each[0]).mean(axis=0) for each in (asked, done))
    together, own, its = (np.einsum("ij,ij->j", *pair) for pair in ((asked, done), (asked, asked), (done, done)))
    return together / np.where(own, own, 1), together / np.sqrt(np.where(own * its, own * its, 1))


def fits_of(data: EpisodeData) -> list[tuple[Array, Array]]:
    return list(map(_fit, data.once(paired_joints)))
