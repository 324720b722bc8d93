"""An episode whose recording goes on into the reset for the next one."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from ... import thresholds
from ...check import Check, Evidence
from ...episode_data import EpisodeData
from ...finding import Finding, Fix
from ...statistics import DatasetStatistics
from .agreement import Break
from .arm import FAST, ArmPath, commanded_paths, measured_path, pace
from .pictures import AROUND, camera_breaks, scene_cuts


class ResetAtEnd(Check[list[Finding]]):
    """An operator who returns to rest is about as fast as in the task, and that is a part of the demonstration."""

    name = "reset-at-end"
    title = "Reset at the end"
    reason = "The reset is no part of the task, so the policy learns to fling the arm home, or to expect a leap."
    remedy = "Trim the end."
    common_remedy = "Trim the end of every episode that has it, and have the recorder stop before the reset."
    is_mended_by_dropping = False
    is_mended_by_trimming_all = True
    needs = "an arm's positions, or cameras and a scan of their frames"
    evidence = Evidence(plots_largest_leaps=True)
    explains = ("jump", "two-takes", "torn-frames")

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        state, steps = data.once(measured_path), len(data.episode)
        actions = data.once(commanded_paths)
        found = [reset for path in (state, *actions) if path for reset in _leap_home(path)]
        if state:
            found += [*_last_leap(state), *_snap_home(state)]
        found += [cut for cut in data.once(scene_cuts) if cut.step >= max(steps - AROUND, steps / 2)]
        if not found:
            return [] if state or actions or data.once(camera_breaks) else None
        # An operator's hand may outrun the robot, so a fast command alone is no reset. It does say where one begins.
        found += [snap for path in actions for snap in _snap_home(path)]
        step, name, words = min(found, key=lambda each: each.step)
        message = f"{words} at step {step}. The episode ends at step {steps - 1}."
        return [self.finding_over(range(step, steps), message, name, fixes=(Fix("trim-end", step - 1),))]

    def assess(self, measurements: Mapping[int, list[Finding]], dataset: DatasetStatistics) -> Iterable[Finding]:
        """All get one field, so that they are joined even if the action shows one reset and a camera the next."""
        fields = Counter(finding.field for findings in measurements.values() for finding in findings)
        field = max(sorted(fields, key=str), key=fields.__getitem__, default=None)
        for episode, findings in measurements.items():
            yield from (replace(finding, episode=episode, field=field) for finding in findings)


def _leap_home(path: ArmPath) -> Iterator[Break]:
    if (step := path.arrival) in path.leaps and path.leads_home(step - 1, -1):
        yield Break(step, path.field, f"{path.field} leaps back towards its first pose")


def _last_leap(path: ArmPath) -> Iterator[Break]:
    """A simulator may begin each episode somewhere else."""
    if path.arrival in path.leaps and path.arrival >= len(path.poses) - AROUND:
        yield Break(path.arrival, path.field, f"{path.field} leaps to another pose")


def _snap_home(path: ArmPath) -> Iterator[Break]:
    if not path.arrival:
        return
    speeds, start = path.speeds, path.arrival - 1
    usual = pace(speeds[thresholds.STALE_STEPS : len(speeds) // 2])
    while start and speeds[start - 1] > usual:
        start -= 1
    task, peak = speeds[thresholds.STALE_STEPS : start], speeds[start:].max()
    if peak >= FAST * pace(task) and peak > task.max() and path.leads_home(start, -1):
        times = f"{peak / pace(task):.0f} times as fast as it moves in the task"
        yield Break(start + 1, path.field, f"{path.field} snaps back towards its first pose, {times}, starting")
