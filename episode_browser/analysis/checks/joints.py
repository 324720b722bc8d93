"""Each action beside the state that follows it."""

from dataclasses import dataclass

import numpy as np

from ...loaders.readers import Array
from ..meaning import subsample
from .episode_data import EpisodeData

SAMPLED_STEPS = 256


@dataclass(frozen=True, eq=False)
class Joints:
    """An action and its state, with the columns that go together side by side."""

    action: str
    state: str
    state_columns: list[int]
    commanded: Array
    reached: Array
    action_spans: Array
    is_gripper: Array
    slopes: Array  # The state is fitted to the action. Slope and correlation are zero where either is constant.
    correlations: Array


def paired_joints(data: EpisodeData) -> list[Joints]:
    found = []
    for pairing in data.motion.pairings:
        action, state = (data.episode.signals[name] for name in (pairing.action, pairing.state))
        columns = list(pairing.columns.values())
        commanded, reached = action.rows[:, list(pairing.columns)], state.rows[:, columns]
        spans = np.ptp(commanded, axis=0)
        is_gripper = np.array([data.motion.by_column[pairing.state][column].is_gripper for column in columns])
        fit = _fit(commanded, reached)
        found.append(Joints(pairing.action, pairing.state, columns, commanded, reached, spans, is_gripper, *fit))
    return found


def _fit(commanded: Array, reached: Array) -> tuple[Array, Array]:
    x, y = (subsample(each, SAMPLED_STEPS).astype(np.float64) for each in (commanded, reached))
    x, y = (each - each[0] - (each - each[0]).mean(axis=0) for each in (x, y))
    xy, xx, yy = (np.einsum("ij,ij->j", *pair) for pair in ((x, y), (x, x), (y, y)))
    return xy / np.where(xx, xx, 1), xy / np.sqrt(np.where(xx * yy, xx * yy, 1))
