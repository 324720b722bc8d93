"""Which of the actions and states move by more than their noise, and by how much."""

from dataclasses import dataclass

import numpy as np

from ...loaders.model import Kind, Role
from ...loaders.readers import Array
from .meanings import RATE_KINDS
from .movement import FEWEST_STEPS, LEAST_RANGE, is_continuous, motion_signals
from .stack import Stack, blocks_of, chosen, ranked, reference_spans

NOISE_BAND = 6  # The noise is this many standard deviations wide.
COMMANDED_NOISE = 0.02  # A command that shakes by more than this share of its range really shakes the arm.


@dataclass(frozen=True, eq=False)
class Movement:
    """One episode's values that stand still when the robot does, of the dimensions that move."""

    rows: Array
    spans: Array
    noise: Array
    ranges: Array  # These are the spans, except that a joint that hardly moves is measured against its neighbours.


@dataclass(frozen=True, eq=False)
class Movements:
    """The same for a stack. It has the dimensions that move in any of its episodes."""

    values: Array
    spans: Array
    noise: Array
    ranges: Array
    is_moving: Array

    def of(self, place: int, length: int) -> Movement | None:
        if not (is_moving := self.is_moving[place]).any():
            return None
        own = slice(None) if is_moving.all() else is_moving
        rows = self.values[place, own, :length].T
        return Movement(rows, self.spans[place, own], self.noise[place, own], self.ranges[place, own])


def movements(stack: Stack, *ignored: Kind) -> Movements | None:
    """Forces and measured velocities are left out, since they change even at rest."""
    measured, commanded = [], []
    for name, signal in motion_signals(stack.first).items() if len(stack.first) >= FEWEST_STEPS else ():
        if not is_continuous(signal):
            continue
        values = stack.values(name)
        if signal.role is Role.STATE:
            places = stack.summed(values, stack.is_kind(name, "change per step"))
            measured.append(chosen(places, ~stack.is_kind(name, "force", "velocity", *ignored)))
        else:
            # A steady rate is a command to move, and a rate that begins gently shows sooner than its sum.
            is_rate = stack.is_kind(name, *RATE_KINDS)
            measured.append(chosen(values, is_rate))
            commanded.append(chosen(stack.summed(values, is_rate), ~stack.is_kind(name, "force")))
    joined = [np.concatenate(commanded, axis=1)] if commanded[1:] else commanded
    limited = [(values, np.inf) for values in measured] + [(values, COMMANDED_NOISE) for values in joined]
    parts = [_moving(values, stack.lengths, most_noise) for values, most_noise in limited if values.size]
    return Movements(*(np.concatenate(each, axis=1) for each in zip(*parts, strict=True))) if parts else None


def _moving(values: Array, lengths: Array, most_noise: float) -> tuple[Array, ...]:
    spans = np.subtract(values.max(axis=2), values.min(axis=2), dtype=np.float64)
    spans[~np.isfinite(spans)] = 0  # A dimension with a missing value does not count.
    noise = np.concatenate([_noise(values[:, block], lengths) for block in blocks_of(values)], axis=1)
    noise = np.fmin(noise, most_noise * np.maximum(spans, reference_spans(spans)))
    is_moving = spans > 3 * noise
    ranges = np.maximum(spans, LEAST_RANGE * reference_spans(spans * is_moving))
    kept = values.astype(np.promote_types(values.dtype, np.float32), copy=False)
    return tuple(chosen(each, is_moving.any(axis=0)) for each in (kept, spans, noise, ranges, is_moving))


def _noise(values: Array, lengths: Array) -> Array:
    """Second differences remove steady motion. For white noise, their median size is 1.65 standard deviations."""
    bends, counts = np.diff(values.astype(np.float64), 2), lengths - 2
    middle = ranked(np.abs(bends, out=bends), counts, (counts - 1) // 2, counts // 2)
    return np.asarray(NOISE_BAND * (middle[0] + middle[1]) / 2 / 1.65)
