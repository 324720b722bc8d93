"""Episodes that are copies of each other."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from ...loaders import short_digest, some
from ..check import Check
from ..episode_data import EpisodeData
from ..finding import Finding
from ..motion import motion_signals
from ..statistics import DatasetStatistics

COPIES_NAMED = 5


class Duplicate(Check[int]):
    name = "duplicate"
    title = "Duplicate"
    severity = "warning"
    reason = "It counts twice, and may end up in both training and validation."
    remedy = "Drop all copies but one."
    needs = "two episodes with motion"
    joins_common_findings = False
    DUPLICATE_VALUES = 16

    def measure(self, data: EpisodeData) -> int | None:
        """A digest of its motion."""
        if data.changed_values < self.DUPLICATE_VALUES:
            return None
        return short_digest(signal.values.tobytes() for _, signal in sorted(motion_signals(data.episode).items()))

    def count_checked(self, measured: int, dataset: DatasetStatistics) -> int:
        return measured if measured > 1 else 0

    def assess(self, measurements: Mapping[int, int], dataset: DatasetStatistics) -> Iterable[Finding]:
        by_digest = defaultdict(list)
        for episode in sorted(measurements):
            by_digest[measurements[episode]].append(episode)
        for copies in (episodes for episodes in by_digest.values() if len(episodes) > 1):
            unnamed = len(copies) - 1 - COPIES_NAMED
            for episode in copies:
                others = [other for other in copies[: COPIES_NAMED + 1] if other != episode][:COPIES_NAMED]
                named = some(others) + (f" and {unnamed:,} more" if unnamed > 0 else "")
                finding = self.finding(f"Its actions and states are identical to those of episode {named}.")
                yield replace(finding, episode=episode)
