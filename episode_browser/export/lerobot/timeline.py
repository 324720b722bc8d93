"""Which step of the source each row of an exported episode takes, after shifts and resampling."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...loaders.errors import counted
from ...loaders.model import Episode
from ...loaders.readers import Array
from .layout import Layout
from .recipe import Recipe
from .steps import Steps

MOST_ROWS_A_STEP = 20
NANOSECOND = 1e-9


class NoTimelineError(Exception):
    """Its text says why the episode cannot be resampled."""


@dataclass(frozen=True, eq=False)
class Timeline:
    """Shifts count among the kept steps, so no row takes a step that a review has trimmed or cut away."""

    kept: Steps
    bounds: Array
    """Row i stands for the kept steps from place `bounds[i]` up to `bounds[i + 1]`, and shows the first of them.

    Where the source has fewer steps than the rate, rows repeat a step, and all but the last of them stand for none.
    """

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def _numbers(self) -> Array:
        return self.kept.as_array()

    def steps(self, shift: int = 0) -> Array:
        """Returns the source's step for each row."""
        return np.asarray(self._numbers[self.bounds[:-1] + shift])

    def covered(self, shift: int = 0) -> Steps:
        """Returns all the steps that the rows stand for."""
        return self.kept.at_rows(int(self.bounds[0]) + shift, int(self.bounds[-1]) + shift)

    def unbroken(self, shift: int = 0) -> range | None:
        """Returns the rows' steps, if none is skipped or repeated."""
        steps = self.steps(shift)
        return range(int(steps[0]), int(steps[-1]) + 1) if (np.diff(steps) == 1).all() else None

    @property
    def counts(self) -> Array:
        """Returns the number of steps that each row stands for."""
        return np.diff(self.bounds)

    def reduce(self, how: np.ufunc, values: Array, shift: int = 0) -> Array:
        """Combines the steps that each row stands for. A row that stands for none gets its own step's value."""
        return np.asarray(how.reduceat(self.covered(shift).take(values), self.bounds[:-1] - self.bounds[0], axis=0))


def timeline_of(episode: Episode, kept: Steps, layout: Layout, recipe: Recipe) -> Timeline:
    """It has no rows if the shifts leave none. Raises NoTimelineError."""
    shifts = {0, *(each.shift for feature in layout.features for each in feature.dimensions)}
    start, stop = -min(shifts), len(kept) - max(shifts)
    if stop - start < 2 or not recipe.rate:
        return Timeline(kept, np.arange(start, max(stop, start) + 1))
    times = np.arange(len(episode)) / recipe.fps if recipe.fps else episode.times
    if times is None:
        raise NoTimelineError("It has no clock and no rate, so it cannot be resampled. Give its rate with --fps.")
    # Across a joined cut, the clock goes on by the period that followed the last step before it.
    periods = np.diff(times)[kept.as_array()[start : stop - 1]]
    return Timeline(kept, np.append(start + _nearest_steps(periods, recipe.rate, _precision(episode)), stop))


def _precision(episode: Episode) -> float:
    """Returns the seconds by which its stored times may be off, which must not decide between two steps."""
    if episode.clock.name is None or ignores_stamps(episode):
        return NANOSECOND
    stamps = episode.signals[episode.clock.name]
    largest = np.abs(stamps.values).max().astype(stamps.values.dtype if stamps.values.dtype.kind == "f" else float)
    return max(2 * float(np.spacing(largest)) * stamps.seconds, NANOSECOND)


def _nearest_steps(periods: Array, rate: float, precision: float) -> Array:
    """Returns the step nearest to the time of each row. Of two that are equally near, it takes the earlier."""
    times = np.concatenate([[0], np.cumsum(periods)])
    tie = min(precision, periods.min() / 10)
    # The last step is the nearest for half a usual period after its time.
    rows = np.ceil((times[-1] + np.median(periods) / 2 - tie) * rate)
    if rows > MOST_ROWS_A_STEP * len(times):
        raise NoTimelineError(
            f"Its {counted(len(times), 'step')} last {times[-1]:,.1f} s, so at {rate:g} a second each would be "
            f"repeated over {MOST_ROWS_A_STEP} times. Lower the rate, or trim a gap in its clock away."
        )
    return np.searchsorted(times[:-1] + periods / 2 + tie, np.arange(int(rows)) / rate)


def ignores_stamps(episode: Episode) -> bool:
    """Returns whether it has timestamps that are unfit to be its clock, as when they stand still or run backwards."""
    stamps, times = episode.clock.stamps, episode.times
    return stamps is not None and times is not None and not np.array_equal(times, stamps - stamps[0])
