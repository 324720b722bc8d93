"""Tells a camera that watches the scene from one that rides on the robot, by their samples."""

from collections.abc import Sequence

import numpy as np

from ..meaning import subsample
from .cells import difference
from .table import PictureTable

EPISODES = 8
CLEAR_CHANGE = 12  # A cell has changed if it is so many levels from the episode's median.
MOVING_SHARE = 0.3  # A real fixed camera had under 0.2 of its cells changed, and a moving one over 0.5.


def scene_camera(pictures: PictureTable, cameras: Sequence[str]) -> str | None:
    """Returns the first of `cameras` that does not move, or None if the samples show no such one."""
    sampled = [name for name in cameras if name in pictures.cameras and len(pictures.positions(name))]
    return next((name for name in sampled if _changing_share(pictures, name) < MOVING_SHARE), None)


def _changing_share(pictures: PictureTable, camera: str) -> float:
    positions = subsample(pictures.positions(camera), EPISODES).tolist()
    cells = (pictures.samples(camera, position).cells() for position in positions)
    return float(np.median([np.mean(difference(steps, median) > CLEAR_CHANGE) for steps, median in cells]))
