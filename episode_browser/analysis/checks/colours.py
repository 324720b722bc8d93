"""The mean and deviation of a camera's pixels, for comparison with the declared ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...loaders.readers import Array
from .moments import Bounds, Moments


@dataclass(eq=False)
class Colours:
    """One camera's pixels in one episode, by channel and on a scale from 0 to 1."""

    camera: str
    moments: Moments  # Its count is the number of steps, so that merging weights episodes by their lengths.

    @classmethod
    def of(cls, camera: str, frames: Sequence[Array], steps: int) -> Self:
        """Each frame is a sample of its pixels, one to a row."""
        moments = Moments.of(np.concatenate(frames))
        moments.squares, moments.count = moments.squares * steps / moments.count, np.full(3, steps)
        return cls(camera, moments)


def bounds_of_all(episodes: Sequence[Colours]) -> Bounds:
    return Moments.stacked([each.moments for each in episodes]).merged().bounds()


def least_deviation(episodes: Sequence[Colours], steps: float) -> Array:
    """Returns a lower bound for a dataset of so many steps, whatever its other episodes show."""
    return np.asarray(np.sqrt(sum(each.moments.squares for each in episodes) / steps))


def bounds_of_any_sample(frames: Sequence[Array]) -> Bounds:
    """A writer may have looked at a single frame of the episode, or at all of them."""
    samples = [*frames, np.concatenate(frames)]
    found = {
        "mean": np.array([sample.mean(axis=0) for sample in samples]),
        "std": np.array([sample.std(axis=0) for sample in samples]),
    }
    return {statistic: (values.min(axis=0), values.max(axis=0)) for statistic, values in found.items()}
