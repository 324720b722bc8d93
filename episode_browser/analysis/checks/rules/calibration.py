"""Joints whose numbers mean another angle than in the other episodes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....loaders.readers import Array
from ...meaning import Stack, chosen, is_within, ranked, reference_span, runs, subsample
from .. import thresholds
from ..check import Check, stacked_by_name
from ..episode_data import EpisodeData
from ..finding import Finding
from ..joints import LIMIT_BAND, SAMPLED_STEPS, Joints, fit_lines, paired_joints
from ..moments import MAD_TO_STD
from ..statistics import DatasetStatistics

LAG_STEPS = 3
CLEAR_CORRELATION = 0.9

Fits = dict[tuple[str, str], Array]
"""By the names of an action and its state: the rows of their `Fit`."""


class Fit(NamedTuple):
    """How a state follows its action, with a value for each joint. It is stored as one array, which is smaller."""

    column: Array
    offset: Array
    offset_spread: Array
    slope: Array
    slope_between_limits: Array
    correlation: Array
    action_span: Array
    first: Array  # These three are values of the state. This one skips step 0, which is often stale.
    lowest: Array
    highest: Array

    @property
    def extent(self) -> Array:
        return np.array([self.first, self.lowest, self.highest])


def _fits(stack: Stack) -> list[Fits]:
    targets = [joints for joints in stack.once(paired_joints) if (joints.is_arm & joints.is_target).any()]
    fits = {(joints.action, joints.state): np.stack(_fit(stack, joints), 1, dtype=np.float32) for joints in targets}
    return [{names: each[place] for names, each in fits.items()} for place in range(len(stack))]


def _fit(stack: Stack, joints: Joints) -> Fit:
    """Its values have a row for each episode."""
    is_fitted = joints.is_arm & joints.is_target
    commanded, reached = chosen(joints.commanded, is_fitted), chosen(joints.reached, is_fitted)
    (x, counts), (y, _) = stack.subsample(commanded, SAMPLED_STEPS), stack.subsample(reached, SAMPLED_STEPS)
    low, middle, high = ranked(y - x, counts, counts // 10, counts // 2, counts - 1 - counts // 10)
    # Where a joint mostly goes one way, its lag alone keeps it at a distance.
    spread = (high - low) / 2 + LAG_STEPS * np.abs(reached[..., -1] - reached[..., 1]) / stack.lengths[:, None]
    is_own, lowest, highest = is_within(counts, x.shape[2]), reached.min(axis=2), reached.max(axis=2)
    slopes, correlations = fit_lines(x, y, is_own)
    own = y if y.shape == reached.shape else np.where(is_own, y, y[..., :1])
    floor, ceiling = (end(own, axis=2, keepdims=True).astype(np.float64) for end in (np.min, np.max))
    band = LIMIT_BAND * (ceiling - floor)
    is_between = is_own & (y >= floor + band) & (y <= ceiling - band)
    return Fit(
        column=np.broadcast_to(joints.state_columns[is_fitted], middle.shape),
        offset=middle,
        offset_spread=spread,
        slope=slopes,
        slope_between_limits=fit_lines(x, y, is_between)[0],
        correlation=correlations,
        action_span=np.ptp(commanded, axis=2),
        first=reached[..., 1],
        lowest=lowest,
        highest=highest,
    )


class Comparison(NamedTuple):
    """Each episode's fit beside the usual one."""

    own: Fit  # Its values have a row for each episode.
    usual: Fit
    noise: Fit  # An episode may differ from the usual by this much.
    ranges: Array  # These are the joints' usual ranges. A joint that hardly moves is measured against the others.
    clear: Array  # A move or a shift of this size is clear.
    follows: Array  # The joint is usually in use, and follows its action.
    is_alike: Array  # It also moves about as far as its action.


class Calibration(Check[Fits]):
    name = "calibration"
    title = "Another calibration"
    reason = "The same pose has different numbers here than in other episodes, so the policy misses its target."
    remedy = "Correct that joint's values, or drop the episodes that differ."
    common_remedy = "Calibrate the leader and the follower again, and keep that calibration for running the policy."
    needs = "an action that is known to be a target for a joint's position"
    OFFSET_OF_RANGE = 0.08  # An unusual offset between action and state exceeds this share of the range.
    OFFSET_OVER_SPREAD = 1.5  # It also exceeds its own spread within the episode by this factor.
    OFFSET_DEVIATIONS = 6  # It also lies this many robust deviations from the other episodes' offsets.
    OTHER_SLOPE = 1.6  # An unusual gain is this many times more or less than the usual one.
    CLEAR_SHARE = 0.25  # A joint in use moves by this share of the range. No load makes one sag twice as far.

    def measure(self, data: EpisodeData) -> Fits | None:
        return data.motion.own(_fits) or None

    def assess(self, measurements: Mapping[int, Fits], dataset: DatasetStatistics) -> Iterable[Finding]:
        for (_, state), episodes, fits in stacked_by_name(measurements):
            compared = self._compare(fits)
            findings = [*self._always_apart(compared, episodes)]
            if len(episodes) >= thresholds.FEWEST_TO_COMPARE:
                findings += self._odd_episodes(compared, episodes)
            for finding in findings:
                name = dataset.dimension_name(state, finding.column or 0)
                yield replace(finding, message=f"{name} {finding.message}", field=state)

    def _compare(self, fits: Array) -> Comparison:
        sample = subsample(fits, 1000)
        medians = np.median(sample, axis=0)
        usual, own = Fit(*medians), Fit(*fits.swapaxes(0, 1))
        noise = Fit(*(self.OFFSET_DEVIATIONS * MAD_TO_STD * np.median(np.abs(sample - medians), axis=0)))
        ranges = np.maximum(usual.action_span, reference_span(usual.action_span) / 2)
        clear = self.CLEAR_SHARE * ranges
        follows = (usual.correlation > CLEAR_CORRELATION) & (usual.action_span > clear)
        is_alike = follows & (np.abs(np.log(usual.slope)) < np.log(self.OTHER_SLOPE) / 2)
        return Comparison(own, usual, noise, ranges, clear, follows, is_alike)

    def _always_apart(self, compared: Comparison, episodes: list[int]) -> Iterator[Finding]:
        usual = compared.usual
        least = np.maximum(self.OFFSET_OF_RANGE * compared.ranges, 2 * self.OFFSET_OVER_SPREAD * usual.offset_spread)
        is_apart = compared.is_alike & (np.abs(usual.offset) > least)
        # Where most joints differ, the two just have other origins.
        if 0 < 2 * is_apart.sum() <= compared.is_alike.sum():
            at = int((is_apart * np.abs(usual.offset)).argmax())
            message = f"follows its action at a steady distance of {usual.offset[at]:+.3g} in most episodes."
            yield self.finding(
                message, column=int(usual.column[at]), example=(episodes[0], None), shared_by=len(episodes)
            )

    def _odd_episodes(self, compared: Comparison, episodes: list[int]) -> Iterator[Finding]:
        own, usual, clear = compared.own, compared.usual, compared.clear
        offsets, is_scaled, is_shifted = self._odd_offsets(compared), self._is_scaled(compared), _is_shifted(compared)
        # A joint at rest may sag, or lean on something. So its offset must last for several episodes, or be large.
        resting = offsets * (usual.action_span <= clear)
        for run in runs(resting.max(axis=1) > 0):
            if len(run) >= thresholds.FEWEST_TO_COMPARE:
                at, first, last = int(resting[run].sum(axis=0).argmax()), episodes[run[0]], episodes[run[-1]]
                distance = f"a distance of {np.median(own.offset[run, at]):+.2g} from its action"
                message = f"rests at {distance} in episodes {first} to {last}, where {usual.offset[at]:+.2g} is usual."
                yield self.finding(message, column=int(usual.column[at]), example=(first, None))
                offsets[run] -= resting[run]
        is_in_use = np.minimum(own.action_span, usual.action_span) > clear
        responds = own.highest - own.lowest > clear  # A dead joint is at a distance too.
        offsets *= np.where(is_in_use, responds, offsets > 2 * clear)
        for row in np.flatnonzero(((offsets > 0) | is_scaled | is_shifted).any(axis=1)).tolist():
            if is_scaled[row].any():
                at = int(is_scaled[row].argmax())
                gain = f"{own.slope[row, at]:.2g} times as far as its action"
                message = f"moves {gain}, where {usual.slope[at]:.2g} is usual."
            elif offsets[row].any():
                at = int(offsets[row].argmax())
                distance = f"a distance of {own.offset[row, at]:+.3g}"
                message = f"keeps {distance} from its action, where {usual.offset[at]:+.2g} is usual."
            else:
                at = int(is_shifted[row].argmax())
                shift = own.first[row, at] - usual.first[at]
                message = f"and its action lie {shift:+.3g} from their usual values, from the first step on."
            yield self.finding(message, column=int(usual.column[at]), episode=episodes[row])

    def _odd_offsets(self, compared: Comparison) -> Array:
        """Returns how far each offset lies from the usual one, or zero if that is not unusual."""
        own, usual, ranges = compared.own, compared.usual, compared.ranges
        extra = np.abs(own.offset - usual.offset)
        is_odd = extra > np.maximum(compared.noise.offset, self.OFFSET_OF_RANGE * ranges)
        is_odd &= (extra > self.OFFSET_OVER_SPREAD * own.offset_spread) & (ranges > 0)
        is_odd &= (np.abs(usual.offset) + usual.offset_spread < ranges / 2) | compared.is_alike  # Else it is no target.
        return np.where(is_odd, extra, 0)

    def _is_scaled(self, compared: Comparison) -> Array:
        own, usual = compared.own, compared.usual
        # A joint that waits at its limit while the action goes on only seems to have a lower gain.
        gains = np.array([own.slope / usual.slope, own.slope_between_limits / usual.slope_between_limits])
        is_odd = (gains < 1 / self.OTHER_SLOPE).all(axis=0) | (gains > self.OTHER_SLOPE).all(axis=0)
        is_clear = (np.abs(own.correlation) > CLEAR_CORRELATION) & (own.action_span > compared.clear)
        return np.asarray(is_odd & is_clear & compared.follows)


def _is_shifted(compared: Comparison) -> Array:
    """Where action and state were both calibrated anew, the start and both ends of the range move by one amount."""
    own, usual = compared.own, compared.usual
    shifts = own.extent.swapaxes(0, 1) - usual.extent
    is_far = (np.abs(shifts) > np.maximum(compared.noise.extent, compared.clear)).all(axis=1)
    return np.asarray(is_far & compared.follows & (np.ptp(shifts, axis=1) < np.abs(own.first - usual.first) / 2))
