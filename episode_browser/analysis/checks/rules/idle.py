"""Long pauses."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...meaning import (
    POSE_KINDS,
    RATE_KINDS,
    Movement,
    column_blocks,
    runs,
    seconds_to_steps,
)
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
    remedy = "Cut the pause out, or drop the episode."
    common_remedy = "If the pauses are at the ends, accept the suggested trims, under Insights on the Statistics tab."
    needs = "an action or a state that is known to be a position or a rate, and that moves"
    evidence = Evidence(plots_whole_episode=True)
    IDLE_BAND = 0.01  # Motion within this share of the episode's range, or within the noise, is stillness.
    IDLE_PAUSE_S = 3  # A shorter pause does not count.
    IDLE_SHARE = 0.25  # The pauses must fill this share of the episode.
    IDLE_OVER_USUAL = 0.15  # That share must exceed the median episode's by this much.

    def measure(self, data: EpisodeData) -> Pauses | None:
        episode, motion = data.episode, data.motion
        # A steady value of an unknown kind may be a velocity, and so says nothing.
        is_known = any(motion.is_kind(name, *POSE_KINDS, *RATE_KINDS).any() for name in motion.by_column)
        if motion.movement is None or not is_known:
            return None
        pauses = self._pauses(motion.movement, window=seconds_to_steps(episode, self.IDLE_PAUSE_S / 3))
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

    def _pauses(self, movement: Movement, window: int) -> list[range]:
        rows, band = movement.rows, np.maximum(self.IDLE_BAND * movement.ranges, movement.noise)
        is_still = np.ones(max(len(rows) - window, 0), bool)
        for block, bands in zip(column_blocks(rows), column_blocks(np.broadcast_to(band, rows.shape)), strict=True):
            is_still &= (np.abs(block[window:] - block[:-window]) <= bands[0]).all(axis=1)
        pauses = [range(run.start, run.stop + window) for run in runs(is_still) if len(run) >= 2 * window]
        # Slow, steady motion passes for stillness in any one window.
        return [pause for pause in pauses if (np.ptp(rows[pause.start : pause.stop], axis=0) <= 3 * band).all()]
