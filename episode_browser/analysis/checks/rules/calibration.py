"""Joints whose numbers mean another angle than in the other episodes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ....loaders.model import naming
from ....loaders.readers import Array
from ...meaning import reference_span, subsample
from .. import thresholds
from ..check import Check
from ..episode_data import EpisodeData
from ..finding import Finding
from ..joints import SAMPLED_STEPS, fits_of, paired_joints
from ..moments import MAD_TO_STD
from ..statistics import DatasetStatistics

LAG_STEPS = 3


@dataclass(frozen=True, eq=False, slots=True)
class Following:
    """How one state follows its action."""

    state: str
    rows: Array
    """By joint: its column, the offset, half the offset's spread, the slope, the correlation, the action's range,
    whether it is a gripper, and the state's first, lowest and highest value."""


class Calibration(Check[list[Following]]):
    name = "calibration"
    title = "Another calibration"
    reason = "The same pose has other numbers here than elsewhere, so the policy reaches beside its target."
    remedy = "Drop the episode, or shift that joint back."
    common_remedy = "Calibrate the leader and the follower again, and keep that calibration for running the policy."
    needs = "an action that is a target for a state"
    OFFSET_OF_RANGE = 0.08
    OFFSET_OVER_SPREAD = 1.5
    OFFSET_DEVIATIONS = 6
    OTHER_SLOPE = 1.6
    SHIFT_OF_RANGE = 0.15

    def measure(self, data: EpisodeData) -> list[Following] | None:
        found = []
        for joints, fit in zip(data.once(paired_joints), data.once(fits_of), strict=True):
            if not naming.is_rate(joints.action):
                offsets = np.sort(
                    subsample(joints.done, SAMPLED_STEPS) - subsample(joints.asked, SAMPLED_STEPS), axis=0
                )
                low, middle, high = offsets[[len(offsets) // 10, len(offsets) // 2, -1 - len(offsets) // 10]]
                extent = joints.done[1], joints.done.min(axis=0), joints.done.max(axis=0)
                # Where a joint mostly goes one way, its lag alone keeps it at a distance.
                trailing = LAG_STEPS * np.abs(joints.done[-1] - joints.done[1]) / len(joints.done)
                rows = [
                    joints.columns,
                    middle,
                    (high - low) / 2 + trailing,
                    *fit,
                    joints.spans,
                    joints.is_gripper,
                    *extent,
                ]
                found.append(Following(joints.state, np.array(rows, np.float32)))
        return found or None

    def assess(self, measurements: Mapping[int, list[Following]], dataset: DatasetStatistics) -> Iterable[Finding]:
        groups = defaultdict[tuple[str, int], dict[int, Array]](dict)
        for episode in sorted(measurements):
            for following in measurements[episode]:
                groups[following.state, following.rows.shape[1]][episode] = following.rows
        for (state, _), by_episode in groups.items():
            yield from self._in_one_signal(state, list(by_episode), np.array(list(by_episode.values())), dataset)

    def _in_one_signal(
        self, state: str, episodes: list[int], rows: Array, dataset: DatasetStatistics
    ) -> Iterator[Finding]:
        sample = subsample(rows, 1000)
        usual = np.median(sample, axis=0)
        columns, offset, spread, slope, correlation, spans, is_gripper = usual[:7]
        ranges = np.maximum(spans, reference_span(spans) / 2)
        follows = (correlation > 0.9) & (spans > ranges / 4) & (is_gripper == 0)

        def about(at: int, words: str, **more: object) -> Finding:
            column = int(columns[at])
            return self.finding(
                f"{dataset.dimension_name(state, column)} {words}", state, None, None, column=column, **more
            )

        is_target = follows & (np.abs(np.log(slope)) < np.log(self.OTHER_SLOPE) / 2)
        is_apart = is_target & (
            np.abs(offset) > np.maximum(self.OFFSET_OF_RANGE * ranges, 2 * self.OFFSET_OVER_SPREAD * spread)
        )
        if 0 < 2 * is_apart.sum() <= is_target.sum():  # where most joints differ, the two have other origins
            at = int((is_apart * np.abs(offset)).argmax())
            words = f"follows its action at a steady distance of {offset[at]:+.3g} in most episodes."
            yield about(at, words, example=(episodes[0], None), shared_by=len(episodes))
        if len(episodes) < thresholds.FEWEST_TO_COMPARE:
            return
        apart = rows - usual
        least = self.OFFSET_DEVIATIONS * MAD_TO_STD * np.median(np.abs(sample - usual), axis=0)
        is_offset = np.abs(apart[:, 1]) > np.maximum(least[1], self.OFFSET_OF_RANGE * ranges)
        is_offset &= (np.abs(apart[:, 1]) > self.OFFSET_OVER_SPREAD * rows[:, 2]) & (ranges > 0)
        is_offset &= (np.abs(offset) + spread < ranges / 2) | is_target  # else the action is no target
        gains = rows[:, 3] / slope
        is_scaled = follows & (np.abs(rows[:, 4]) > 0.9) & (rows[:, 5] > ranges / 4)
        is_scaled &= (gains < 1 / self.OTHER_SLOPE) | (gains > self.OTHER_SLOPE)
        # Where both were calibrated anew, its start and both ends of its range have moved by one amount.
        shifts = apart[:, 7:]
        is_shifted = (np.abs(shifts) > np.maximum(least[7:], self.SHIFT_OF_RANGE * ranges)).all(axis=1) & follows
        is_shifted &= np.ptp(shifts, axis=1) < np.abs(shifts[:, 0]) / 2
        for row in np.flatnonzero((is_offset | is_scaled | is_shifted).any(axis=1)).tolist():
            if is_scaled[row].any():
                at = int(is_scaled[row].argmax())
                words = f"moves {rows[row, 3, at]:.2g} times as far as its action, where {slope[at]:.2g} is usual."
            elif is_offset[row].any():
                at = int((is_offset[row] * np.abs(apart[row, 1])).argmax())
                words = (
                    f"keeps a distance of {rows[row, 1, at]:+.3g} from its action, where {offset[at]:+.2g} is usual."
                )
            else:
                at = int(is_shifted[row].argmax())
                words = f"and its action lie {shifts[row, 0, at]:+.3g} from their usual values, from the first step on."
            yield about(at, words, episode=episodes[row])
