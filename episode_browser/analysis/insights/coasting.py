"""Stops in commands that are rates. The arm coasts on for a moment, although the operator is already waiting."""

from bisect import bisect_right

import numpy as np

from ...loaders.model import Role
from ...loaders.readers import Array
from ..meaning import RATE_KINDS, Motion, Movement, motion_signals, runs, seconds_to_steps

DEAD_BAND = 0.01  # A rate below this share of its field's largest is a command to stay.
COAST_S = 0.5
# These are shares of a dimension's range: its motion in a whole stop, after COAST_S, and in the last third.
MOST_COASTED, MOST_CREPT, AT_REST = 0.25, 0.1, 0.04


def _stopped(motion: Motion) -> list[range]:
    """Returns the stretches in which every rate is zero and no other command changes. It needs rates for the arm."""
    is_stopped, has_rates = np.ones(len(motion.episode), bool), False
    for name, signal in motion_signals(motion.episode, Role.ACTION).items():
        if name not in motion.by_column or any(each.kind == "position" for each in motion.by_column[name]):
            return []
        is_rate, is_gripper = motion.is_kind(name, *RATE_KINDS), motion.is_kind(name, "gripper", "finger")
        if is_rate.any():
            sizes = np.abs(signal.rows[:, ~is_gripper])  # A dimension of unknown kind may be a rate too.
            is_stopped &= (sizes <= DEAD_BAND * sizes.max()).all(axis=1)
        levels = signal.rows[:, is_gripper] if is_rate.any() else signal.rows
        is_stopped[1:] &= (levels[1:] == levels[:-1]).all(axis=1)
        has_rates |= bool(is_rate.any())
    return runs(is_stopped) if has_rates and motion.positions else []


class Stops:
    """An episode's stops of at least `shortest` steps in which all soon comes to rest.

    In the others, the operator may be waiting for something to happen.
    """

    def __init__(self, motion: Motion, shortest: int) -> None:
        self._coast = seconds_to_steps(motion.episode, COAST_S)
        long = [stop for stop in _stopped(motion) if len(stop) >= max(shortest, self._coast + 2)]
        self._movement = motion.movement_without_grip() if long else None
        states = motion.positions.items() if long else ()
        grips = (signal.rows[:, motion.is_kind(name, "gripper", "finger")] for name, signal in states)
        self._grips = [(rows, np.ptp(rows, axis=0)) for rows in grips]
        self.stretches = [stop for stop in long if self._movement and self._dies_away(self._movement, stop)]

    def _dies_away(self, movement: Movement, stop: range) -> bool:
        crept, late = (_strayed(movement, stop[skipped:]) for skipped in (self._coast, 2 * len(stop) // 3))
        return bool((crept <= MOST_CREPT).all() and (late <= AT_REST).all())

    def only_coasts(self, steps: range) -> bool:
        """Tells whether these steps lie in a stop, and nothing moves in them but what was under way, and not far."""
        movement, begun = self._movement, bisect_right(self.stretches, steps.start, key=lambda stop: stop.start)
        if movement is None or not begun or steps[-1] not in self.stretches[begun - 1]:
            return False
        before = movement.rows[max(steps.start - self._coast, 0) : steps.start]
        reach = self._coast * np.abs(np.diff(before, axis=0)).max(axis=0, initial=0) / movement.ranges
        is_near = (_strayed(movement, steps) <= np.minimum(reach + AT_REST, MOST_COASTED)).all()
        return bool(is_near) and self._has_gripped(steps)

    def _has_gripped(self, steps: range) -> bool:
        """A gripper that has got to where it stays may still chatter."""
        for rows, spans in self._grips:
            within = rows[steps.start : steps.stop]
            is_there = np.abs(within[0] - np.median(within, axis=0)) <= MOST_CREPT * spans
            if not (is_there & (np.ptp(within, axis=0) <= MOST_COASTED * spans)).all():
                return False
        return True


def _strayed(movement: Movement, steps: range) -> Array:
    return np.asarray((np.ptp(movement.rows[steps.start : steps.stop], axis=0) - movement.noise) / movement.ranges)
