"""How the recorded actions vary. Errors are measured in these units, so that metres and degrees can be averaged."""

from dataclasses import dataclass

import numpy as np

from ...loaders.errors import DatasetError, result_or_damage
from ...loaders.model import Dataset
from ...loaders.readers import Array
from ..checks import evenly_spaced
from .chunks import columns_in_usual_order

SAMPLED_EPISODES = 16
ROUNDING = 1e-6  # A dimension that varies by less than this share of its size is constant.


@dataclass(frozen=True, eq=False)
class Spread:
    """Each array has a value for each dimension."""

    mean: Array
    std: Array
    low: Array
    high: Array

    @property
    def moves(self) -> Array:
        return np.asarray(self.std > ROUNDING * np.abs(self.mean))

    @property
    def weights(self) -> Array:
        """These turn errors into standard deviations. A constant dimension has none, unless all are constant."""
        if not self.moves.any():
            return np.ones(len(self.std))
        return np.divide(1, self.std, out=np.zeros(len(self.std)), where=self.moves)


def spread_of(dataset: Dataset, name: str, width: int) -> Spread:
    """The sample depends on no policy and no scan, so every policy, page and command gets the same figures."""
    parts = [np.empty((0, width))]
    for position in sorted(evenly_spaced(len(dataset), SAMPLED_EPISODES)):
        episode = result_or_damage(lambda: dataset[position])  # noqa: B023 (called at once)
        signal = None if isinstance(episode, DatasetError) else episode.signals.get(name)
        if signal is not None and signal.width == width:
            parts.append(signal.rows[:, columns_in_usual_order(dataset, name, signal)])
    rows = np.ma.masked_invalid(np.concatenate(parts, dtype=np.float64))
    if not len(rows):
        return Spread(*np.zeros((4, width)))
    return Spread(*(statistic(axis=0).filled(0) for statistic in (rows.mean, rows.std, rows.min, rows.max)))
