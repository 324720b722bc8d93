"""The mean and deviation of a camera's pixels, to hold against those that are declared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np

from ...loaders.readers import Array
from .moments import Moments

Bounds = dict[str, tuple[Array, Array]]
"""Each statistic as the least and the most that it can be."""


@dataclass(eq=False)
class Colours:
    """Of one camera in one episode, by channel and from 0 to 1."""

    camera: str
    moments: Moments
    """Its count is that of the steps, so that episodes merge by their lengths."""

    @classmethod
    def of(cls, camera: str, frames: Sequence[Array], steps: int) -> Self:
        """Each frame is a sample of its pixels, one to a row."""
        moments = Moments.of(np.concatenate(frames))
        moments.squares, moments.count = moments.squares * steps / moments.count, np.full(3, steps)
        return cls(camera, moments)


def bounds_of_all(episodes: Sequence[Colours]) -> Bounds:
    named = reduce(Moments.merged, (each.moments for each in episodes)).named()
    return {statistic: (named[statistic], named[statistic]) for statistic in ("mean", "std")}


def bounds_of_any_sample(frames: Sequence[Array]) -> Bounds:
    """A writer may have looked at a single frame of the episode, or at all of them."""
    samples = [*frames, np.concatenate(frames)]
    found: Mapping[str, Array] = {
        "mean": np.array([sample.mean(axis=0) for sample in samples]),
        "std": np.array([sample.std(axis=0) for sample in samples]),
    }
    return {statistic: (values.min(axis=0), values.max(axis=0)) for statistic, values in found.items()}
