"""Episodes whose numbers are in another unit than the others'."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from ....loaders.readers import Array
from ...meaning import reference_span, subsample
from .. import thresholds
from ..check import ComparingCheck, Evidence
from ..episode_data import EpisodeData
from ..finding import Finding
from ..statistics import DatasetStatistics

MOST_SIGNALS, SAMPLED_STEPS = 4, 64
DEGREES = 180 / np.pi
UNITS = {
    DEGREES: ("degrees", "radians"),
    100: ("per cents or centimetres", "shares or metres"),
    1000: ("millimetres", "metres"),
}
ABOUT = 1.6

Sizes = list[tuple[str, bool, Array]]
"""For each signal: its name, whether it is a position, and the size and the range of each dimension."""


class OtherUnit(ComparingCheck[Sizes]):
    name = "unit"
    title = "Another unit"
    reason = "One such episode sets the normalisation, and squeezes all the others into a sliver of it."
    remedy = "Drop the episode, or convert its numbers."
    needs = "continuous actions or states, in three episodes or more"
    evidence = Evidence(allows_separate_scales=True)
    explains = ("calibration", "jump", "wrap", "bounds", "grasps")
    UNIT_FACTOR = 15

    def measure(self, data: EpisodeData) -> Sizes | None:
        robot, sizes = data.robot, []
        positions = {*robot.positions, *(pairing.action for pairing in robot.pairings)}
        for name, signal in [*robot.positions.items()][:MOST_SIGNALS] + [*robot.actions.items()][:MOST_SIGNALS]:
            ordered = np.sort(subsample(signal.rows, SAMPLED_STEPS), axis=0)
            low, high = ordered[len(ordered) // 10], ordered[-1 - len(ordered) // 10]  # not a single glitch
            sizes.append((name, name in positions, np.array([np.maximum(-low, high), high - low], np.float32)))
        return sizes or None

    def assess(self, measurements: Mapping[int, Sizes], dataset: DatasetStatistics) -> Iterable[Finding]:
        groups = defaultdict[tuple[str, bool, int], dict[int, Array]](dict)
        for episode in sorted(measurements):
            for name, is_position, sizes in measurements[episode]:
                groups[name, is_position, sizes.shape[1]][episode] = sizes
        found: dict[int | None, Finding] = {}
        for (name, is_position, _), by_episode in groups.items():
            if len(by_episode) >= thresholds.FEWEST_TO_COMPARE:
                for finding in self._in_one_signal(name, by_episode, dataset, is_position=is_position):
                    found.setdefault(finding.episode, finding)
        return found.values()

    def _in_one_signal(
        self, name: str, by_episode: dict[int, Array], dataset: DatasetStatistics, *, is_position: bool
    ) -> Iterator[Finding]:
        episodes, sizes = list(by_episode), np.array(list(by_episode.values()))
        usual = np.quantile(subsample(sizes, 1000), 0.5, axis=0, method="lower")
        is_used = usual[1] > reference_span(usual[1]) / 100
        factors = sizes / usual
        is_larger = is_used & (factors[:, 0] > self.UNIT_FACTOR) & (factors[:, 1] > self.UNIT_FACTOR / 3)
        # Small deltas only say that the robot hardly moved.
        is_smaller = is_used & (factors[:, 0] < 1 / self.UNIT_FACTOR) & (factors[:, 1] < 3 / self.UNIT_FACTOR)
        is_smaller &= is_position & (sizes[:, 1] > 0)
        is_most = [2 * each.sum(axis=1) >= max(is_used.sum(), 1) for each in (is_larger, is_smaller)]
        # A joint that seldom moves may move far, but not far beyond all the others.
        is_larger &= is_most[0][:, None] | (sizes[:, 0] > self.UNIT_FACTOR / 3 * usual[0].max())
        is_odd = is_larger | (is_smaller & is_most[1][:, None])
        for row in np.flatnonzero(is_odd.any(axis=1)).tolist():
            columns = np.flatnonzero(is_odd[row])
            factor = float(np.median(factors[row, 0, columns]))
            column = int(columns[usual[1, columns].argmax()])
            which = name if len(columns) > 1 else dataset.dimension_name(name, column)
            size = f"{factor:,.0f} times as large" if factor > 1 else f"{1 / factor:,.0f} times smaller"
            message = f"The values of {which} are about {size} {'as' if factor > 1 else 'than'} usual{_units(factor)}."
            yield self.finding(message, name, column=column, episode=episodes[row])


def _units(factor: float) -> str:
    """All that the factor could mean, since it is only an estimate."""
    meanings = [
        "{} where the others have {}".format(*(pair if factor > 1 else pair[::-1]))
        for known, pair in UNITS.items()
        if 1 / ABOUT < max(factor, 1 / factor) / known < ABOUT
    ]
    return f", as if it had {', or '.join(meanings)}" if meanings else ""
