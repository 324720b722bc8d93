"""What every kind of suggestion asks about the episodes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...analysis.checks import Finding
from ...analysis.meaning import groups_of
from ...analysis.meaning.movement import ASSUMED_FPS
from ...loaders.readers import Array
from ..reviews import Review
from ..table import EpisodeTable
from .suggestion import Suggestion


class Episodes:
    """Its methods take positions, and its arrays are indexed by them."""

    def __init__(self, table: EpisodeTable) -> None:
        self.table, self.statistics = table, table.snapshot.statistics
        self.fps = table.dataset.fps or ASSUMED_FPS

    def __len__(self) -> int:
        return len(self.table)

    def number(self, position: int) -> int:
        return int(self.statistics.ids[position])

    def length(self, position: int) -> int:
        return int(np.nan_to_num(self.statistics.lengths[position]))

    def review(self, position: int) -> Review:
        return self.table.reviews.of(self.number(position))

    def by_task(self, is_chosen: Array) -> Iterator[Array]:
        """Yields the chosen positions of each task."""
        positions = np.flatnonzero(is_chosen)
        return (positions[members] for members in groups_of(self.statistics.tasks[positions]))

    def findings(self) -> Iterator[tuple[int, Finding]]:
        """Yields each episode's findings, except those that were dismissed."""
        assessment = self.table.snapshot.assessment
        for position in sorted(assessment.own.keys() | assessment.shared.keys()):
            yield from ((position, finding) for finding in assessment.of_episode(position))

    def duration(self, steps: int) -> str:
        """It is in steps if the dataset stores no rate."""
        return f"{steps / self.fps:.1f} s" if self.table.dataset.fps else f"{steps:,} steps"

    def last_step(self, position: int) -> int:
        return max(self.length(position) - 1, 0)

    def suggestion(self, position: int, kind: str, reason: str, step: int | None = None, **more: Any) -> Suggestion:
        """It shows the last step, unless it is given another."""
        shown = self.last_step(position) if step is None else step
        return Suggestion(self.number(position), kind, reason, self.length(position), shown, **more)
