"""Per-dimension statistics that can be merged in any order."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np

from ...loaders.model import Role
from ...loaders.readers import Array
from ..meaning import Stack, blocks_of, is_within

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
    def of(cls, rows: Array) -> "Moments":
        return cls.of_each(rows.T[None], np.array([len(rows)]))[0].item(0)

    @classmethod
    def of_each(cls, values: Array, lengths: Array) -> tuple["Moments", Array]:
        """Takes a stack's values. It also returns the steps of the extremes: by episode, low or high, and dimension."""
        parts = [_summaries(values[:, block], lengths) for block in blocks_of(values)]
        *moments, lowest_at, highest_at = (np.concatenate(each, axis=1) for each in zip(*parts, strict=True))
        return cls(*moments), np.stack([lowest_at, highest_at], axis=1)

    def item(self, index: int) -> "Moments":
        return Moments(self.count[index], self.mean[index], self.squares[index], self.low[index], self.high[index])

    @classmethod
    def stacked(cls, parts: Sequence["Moments"]) -> "Moments":
        return cls(*(np.array([getattr(part, each.name) for part in parts]) for each in fields(cls)))

    def merged(self) -> "Moments":
        """Returns the moments of all that are stacked in these."""
        count = self.count.sum(axis=0)
        # Measuring from one of the means keeps that of a constant exact.
        origin = np.take_along_axis(self.mean, self.count.argmax(axis=0)[None], axis=0)[0]
        mean = origin + ((self.mean - origin) * self.count).sum(axis=0) / np.maximum(count, 1)
        squares = (self.squares + self.count * (self.mean - mean) ** 2).sum(axis=0)
        return Moments(count, mean, squares, self.low.min(axis=0), self.high.max(axis=0))

    def named(self) -> dict[str, Array]:
        """Returns the statistics by name, with NaN for a dimension that has no finite value."""
        values = self.low, self.high, self.mean, np.sqrt(self.squares / np.maximum(self.count, 1))
        names = "min", "max", "mean", "std"
        return {name: np.where(self.count > 0, each, np.nan) for name, each in zip(names, values, strict=True)}

    def bounds(self) -> Bounds:
        return {statistic: (values, values) for statistic, values in self.named().items()}


def _summaries(stored: Array, lengths: Array) -> tuple[Array, ...]:
    values = stored.astype(np.float64, order="C")
    is_finite = np.isfinite(values)
    lows, highs = (
        (values, values) if is_finite.all() else (np.where(is_finite, values, end) for end in (np.inf, -np.inf))
    )
    lowest_at, highest_at = lows.argmin(axis=2), highs.argmax(axis=2)
    low, high = (
        np.take_along_axis(each, at[..., None], 2)[..., 0] for each, at in ((lows, lowest_at), (highs, highest_at))
    )
    is_left_out = ~(is_finite & is_within(lengths, values.shape[2]))
    count = values.shape[2] - np.count_nonzero(is_left_out, axis=2)
    values[is_left_out] = 0
    mean = values.sum(axis=2) / np.maximum(count, 1)
    values -= mean[..., None]
    values[is_left_out] = 0
    return count, mean, np.einsum("...i,...i", values, values), low, high, lowest_at, highest_at


def moments_of(stack: Stack, field: str) -> tuple[Moments, Array]:
    """See `Moments.of_each`."""
    return Moments.of_each(stack.values(field), stack.lengths)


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
    def of(cls, stack: Stack, place: int, name: str, keys: Array, cutoff: float) -> Self:
        episode = stack.episodes[place]
        signal = episode.signals[name]
        rows, is_float, counts = signal.rows, signal.values.dtype.kind == "f", None
        if signal.width == 1 and not is_float:
            values, times = np.unique(rows, return_counts=True)
            counts = Counter(dict(zip(map(int, values), times.tolist(), strict=True)))
        moments, steps = stack.once(moments_of, name)
        extremes = np.full((2, 2, signal.width), episode.id)
        extremes[:, 1] = steps[place]
        labels = stack.once(_labels, name)
        made = cls(signal.role, labels, signal.categories, is_float, moments.item(place), extremes, counts, len(rows))
        is_kept = keys <= cutoff
        made._parts, made.cutoff = [(keys[is_kept], rows.compress(is_kept, axis=0))], cutoff
        made._trim()
        return made

    def copy(self) -> "Distribution":
        self._trim()
        return replace(self, _parts=list(self._parts))

    def add(self, others: Sequence["Distribution"]) -> None:
        every = [self, *others]
        moments, extremes = (
            Moments.stacked([each.moments for each in every]),
            np.array([each.extremes for each in every]),
        )
        self.moments, self.steps = moments.merged(), sum(each.steps for each in every)
        is_extreme = np.stack([moments.low == self.moments.low, moments.high == self.moments.high], axis=1)
        # Episodes are scanned in no fixed order, so a tie goes to the lower number and every scan gives the same link.
        holders = np.where(is_extreme, extremes[:, :, 0], np.iinfo(np.int64).max).argmin(axis=0)
        self.extremes = np.take_along_axis(extremes, holders[None, :, None], axis=0)[0]
        counts = [each.counts for each in every if each.counts is not None]
        self.counts = sum(counts, Counter[int]()) if len(counts) == len(every) else None
        if self.counts and len(self.counts) > MOST_CATEGORIES:
            self.counts = None
        if any(each.categories != self.categories for each in others):
            self.categories = None
        self.cutoff = min(each.cutoff for each in every)
        if parts := [part for each in others for part in each._parts if len(part[0])]:
            keys, rows = map(np.concatenate, zip(*parts, strict=True))
            is_kept = keys <= self.cutoff
            self._parts.append((keys[is_kept], rows.compress(is_kept, axis=0)))
            self._held += len(self._parts[-1][0])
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
            keys, rows = keys[keys <= self.cutoff], rows.compress(keys <= self.cutoff, axis=0)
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


def _labels(stack: Stack, name: str) -> list[str]:
    return stack.first.signals[name].labels


def quantiles(columns: list[Array], levels: list[float]) -> Array:
    """Returns a row for each level and a column for each dimension."""
    return np.array([[quantile(column, level) for level in levels] for column in columns]).T


def quantile(ordered: Array, level: float) -> float:
    """Takes sorted values, and interpolates as NumPy does."""
    if not len(ordered):
        return math.nan
    place = level * (len(ordered) - 1)
    below, above = float(ordered[math.floor(place)]), float(ordered[math.ceil(place)])
    return below + (above - below) * (place % 1)
