"""Episodes whose numbers are in another unit than the others'."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from ....loaders.readers import Array
from ...meaning import POSE_KINDS, RATE_KINDS, Stack, is_continuous, ranked, reference_span, subsample
from .. import thresholds
from ..check import ComparingCheck, Evidence, stacked_by_name
from ..episode_data import EpisodeData
from ..finding import Finding
from ..statistics import DatasetStatistics

MOST_SIGNALS, SAMPLED_STEPS = 4, 64
DEGREES = 180 / np.pi
UNITS = {
    DEGREES: ("degrees", "radians"),
    100: ("percentages or centimetres", "fractions or metres"),
    1000: ("millimetres", "metres"),
}
UNIT_TOLERANCE = 1.6  # A unit is named if the measured factor is within this factor of it.

Sizes = dict[str, Array]
"""By a signal's name: a row each of its dimensions' magnitudes, their ranges, and whether they are positions."""


def _sizes(stack: Stack) -> list[Sizes]:
    pose, sizes = [stack.pose] if stack.pose else [], {}
    for name in dict.fromkeys([*pose, *stack.positions][:MOST_SIGNALS] + stack.actions[:MOST_SIGNALS]):
        is_known = stack.is_kind(name, *POSE_KINDS, *RATE_KINDS)
        if is_known.any() and is_continuous(stack.first.signals[name]):
            values, counts = stack.subsample(stack.values(name), SAMPLED_STEPS)
            low, high = ranked(values, counts, counts // 10, counts - 1 - counts // 10)  # This ignores a single glitch.
            rows = np.maximum(-low, high), high - low, np.broadcast_to(stack.is_kind(name, *POSE_KINDS), low.shape)
            sizes[name] = np.where(is_known, np.stack(rows, axis=1), 0).astype(np.float32)
    return [{name: each[place] for name, each in sizes.items()} for place in range(len(stack))]


class OtherUnit(ComparingCheck[Sizes]):
    name = "unit"
    title = "Another unit"
    reason = "One such episode sets the range for normalisation, and squeezes all the others into a small part of it."
    remedy = "Drop the episode, or convert its numbers."
    needs = "actions or states that are known to be positions or rates, in three episodes or more"
    evidence = Evidence(allows_separate_scales=True)
    explains = ("calibration", "jump", "wrap", "bounds", "grasps")
    UNIT_FACTOR = 15  # Values in another unit are this many times larger or smaller than the median episode's.

    def measure(self, data: EpisodeData) -> Sizes | None:
        return data.motion.own(_sizes) or None

    def assess(self, measurements: Mapping[int, Sizes], dataset: DatasetStatistics) -> Iterable[Finding]:
        found: dict[int, Finding] = {}
        for name, episodes, sizes in stacked_by_name(measurements):
            if len(episodes) < thresholds.FEWEST_TO_COMPARE:
                continue
            for row, column, count, factor in self._odd_episodes(sizes):
                which = name if count > 1 else dataset.dimension_name(name, column)
                size = f"{factor:,.0f} times as large as" if factor > 1 else f"{1 / factor:,.0f} times smaller than"
                message = f"The values of {which} are about {size} usual{_units(factor)}."
                only = column if count == 1 else None
                found.setdefault(episodes[row], self.finding(message, name, column=only, episode=episodes[row]))
        return found.values()

    def _odd_episodes(self, sizes: Array) -> Iterator[tuple[int, int, int, float]]:
        """Yields each one's row, its widest odd column, the number of its odd columns, and their factor."""
        magnitudes, spans, _ = sizes.swapaxes(0, 1)
        usual_magnitudes, usual_spans, positions = np.quantile(subsample(sizes, 1000), 0.5, axis=0, method="lower")
        is_used, is_position = usual_spans > reference_span(usual_spans) / 100, positions > 0
        factors, span_factors = magnitudes / usual_magnitudes, spans / usual_spans
        is_larger = is_used & (factors > self.UNIT_FACTOR) & (span_factors > self.UNIT_FACTOR / 3)
        is_smaller = is_used & (factors < 1 / self.UNIT_FACTOR) & (span_factors < 3 / self.UNIT_FACTOR)
        is_smaller &= is_position & (spans > 0)  # Small deltas only say that the robot hardly moved.
        half = max(is_used.sum(), 1) / 2
        is_smaller &= is_smaller.sum(axis=1, keepdims=True) >= half
        # A joint that seldom moves may move far, but not far beyond all the others. One rate may, in a flick.
        is_beyond_all = is_position & (magnitudes > self.UNIT_FACTOR / 3 * usual_magnitudes.max())
        is_larger &= (is_larger.sum(axis=1, keepdims=True) >= half) | is_beyond_all
        is_odd = is_larger | is_smaller
        for row in np.flatnonzero(is_odd.any(axis=1)).tolist():
            columns = np.flatnonzero(is_odd[row])
            yield (
                row,
                int(columns[usual_spans[columns].argmax()]),
                len(columns),
                float(np.median(factors[row, columns])),
            )


def _units(factor: float) -> str:
    """Names every pair of units that the factor could mean, since it is only an estimate."""
    meanings = [
        "{} where the others have {}".format(*(pair if factor > 1 else pair[::-1]))
        for known, pair in UNITS.items()
        if 1 / UNIT_TOLERANCE < max(factor, 1 / factor) / known < UNIT_TOLERANCE
    ]
    return f", as if it had {', or '.join(meanings)}" if meanings else ""
