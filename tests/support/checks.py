"""Assertions that several test modules share."""

import numpy as np

from .lerobot import FRONT, LENGTHS, WRIST, action_of
from .stamps import read_stamp


def assert_is_itself(episode, number, cameras=(FRONT, WRIST)):
    """Every row and every frame is this episode's, in order."""
    length = LENGTHS[number]
    assert (episode.id, len(episode)) == (number, length)
    np.testing.assert_array_equal(episode.signals["action"].values, action_of(number, length))
    for camera in cameras:
        assert [read_stamp(frame) for frame in episode.cameras[camera]] == [(number, step) for step in range(length)]


def said(warnings, *words):
    """Whether one warning holds all of the words."""
    return any(all(word in str(warning) for word in words) for warning in warnings)
