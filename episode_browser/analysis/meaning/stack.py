"""Episodes side by side, so that one NumPy call does the arithmetic of many.

An episode is far too small for NumPy to be quick on it alone. Joining episodes end to end would not do, since sorting
and Fourier transforms need rows of one length.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from ...loaders.model import Episode, Kind, Role
from ...loaders.readers import Array
from .meanings import POSE_KINDS, Meanings
from .movement import FEWEST_STEPS, VALUES_AT_ONCE, is_continuous

Value = TypeVar("Value")

STACKED_VALUES = 300_000  # The arrays of a larger stack would not fit the processor's cache.
LONGEST_PADDED = 1 << 14  # A longer episode stands alone, and is not copied.


class Stack:
    """Its episodes have the same signals, the same rate and the same padded length.

    The axes of its arrays are the episode, the dimension and the step.
    """

    def __init__(self, episodes: Sequence[Episode], meanings: Meanings) -> None:
        self.episodes, self.meanings, self.first = episodes, meanings, episodes[0]
        self.lengths = np.array([len(episode) for episode in episodes])
        self.steps = padded_length(len(self.first))
        self._known: dict[Hashable, Any] = {}
        signals = self.first.signals if len(self.first) >= FEWEST_STEPS else {}
        self.with_gaps = {name for name, signal in signals.items() if signal.non_finite()}
        sound = {
            name: signal
            for name, signal in signals.items()
            if name in meanings.fields and signal.width and name not in self.with_gaps
        }
        self.by_column = {name: meanings.of(name, signal) for name, signal in sound.items()}
        """It has the fields that have meanings and no missing value, unless the episodes are too short to judge."""
        smooth = {name: signal for name, signal in sound.items() if is_continuous(signal)}
        self.actions = [name for name, signal in smooth.items() if signal.role is Role.ACTION]
        """These are the continuous actions among them."""
        states = [name for name, each in smooth.items() if each.role is Role.STATE and name not in meanings.objects]
        states.sort(key=lambda name: (name != meanings.pose, self.by_column[name][0].is_gripper))
        self.positions = [name for name in states if any(each.kind in POSE_KINDS for each in self.by_column[name])]
        """These are the robot's continuous states that hold a position, a gripper or a finger. The pose comes first."""
        self.pose = meanings.pose if meanings.pose in self.by_column else None
        """This signal best tells where the robot is. It may hold changes per step."""
        self.pairings = meanings.pairings(smooth)

    def __len__(self) -> int:
        return len(self.episodes)

    def once(self, compute: Callable[..., Value], *arguments: Hashable) -> Value:
        """Returns `compute(self, *arguments)`, which is called only the first time."""
        key = compute, arguments
        if key not in self._known:
            with np.errstate(all="ignore"):  # Garbage values overflow, and the checks report them.
                self._known[key] = compute(self, *arguments)
        known: Value = self._known[key]
        return known

    def forget(self) -> None:
        """Frees all that has been computed."""
        self._known.clear()

    def values(self, field: str) -> Array:
        """Each episode's last step is repeated to fill the stack, which changes no extreme and adds no movement."""
        return self.once(_values, field)

    def is_kind(self, field: str, *kinds: Kind) -> Array:
        """Tells for each of the field's columns whether it is of one of these kinds."""
        return self.once(_is_kind, field, *kinds)

    def subsample(self, values: Array, most: int) -> tuple[Array, Array]:
        """Returns up to `most` evenly spaced steps, and how many of them are each episode's own."""
        stride = -(-self.steps // most)
        return values[..., ::stride], -(-self.lengths // stride)

    def summed(self, values: Array, is_change: Array, counts: Array | None = None) -> Array:
        """Returns the values with the marked dimensions summed from the first step on."""
        if not is_change.any():
            return values
        places = values.astype(np.float64)
        is_own = is_within(self.lengths if counts is None else counts, values.shape[2])
        places[:, is_change] = np.where(is_own, places[:, is_change], 0).cumsum(axis=2)
        return places


def _values(stack: Stack, field: str) -> Array:
    signal = stack.first.signals[field]
    if stack.steps > LONGEST_PADDED:
        return signal.rows.T[None]
    values = np.empty((len(stack), signal.width, stack.steps), signal.values.dtype)
    for own, episode in zip(values, stack.episodes, strict=True):
        rows = episode.signals[field].rows
        own[:, : len(episode)], own[:, len(episode) :] = rows.T, rows[-1:].T
    return values


def _is_kind(stack: Stack, field: str, *kinds: Kind) -> Array:
    return stack.meanings.is_kind(field, stack.first.signals[field], *kinds)


def padded_length(steps: int) -> int:
    """It adds under a quarter, and depends on no other episode, so that an episode's results never do."""
    unit = 1 << max((steps - 1).bit_length() - 3, 0)
    return steps if steps > LONGEST_PADDED else -(-steps // unit) * unit


def stackable(episodes: Sequence[Episode]) -> Iterator[list[int]]:
    """Divides the episodes into stacks, and yields the indexes of each one's members."""
    alike = defaultdict[Hashable, list[int]](list)
    for index, episode in enumerate(episodes):
        alike[_form(episode) or index].append(index)
    for members in alike.values():
        first = episodes[members[0]]
        values = len(first) * sum(signal.width for signal in first.signals.values())
        count = min(-(-values * len(members) // STACKED_VALUES), len(members)) or 1
        yield from (members[start::count] for start in range(count))


def _form(episode: Episode) -> Hashable:
    """Returns what the episodes of a stack have in common, or None for one that must stand alone."""
    signals, steps = episode.signals, padded_length(len(episode))
    if len(episode) < FEWEST_STEPS or steps > LONGEST_PADDED or any(each.non_finite() for each in signals.values()):
        return None
    forms = [
        (name, each.role, each.values.dtype, each.values.shape[1:], tuple(each.names or ()), bool(each.categories))
        for name, each in signals.items()
    ]
    return steps, episode.fps, *forms


def is_within(counts: Array, size: int) -> Array:
    """Tells for each episode which of `size` places are its own, and not padding."""
    return np.asarray(np.arange(size) < counts[:, None, None])


def ranked(values: Array, counts: Array, *ranks: Array) -> Array:
    """Sorts each episode's first `counts` values. Returns those at its ranks, by rank, episode and dimension."""
    floor = np.where(is_within(counts, values.shape[2]), -np.inf, np.inf).astype(values.dtype)
    found = []
    for block in blocks_of(values):
        ordered = np.maximum(values[:, block], floor, order="C")
        ordered.sort()
        found.append(ordered[np.arange(len(values)), :, np.array(ranks)])
    return np.concatenate(found, axis=2)


def blocks_of(values: Array) -> list[slice]:
    """Returns a few dimensions at a time, so that work on a very long episode needs no whole copies of it."""
    width = max(VALUES_AT_ONCE // max(len(values) * values.shape[2], 1), 1)
    return [slice(start, start + width) for start in range(0, values.shape[1] or 1, width)]


def chosen(values: Array, is_chosen: Array) -> Array:
    """Returns these dimensions. A very long episode is copied only if it has to be."""
    return values if is_chosen.all() else values.compress(is_chosen, axis=1)


def reference_spans(spans: Array) -> Array:
    """Returns `reference_span` for each episode, as a column."""
    if not spans.shape[1]:
        return np.zeros((len(spans), 1), spans.dtype)
    ordered, moving = np.sort(np.where(spans > 0, spans, 0)), np.count_nonzero(spans > 0, axis=1)
    places = np.minimum(spans.shape[1] - moving + 3 * moving // 4, spans.shape[1] - 1)
    return np.asarray(ordered[np.arange(len(spans)), places, None])
