"""Finds the positions whose largest step is far beyond their own pace, and reports each such movement once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .....loaders.errors import short_list
from .....loaders.model import Role, Signal
from .....loaders.readers import Array
from ....meaning import Stack, chosen, dimension_name, ranked
from ...check import Check
from ...episode_data import EpisodeData
from ...finding import SEVERITIES, Finding, format_distinctly
from ...step_sizes import step_sizes

OVER_OWN_PACE = 8  # A jump or a wrap exceeds the episode's 90th-percentile step, and its smallest, by this factor.
SAME_MOVE = 0.1  # Leaps in two signals are one movement if their values agree within this share of its size.
SAME_MOVE_STEPS = 10  # They must also be at most this many steps apart.


@dataclass(frozen=True, slots=True)
class Leap:
    finding: Finding
    field: str
    column: int
    before: float
    after: float

    @property
    def size(self) -> float:
        return abs(self.after - self.before)

    def reported(self, **changes: Any) -> "Leap":
        return replace(self, finding=replace(self.finding, **changes))


@dataclass(frozen=True, eq=False)
class LeapingDimension:
    name: str
    signal: Signal
    column: int
    sizes: Array
    pace: float

    @property
    def values(self) -> Array:
        return self.signal.rows[:, self.column]

    def leap(self, check: Check[Any], step: int, ending: str) -> Leap:
        ends = float(self.values[step - 1]), float(self.values[step])
        before, after = format_distinctly(*ends)
        message = f"{dimension_name(self.name, self.signal, self.column)} goes from {before} to {after} at step {step}"
        return Leap(check.finding(message + ending, self.name, step, column=self.column), self.name, self.column, *ends)


def has_positions(data: EpisodeData) -> bool:
    return any(data.motion.is_kind(name, "position").any() for name in data.step_sizes)


def leaping_dimensions(data: EpisodeData) -> list[LeapingDimension]:
    return [each for name in data.step_sizes for each in data.motion.own(_leaping, name)]


def _leaping(stack: Stack, name: str) -> list[list[LeapingDimension]]:
    steps, counts = stack.once(step_sizes, name), stack.lengths - 1
    # A finger's sensor may wrap around like a joint's, where its command may well go from end to end.
    is_state = stack.first.signals[name].role is Role.STATE
    is_judged = stack.is_kind(name, "position", "finger") if is_state else stack.is_kind(name, "position")
    columns = np.flatnonzero(is_judged).tolist()
    (paces,) = ranked(chosen(steps.sizes, is_judged), counts, np.minimum((0.9 * counts).astype(int), counts - 3))
    is_leaping = steps.largest[:, is_judged] > OVER_OWN_PACE * np.maximum(paces, steps.smallest[:, None])
    found: list[list[LeapingDimension]] = [[] for _ in stack.episodes]
    for place, at in np.argwhere(is_leaping).tolist():
        signal, sizes = stack.episodes[place].signals[name], steps.sizes[place, columns[at], : counts[place]]
        found[place].append(LeapingDimension(name, signal, columns[at], sizes, float(paces[place, at])))
    return found


def without_copies(episode: int, leaps: Iterable[Leap]) -> Iterator[Finding]:
    """Yields one finding for a movement that several signals store, such as an action and the state that follows it."""
    groups: list[list[Leap]] = []
    for leap in sorted(leaps, key=lambda leap: (-SEVERITIES.index(leap.finding.severity), leap.finding.step or 0)):
        if group := next((group for group in groups if _is_same_move(group[0], leap)), None):
            group.append(leap)
        else:
            groups.append([leap])
    for first, *copies in groups:
        others = f" The same is in {short_list([copy.field for copy in copies], 4)}." if copies else ""
        yield replace(first.finding, episode=episode, message=first.finding.message + others)


def _is_same_move(one: Leap, other: Leap) -> bool:
    is_alike = max(abs(one.before - other.before), abs(one.after - other.after)) <= SAME_MOVE * one.size
    is_near = abs((one.finding.step or 0) - (other.finding.step or 0)) <= SAME_MOVE_STEPS
    return is_alike and is_near and one.field != other.field
