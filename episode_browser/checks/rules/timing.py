"""What an episode's timestamps show."""

from collections.abc import Iterator

import numpy as np

from ..loaders import Array, Episode, Role
from . import thresholds as limit
from .catalogue import Hit
from .moments import quantiles


def clock_of(episode: Episode) -> tuple[str, Array] | None:
    """The name of its timestamps, and the time from each step to the next."""
    for name, signal in episode.signals.items():
        if signal.role is Role.TIME and signal.width == 1 and len(episode) >= limit.FEWEST_STEPS:
            periods = np.diff(signal.values.ravel().astype(np.float64))
            return (name, periods) if np.isfinite(periods).all() else None
    return None


def timing(name: str, periods: Array, fps: float | None) -> Iterator[Hit]:
    usual, longer = quantiles([np.sort(periods)], [0.5, 0.75]).ravel().tolist()
    # A clock that jitters all the time has long periods without losing a step.
    is_gap = periods > max(limit.GAP_PERIODS * usual, 2 * longer)
    if (periods <= 0).any():
        at = int((periods <= 0).argmax()) + 1
        yield Hit("gap", f"{name} stands still or runs backwards at step {at}.", name, at)
    elif is_gap.any():
        at, others = int(periods.argmax()) + 1, int(is_gap.sum()) - 1
        message = f"{periods.max():.3g} s pass before step {at}, where {usual:.3g} s is usual"
        yield Hit("gap", message + f"; there are {others:,} more gaps" * bool(others) + ".", name, at)
    if fps and len(steady := periods[(periods > 0) & ~is_gap]):
        error = abs(steady.mean() * fps - 1)
        if error > limit.RATE_TOLERANCE and error * len(periods) >= 1:  # by the end, it is a frame off
            yield Hit(
                "rate",
                f"{name} gives {1 / steady.mean():.3g} steps a second on average, but {fps:g} are declared.",
                name,
            )
