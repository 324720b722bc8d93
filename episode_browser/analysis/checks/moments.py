"""Per-dimension statistics that can be merged in any order."""

import math
from collections import Counter
from dataclasses import astuple, dataclass, field, replace
from typing import Any, Self

import numpy as np

from ...loaders.model import Role, Signal
from ...loaders.readers import Array
from ..meaning import column_blocks

MAD_TO_STD = 1.4826
SAMPLED_STEPS = 40_000
SAMPLED_VALUES = 2_000_000  # of one signal
MOST_CATEGORIES = MOST_PARTS = 256

Bounds = dict[str, tuple[Array, Array]]
"""By the name of a statistic: the least and the most that it can be."""


@dataclass(eq=False)
class Moments:
    """Only finite values count. `squares` sums squared distances from the mean, so a large offset costs no digits."""

    count: Array
    mean: Array
    squares: Array
    low: Array
    high: Array

    @classmethod
    def of(cls, rows: Array) -> Self:
        blocks = column_blocks(rows)
        if len(blocks) > 1:
            parts = [astuple(cls.of(block)) for block in blocks]
            return cls(*map(np.concatenate, zip(*parts, strict=True)))
        values = rows.astype(np.float64)
        finite = np.isfinite(values)
        count, where = (np.full(rows.shape[1], len(rows)), True) if finite.all() else (finite.sum(axis=0), finite)
        mean = values.sum(axis=0, where=where) / np.maximum(count, 1)
        squares = np.square(values - mean).sum(axis=0, where=where)
        low, high = values.min(axis=0, where=where, initial=np.inf), values.max(axis=0, where=where, initial=-np.inf)
        return cls(count, mean, squares, low, high)

    def merged(self, other: "Moments") -> "Moments":
        count, shift = self.count + other.count, other.mean - self.mean
        share = other.count / np.maximum(count, 1)
        squares = self.squares + other.squares + shift**2 * self.count * share
        low, high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        return Moments(count, self.mean + shift * share, squares, low, high)

    def named(self) -> dict[str, Array]:
        """Returns the statistics by name, with NaN for a dimension that has no finite value."""
        values = self.low, self.high, self.mean, np.sqrt(self.squares / np.maximum(self.count, 1))
        names = "min", "max", "mean", "std"
        return {name: np.where(self.count > 0, each, np.nan) for name, each in zip(names, values, strict=True)}

    def bounds(self) -> Bounds:
        return {statistic: (values, values) for statistic, values in self.named().items()}


@dataclass(eq=False)
class Distribution:
    """One signal over one episode or many.

    Every step gets a random key, and the rows with the lowest keys are kept. That is a uniform sample which does not
    depend on the order of merging, and is the whole of a small dataset.
    """

    role: Role
    labels: list[str]
    categories: list[str] | None
    is_continuous: bool
    moments: Moments
    extremes: Array
    """Where each dimension is lowest and highest. The axes are: low or high, episode or step, and the dimension."""
    counts: Counter[int] | None  # Values are counted only for a signal of one discrete dimension.
    steps: int
    _parts: list[tuple[Array, Array]] = field(default_factory=list)
    _held: int = 0
    cutoff: float = 1.0  # No higher key can enter the sample.

    @classmethod
    def of(cls, signal: Signal, episode_id: int, keys: Array, cutoff: float) -> Self:
        rows, is_float = signal.rows, signal.values.dtype.kind == "f"
        counts = None
        if signal.width == 1 and not is_float:
            values, times = np.unique(rows, return_counts=True)
            counts = Counter(dict(zip(map(int, values), times.tolist(), strict=True)))
        moments = Moments.of(rows)
        steps = [(rows == bound).argmax(axis=0) for bound in (moments.low, moments.high)]
        extremes = np.array([[np.full(signal.width, episode_id), at] for at in steps])
        made = cls(signal.role, signal.labels, signal.categories, is_float, moments, extremes, counts, len(rows))
        made._parts, made.cutoff = [(keys[keys <= cutoff], rows[keys <= cutoff])], cutoff
        made._trim()
        return made

    def copy(self) -> "Distribution":
        self._trim()
        return replace(self, _parts=list(self._parts))

    def add(self, other: "Distribution") -> None:
        beyond = np.array([other.moments.low < self.moments.low, other.moments.high > self.moments.high])
        tied = np.array([other.moments.low == self.moments.low, other.moments.high == self.moments.high])
        # Episodes are scanned in no fixed order, so a tie goes to the lower number and every scan gives the same link.
        (own_episodes, _), (other_episodes, _) = self.extremes.swapaxes(0, 1), other.extremes.swapaxes(0, 1)
        takes_other = beyond | (tied & (other_episodes < own_episodes))
        self.extremes = np.where(takes_other[:, None], other.extremes, self.extremes)
        self.moments, self.steps = self.moments.merged(other.moments), self.steps + other.steps
        counts = None if self.counts is None or other.counts is None else self.counts + other.counts
        self.counts = counts if counts is None or len(counts) <= MOST_CATEGORIES else None
        self.categories = self.categories if self.categories == other.categories else None
        self._parts += [part for part in other._parts if len(part[0])]
        self._held += other._held
        self.cutoff = min(self.cutoff, other.cutoff)
        if len(self._parts) >= MOST_PARTS or self._held > 1.25 * self._room:
            self._trim()

    def place_of_extreme(self, column: int, *, is_highest: bool) -> tuple[int, int]:
        """Returns the episode and step of a dimension's highest or lowest value."""
        episode, step = self.extremes[int(is_highest), :, column].tolist()
        return episode, step

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.result_type(*{rows.dtype for _, rows in self._parts})

    @property
    def _room(self) -> int:
        return min(SAMPLED_STEPS, SAMPLED_VALUES // len(self.labels))

    def _trim(self) -> None:
        keys, rows = map(np.concatenate, zip(*self._parts, strict=True)) if self._parts[1:] else self._parts[0]
        if keys.max(initial=0) > self.cutoff:
            keys, rows = keys[keys <= self.cutoff], rows[keys <= self.cutoff]
        if len(keys) > self._room:
            self.cutoff = float(np.partition(keys, self._room - 1)[self._room - 1])
            kept = np.flatnonzero(keys <= self.cutoff)[: self._room]
            keys, rows = keys[kept], rows.take(kept, axis=0)
        self._parts, self._held = [(keys, rows)], len(keys)
        if self.counts and len(self.counts) > MOST_CATEGORIES:
            self.counts = None

    def columns(self) -> list[Array]:
        """Returns each dimension's sample, sorted and without values that are not finite."""
        self._trim()
        columns = (np.sort(column).astype(np.float64) for column in self._parts[0][1].T)
        return [
            column[np.searchsorted(column, -np.inf, "right") : np.searchsorted(column, np.inf)] for column in columns
        ]

    @property
    def rank_error(self) -> float:
        """With 99% confidence, no quantile is further off than this share of the steps (the DKW inequality)."""
        self._trim()
        return 0.0 if self._held == self.steps else math.sqrt(math.log(2 / 0.01) / (2 * max(self._held, 3)))


def quantiles(columns: list[Array], levels: list[float]) -> Array:
    """Returns a row for each level and a column for each dimension. It interpolates as NumPy does."""

    def of(column: Array) -> Array:
        places = np.array(levels) * (len(column) - 1)
        below, above = column[np.floor(places).astype(int)], column[np.ceil(places).astype(int)]
        return np.asarray(below + (above - below) * (places % 1))

    return np.array([of(column) if len(column) else np.full(len(levels), np.nan) for column in columns]).T
