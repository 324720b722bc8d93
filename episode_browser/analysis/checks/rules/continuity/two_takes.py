"""An episode in which the scene or the robot is reset, and the recording goes on."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from .....loaders.errors import short_list
from ... import thresholds
from ...check import Check, Evidence
from ...episode_data import EpisodeData
from ...finding import Finding, Fix
from ...statistics import DatasetStatistics
from .agreement import Break, is_near_any
from .arm import commanded_paths, measured_path
from .pictures import camera_breaks, scene_cuts


class TwoTakes(Check[list[Finding]]):
    """A leap alone may be a glitch, and a break in one camera a twitch. So two sides must agree."""

    name = "two-takes"
    title = "Two takes in one episode"
    reason = "The scene or the robot is reset within it, so the policy learns a leap that it cannot make."
    remedy = "Keep a take that is complete, or drop the episode."
    needs = "an arm's positions, or cameras and a scan of their frames"
    evidence = Evidence(plots_largest_leaps=True)
    explains = ("jump", "long", "grasps")
    WHOLE_TAKE = 0.7  # A take that is shorter than this share of the median episode is not offered for keeping.

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        breaks = *_confirmed_leaps(data), *data.once(scene_cuts)
        found = sorted((each for each in breaks if each.step > thresholds.STALE_STEPS), key=lambda each: each.step)
        if not found:
            return [] if data.once(measured_path) or data.once(camera_breaks) else None
        step, name, words = found[0]
        steps = [each.step for each in found]
        message = f"{words} at step {step}."
        if later := [after for before, after in pairwise(steps) if after - before > thresholds.SAME_FAULT_STEPS]:
            message += f" There are more breaks, at step {short_list(later, 5)}."
        # The last take comes first, since a take is usually repeated because it failed.
        return [self.finding(message, name, step, fixes=(Fix("trim-start", steps[-1]), Fix("trim-end", step - 1)))]

    def assess(self, measurements: Mapping[int, list[Finding]], dataset: DatasetStatistics) -> Iterable[Finding]:
        if not any(measurements.values()):
            return
        lengths = dict(zip(dataset.ids.tolist(), dataset.lengths.tolist(), strict=True))
        fewest = self.WHOLE_TAKE * np.nanmedian(dataset.lengths)
        for episode, findings in measurements.items():
            for finding in findings:
                last, first = finding.fixes
                kept = {last: lengths[episode] - last.step, first: first.step + 1}
                yield replace(finding, episode=episode, fixes=tuple(fix for fix in kept if kept[fix] >= fewest))

    def covers(self, own: Finding, other: Finding) -> bool:
        return other.check != "jump" or super().covers(own, other)


def _confirmed_leaps(data: EpisodeData) -> Iterator[Break]:
    """The pictures must confirm a leap of the state, or else the action's positions, or else the way back home."""
    if not (path := data.once(measured_path)):
        return
    cameras = data.once(camera_breaks).values()
    witnesses = [each.sudden for each in cameras] or [each.leaps for each in data.once(commanded_paths)]
    for step in path.leaps:
        is_seen = any(is_near_any(step, steps) for steps in witnesses)
        is_confirmed = is_seen if witnesses else path.leads_home(step - 1, step)
        # A recorder that loses some steps also makes everything leap, but onward.
        if is_confirmed and not path.goes_onward(step):
            yield Break(step, path.field, f"{path.field} leaps to another pose")
