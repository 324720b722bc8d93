"""Episodes that store the same dimensions in another order."""

from dataclasses import replace

import numpy as np

from episode_browser import open_dataset
from episode_browser.analysis.meaning import Motion
from episode_browser.analysis.scan import Scanner


def test_a_pose_has_the_usual_order_whatever_the_episode_stores():
    dataset = open_dataset("sample://pick-and-place")
    episode, order = dataset[0], [5, 2, 0, 1, 4, 3]
    meanings, state = Scanner(dataset).meanings_for(episode), episode.signals["observation.state"]
    shuffled = replace(state, values=state.values[:, order], names=[state.names[at] for at in order])
    other = replace(episode, signals={**episode.signals, "observation.state": shuffled})
    np.testing.assert_array_equal(Motion.of(other, meanings).arm_rows(), state.values[:, :5])
