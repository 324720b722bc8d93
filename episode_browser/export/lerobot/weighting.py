"""Turns a score into the progress by which LeRobot's RA-BC weights it.

RA-BC looks only at the rise of a signal from a row to the one a chunk of actions later, or to the episode's last.
Below `kappa`, the weight is 0.5 + z / 4, clipped to 0 and 1, where z is the rise in standard deviations from its mean.
"""

from dataclasses import dataclass

import numpy as np

from ...loaders.readers import Array

ACT_CHUNK = 100
CHUNKS = (ACT_CHUNK, 50)
"""These are the default chunk sizes of ACT, and of SmolVLA and the pi models."""
KAPPA = 2
"""It lies above every rise, since RA-BC gives all those beyond it the same weight."""


def progress_column(chunk: int) -> str:
    return f"progress_{chunk}"


@dataclass
class Scale:
    """It has seen the scores of all rows of an export."""

    lowest: float = np.inf
    highest: float = -np.inf
    total: float = 0
    count: int = 0

    def add(self, scores: Array) -> None:
        known = scores[np.isfinite(scores)]
        self.lowest, self.highest = known.min(initial=self.lowest), known.max(initial=self.highest)
        self.total, self.count = self.total + known.sum(), self.count + len(known)

    def rises(self, scores: Array, *, greater_is_better: bool) -> Array:
        """Returns 0 for the worst score and 1 for the best. A row that has none gets the mean."""
        if self.lowest == self.highest:
            return np.ones(len(scores))
        filled = np.where(np.isfinite(scores), scores, self.total / self.count)
        shares = np.clip((filled - self.lowest) / (self.highest - self.lowest), 0, 1)
        return shares if greater_is_better else 1 - shares


def progress(rises: Array, chunk: int) -> Array:
    """Returns a signal with just these rises, but for the last row, which RA-BC compares with itself.

    A running sum would rise less and less over an episode's last chunk, and so favour long episodes.
    """
    backwards = rises[:-1][::-1]
    by_chunk = np.pad(backwards, (0, -len(backwards) % chunk)).reshape(-1, chunk)
    to_go = np.cumsum(by_chunk, axis=0).ravel()[: len(backwards)]
    return np.append(-to_go[::-1], 0)
