"""How far an episode's ending lies outside the endings of its peers.

It is looked at in three ways, since each misses what another sees: the last picture; what has lain still since the
middle, which leaves out the arm; and what has not changed since the start, though it does in the others.
"""

import numpy as np

from ...loaders.readers import Array
from .cells import difference, dilated

RADII = 1, 3  # A colour may be this many cells from where the peers have it. Some tasks end more freely than others.
FEWEST_ALIKE, SHARE_ALIKE = 3, 0.1  # A colour is usual if so many peers have it. Failures tend to resemble each other.
SHARE_CHANGING = 0.75  # A change is missed if this share of the peers have it.
WORST_CELLS = 3
NOISE = np.array([6, 6, 12])[:, None]  # By way of looking, in levels.


def ending_of(pictures: Array, backdrop: Array) -> Array:
    """Returns seven maps: three of the last picture, three of what lies still, and the change since the start."""
    middle, last = pictures[len(pictures) // 2], pictures[-1]
    at_rest = np.maximum(np.minimum(middle, last), np.minimum(np.maximum(middle, last), backdrop))  # their median
    return np.concatenate([last, at_rest, difference(last, pictures[0])[None]])


class UsualEndings:
    """For each radius and cell, it has the range of colours that several peers reach near that cell."""

    def __init__(self, endings: Array) -> None:
        # An episode is usually among its own peers, and is the one that the index skips.
        alike = min(max(FEWEST_ALIKE, int(SHARE_ALIKE * len(endings))), (len(endings) - 1) // 2)
        highest = np.sort([dilated(endings, radius) for radius in RADII], axis=1)
        lowest = np.sort([dilated(endings[:, :-1], radius, np.minimum) for radius in RADII], axis=1)
        self._high, self._low = highest[:, -1 - alike, :-1].copy(), lowest[:, alike].copy()
        self._change = highest[:, int((1 - SHARE_CHANGING) * len(endings)), -1].copy()

    def oddness(self, ending: Array) -> Array:
        """Returns a map for each way of looking and each radius."""
        outside = np.maximum(ending[:-1] - self._high, self._low - ending[:-1])
        colours = outside.reshape(len(RADII), 2, 3, *ending.shape[1:]).max(axis=2)
        near = dilated(ending[-1], RADII[0] + 1)
        missing = self._change - 1.5 * np.array([near, dilated(near, RADII[1] - RADII[0])])
        return np.asarray(np.maximum([colours[:, 0], colours[:, 1], missing], 0))


def worst_cells(oddness: Array) -> Array:
    """Returns each map's score."""
    cells = oddness.reshape(*oddness.shape[:-2], -1)
    return np.asarray(np.sort(cells, axis=-1)[..., -WORST_CELLS:].mean(axis=-1))
