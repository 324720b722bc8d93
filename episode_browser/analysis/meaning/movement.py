"""The arithmetic that all measures of motion share."""

from collections.abc import Iterator

import numpy as np

from ...loaders.model import MOTION_ROLES, Episode, Role, Signal
from ...loaders.readers import Array

FEWEST_STEPS = 5  # It takes this many steps to judge motion or timing.
ASSUMED_FPS = 10  # It turns seconds into steps where no rate is stored.
LEAST_RANGE = 0.25  # A dimension's range counts as at least this share of its signal's reference span.
VALUES_AT_ONCE = 4_000_000


def column_blocks(rows: Array) -> list[Array]:
    """Returns views of a few columns each, so that work in float64 needs no whole copies of a very long episode."""
    width = max(VALUES_AT_ONCE // max(len(rows), 1), 1)
    return [rows[:, start : start + width] for start in range(0, rows.shape[1], width)]


def reference_span(spans: Array) -> float:
    """Returns the upper quartile of the spans above zero. A joint that hardly moves is measured against it."""
    moving = np.sort(spans[spans > 0])
    return float(moving[3 * len(moving) // 4]) if len(moving) else 0.0


def subsample(rows: Array, most: int) -> Array:
    return rows[:: -(-len(rows) // most) or 1]


def groups_of(labels: Array) -> Iterator[Array]:
    """Yields the indexes of each label's members, in their order."""
    order = np.argsort(labels, kind="stable")
    yield from filter(len, np.split(order, np.flatnonzero(np.diff(labels[order])) + 1))


def phase_means(rows: Array, phases: int) -> Array:
    """Divides the rows into equal parts and returns the mean of each. It needs at least one row for each part."""
    edges = np.arange(phases + 1) * len(rows) // phases
    sums = [np.add.reduceat(block, edges[:-1], dtype=np.float64) for block in column_blocks(rows)]
    return np.asarray(np.hstack(sums) / np.diff(edges)[:, None])


def motion_signals(episode: Episode, *roles: Role) -> dict[str, Signal]:
    wanted = roles or MOTION_ROLES
    return {name: signal for name, signal in episode.signals.items() if signal.role in wanted and signal.values.size}


def is_continuous(signal: Signal) -> bool:
    return signal.values.dtype.kind == "f" and not signal.categories


def dimension_name(name: str, signal: Signal, column: int) -> str:
    return name if signal.width == 1 else f"{name}[{signal.labels[column]}]"


def seconds_to_steps(episode: Episode, seconds: float) -> int:
    return max(round(seconds * (episode.fps or ASSUMED_FPS)), 2)


def runs(flags: Array) -> list[range]:
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    edges = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return list(map(range, edges[::2], edges[1::2]))


def summed(rows: Array, is_change: Array) -> Array:
    """Returns the rows with the marked columns summed from the first step on, and the same array if there are none."""
    if not is_change.any():
        return rows
    places = rows.astype(np.float64)
    places[:, is_change] = np.cumsum(places[:, is_change], axis=0)
    return places
