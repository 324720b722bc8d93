"""Actions that hold nothing but the state."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ....loaders.errors import counted
from ....loaders.model import Role, Signal
from ....loaders.readers import Array
from ...meaning import POSE_KINDS, RATE_KINDS, Stack, blocks_of, is_continuous
from .. import thresholds
from ..check import EpisodeCheck
from ..episode_data import WIDEST_SUMMARISED, EpisodeData
from ..finding import Finding

MOST_SHIFT = 16  # Converters take the action from a state at most so many steps away.
MOST_NAMED = 4
ROUNDING = 4 * np.finfo(np.float32).eps


class Source(NamedTuple):
    """How an action is made from a state."""

    state: str
    shift: int  # The action of step t comes from the state of step t + shift.
    gain: float | None  # The state's change since the step before is multiplied by it. None takes the state itself.

    def describe(self) -> str:
        steps = counted(abs(self.shift), "step")
        when = {0: "the same step", 1: "the next step"}.get(self.shift)
        when = f"at {when}" if when else f"{steps} {'later' if self.shift > 0 else 'earlier'}"
        if self.gain is None:
            return f"{self.state} {when}"
        return f"the {'change' if self.gain == 1 else 'velocity'} that brings {self.state} to its value {when}"


class ActionIsState(EpisodeCheck):
    name = "action-is-state"
    title = "Action repeats the state"
    reason = (
        "An action that repeats the present state teaches the policy to copy its input, and the robot stays where it "
        "is. One taken from a later state does move it, but lacks what a real command adds, such as a grip's force."
    )
    remedy = (
        "Train on the commands that were sent, if they were recorded. Otherwise the action must come from a later step "
        "than the state. Nothing is wrong if a simulator reaches each command exactly."
    )
    common_remedy = ""
    needs = "a continuous action that moves, and a continuous state"
    SAME_STEPS_SHARE = 0.95  # The two must be equal at this share of all steps, and of those where the action moves.

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        signals = {
            name: signal
            for name, signal in data.actions_and_states.items()
            if is_continuous(signal) and signal.width <= WIDEST_SUMMARISED
        }
        states = {name: signal for name, signal in signals.items() if signal.role is Role.STATE}
        moving = {name: data.motion.own(_moving_columns, name) for name in signals if signals[name].role is Role.ACTION}
        if not states or not any(moving.values()):
            return None
        findings = []
        for name, columns in moving.items():
            if columns and (copies := self._copies(signals[name].rows[:, columns], states, data.episode.fps)):
                source = max(copies, key=lambda each: len(copies[each]))
                findings.append(self._about(data, name, source, [columns[at] for at in copies[source]], columns))
        return findings

    def _copies(self, actions: Array, states: dict[str, Signal], fps: float | None) -> dict[Source, list[int]]:
        """Returns the columns of the actions that each source gives."""
        copies = defaultdict[Source, list[int]](list)
        for name, state in states.items():
            for source, column, theirs in _candidates(actions, name, state.rows, fps):
                if column not in copies.get(source, ()) and self._gives(
                    source, state.rows[:, theirs], actions[:, column]
                ):
                    copies[source].append(column)
        return copies

    def _gives(self, source: Source, state: Array, action: Array) -> bool:
        steps = np.arange(max(1 - source.shift, 1), len(action) - max(source.shift, 0))
        is_same = _are_same(action[steps], state[steps + source.shift], state[steps + source.shift - 1], source.gain)
        moves = action[steps] != action[steps - 1]
        # While the robot rests, any state equals its command.
        return bool(moves.any() and min(is_same.mean(), is_same[moves].mean()) >= self.SAME_STEPS_SHARE)

    def _about(self, data: EpisodeData, name: str, source: Source, copied: list[int], moving: list[int]) -> Finding:
        signal = data.episode.signals[name]
        meanings = data.meanings.of(name, signal)
        message = f"{_which(name, signal, copied)} equals {source.describe()}."
        if source.shift > 0:
            message += " Either it was computed from the state, or the state takes on each command exactly."
        # Hands without sensors report their last command as their state, and many simulators report the last velocity.
        kinds = POSE_KINDS if source.gain is None else RATE_KINDS
        arm = [at for at in moving if not meanings[at].is_gripper]
        telling = [at for at in arm if at in copied and (source.shift <= 0 or meanings[at].kind in kinds)]
        is_most = telling and 2 * len(telling) >= len(arm)
        return self.finding(message, name, 0, None if is_most else "note", column=(telling or copied)[0])


def _which(name: str, signal: Signal, columns: list[int]) -> str:
    if len(columns) == signal.width:
        return name
    if len(columns) > MOST_NAMED:
        return f"In {len(columns)} of its {signal.width} dimensions, {name}"
    return f"{name}[{', '.join(signal.labels[at] for at in columns)}]"


def _moving_columns(stack: Stack, name: str) -> list[list[int]]:
    """A switch is left out, since its state can hardly differ from its command."""
    values = stack.values(name)
    ordered = (np.sort(values[:, block]) for block in blocks_of(values))
    rises = np.concatenate([np.count_nonzero(each[..., 1:] > each[..., :-1], axis=2) for each in ordered], axis=1)
    return [own.nonzero()[0].tolist() for own in rises >= thresholds.SWITCH_VALUES]


def _candidates(actions: Array, name: str, state: Array, fps: float | None) -> Iterator[tuple[Source, int, int]]:
    """Yields each source, column of the actions and column of the state that agree where the action is extreme."""
    reach = min(MOST_SHIFT, len(actions) // 4)
    inner, width = actions[2 : len(actions) - reach], state.shape[1]
    lowest_at, highest_at = 2 + inner.argmin(axis=0), 2 + inner.argmax(axis=0)
    lowest, highest = (actions[at, np.arange(len(at))] for at in (lowest_at, highest_at))
    # Each of the action's columns gets one row, with the state's steps around it one after another.
    around = state.take(lowest_at[:, None] + np.arange(-2, reach + 1), axis=0).reshape(len(lowest), -1)
    now, before = around[:, width:], around[:, :-width]
    # This is a looser and far cheaper test than `_are_same`.
    changes, slack = now - before, 2 * ROUNDING * np.fmax.reduce(np.abs(around), axis=1, keepdims=True)
    for gain in dict.fromkeys((None, 1, fps or 1)):
        wanted, stored = (lowest, now) if gain is None else (lowest / gain, changes)
        if not len(near := (np.abs(stored - wanted[:, None]) <= slack).ravel().nonzero()[0]):
            continue
        columns, shifts, theirs = np.unravel_index(near, (len(lowest), reach + 2, width))
        agrees = np.ones(len(near), bool)
        for values, at in (lowest, lowest_at), (highest, highest_at):
            steps = at[columns] + shifts - 1
            agrees &= _are_same(values[columns], state[steps, theirs], state[steps - 1, theirs], gain)
        for column, shift, other in zip(*(each[agrees].tolist() for each in (columns, shifts, theirs)), strict=True):
            yield Source(name, shift - 1, gain), column, other


def _are_same(action: Array, state: Array, state_before: Array, gain: float | None) -> Array:
    """Allows only for rounding to float32, so a state that merely follows closely is not the same."""
    if gain is None:
        return np.asarray(np.abs(action - state) <= ROUNDING * np.abs(state))
    rounding = ROUNDING * (np.abs(state) + np.abs(state_before))
    return np.asarray(np.abs(action / gain - (state - state_before)) <= rounding)
