"""How far one policy's chunks are from the recorded action, in one episode."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...loaders.model import Signal
from ...loaders.readers import Array
from .chunks import Chunks
from .forms import Form, suspected_form
from .spread import Spread

WORST_MOMENTS = 20
LEAST_GAP = 10  # Steps that are closer than this, or than the horizon, are one moment.


@dataclass(frozen=True, eq=False)
class Totals:
    """Sums of absolute errors, and how many there are, by steps ahead and dimension."""

    sums: Array
    counts: Array

    def __add__(self, other: Self) -> Self:
        """The episodes of one policy may differ in their horizon."""
        horizon = max(len(self.sums), len(other.sums))

        def padded(values: Array) -> Array:
            return np.pad(values, [(0, horizon - len(values)), (0, 0)])

        return type(self)(padded(self.sums) + padded(other.sums), padded(self.counts) + padded(other.counts))

    @property
    def means(self) -> Array:
        return _ratio(self.sums, self.counts)

    def by_horizon(self, weights: Array) -> Array:
        """Returns the mean over the dimensions, in standard deviations."""
        return _ratio(self.sums @ weights, self.counts @ (weights > 0))

    def overall(self, weights: Array) -> float:
        return float(_ratio((self.sums @ weights).sum(), (self.counts @ (weights > 0)).sum()))


@dataclass(frozen=True, eq=False)
class EpisodeErrors:
    chunks: Chunks
    spread: Spread
    labels: list[str]
    is_choice: bool
    """Whether the action is one of several named choices, of which any wrong one counts as an error of 1."""
    own: Totals
    repeating: Totals
    """These are the errors of repeating the action before each chunk. A chunk at step 0 has no such action."""
    by_step: Array
    """The mean error of each chunk, in standard deviations. It is NaN if nothing could be compared."""
    repeating_by_step: Array
    form: Form | None

    @property
    def worst(self) -> list[tuple[int, float]]:
        """Returns the step and the error of the worst moments, the worst first."""
        steps, left, found = self.chunks.steps, np.nan_to_num(self.by_step, nan=0), list[tuple[int, float]]()
        while len(found) < WORST_MOMENTS and left.any():
            at = int(left.argmax())
            found.append((int(steps[at]), float(left[at])))
            left[np.abs(steps - steps[at]) < max(self.chunks.horizon, LEAST_GAP)] = 0
        return found


def _ratio(sums: Array, counts: Array) -> Array:
    return np.asarray(sums / np.where(counts > 0, counts, np.nan))


def errors_of(chunks: Chunks, signal: Signal, spread: Spread) -> EpisodeErrors:
    """What a chunk predicts beyond the episode's end, or where the recording has no value, is left out."""
    recorded = signal.rows[:, chunks.columns].astype(np.float64)
    recorded[~np.isfinite(recorded)] = np.nan
    # With a row of NaN before step 0, row t is the action before step t.
    padded = np.pad(recorded, [(1, chunks.horizon), (0, 0)], constant_values=np.nan)
    last, is_choice = padded[chunks.steps], bool(signal.categories)
    if is_choice:
        spread = Spread(*np.zeros((4, signal.width)))

    def compared(*, is_repeating: bool) -> tuple[Totals, Array]:
        sums, counts = np.zeros((2, *chunks.values.shape[1:]))
        step_sums, step_counts = np.zeros((2, len(chunks.steps)))
        for ahead in range(chunks.horizon):
            predicted = chunks.values[:, ahead]
            if is_repeating:
                predicted = np.where(np.isnan(predicted), np.nan, last)
            errors = np.abs(predicted - padded[chunks.steps + 1 + ahead])
            is_known = ~np.isnan(errors)
            errors = np.where(is_known, errors >= 0.5 if is_choice else errors, 0)
            sums[ahead], counts[ahead] = errors.sum(axis=0), is_known.sum(axis=0)
            step_sums += errors @ spread.weights
            step_counts += is_known[:, spread.weights > 0].sum(axis=1)
        return Totals(sums, counts), _ratio(step_sums, step_counts)

    own, by_step = compared(is_repeating=False)
    repeating, repeating_by_step = compared(is_repeating=True)
    labels = [signal.labels[column] for column in chunks.columns]
    form = suspected_form(chunks, padded, spread, own.overall(spread.weights))
    return EpisodeErrors(chunks, spread, labels, is_choice, own, repeating, by_step, repeating_by_step, form)
