"""What the sampled pictures can add to the rows. Without samples, they raise no objection."""

from collections.abc import Iterator

import numpy as np

from ...analysis.pictures import CameraSamples, PictureTable
from ...analysis.pictures.cells import difference, gain_towards
from ...loaders.readers import Array

CLEAR_LEVELS, CLEAR_CELLS = 40, 3  # Two pictures differ if so many cells differ by so many levels.


def _samples_of(pictures: PictureTable, *positions: int) -> Iterator[list[CameraSamples]]:
    for camera in pictures.cameras:
        if all(pictures.has_samples(camera, position) for position in positions):
            yield [pictures.samples(camera, position) for position in positions]


def _differ(one: Array, others: Array) -> bool:
    is_changed = difference(others * gain_towards(one, others), one) > CLEAR_LEVELS
    return bool(np.any(is_changed.sum(axis=(-2, -1)) >= CLEAR_CELLS))


def look_alike(pictures: PictureTable, position: int, other: int) -> bool:
    """The same motion may have been filmed again in another scene, on purpose. A copy shares an end with its twin."""
    for own, theirs in _samples_of(pictures, position, other):
        ours, twins = own.cells()[0], theirs.cells()[0]
        if _differ(ours[0], twins[0]) and _differ(ours[-1], twins[-1]):
            return False
    return True


def shows_change(pictures: PictureTable, position: int, first: int, last: int) -> bool:
    """Tells whether something is seen to happen from the step `first` to `last`."""
    for (samples,) in _samples_of(pictures, position):
        is_within = (first <= samples.steps) & (samples.steps <= last)
        if is_within.sum() > 1:
            cells = samples.cells()[0][is_within]
            if _differ(cells[0], cells[1:]):
                return True
    return False
