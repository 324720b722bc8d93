"""Joints and grippers that do not move."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ....loaders.errors import counted
from ....loaders.readers import Array
from ...meaning import RATE_KINDS, Stack, dimension_name, is_within, reference_span, runs, seconds_to_steps, subsample
from .. import thresholds
from ..check import Check, Evidence
from ..episode_data import EpisodeData
from ..finding import Finding
from ..joints import LIMIT_BAND, SAMPLED_STEPS, Joints, fit_lines, paired_joints
from ..statistics import DatasetStatistics

ALL_TASKS = -2


@dataclass(frozen=True, eq=False, slots=True)
class Stillness:
    unresponsive: list[Finding]  # These are states that do not follow their action.
    constant_columns: dict[str, Array]


class DeadJoint(Check[Stillness]):
    name = "dead-joint"
    title = "Dead joint or gripper"
    reason = "The policy is taught that this command does nothing, or that the task needs no such move."
    remedy = "Drop the episode, and check that motor and its cable."
    needs = "an action or a state that is known to be a position, a rate, a gripper or a finger"
    evidence = Evidence(plots_whole_episode=True)
    explains = ("calibration", "grasps", "jump")
    alerts_operator = True
    DEAD_MOVE = 0.05  # A dimension is used if it moves by this share of its signal's reference span.
    DEAD_RESPONSE = 0.02  # A dead joint's state moves by less than this share of what its action does.
    DEAD_S = 1.5  # A command must last this long to count, since a state trails its action and ignores a blip.
    DEAD_STRETCH_MOVE = 0.25  # If it is dead for only a while, its action moves by this share of the reference span.
    DEAD_OTHERS = 0.9  # A constant dimension gets a note if this share of the other episodes use it.

    def measure(self, data: EpisodeData) -> Stillness | None:
        motion, patience = data.motion, seconds_to_steps(data.episode, self.DEAD_S)
        judged = {name: each for name, each in motion.stack.once(_judged_columns).items() if name in data.distributions}
        if not (motion.stack.once(paired_joints) or judged):
            return None
        if len(data.episode) <= 2 * patience:
            return Stillness([], {})
        constant = {}
        for name, is_judged in judged.items():
            moments = data.distributions[name].moments
            if len(columns := (is_judged & (moments.low == moments.high)).nonzero()[0]):
                constant[name] = columns.astype(np.int16)
        doubtful = motion.own(self._doubtful_joints, patience)
        return Stillness([each for joints in doubtful for each in self._unresponsive(data, joints, patience)], constant)

    def _doubtful_joints(self, stack: Stack, patience: int) -> list[list[Joints]]:
        """Returns for each episode the pairs in which a state moves too little, or long stays exactly where it is.

        Their arrays are that episode's alone, with a row for each step.
        """
        found: list[list[Joints]] = [[] for _ in stack.episodes]
        for joints in stack.once(paired_joints):
            spans, reached = np.ptp(joints.commanded, axis=2), joints.reached
            is_slight = (np.ptp(reached, axis=2) <= self.DEAD_RESPONSE * spans) & (spans > 0)
            is_held = (reached[..., 1:] == reached[..., :-1]) & is_within(stack.lengths - 1, stack.steps - 1)
            is_stuck = (np.count_nonzero(is_held, axis=2) > 2 * patience) & joints.is_arm & joints.is_target
            for place in np.flatnonzero((is_slight | is_stuck).any(axis=1)).tolist():
                own = np.s_[place, :, : stack.lengths[place]]
                found[place].append(replace(joints, commanded=joints.commanded[own].T, reached=reached[own].T))
        return found

    def _unresponsive(self, data: EpisodeData, joints: Joints, patience: int) -> list[Finding]:
        spans, steps = _lasting_spans(joints.commanded, patience), len(joints.reached)
        # Where the two are in different terms, only a state that does not change at all is surely still.
        is_dead = np.ptp(joints.reached, axis=0) <= self.DEAD_RESPONSE * spans * joints.is_target
        is_dead &= spans > self.DEAD_MOVE * reference_span(np.ptp(joints.commanded, axis=0))
        if is_dead.any():  # A state in a smaller unit moves little, but moves with its action.
            commanded, reached = (subsample(each, SAMPLED_STEPS).T for each in (joints.commanded, joints.reached))
            is_dead &= np.abs(fit_lines(commanded, reached, np.ones(reached.shape[1]))[1]) < 0.3
        dead = dict.fromkeys(np.flatnonzero(is_dead).tolist(), range(steps)) or dict(self._stuck(joints, patience))
        if not dead:
            return []
        at = max(dead, key=lambda at: spans[at])
        stretch, column = dead[at], int(joints.state_columns[at])
        name = dimension_name(joints.state, data.episode.signals[joints.state], column)
        extent = "throughout" if len(stretch) == steps else f"from step {stretch[0]} to {stretch[-1]}"
        value, moved = joints.reached[stretch[0], at], np.ptp(joints.commanded[stretch.start : stretch.stop, at])
        command = f"moves by {moved:.3g}" if joints.is_target[at] else "tells it to move"
        message = f"{name} stays at {value:.4g} {extent}, while its action {command}.{_and_more(len(dead))}"
        return [self.finding_over(stretch, message, joints.state, column=column)]

    def _stuck(self, joints: Joints, patience: int) -> Iterator[tuple[int, range]]:
        """Yields the joints whose state is exactly constant for a while, though it is told to move and has room to."""
        least_move = self.DEAD_STRETCH_MOVE * reference_span(np.ptp(joints.commanded[:, joints.is_arm], axis=0))
        is_held = joints.reached[1:] == joints.reached[:-1]
        for at in np.flatnonzero((is_held.sum(axis=0) > 2 * patience) & joints.is_arm & joints.is_target).tolist():
            values = joints.reached[:, at]
            low, high, band = values.min(), values.max(), LIMIT_BAND * np.ptp(values)
            for run in (run for run in runs(is_held[:, at]) if len(run) > 2 * patience):
                value = values[run.start]
                room = value if value < low + band else -np.inf, value if value > high - band else np.inf
                if _lasting_spans(joints.commanded[run.start : run.stop, at].clip(*room), patience) > least_move:
                    yield at, range(run.start, run.stop + 1)
                    break

    def assess(self, measurements: Mapping[int, Stillness], dataset: DatasetStatistics) -> Iterable[Finding]:
        tasks = dict(zip(dataset.ids.tolist(), dataset.tasks.tolist(), strict=True)) if measurements else {}
        used: dict[tuple[str, int], Array] = {}
        for episode, stillness in measurements.items():
            if stillness.unresponsive:
                yield from (replace(finding, episode=episode) for finding in stillness.unresponsive)
                continue
            for name, columns in stillness.constant_columns.items():
                if (name, ALL_TASKS) not in used:
                    used |= self._usual_ranges(name, dataset)
                ranges = used.get((name, tasks[episode]), used[name, ALL_TASKS])
                if dead := [column for column in columns.tolist() if column < len(ranges) and ranges[column]]:
                    which, usual = dataset.dimension_name(name, dead[0]), ranges[dead[0]]
                    message = f"{which} never changes, where it usually moves by {usual:.3g}.{_and_more(len(dead))}"
                    # With no command to go by, it may as well be that this take had no need of the joint.
                    yield self.finding(message, name, severity="note", column=dead[0], episode=episode)
                    break

    def _usual_ranges(self, name: str, dataset: DatasetStatistics) -> dict[tuple[str, int], Array]:
        """Returns each dimension's median range, by task and for ALL_TASKS. It is 0 unless nearly all move it."""
        by_task = defaultdict[int, list[Array]](list)
        for position, profiles in dataset.profiles.items():
            if name in profiles:
                by_task[int(dataset.tasks[position])].append(profiles[name].span)
                by_task[ALL_TASKS].append(profiles[name].span)
        ranges = {(name, ALL_TASKS): np.zeros(0)}
        for task, spans in by_task.items():
            if len(spans) > thresholds.FEWEST_TO_COMPARE:
                usual = np.median(spans, axis=0)
                moving = (np.array(spans) > self.DEAD_MOVE * reference_span(usual)).sum(axis=0)
                ranges[name, task] = np.where(moving >= self.DEAD_OTHERS * (len(spans) - 1), usual, 0)
        return ranges


def _judged_columns(stack: Stack) -> dict[str, Array]:
    """A finger often goes unused, so it counts only if it ignores its command."""
    judged = {
        name: stack.is_kind(name, "position", "gripper", *RATE_KINDS) for name in stack.actions + stack.positions[:1]
    }
    return {name: is_judged for name, is_judged in judged.items() if is_judged.any()}


def _lasting_spans(rows: Array, steps: int) -> Array:
    """Returns each column's range without its so many lowest and highest values."""
    ordered = np.sort(rows, axis=0)
    return np.asarray(ordered[-1 - steps] - ordered[steps])


def _and_more(count: int) -> str:
    return f" The same goes for {counted(count - 1, 'more dimension')}." if count > 1 else ""
