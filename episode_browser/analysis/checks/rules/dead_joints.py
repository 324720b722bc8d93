"""Joints and grippers that do not move."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ....loaders.readers import Array
from ...meaning import dimension_name, reference_span, seconds_to_steps
from .. import thresholds
from ..check import Check, Evidence
from ..episode_data import EpisodeData
from ..finding import Finding
from ..joints import Joints, fits_of, paired_joints
from ..statistics import DatasetStatistics

ALL_TASKS = -2


@dataclass(frozen=True, eq=False, slots=True)
class Stillness:
    unanswered: list[Finding]
    constant: dict[str, Array]
    """By signal, the columns that never change."""


class DeadJoint(Check[Stillness]):
    name = "dead-joint"
    title = "Dead joint or gripper"
    reason = "The policy is taught that this command does nothing, or that the task needs no such move."
    remedy = "Drop the episode, and check that motor and its cable."
    needs = "continuous actions or states"
    evidence = Evidence(plots_whole_episode=True)
    explains = ("calibration", "grasps", "jump")
    DEAD_COMMAND = 0.05
    DEAD_ANSWER = 0.02
    DEAD_S = 1.5
    DEAD_STRETCH_COMMAND = 0.25
    DEAD_USUAL_RANGE = 0.1
    DEAD_OTHERS = 0.9

    def measure(self, data: EpisodeData) -> Stillness | None:
        robot, constant = data.robot, {}
        names = {*robot.actions, *list(robot.positions)[:1], *(gripper.field for gripper in robot.grippers)}
        for name in sorted(names) if len(data.episode) >= seconds_to_steps(data.episode, self.DEAD_S) else ():
            if (known := data.distributions.get(name)) and (
                is_constant := known.moments.low == known.moments.high
            ).any():
                constant[name] = np.flatnonzero(is_constant).astype(np.int16)
        pairs = zip(data.once(paired_joints), data.once(fits_of), strict=True)
        unanswered = [finding for joints, fit in pairs for finding in self._unanswered(data, joints, fit[1])]
        return Stillness(unanswered, constant) if robot.actions or robot.positions else None

    def _unanswered(self, data: EpisodeData, joints: Joints, correlations: Array) -> list[Finding]:
        wide, steps = reference_span(joints.spans), len(joints.done)
        is_still = (np.ptp(joints.done, axis=0) <= self.DEAD_ANSWER * joints.spans) & (np.abs(correlations) < 0.3)
        dead = dict.fromkeys(
            np.flatnonzero(is_still & (joints.spans > self.DEAD_COMMAND * wide)).tolist(), range(steps)
        )
        dead = dead or dict(
            self._stuck(joints, seconds_to_steps(data.episode, self.DEAD_S), self.DEAD_STRETCH_COMMAND * wide)
        )
        if not dead:
            return []
        at, stretch = max(dead.items(), key=lambda item: joints.spans[item[0]])
        name = dimension_name(joints.state, data.episode.signals[joints.state], joints.columns[at])
        extent = "throughout" if len(stretch) == steps else f"from step {stretch[0]} to {stretch[-1]}"
        moved = np.ptp(joints.asked[stretch.start : stretch.stop, at])
        message = f"{name} stays at {joints.done[stretch[0], at]:.4g} {extent}, while its action moves by {moved:.3g}."
        return [self.finding_over(stretch, message + _and_more(len(dead)), joints.state, column=joints.columns[at])]

    def _stuck(self, joints: Joints, fewest: int, least_move: float) -> Iterator[tuple[int, range]]:
        """For a part of the episode. Fingers stop at an object, and a joint at its limit."""
        is_held = joints.done[1:] == joints.done[:-1]
        for at in np.flatnonzero((is_held.sum(axis=0) >= fewest) & (joints.spans > least_move) & ~joints.is_gripper):
            changes = np.flatnonzero(np.concatenate([[True], ~is_held[:, at], [True]]))
            for run in np.flatnonzero(np.diff(changes) > fewest).tolist():
                start, stop = changes[run : run + 2].tolist()
                done, value = joints.done[:, at], joints.done[start, at]
                lowest = value if value == done.min() and value != done.max() else -np.inf
                highest = value if value == done.max() and value != done.min() else np.inf
                is_last_of_arm = at == len(joints.columns) - 1 and stop < len(done)  # perhaps an unnamed gripper
                if np.ptp(joints.asked[start:stop, at].clip(lowest, highest)) > least_move and not is_last_of_arm:
                    yield int(at), range(start, stop)
                    break

    def assess(self, measurements: Mapping[int, Stillness], dataset: DatasetStatistics) -> Iterable[Finding]:
        tasks = dict(zip(dataset.ids.tolist(), dataset.tasks.tolist(), strict=True)) if measurements else {}
        used: dict[tuple[str, int], Array] = {}
        for episode, stillness in measurements.items():
            yield from (replace(finding, episode=episode) for finding in stillness.unanswered)
            for name, columns in sorted(stillness.constant.items()) if not stillness.unanswered else ():
                if (name, ALL_TASKS) not in used:
                    used |= self._usual_ranges(name, dataset)
                ranges = used.get((name, tasks[episode]), used[name, ALL_TASKS])
                if dead := [column for column in columns.tolist() if column < len(ranges) and ranges[column]]:
                    which, usual = dataset.dimension_name(name, dead[0]), ranges[dead[0]]
                    message = f"{which} never changes, where it usually moves by {usual:.3g}.{_and_more(len(dead))}"
                    yield self.finding(message, name, column=dead[0], episode=episode)
                    break

    def _usual_ranges(self, name: str, dataset: DatasetStatistics) -> dict[tuple[str, int], Array]:
        """By task, and for ALL_TASKS: the median range of each dimension that nearly all other episodes use, else 0."""
        by_task = defaultdict[int, list[Array]](list, {ALL_TASKS: []})
        for position, profiles in dataset.profiles.items():
            for task in (int(dataset.tasks[position]), ALL_TASKS) if name in profiles else ():
                by_task[task].append(profiles[name].span)
        ranges = {(name, ALL_TASKS): np.zeros(0)}
        for task, spans in by_task.items():
            if len(spans) > thresholds.FEWEST_TO_COMPARE:
                usual = np.median(spans, axis=0)
                moving = (np.array(spans) > self.DEAD_USUAL_RANGE * reference_span(usual)).sum(axis=0)
                ranges[name, task] = np.where(moving >= self.DEAD_OTHERS * (len(spans) - 1), usual, 0)
        return ranges


def _and_more(count: int) -> str:
    return f" Likewise {count - 1} more dimension{'s' * (count > 2)}." * (count > 1)
