"""Pictures as a coarse grid of colours. The axes are (..., channel, row, column), and the channels are Y, Cb and Cr."""

from functools import cache

import numpy as np

from ...loaders.readers import Array

COLUMNS, ROWS = 32, 24
CHROMA_WEIGHT = 3  # Objects differ from a table in colour, whereas shadows differ only in brightness.
DARKEST = 8  # Adding it keeps the ratio of two nearly black cells near 1.
MOST_GAIN = 2

Box = tuple[float, float, float, float]
"""The left, top, right and bottom edge, as shares of the picture's width and height."""


def signed(stored: Array) -> Array:
    """Turns bytes into floats, in which grey has no chroma, and a difference counts alike in every channel."""
    cells = stored.astype(np.float32)
    cells[..., 1:, :, :] -= 128
    cells[..., 1:, :, :] *= CHROMA_WEIGHT
    return cells


def gain_towards(usual: Array, cells: Array) -> Array:
    """Returns the factor that gives each picture the exposure of `usual`. What covers under half of it has no say."""
    ratios = (usual[0] + DARKEST) / (cells[..., 0, :, :] + DARKEST)
    ratios = np.sort(ratios.reshape(*ratios.shape[:-2], -1), axis=-1)
    return np.asarray(ratios[..., ratios.shape[-1] // 2, None, None, None].clip(1 / MOST_GAIN, MOST_GAIN))


def difference(one: Array, other: Array) -> Array:
    """Returns, for each cell, the difference in the channel that differs most."""
    return np.asarray(np.abs(one - other).max(axis=-3))


def dilated(maps: Array, radius: int, join: np.ufunc = np.maximum, axes: tuple[int, int] = (-2, -1)) -> Array:
    """Joins each cell with those within `radius` rows and columns of it."""
    for axis in axes:
        source = np.moveaxis(maps, axis, 0)
        joined = source.copy(order="K")
        for shift in range(1, radius + 1):
            join(joined[shift:], source[:-shift], out=joined[shift:])
            join(joined[:-shift], source[shift:], out=joined[:-shift])
        maps = np.moveaxis(joined, 0, axis)
    return maps


@cache
def _pooling(size: int, factor: int) -> Array:
    return np.repeat(np.eye(size // factor, dtype=np.float32) / factor, factor, axis=1)


@cache
def _window(size: int, radius: int) -> Array:
    return np.asarray(np.abs(np.arange(size) - np.arange(size)[:, None]) <= radius, np.float32)


def pooled(maps: Array, factor: int) -> Array:
    """Averages squares of `factor` by `factor` cells."""
    return np.asarray(_pooling(ROWS, factor) @ maps @ _pooling(COLUMNS, factor).T)


def window_sums(maps: Array, radius: int) -> Array:
    return np.asarray(_window(ROWS, radius) @ maps @ _window(COLUMNS, radius))


def box_around(oddness: Array) -> Box | None:
    """Returns the box around the oddest spot of one map, or None if no cell is odd."""
    if not oddness.max() > 0:
        return None
    near_peak = window_sums(oddness**2, 1)
    spot = dilated(near_peak == near_peak.max(), 1)
    is_odd = oddness >= oddness[spot].max() / 3
    spot &= is_odd
    while (grown := dilated(spot, 1) & is_odd).sum() > spot.sum():
        spot = grown
    rows, columns = np.nonzero(dilated(spot, 1))
    top, bottom, left, right = int(rows.min()), int(rows.max()) + 1, int(columns.min()), int(columns.max()) + 1
    return left / COLUMNS, top / ROWS, right / COLUMNS, bottom / ROWS
