"""Measures which dimensions move together, and which give the rate of another."""

from dataclasses import dataclass

import numpy as np

from ...loaders.model import Role
from ...loaders.readers import Array
from .meanings import Dimension
from .sample import Sample

MOST_DIMENSIONS, MOST_STEPS = 160, 8000  # Every two are compared, over so many steps of all episodes together.
FEWEST_STEPS = 60  # Over fewer steps in all, unrelated dimensions correlate by chance.
DELAYS = (0, 1, 2, 3, 5, 8, 12, 18, 27, 40)  # Smooth motion still correlates between these, in steps.
AS_GOOD = 0.02  # Correlations that differ by less are a tie.
CLEAR = 0.7  # A correlation must reach this, as a mean over the episodes that move the dimension.


@dataclass(frozen=True)
class Match:
    other: Dimension
    correlation: float


class Relations:
    """Changes are compared, and not values, since any two slow motions look alike."""

    def __init__(self, sample: Sample, dimensions: list[Dimension]) -> None:
        self.dimensions = dimensions[:MOST_DIMENSIONS]
        self._index = {dimension: index for index, dimension in enumerate(self.dimensions)}
        self._is_action = np.array([sample.signals[name].role is Role.ACTION for name, _ in self.dimensions], bool)
        count = len(self.dimensions)
        self.together, self.rates = np.zeros((2, count, count))
        """At [i, j]: how well the changes of i match those of j, and how well i itself matches the changes of j."""
        episodes = [_side_by_side(each, self.dimensions, MOST_STEPS // sample.count) for each in sample.episodes]
        if count and sum(map(len, episodes)) >= FEWEST_STEPS:
            spans = np.array([sample.spans[name][column] for name, column in self.dimensions])
            self._correlate([rows for rows in episodes if len(rows)], spans)

    def _correlate(self, episodes: list[Array], spans: Array) -> None:
        lags = sorted({sign * delay for delay in DELAYS for sign in (1, -1)})
        sums, counts = np.zeros((2, len(lags), len(spans), len(spans)), np.float32), np.zeros(len(spans))
        for rows in episodes:
            moves = np.ptp(rows, axis=0) > spans / 10
            counts += moves
            stride = 3 if len(rows) >= 100 else 1  # A stride lessens noise, and bridges sensors that report slowly.
            totals = np.cumsum(rows, axis=0) - rows
            levels, changes = (moves * (each[stride:] - each[:-stride]) for each in (totals, rows))
            centred_changes, centred_levels = (_unit(each - each.mean(axis=0)) for each in (changes, levels))
            changes, levels = _unit(changes), _unit(levels)
            for at, lag in enumerate(lags):
                if 3 * abs(lag) < len(changes):
                    sums[0, at] += _products(centred_changes, centred_changes, lag)
                    # A rate also has no offset, which tells it from a position that swings in step with another.
                    centred = _products(centred_levels, centred_changes, lag)
                    sums[1, at] += np.minimum(centred, _products(levels, changes, lag))
        together, rates = sums / np.maximum(np.maximum.outer(counts, counts), 1)
        # Only a state can trail an action by long. The axes are the lag, i and j.
        direction = np.subtract.outer(self._is_action.astype(int), self._is_action.astype(int))
        lag_array = np.array(lags)[:, None, None]
        is_possible = (np.abs(lag_array) <= 1) | (lag_array * direction > 0)
        self.together, self.rates = (np.where(is_possible, each, 0).max(axis=0) for each in (together, rates))
        for matrix in self.together, self.rates:
            np.fill_diagonal(matrix, 0)

    def rate_of(self, dimension: Dimension) -> Match | None:
        """Returns the dimension whose changes this one gives."""
        if (index := self._index.get(dimension)) is None:
            return None
        # Within a steady swing, a position also resembles its follower's rate, but less than the follower itself.
        is_better = (self.rates[index] > self.together[index]) & (self.rates[index] > self.rates[:, index])
        return self._best(np.where(is_better, self.rates[index], 0))

    def follower_of(self, action: Dimension, states: set[Dimension]) -> Match | None:
        """Returns the one of these states that responds best to the action, whichever of the two is a rate."""
        if (index := self._index.get(action)) is None:
            return None
        scores = np.max([self.together[index], self.rates[index], self.rates[:, index]], axis=0)
        return self._best(np.where([each in states for each in self.dimensions], scores, 0))

    def _best(self, scores: Array) -> Match | None:
        # Several fields may hold the same joint, and which is taken should not change with the sample.
        best = int((scores >= scores.max() - AS_GOOD).argmax())
        return Match(self.dimensions[best], float(scores.max())) if scores.max() >= CLEAR else None


def _side_by_side(episode: dict[str, Array], dimensions: list[Dimension], most_steps: int) -> Array:
    """Returns the middle of the episode, with a column for each dimension. One that it lacks is zero."""
    length = min(map(len, episode.values()), default=0)
    start, steps = max((length - most_steps) // 2, 0), min(length, most_steps)
    rows = np.zeros((steps, len(dimensions)))
    for index, (name, column) in enumerate(dimensions):
        if name in episode:
            rows[:, index] = episode[name][start : start + steps, column]
    return rows


def _unit(columns: Array) -> Array:
    sizes = np.linalg.norm(columns, axis=0)
    return np.asarray(columns / np.where(sizes > 0, sizes, 1), np.float32)


def _products(earlier: Array, later: Array, lag: int) -> Array:
    """Multiplies each column of `earlier` with each of `later`, taken `lag` steps on."""
    start, stop = max(-lag, 0), len(earlier) - max(lag, 0)
    return np.asarray(earlier[start:stop].T @ later[start + lag : stop + lag])
