"""Tells a camera that watches the scene from one that rides on the robot, by their samples."""

from collections.abc import Sequence

import numpy as np

from ..meaning import subsample
from .cells import difference
from .table import PictureTable

EPISODES = 8
CLEAR_CHANGE = 12  # A cell has changed if it is so many levels from the episode's median.
RESTLESS = 2  # A camera moves if it changes so many times as much as the steadiest.


def scene_camera(pictures: PictureTable, cameras: Sequence[str]) -> str | None:
    """Returns the first of `cameras` that does not move, or None while there are no samples to tell by."""
    sampled = [name for name in cameras if name in pictures.cameras and len(pictures.positions(name))]
    shares = {name: _changing_share(pictures, name) for name in sampled}
    # A camera whose picture never changes is dead, and not steady.
    live = {name: share for name, share in shares.items() if share > 0}
    return next((name for name, share in live.items() if share <= RESTLESS * min(live.values())), None)


def _changing_share(pictures: PictureTable, camera: str) -> float:
    positions = subsample(pictures.positions(camera), EPISODES).tolist()
    cells = (pictures.samples(camera, position).cells() for position in positions)
    return float(np.median([np.mean(difference(steps, median) > CLEAR_CHANGE) for steps, median in cells]))
