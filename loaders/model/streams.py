"""Channels that have their own rates, and the one way in which they become steps."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import numpy as np

from ..readers.steps import Array
from .signals import Role, Signal

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False, repr=False)
class Stream:
    times: Array
    """Seconds from the episode's first step, ascending. Those before it are negative."""
    values: Array
    """A row for each time."""
    names: list[str] | None = None
    is_present: Array | None = None
    """Which values a message had, where some lacked a dimension. Those that it lacked are NaN."""

    @property
    def held(self) -> Array:
        """Returns the values, with each missing one replaced by the last that was sent."""
        if self.is_present is None:
            return self.values
        rows = np.where(self.is_present, np.arange(len(self.values))[:, None], 0)
        return np.take_along_axis(self.values, np.maximum.accumulate(rows), axis=0)

    def at(self, times: Array, role: Role = Role.OTHER) -> Signal:
        """Returns the latest value at or before each time, and NaN before the first. Nothing is interpolated."""
        rows = latest_rows(self.times, times)
        values = self.held[rows.clip(0)].astype(np.promote_types(self.values.dtype, np.float32))
        values[rows < 0] = np.nan
        complete_from = 0 if self.is_present is None else self.is_present.argmax(axis=0).max()
        return Signal(values, role, self.names, first_step=int(np.count_nonzero(rows < complete_from)))

    def __repr__(self) -> str:
        return f"Stream({self.values.dtype}, shape={self.values.shape})"


def latest_rows(sent: Array, times: Array) -> Array:
    """Returns for each time the position of the last of `sent` that is no later, or -1."""
    return np.asarray(np.searchsorted(sent, times, "right") - 1)


def ages(channels: Mapping[str, Array], times: Array) -> Signal:
    """Returns the age of each channel's latest message at each step, in milliseconds."""
    spoken = {name: Stream(sent, sent).at(times) for name, sent in channels.items() if len(sent)}
    values = np.stack([1000 * (times - each.values) for each in spoken.values()], axis=1).round(3)
    return Signal(values, names=list(spoken), first_step=max(each.first_step for each in spoken.values()))


class LazyFields(Mapping[str, Value]):
    """Fields that take long to read, and so are read when they are first looked at."""

    def __init__(self, read: Callable[[], Mapping[str, Value]]) -> None:
        self._read = cache(read)

    def __getitem__(self, name: str) -> Value:
        return self._read()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._read())

    def __len__(self) -> int:
        return len(self._read())
