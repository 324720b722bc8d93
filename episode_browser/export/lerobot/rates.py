"""The export's rate, and whether each episode was recorded at it."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from ...loaders.model import Dataset

NEAR = 1.05  # a recorder's loop is often a little slow
FAR = 1.15  # less than the step from 25 to 30


@dataclass(frozen=True)
class Rate:
    """An episode's rate, in steps a second."""

    stated: float | None = None
    measured: float | None = None
    """It comes from the episode's timestamps."""
    assumed: float | None = None
    """This is the dataset's rate, which may have been measured in another episode."""

    @property
    def best(self) -> float | None:
        return self.stated or self.measured or self.assumed

    def is_far_from(self, fps: float) -> bool:
        """Where what is stated and what is measured disagree, either may be the true one."""
        own = [rate for rate in (self.stated, self.measured) if rate]
        return bool(own) and all(ratio(rate, fps) > FAR for rate in own)


def ratio(one: float, other: float) -> float:
    return max(one / other, other / one)


def rate_of(dataset: Dataset, fps: float | None, measured: float | None) -> Rate:
    """Takes an episode's `own_rates`."""
    # Where the dataset's rate was measured, so were those of its episodes, or they were given the dataset's.
    is_inferred = dataset.inference.fps is not None and not dataset.layout.fps
    is_stated = not is_inferred or (measured is None and fps != dataset.inference.fps)
    return Rate(fps if is_stated else None, measured, fps or dataset.fps)


def common_rate(rates: Sequence[Rate], shown: float | None) -> float:
    """Returns the median rate, or `shown`, which the user knows as the dataset's rate, if that is near it."""
    known = [rate.best for rate in rates if rate.best]
    middle = statistics.median_low(known), statistics.median_high(known)
    return shown if shown and any(ratio(shown, rate) <= NEAR for rate in middle) else middle[0]
