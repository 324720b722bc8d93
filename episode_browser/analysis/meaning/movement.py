"""Which of an episode's actions and states move, and by how much."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...loaders.model import MOTION_ROLES, Episode, Role, Signal
from ...loaders.readers import Array

FEWEST_STEPS = 5  # It takes this many steps to judge motion or timing.
ASSUMED_FPS = 10  # It turns seconds into steps where no rate is stored.
NOISE_BAND = 6  # The noise is this many standard deviations wide.
COMMANDED_NOISE = 0.02  # A command that shakes by more than this share of its range really shakes the arm.
LEAST_RANGE = 0.25  # A dimension's range counts as at least this share of its signal's reference span.
VALUES_AT_ONCE = 4_000_000


@dataclass(frozen=True, eq=False)
class Movement:
    """The values that stand still when the robot does, of the dimensions that move by more than their noise."""

    rows: Array
    spans: Array
    noise: Array
    ranges: Array  # These are the spans, except that a joint that hardly moves is measured against its neighbours.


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
    edges = np.flatnonzero(np.diff(flags.astype(np.int8), prepend=0, append=0)).tolist()
    return list(map(range, edges[::2], edges[1::2]))


def step_sizes(signal: Signal) -> Array:
    """Returns how far each dimension moves from each step to the next, or zero beside a missing value."""
    rows = signal.rows
    sizes = np.subtract(rows[1:], rows[:-1], dtype=np.promote_types(rows.dtype, np.float32))
    if signal.width == 4 and np.allclose(np.linalg.norm(rows, axis=1), 1, atol=0.01):  # q and -q are one rotation
        flips = (rows[1:] * rows[:-1]).sum(axis=1) < 0
        sizes[flips] = (rows[1:] + rows[:-1])[flips]
    sizes[~np.isfinite(sizes)] = 0
    return np.asarray(np.abs(sizes, out=sizes))


def smallest_step(sizes: Array) -> float:
    """Returns the smallest of a signal's `step_sizes`, by which the sensors of a parked robot flicker."""
    return float(sizes.min(where=sizes > 0, initial=np.inf))


def summed(rows: Array, is_change: Array) -> Array:
    """Returns the rows with the marked columns summed from the first step on, and the same array if there are none."""
    if not is_change.any():
        return rows
    places = rows.astype(np.float64)
    places[:, is_change] = np.cumsum(places[:, is_change], axis=0)
    return places


def movement_of(measured: list[Array], commanded: Array | None) -> Movement | None:
    """Takes the rows of each signal, and the places that are commanded side by side."""
    parts = [_moving(block, np.inf) for rows in measured for block in column_blocks(rows)]
    parts += [] if commanded is None else [_moving(block, COMMANDED_NOISE) for block in column_blocks(commanded)]
    if not any(len(spans) for _, spans, *_ in parts):
        return None
    return Movement(*(np.concatenate(each, axis=-1) for each in zip(*parts, strict=True)))


def _moving(stored: Array, most_noise: float) -> tuple[Array, Array, Array, Array]:
    stored = stored[:, np.isfinite(stored).all(axis=0)]
    rows = stored.astype(np.float64)
    spans = np.ptp(rows, axis=0)
    noise = np.fmin(_noise(rows), most_noise * np.maximum(spans, reference_span(spans)))
    is_moving = spans > 3 * noise
    kept = stored[:, is_moving].astype(np.promote_types(stored.dtype, np.float32), copy=False)
    ranges = np.maximum(spans[is_moving], LEAST_RANGE * reference_span(spans[is_moving]))
    return kept, spans[is_moving], noise[is_moving], ranges


def _noise(rows: Array) -> Array:
    """Second differences remove steady motion. For white noise, their median size is 1.65 standard deviations."""
    bends = np.sort(np.abs(np.diff(rows, 2, axis=0)), axis=0)  # several times faster than np.median
    return np.asarray(NOISE_BAND * (bends[(len(bends) - 1) // 2] + bends[len(bends) // 2]) / 2 / 1.65)
