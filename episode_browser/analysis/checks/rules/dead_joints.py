"""Joints and grippers that do not move."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ....loaders.errors import counted
from ....loaders.readers import Array
from ...meaning import dimension_name, reference_span, seconds_to_steps
from .. import thresholds
from ..check import Check, Evidence
from ..episode_data import EpisodeData
from ..finding import Finding
from ..joints import Joints, paired_joints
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
    needs = "continuous actions or states"
    evidence = Evidence(plots_whole_episode=True)
    explains = ("calibration", "grasps", "jump")
    DEAD_COMMAND = 0.05  # A dead joint's action moves by this share of the signal's reference span.
    DEAD_RESPONSE = 0.02  # Its state moves by less than this share of that.
    DEAD_S = 1.5  # A state that is dead for only a part of the episode is exactly constant for this long.
    DEAD_STRETCH_COMMAND = 0.25  # Its action moves by this share of the reference span meanwhile.
    DEAD_OTHERS = 0.9  # A constant dimension is dead if this share of the other episodes use it.
    DEAD_USUAL_RANGE = 0.1  # They use it if they move it by this share of the reference span.

    def measure(self, data: EpisodeData) -> Stillness | None:
        motion, constant = data.motion, {}
        if not (motion.actions or motion.positions):
            return None
        if len(data.episode) >= seconds_to_steps(data.episode, self.DEAD_S):
            names = {
                *motion.actions,
                *list(motion.positions)[:1],
                *(gripper.field for gripper in motion.meanings.grippers),
            }
            for name in sorted(names & data.distributions.keys()):
                moments = data.distributions[name].moments
                if (moments.low == moments.high).any():
                    constant[name] = np.flatnonzero(moments.low == moments.high).astype(np.int16)
        return Stillness(
            [each for joints in data.once(paired_joints) for each in self._unresponsive(data, joints)], constant
        )

    def _unresponsive(self, data: EpisodeData, joints: Joints) -> list[Finding]:
        spans, steps = joints.action_spans, len(joints.reached)
        is_still = (np.ptp(joints.reached, axis=0) <= self.DEAD_RESPONSE * spans) & (np.abs(joints.correlations) < 0.3)
        is_dead = is_still & (spans > self.DEAD_COMMAND * reference_span(spans))
        dead = dict.fromkeys(np.flatnonzero(is_dead).tolist(), range(steps))
        dead = dead or dict(self._stuck(joints, seconds_to_steps(data.episode, self.DEAD_S)))
        if not dead:
            return []
        at = max(dead, key=lambda at: spans[at])
        stretch, column = dead[at], joints.state_columns[at]
        name = dimension_name(joints.state, data.episode.signals[joints.state], column)
        extent = "throughout" if len(stretch) == steps else f"from step {stretch[0]} to {stretch[-1]}"
        value, moved = joints.reached[stretch[0], at], np.ptp(joints.commanded[stretch.start : stretch.stop, at])
        message = f"{name} stays at {value:.4g} {extent}, while its action moves by {moved:.3g}.{_and_more(len(dead))}"
        return [self.finding_over(stretch, message, joints.state, column=column)]

    def _stuck(self, joints: Joints, fewest: int) -> Iterator[tuple[int, range]]:
        """Yields the joints that stick for a while. Fingers may stop at an object, and a joint at its limit."""
        least_move = self.DEAD_STRETCH_COMMAND * reference_span(joints.action_spans)
        is_held = joints.reached[1:] == joints.reached[:-1]
        may_stick = (is_held.sum(axis=0) >= fewest) & (joints.action_spans > least_move) & ~joints.is_gripper
        for at in np.flatnonzero(may_stick).tolist():
            changes = np.flatnonzero(np.concatenate([[True], ~is_held[:, at], [True]]))
            for run in np.flatnonzero(np.diff(changes) > fewest).tolist():
                start, stop = changes[run : run + 2].tolist()
                values, value = joints.reached[:, at], joints.reached[start, at]
                lowest = value if value == values.min() and value != values.max() else -np.inf
                highest = value if value == values.max() and value != values.min() else np.inf
                may_be_gripper = at == len(joints.state_columns) - 1 and stop < len(values)
                if np.ptp(joints.commanded[start:stop, at].clip(lowest, highest)) > least_move and not may_be_gripper:
                    yield at, range(start, stop)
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
                    yield self.finding(message, name, column=dead[0], episode=episode)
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
                moving = (np.array(spans) > self.DEAD_USUAL_RANGE * reference_span(usual)).sum(axis=0)
                ranges[name, task] = np.where(moving >= self.DEAD_OTHERS * (len(spans) - 1), usual, 0)
        return ranges


def _and_more(count: int) -> str:
    return f" The same goes for {counted(count - 1, 'more dimension')}." if count > 1 else ""
