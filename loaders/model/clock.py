"""When each step happened. Everything that needs a time takes it from here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..readers.steps import Array
from .signals import Role, Signal

WILDLY_OFF = 10  # stamps that differ from the declared rate by this factor are in another unit

NEARLY_WHOLE = 0.01
ENOUGH_PERIODS = 8  # fewer say too little of a clock that jitters


@dataclass(frozen=True, eq=False)
class Clock:
    steps: int
    fps: float | None
    name: str | None = None
    """The name of the signal that stores each step's time."""
    stamps: Array | None = None
    """These are the times in seconds, as stored, faults included."""

    @classmethod
    def of(cls, signals: Mapping[str, Signal], steps: int, fps: float | None) -> "Clock":
        for name, signal in signals.items():
            if signal.role is Role.TIME and signal.width == 1:
                return cls(steps, fps, name, signal.values.ravel().astype(np.float64) * signal.seconds)
        return cls(steps, fps)

    @cached_property
    def periods(self) -> Array | None:
        """Returns the stored time from each step to the next; None unless every step has a stamp."""
        if self.stamps is None or len(self.stamps) < 2 or not np.isfinite(self.stamps).all():
            return None
        with np.errstate(over="ignore"):
            return np.diff(self.stamps)

    @cached_property
    def usual_period(self) -> float | None:
        """Returns the lower median of the periods."""
        return None if self.periods is None else float(np.sort(self.periods)[(len(self.periods) - 1) // 2])

    @cached_property
    def measured_fps(self) -> float | None:
        return None if self.periods is None else measured_rate(self.periods)

    @cached_property
    def times(self) -> Array | None:
        """Returns seconds from the start: by the stamps if they always advance, else by the rate, else None."""
        if self.stamps is not None and self.periods is not None and self.usual_period is not None:
            fits_rate = self.fps is None or 1 / WILDLY_OFF < self.usual_period * self.fps < WILDLY_OFF
            if fits_rate and ((self.periods > 0) & (self.periods < np.inf)).all():
                return np.asarray(self.stamps - self.stamps[0])
        return np.arange(self.steps) / self.fps if self.fps else None


def representative_clock(clocks: Iterable[Clock]) -> Clock | None:
    """Returns the first clock that is long enough to give a dataset its rate, else the longest that has a rate."""
    short = []
    for clock in clocks:
        if clock.measured_fps and clock.steps > ENOUGH_PERIODS:
            return clock
        if clock.measured_fps:
            short.append(clock)
    return max(short, key=lambda clock: clock.steps, default=None)


def measured_rate(periods: Array) -> float | None:
    """Returns the steps a second, leaving out gaps. A nearly whole rate is rounded, since most recorders' are whole."""
    if not len(periods):
        return None
    if not periods.max() < 1.6 * periods.min():  # A steady clock has no gap, which spares the slow quantiles.
        if not (usual := np.median(periods)) > 0:
            return None
        periods = periods[(periods >= 0) & (periods < 1.6 * max(usual, np.quantile(periods, 0.75)))]
    rate = 1 / float(periods.mean())
    return float(round(rate)) if abs(rate - round(rate)) < NEARLY_WHOLE * rate else float(f"{rate:.3g}")
