"""How far an episode's ending lies outside the endings of its peers.

It is looked at in three ways, since each misses what another sees: the last picture; what has lain still since the
middle, which leaves out the arm; and what is missing, such as an object in a tray that the others fill.
"""

import numpy as np

from ...loaders.readers import Array
from .cells import difference, dilated

RADII = 1, 3  # A colour may be this many cells from where the peers have it. Some tasks end more freely than others.
FEWEST_ALIKE, SHARE_ALIKE = 3, 0.1  # A colour is usual if so many peers have it. Failures tend to resemble each other.
MOST = 0.75  # Something is missed if this share of the peers have it.
LAST, AT_REST, CHANGE = slice(0, 3), slice(3, 6), 6  # These index the maps of an ending.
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
        lowest = np.sort([dilated(endings, radius, np.minimum) for radius in RADII], axis=1)
        self._high, self._low = highest[:, -1 - alike, :CHANGE].copy(), lowest[:, alike, :CHANGE].copy()
        few = int((1 - MOST) * len(endings))
        self._high_in_most, self._low_in_most = highest[:, few].copy(), lowest[:, -1 - few].copy()

    def oddness(self, ending: Array) -> Array:
        """Returns a map for each way of looking and each radius."""
        outside = np.maximum(ending[:CHANGE] - self._high, self._low - ending[:CHANGE])
        ways = [outside[:, LAST].max(axis=1), outside[:, AT_REST].max(axis=1), self._missing(ending)]
        return np.asarray(np.maximum(ways, 0))

    def _missing(self, ending: Array) -> Array:
        """Most peers must end with a colour there that this lacks, or an object that starts elsewhere would count."""
        high, low = (_reach(ending, join) for join in (np.maximum, np.minimum))
        unchanged = self._high_in_most[:, CHANGE] - 1.5 * high[:, CHANGE]
        lacking = np.maximum(self._high_in_most - high, low - self._low_in_most)[:, LAST].max(axis=1)
        return np.asarray(np.minimum(unchanged, 2 * lacking))


def _reach(ending: Array, join: np.ufunc) -> Array:
    """Dilates by one cell more than each radius, so that an episode gets the benefit of the doubt."""
    near = dilated(ending, RADII[0] + 1, join)
    return np.array([near, dilated(near, RADII[1] - RADII[0], join)])


def worst_cells(oddness: Array) -> Array:
    """Returns each map's score."""
    cells = oddness.reshape(*oddness.shape[:-2], -1)
    return np.asarray(np.sort(cells, axis=-1)[..., -WORST_CELLS:].mean(axis=-1))
