"""What an episode's values show about its actions and states: which repeat others, and which are clocks."""

import zlib
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from ...loaders.model import MOTION_ROLES, Episode, Signal, naming
from ...loaders.readers import Array


@dataclass(frozen=True)
class Relations:
    inside: frozenset[tuple[str, str]] = frozenset()
    """In each pair of signals, the second has every column of the first."""
    moving: frozenset[str] = frozenset()
    clocks: frozenset[tuple[str, str]] = frozenset()
    """Each is the signal and the label of a dimension that is a time."""
    timed: frozenset[str] = frozenset()
    """These signals have a steady clock as their first dimension, as MuJoCo's flattened state has."""


def relations_in(episode: Episode) -> Relations:
    signals = {name: each for name, each in episode.signals.items() if each.role in MOTION_ROLES and each.width}
    pairs = [(part, whole) for part, whole in permutations(signals, 2) if signals[part].role is signals[whole].role]
    columns = {name: _checksums(signals[name]) for name in dict(pairs)}
    changes = {name: np.diff(each.rows[each.first_step :].astype(np.float64), axis=0) for name, each in signals.items()}
    return Relations(
        frozenset((part, whole) for part, whole in pairs if columns[part] <= columns[whole]),
        frozenset(name for name, own in changes.items() if own.any()),
        frozenset((name, label) for name, own in changes.items() for label in _clocks_in(signals[name], own)),
        frozenset(name for name, own in changes.items() if _begins_with_a_clock(own)),
    )


def _checksums(signal: Signal) -> set[int]:
    """Compares in single precision, since a copy may have been stored in another type."""
    return {zlib.crc32(column) for column in np.ascontiguousarray(signal.rows.T, np.float32)}


def _clocks_in(signal: Signal, changes: Array) -> list[str]:
    rows, labels = signal.rows[signal.first_step :], signal.labels
    rising = np.flatnonzero((changes >= 0).all(axis=0))
    return [labels[at] for at in rising if naming.is_clock(labels[at]) or _is_a_date(rows[:, at].astype(np.float64))]


def _is_a_date(rising: Array) -> bool:
    if not len(rising) or rising[0] == rising[-1]:
        return False
    return naming.unit_of_date(rising[0]) is not None


def _begins_with_a_clock(changes: Array) -> bool:
    if len(changes) < 3:  # too short to tell, so it must not contradict the other episodes
        return True
    if changes.shape[1] <= 2 or not changes[:, 0].min() > 0:
        return False
    is_steady = (changes.min(axis=0) > 0) & (np.ptp(changes, axis=0) <= 0.01 * changes[0])
    return bool(is_steady[0] and not is_steady[1:].any())
