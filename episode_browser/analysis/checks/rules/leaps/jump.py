"""A position that changes more in one step than the robot can move."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from .....loaders.readers import Array
from ....meaning import reference_span
from ... import thresholds
from ...check import Check
from ...episode_data import EpisodeData
from ...finding import Finding
from ...statistics import DatasetStatistics, Profile
from .steps import Leap, has_positions, leaping_dimensions, without_copies
from .wrap import Wrap


class Jump(Check[list[Leap]]):
    """The rest of the dataset decides whether a leap is a jump."""

    name = "jump"
    title = "Jump"
    reason = "No robot moves this fast: a glitch or a reset teaches the policy a violent move."
    remedy = "Watch that step, and drop the episode if it is a glitch."
    needs = "positions, in three episodes or more"
    explains = ("calibration",)
    JUMP_OVER_OTHERS = 4  # A jump exceeds the largest step of 80% of the episodes by this factor.
    JUMP_OF_RANGE = 0.25  # It also exceeds this share of the usual range of the dimension, or of its wider neighbours.

    def covers(self, own: Finding, other: Finding) -> bool:
        """At step 1 it may only be a stale row, from before the calibration changed."""
        return (own.field, own.column) == (other.field, other.column) and own.step != 1

    def measure(self, data: EpisodeData) -> list[Leap] | None:
        leaps = []
        for dimension in data.once(leaping_dimensions):
            if data.motion.is_kind(dimension.name, "position")[dimension.column] and not Wrap.turns(dimension):
                leap = dimension.leap(self, int(dimension.sizes.argmax()) + 1, ".")
                leaps.append(leap.reported(severity="note") if leap.field in data.meanings.objects else leap)
        return leaps if has_positions(data) else None

    def assess(self, measurements: Mapping[int, list[Leap]], dataset: DatasetStatistics) -> Iterable[Finding]:
        scales = self._scales(dataset) if measurements else {}
        for episode, leaps in measurements.items():
            worst: dict[str, Leap] = {}
            for leap in leaps:
                usual, least = scales.get(leap.field, (np.empty(0), np.empty(0)))
                is_jump = leap.column < len(least) and leap.size > least[leap.column]
                if is_jump and leap.size >= worst.get(leap.field, leap).size:
                    others = f"In most episodes its largest step is at most {usual[leap.column]:.3g}."
                    worst[leap.field] = leap.reported(message=f"{leap.finding.message} {others}")
            yield from without_copies(episode, worst.values())

    def count_checked(self, measured: int, dataset: DatasetStatistics) -> int:
        return measured if _comparable_profiles(dataset) else 0

    def _scales(self, dataset: DatasetStatistics) -> dict[str, tuple[Array, Array]]:
        """Returns, by signal, each dimension's usual largest step and the smallest step that is a jump."""
        scales = {}
        for name, profiles in _comparable_profiles(dataset).items():
            # Waypoints that only some episodes use are as normal as those that all do.
            usual = np.quantile(np.array([profile.largest_step for profile in profiles]), 0.8, axis=0, method="lower")
            spans = np.median(np.nan_to_num([profile.span for profile in profiles]), axis=0)
            # A joint that hardly moves is measured against the signal's other positions.
            is_position = [dataset.meanings.at((name, column)).kind == "position" for column in range(len(spans))]
            least = self.JUMP_OF_RANGE * np.maximum(spans, reference_span(spans[is_position]))
            scales[name] = usual, np.maximum(self.JUMP_OVER_OTHERS * usual, least)
        return scales


def _comparable_profiles(dataset: DatasetStatistics) -> dict[str, list[Profile]]:
    by_signal = defaultdict(list)
    for profiles in dataset.profiles.values():
        for name, profile in profiles.items():
            if profile.largest_step is not None:
                by_signal[name].append(profile)
    return {name: found for name, found in by_signal.items() if len(found) >= thresholds.FEWEST_TO_COMPARE}
