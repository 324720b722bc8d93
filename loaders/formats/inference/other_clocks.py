"""Arrays that are not one row a step become streams, if a stamp or a counter ties them to the steps."""

from collections.abc import Mapping

import numpy as np

from ...model.episode import Episode
from ...model.naming import is_clock, split_words
from ...model.signals import MAX_SIGNAL_VALUES
from ...model.streams import Stream
from ...readers.steps import Array

COUNTER_WORDS = {"counter", "counters", "tick", "ticks"}


def add_streams(episode: Episode) -> None:
    """Makes streams of the arrays in an episode's metadata that have a clock of their own."""
    apart = {
        name: value
        for name, value in episode.metadata.items()
        if isinstance(value, np.ndarray) and value.ndim and len(value) > 1 and value.dtype.kind in "biuf"
        if value[0].size <= MAX_SIGNAL_VALUES and not name.startswith("final/")
    }
    stamps = {name: value.ravel() for name, value in apart.items() if _kind(name) and value[0].size == 1}
    if not stamps or episode.times is None or len(episode) < 2:
        return
    of_steps = {name: signal.values.ravel() for name, signal in episode.signals.items() if signal.width == 1}
    timed = {
        name: times for name in stamps if (times := _times_of(name, stamps[name], of_steps, episode.times)) is not None
    }
    streams = {}
    for name, values in apart.items():
        fitting = [clock for clock, times in timed.items() if len(times) == len(values)]
        if fitting and name not in stamps:
            nearest = max(fitting, key=lambda clock: len(set(split_words(clock)) & set(split_words(name))))
            streams[name] = Stream(timed[nearest], values)
    episode.streams = streams


def _kind(name: str) -> str | None:
    return "time" if is_clock(name) else "counter" if COUNTER_WORDS & set(split_words(name)[-1:]) else None


def _times_of(name: str, stamps: Array, of_steps: Mapping[str, Array], times: Array) -> Array | None:
    """Converts stamps to the episode's time, through a signal of the same kind that covers the same range."""
    stamps = stamps.astype(np.float64)
    for other, stored in of_steps.items():
        own = stored.astype(np.float64)
        if _kind(other) != _kind(name) or not ((np.diff(own) > 0).all() and (np.diff(stamps) >= 0).all()):
            continue
        if own[0] <= np.median(stamps) <= own[-1]:
            beyond = stamps - stamps.clip(own[0], own[-1])
            return np.asarray(np.interp(stamps, own, times) + beyond * times[-1] / (own[-1] - own[0]))
    return None
