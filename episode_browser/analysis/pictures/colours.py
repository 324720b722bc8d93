"""Sorts the cells of pictures into classes of colour, and knows which classes are rare where."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ...loaders.readers import Array
from .cells import COLUMNS, ROWS, dilated

CLASSES = 12, 13, 13  # by channel
PALETTE_CLASSES = 4, 5, 5
RADIUS = 2  # A colour counts as seen this many cells around where it was.
RARE = 0.2  # A colour is rare at a place if a smaller share of the episodes ever have it there.
MOST_PEERS = 64  # Each has a bit of one integer.
_CELLS = np.arange(ROWS * COLUMNS).reshape(ROWS, COLUMNS)


def levels_of(pictures: Array) -> Array:
    """Maps each channel to the range from 0 to 1, more finely where it is dark or pale, as most things are."""
    levels = np.empty_like(pictures)
    levels[:, 0] = np.sqrt(pictures[:, 0] / 255)
    levels[:, 1:] = 0.5 + np.copysign(np.sqrt(np.abs(pictures[:, 1:]) + 25) - 5, pictures[:, 1:]) / 30
    return np.asarray(levels.clip(0, 0.999))


def _classes(levels: Array, offset: float) -> Array:
    luma, blue, red = ((levels[:, at] * (count - 1) + offset).astype(np.int32) for at, count in enumerate(CLASSES))
    return np.asarray((luma * CLASSES[1] + blue) * CLASSES[2] + red)


def classes_of(levels: Array) -> Array:
    return _classes(levels, 0.5)


@cache
def blending(counts: tuple[int, int, int]) -> Array:
    """Returns the matrix that spreads each class over the nearest of fewer classes, so that like colours overlap."""
    luma, blue, red = (
        np.maximum(1 - np.abs(np.linspace(0, coarse - 1, fine)[:, None] - np.arange(coarse)), 0)
        for fine, coarse in zip(CLASSES, counts, strict=True)
    )
    return np.kron(np.kron(luma, blue), red).astype(np.float32)


def histograms(classes: Array, weights: Array | None = None) -> Array:
    """Sums the weights of each picture's cells by their class."""
    count = int(np.prod(CLASSES))
    indexes = classes + count * np.arange(len(classes))[:, None, None]
    sums = np.bincount(indexes.ravel(), None if weights is None else weights.ravel(), count * len(classes))
    return sums.reshape(len(classes), count).astype(np.float32)


def blended(sums: Array, counts: tuple[int, int, int]) -> Array:
    """Turns `histograms` into those of fewer classes."""
    used = np.flatnonzero(sums.any(axis=0))
    return np.asarray(sums[:, used] @ blending(counts)[used])


def palettes_of(counts: Array) -> Array:
    """Takes `histograms`. The root lets a small object count beside a large table."""
    return np.asarray(np.sqrt(blended(counts, PALETTE_CLASSES)))


class RareColours:
    def __init__(self, peers: Sequence[Array]) -> None:
        """Takes the `levels_of` up to MOST_PEERS episodes."""
        seen = np.zeros((*CLASSES, ROWS, COLUMNS), np.min_scalar_type(2 ** len(peers) - 1))
        for bit, levels in enumerate(peers):
            seen.reshape(-1)[_classes(levels, 0) * _CELLS.size + _CELLS] |= seen.dtype.type(1 << bit)
        # Each colour was marked in the class below it, and is as near to the one above.
        seen[1:] |= seen[:-1]
        seen[:, 1:] |= seen[:, :-1]
        seen[:, :, 1:] |= seen[:, :, :-1]
        self._counts = np.bitwise_count(dilated(seen, RADIUS, np.bitwise_or)).reshape(-1)
        rare = max(RARE * len(peers), 2)
        self._rarities = np.maximum(1 - np.log(np.arange(len(peers) + 2).clip(1)) / np.log(rare), 0).astype(np.float32)

    def rarity(self, classes: Array, *, is_peer: bool) -> Array:
        """Returns 1 for a cell whose colour no other episode has near it, falling to 0 for one that is not rare."""
        return np.asarray(self._rarities[self._counts[classes * _CELLS.size + _CELLS] + (not is_peer)])
