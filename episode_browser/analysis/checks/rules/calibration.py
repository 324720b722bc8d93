"""Joints whose numbers mean another angle than in the other episodes."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ....loaders.model import naming
from ....loaders.readers import Array
from ...meaning import reference_span, subsample
from .. import thresholds
from ..check import Check, stacked_by_name
from ..episode_data import EpisodeData
from ..finding import Finding
from ..joints import SAMPLED_STEPS, Joints, paired_joints
from ..moments import MAD_TO_STD
from ..statistics import DatasetStatistics

LAG_STEPS = 3


class Fit(NamedTuple):
    """How a state follows its action, with a value for each joint. It is stored as one array, which is smaller."""

    column: Array
    offset: Array
    offset_spread: Array
    slope: Array
    correlation: Array
    action_span: Array
    is_gripper: Array
    first: Array  # These three are values of the state. This one skips step 0, which is often stale.
    lowest: Array
    highest: Array

    @property
    def extent(self) -> Array:
        return np.array([self.first, self.lowest, self.highest])


def _fit(joints: Joints) -> Fit:
    reached = joints.reached
    offsets = np.sort(subsample(reached, SAMPLED_STEPS) - subsample(joints.commanded, SAMPLED_STEPS), axis=0)
    low, middle, high = offsets[[len(offsets) // 10, len(offsets) // 2, -1 - len(offsets) // 10]]
    # Where a joint mostly goes one way, its lag alone keeps it at a distance.
    spread = (high - low) / 2 + LAG_STEPS * np.abs(reached[-1] - reached[1]) / len(reached)
    return Fit(
        column=np.array(joints.state_columns),
        offset=middle,
        offset_spread=spread,
        slope=joints.slopes,
        correlation=joints.correlations,
        action_span=joints.action_spans,
        is_gripper=joints.is_gripper,
        first=reached[1],
        lowest=reached.min(axis=0),
        highest=reached.max(axis=0),
    )


class Calibration(Check[dict[str, Array]]):
    name = "calibration"
    title = "Another calibration"
    reason = "The same pose has different numbers here than in other episodes, so the policy misses its target."
    remedy = "Drop the episode, or correct that joint's values."
    common_remedy = "Calibrate the leader and the follower again, and keep that calibration for running the policy."
    needs = "an action that is a target for a state"
    OFFSET_OF_RANGE = 0.08  # An unusual offset between action and state exceeds this share of the range.
    OFFSET_OVER_SPREAD = 1.5  # It also exceeds its own spread within the episode by this factor.
    OFFSET_DEVIATIONS = 6  # It also lies this many robust deviations from the other episodes' offsets.
    OTHER_SLOPE = 1.6  # An unusual gain is this many times more or less than the usual one.
    SHIFT_OF_RANGE = 0.15  # A shift of both action and state must exceed this share of the range.

    def measure(self, data: EpisodeData) -> dict[str, Array] | None:
        targets = [joints for joints in data.once(paired_joints) if not naming.is_rate(joints.action)]
        return {joints.state: np.array(_fit(joints), np.float32) for joints in targets} or None

    def assess(self, measurements: Mapping[int, dict[str, Array]], dataset: DatasetStatistics) -> Iterable[Finding]:
        for state, episodes, fits in stacked_by_name(measurements):
            for message, more in self._faults(episodes, fits):
                name = dataset.dimension_name(state, more["column"])
                yield self.finding(f"{name} {message}", state, **more)

    def _faults(self, episodes: list[int], fits: Array) -> Iterator[tuple[str, dict[str, Any]]]:
        sample = subsample(fits, 1000)
        medians = np.median(sample, axis=0)
        usual, own = Fit(*medians), Fit(*fits.swapaxes(0, 1))
        ranges = np.maximum(usual.action_span, reference_span(usual.action_span) / 2)
        follows = (usual.correlation > 0.9) & (usual.action_span > ranges / 4) & (usual.is_gripper == 0)
        is_target = follows & (np.abs(np.log(usual.slope)) < np.log(self.OTHER_SLOPE) / 2)
        least_offset = np.maximum(self.OFFSET_OF_RANGE * ranges, 2 * self.OFFSET_OVER_SPREAD * usual.offset_spread)
        is_apart = is_target & (np.abs(usual.offset) > least_offset)
        if 0 < 2 * is_apart.sum() <= is_target.sum():  # Where most joints differ, the two just have other origins.
            at = int((is_apart * np.abs(usual.offset)).argmax())
            message = f"follows its action at a steady distance of {usual.offset[at]:+.3g} in most episodes."
            yield message, {"column": int(usual.column[at]), "example": (episodes[0], None), "shared_by": len(episodes)}
        if len(episodes) < thresholds.FEWEST_TO_COMPARE:
            return
        noise = Fit(*(self.OFFSET_DEVIATIONS * MAD_TO_STD * np.median(np.abs(sample - medians), axis=0)))
        extra_offset = np.abs(own.offset - usual.offset)
        is_offset = extra_offset > np.maximum(noise.offset, self.OFFSET_OF_RANGE * ranges)
        is_offset &= (extra_offset > self.OFFSET_OVER_SPREAD * own.offset_spread) & (ranges > 0)
        is_offset &= (np.abs(usual.offset) + usual.offset_spread < ranges / 2) | is_target  # Else it is no target.
        gains = own.slope / usual.slope
        is_scaled = follows & (np.abs(own.correlation) > 0.9) & (own.action_span > ranges / 4)
        is_scaled &= (gains < 1 / self.OTHER_SLOPE) | (gains > self.OTHER_SLOPE)
        # Where both were calibrated anew, the joint's start and both ends of its range have moved by one amount.
        shifts, start_shift = own.extent.swapaxes(0, 1) - usual.extent, own.first - usual.first
        is_shifted = (np.abs(shifts) > np.maximum(noise.extent, self.SHIFT_OF_RANGE * ranges)).all(axis=1) & follows
        is_shifted &= np.ptp(shifts, axis=1) < np.abs(start_shift) / 2
        for row in np.flatnonzero((is_offset | is_scaled | is_shifted).any(axis=1)).tolist():
            if is_scaled[row].any():
                at = int(is_scaled[row].argmax())
                message = (
                    f"moves {own.slope[row, at]:.2g} times as far as its action, where {usual.slope[at]:.2g} is usual."
                )
            elif is_offset[row].any():
                at = int((is_offset[row] * extra_offset[row]).argmax())
                distance = f"a distance of {own.offset[row, at]:+.3g}"
                message = f"keeps {distance} from its action, where {usual.offset[at]:+.2g} is usual."
            else:
                at = int(is_shifted[row].argmax())
                message = (
                    f"and its action lie {start_shift[row, at]:+.3g} from their usual values, from the first step on."
                )
            yield message, {"column": int(usual.column[at]), "episode": episodes[row]}
