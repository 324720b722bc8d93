"""Long pauses."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...insights.pauses import can_tell_rest, still_stretches
from ...meaning import seconds_to_steps
from .. import thresholds
from ..check import Check, Evidence
from ..episode_data import EpisodeData
from ..finding import Finding, Fix
from ..statistics import DatasetStatistics


@dataclass(frozen=True, slots=True)
class Pauses:
    share: float  # Pauses fill this share of the episode.
    finding: Finding | None  # It is set if that could be too much.


class Idle(Check[Pauses]):
    name = "idle"
    title = "Long idle stretch"
    reason = "A policy that imitates waiting gets stuck in that pose."
    remedy = "Select the pause in the player and press C to cut it out of the export, or drop the episode."
    common_remedy = "If the pauses are at the ends, accept the suggested trims, under Insights on the Statistics tab."
    needs = "an action or a state that is known to be a position or a rate, and that moves"
    evidence = Evidence(plots_whole_episode=True)
    IDLE_PAUSE_S = 3  # A shorter pause does not count.
    IDLE_SHARE = 0.25  # The pauses must fill this share of the episode.
    IDLE_OVER_USUAL = 0.15  # That share must exceed the median episode's by this much.

    def measure(self, data: EpisodeData) -> Pauses | None:
        episode, motion = data.episode, data.motion
        if motion.movement is None or not can_tell_rest(motion):
            return None
        pauses = still_stretches(motion, window=seconds_to_steps(episode, self.IDLE_PAUSE_S / 3))
        if not pauses:
            return Pauses(0.0, None)
        is_paused = np.zeros(len(episode), bool)
        for pause in pauses:
            is_paused[pause.start : pause.stop] = True
        share = float(is_paused.mean())
        if share < self.IDLE_SHARE:
            return Pauses(share, None)
        longest = max(pauses, key=len)
        message = f"Pauses fill {share:.0%} of the episode. The longest is from step {longest[0]} to {longest[-1]}."
        fixes = []
        if longest.start == 0:
            fixes.append(Fix("trim-start", longest[-1]))
        if longest.stop == len(episode):
            fixes.append(Fix("trim-end", longest[0]))
        is_confined = bool(is_paused.sum() - len(longest) < self.IDLE_SHARE * (len(episode) - len(longest)))
        field = next(iter(data.actions_and_states))
        return Pauses(share, self.finding_over(longest, message, field, fixes=tuple(fixes), is_confined=is_confined))

    def assess(self, measurements: Mapping[int, Pauses], dataset: DatasetStatistics) -> Iterable[Finding]:
        shares = [pauses.share for pauses in measurements.values()]
        usual = float(np.median(shares)) if len(shares) >= thresholds.FEWEST_TO_COMPARE else 0
        # Where most episodes wait, that is one finding; where many wait a little, only far more stands out.
        least = 0 if usual >= self.IDLE_SHARE else usual + self.IDLE_OVER_USUAL
        for episode, pauses in measurements.items():
            if pauses.finding and pauses.share >= least:
                yield replace(pauses.finding, episode=episode)
