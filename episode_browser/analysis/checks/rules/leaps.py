"""Single steps that are far larger than the others: angles that wrap around, and jumps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ....loaders.errors import short_list
from ....loaders.model import Signal, naming
from ....loaders.readers import Array
from ...meaning import dimension_name
from .. import thresholds
from ..check import Check
from ..episode_data import EpisodeData
from ..finding import SEVERITIES, Finding, Severity, format_distinctly
from ..statistics import DatasetStatistics, Profile

PER_CENT_TURN = 200  # LeRobot's joints go from -100 to 100.
ANGLE_TURNS = 2 * np.pi, 360, 4096  # The last is a 12-bit encoder's.
SAME_MOVE = 0.1  # Leaps in two signals are one movement if their values agree within this share of its size.
SAME_MOVE_STEPS = 10  # They must also be at most this many steps apart.


@dataclass(frozen=True, slots=True)
class Leap:
    finding: Finding
    column: int
    before: float
    after: float

    @property
    def size(self) -> float:
        return abs(self.after - self.before)


@dataclass(frozen=True, eq=False)
class LeapingDimension:
    """A dimension whose largest step is far beyond its own pace."""

    name: str
    signal: Signal
    column: int
    sizes: Array
    pace: float
    largest: float

    @property
    def values(self) -> Array:
        return self.signal.rows[:, self.column]

    @property
    def is_switch(self) -> bool:
        return bool(np.count_nonzero(np.diff(np.sort(self.values)) > 0) < thresholds.SWITCH_VALUES)

    def leap(self, check: Check[list[Leap]], step: int, ending: str, severity: Severity | None = None) -> Leap:
        ends = float(self.values[step - 1]), float(self.values[step])
        before, after = format_distinctly(*ends)
        message = f"{dimension_name(self.name, self.signal, self.column)} goes from {before} to {after} at step {step}"
        return Leap(check.finding(message + ending, self.name, step, severity, column=self.column), self.column, *ends)


def leaping_dimensions(data: EpisodeData) -> list[LeapingDimension]:
    found = []
    for name, sizes in data.step_sizes.items():
        if naming.may_change_abruptly(name):
            continue
        signal, ordered = data.episode.signals[name], np.sort(sizes, axis=0)
        largest, pace = ordered[-1], ordered[min(int(0.9 * len(sizes)), len(sizes) - 3)]
        for column in np.flatnonzero(largest > thresholds.JUMP_OVER_OWN_PACE * pace).tolist():
            if not naming.may_change_abruptly(signal.labels[column]):
                own = sizes[:, column], float(pace[column]), float(largest[column])
                found.append(LeapingDimension(name, signal, column, *own))
    return found


class Wrap(Check[list[Leap]]):
    name = "wrap"
    title = "Angle wraps around"
    reason = "Neighbouring poses get distant values, and a policy averages across them."
    remedy = "Unwrap the angle, or calibrate the joint again."
    common_remedy = ""
    needs = "continuous actions or states"
    explains = ("calibration", "stale-start")
    WRAP_TOLERANCE = 0.03  # A wrap may differ from a full turn by this share, besides the joint's own motion.
    WRAP_REACH = 2  # A dimension whose values lie more turns from zero is in another unit.
    WRAP_NEIGHBOUR = 0.3  # If the step before or after goes on by this share of the move, it is only a quick ramp.

    def measure(self, data: EpisodeData) -> list[Leap] | None:
        first_of_kind: dict[tuple[str, bool], Leap] = {}
        for dimension in data.once(leaping_dimensions):
            is_turn = self.turns(dimension)
            if is_turn.any():
                is_by_design = _is_euler_angle(dimension)
                again = f" ({is_turn.sum():,} in this episode)" if is_turn.sum() > 1 else ""
                step, severity = int(is_turn.argmax()) + 1, "note" if is_by_design else self.severity
                leap = dimension.leap(self, step, f", a full turn{again}.", severity)
                first_of_kind.setdefault((dimension.name, is_by_design), leap)
        return list(first_of_kind.values()) if data.step_sizes else None

    def assess(self, measurements: Mapping[int, list[Leap]], dataset: DatasetStatistics) -> Iterable[Finding]:
        for episode, leaps in measurements.items():
            yield from _without_copies(episode, leaps)

    @classmethod
    def turns(cls, dimension: LeapingDimension) -> Array:
        """Tells which steps are a full turn, in a unit that the dimension's values could be in."""
        sizes, least = dimension.sizes, 0.8 * dimension.largest
        is_turn = np.zeros(len(sizes), bool)
        for turn in *ANGLE_TURNS, PER_CENT_TURN:
            slack = cls.WRAP_TOLERANCE * turn + 2 * dimension.pace
            if least - slack <= turn <= dimension.largest + slack and cls._could_be_unit(turn, dimension):
                is_turn |= (np.abs(sizes - turn) <= slack) & (sizes > least)
        if is_turn.any():
            # A quick ramp goes on in the same direction before or after, where a wrap stands alone or flips back.
            moves = np.pad(np.nan_to_num(np.diff(dimension.values.astype(np.float64))), 1)
            direction = np.sign(moves[1:-1])
            is_turn &= np.maximum(moves[:-2] * direction, moves[2:] * direction) < cls.WRAP_NEIGHBOUR * sizes
        return is_turn

    @classmethod
    def _could_be_unit(cls, turn: float, dimension: LeapingDimension) -> bool:
        reach = np.abs(dimension.values[np.isfinite(dimension.values)]).max()
        if turn == PER_CENT_TURN:  # Percentages end at ±100, and a gripper may well go from one end to the other.
            return bool(reach <= (0.5 + cls.WRAP_TOLERANCE) * turn) and not dimension.is_switch
        return bool(reach <= cls.WRAP_REACH * turn)


def _is_euler_angle(dimension: LeapingDimension) -> bool:
    """A hand's Euler angles wrap by design, within one turn, where a joint's encoder should not."""
    low, high = np.array([np.nanmin(dimension.values), np.nanmax(dimension.values)]) / dimension.largest
    is_within_a_turn = max(-low, high) < 0.55 or (low > -0.05 and high < 1.1)
    return naming.is_pose(dimension.name, dimension.signal.labels[dimension.column]) and bool(is_within_a_turn)


class Jump(Check[list[Leap]]):
    """The rest of the dataset decides whether a leap is a jump."""

    name = "jump"
    title = "Jump"
    reason = "No robot moves this fast: a glitch or a reset teaches the policy a violent move."
    remedy = "Watch that step, and drop the episode if it is a glitch."
    needs = "continuous actions or states, in three episodes or more"
    explains = ("calibration",)
    JUMP_OVER_OTHERS = 4  # A jump exceeds the largest step of 80% of the episodes by this factor.
    JUMP_OF_RANGE = 0.25  # It also exceeds this share of the usual range of the dimension, or of its wider neighbours.

    def covers(self, own: Finding, other: Finding) -> bool:
        """At step 1 it may only be a stale row, from before the calibration changed."""
        return (own.field, own.column) == (other.field, other.column) and own.step != 1

    def measure(self, data: EpisodeData) -> list[Leap] | None:
        object_states = data.motion.object_states
        leaps = [
            dimension.leap(
                self, int(dimension.sizes.argmax()) + 1, ".", "note" if dimension.name in object_states else None
            )
            for dimension in data.once(leaping_dimensions)
            if not (dimension.is_switch or Wrap.turns(dimension).any())
        ]
        return leaps if data.step_sizes else None

    def assess(self, measurements: Mapping[int, list[Leap]], dataset: DatasetStatistics) -> Iterable[Finding]:
        scales = self._scales(dataset) if measurements else {}
        for episode, leaps in measurements.items():
            worst: dict[str, Leap] = {}
            for leap in sorted(leaps, key=lambda leap: -leap.size):
                name = leap.finding.field or ""
                usual, least = scales.get(name, (np.empty(0), np.empty(0)))
                if name not in worst and leap.column < len(least) and leap.size > least[leap.column]:
                    others = f"In most episodes its largest step is at most {usual[leap.column]:.3g}."
                    finding = replace(leap.finding, message=f"{leap.finding.message} {others}")
                    worst[name] = replace(leap, finding=finding)
            in_order = dict.fromkeys(leap.finding.field for leap in leaps)
            yield from _without_copies(episode, [worst[name] for name in in_order if name in worst])

    def count_checked(self, measured: int, dataset: DatasetStatistics) -> int:
        return measured if _comparable_profiles(dataset) else 0

    def _scales(self, dataset: DatasetStatistics) -> dict[str, tuple[Array, Array]]:
        """Returns, by signal, each dimension's usual largest step and the smallest step that is a jump."""
        scales = {}
        for name, profiles in _comparable_profiles(dataset).items():
            # A switch that only some episodes use is as normal as one that all do.
            usual = np.quantile(np.array([profile.largest_step for profile in profiles]), 0.8, axis=0, method="lower")
            spans = np.median(np.nan_to_num([profile.span for profile in profiles]), axis=0)
            # A joint that hardly moves is measured against the signal's others.
            least = self.JUMP_OF_RANGE * np.maximum(spans, np.quantile(spans, 0.75))
            scales[name] = usual, np.maximum(self.JUMP_OVER_OTHERS * usual, least)
        return scales


def _comparable_profiles(dataset: DatasetStatistics) -> dict[str, list[Profile]]:
    by_signal = defaultdict(list)
    for profiles in dataset.profiles.values():
        for name, profile in profiles.items():
            if profile.largest_step is not None:
                by_signal[name].append(profile)
    return {name: found for name, found in by_signal.items() if len(found) >= thresholds.FEWEST_TO_COMPARE}


def _without_copies(episode: int, leaps: list[Leap]) -> Iterator[Finding]:
    """Yields one finding for a movement that several signals store, such as an action and the state that follows it."""
    groups: list[list[Leap]] = []
    for leap in sorted(leaps, key=lambda leap: (-SEVERITIES.index(leap.finding.severity), leap.finding.step or 0)):
        if group := next((group for group in groups if _is_same_move(group[0], leap)), None):
            group.append(leap)
        else:
            groups.append([leap])
    for first, *copies in groups:
        others = f" The same is in {short_list([copy.finding.field for copy in copies], 4)}." if copies else ""
        yield replace(first.finding, episode=episode, message=first.finding.message + others)


def _is_same_move(one: Leap, other: Leap) -> bool:
    is_alike = max(abs(one.before - other.before), abs(one.after - other.after)) <= SAME_MOVE * one.size
    is_near = abs((one.finding.step or 0) - (other.finding.step or 0)) <= SAME_MOVE_STEPS
    return is_alike and is_near and one.finding.field != other.finding.field
