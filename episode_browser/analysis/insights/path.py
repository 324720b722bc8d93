"""How far the robot travels, and how smoothly."""

import numpy as np

from ...loaders.model import Role, Signal, naming
from ...loaders.readers import Array
from ..meaning import Motion, column_blocks

CUTOFF_HZ, LEAST_AMPLITUDE = 10, 0.05
PADDING, LONGEST_PADDED = 16, 1 << 18
FEWEST_STEPS = 8
LEAP_OF_RANGE, LEAP_OVER_MEAN = 0.5, 10


def speeds_of(motion: Motion) -> tuple[str, Array] | None:
    """Returns what moves, in words, and how far in each step. That is the hand if it is stored, else the joints."""
    states = [*([motion.pose] if motion.pose else []), *motion.positions]
    states = [name for name in states if motion.episode.signals[name].role is Role.STATE]
    hands = [name for name in states if _starts_with_hand_position(name, motion.episode.signals[name])]
    if (name := next(iter(hands or states), None)) is None:
        return None
    signal, meanings = motion.episode.signals[name], motion.by_column[name]
    rows = motion.meanings.arm_rows(signal.rows, meanings[:3] if hands else meanings)
    if not rows.size:
        return None
    squares = sum(map(_squared_moves, column_blocks(rows)), np.zeros(len(signal) - 1))
    has_grippers = any(meaning.is_gripper for meaning in meanings)
    part = " (its position)" if hands and signal.width > 3 else " (without grippers)" if has_grippers else ""
    return name + part, np.sqrt(squares)


def hand_rows(motion: Motion) -> Array | None:
    """Returns the hand's position, if a state holds it."""
    signals = (each for name, each in motion.positions.items() if _starts_with_hand_position(name, each))
    return next((signal.rows[:, :3] for signal in signals), None)


def _starts_with_hand_position(name: str, signal: Signal) -> bool:
    return naming.starts_with_hand_position(name, signal.width) or (signal.names or [])[:3] == ["x", "y", "z"]


def _squared_moves(stored: Array) -> Array:
    rows = stored.astype(np.float64)
    moves = np.abs(np.diff(rows, axis=0))
    is_leap = (moves > LEAP_OF_RANGE * np.ptp(rows, axis=0)) & (moves > LEAP_OVER_MEAN * moves.mean(axis=0))
    moves[is_leap] = 0  # An angle that wraps around is such a leap.
    return np.asarray(np.square(moves).sum(axis=1))


def spectral_arc_length(speeds: Array, fps: float | None) -> float | None:
    """Returns SPARC (Balasubramanian and others, 2015), which is about -1.4 for a smooth reach and lower for jerks."""
    if len(speeds) < FEWEST_STEPS or not 0 < speeds.sum() < np.inf:
        return None
    least = 1 << (len(speeds) - 1).bit_length()
    size = max(min(PADDING * least, LONGEST_PADDED), least)
    spectrum = np.abs(np.fft.rfft(speeds, size))
    spectrum = spectrum[: int(size * CUTOFF_HZ / fps) + 1 if fps else None] / spectrum[0]
    last = int(np.flatnonzero(spectrum >= LEAST_AMPLITUDE)[-1])
    return -float(np.hypot(1 / last, np.diff(spectrum[: last + 1])).sum()) if last else None
