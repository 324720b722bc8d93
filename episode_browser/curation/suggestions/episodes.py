"""What every kind of suggestion asks about the episodes."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from ...analysis.checks import Finding, Fix, checks_by_name
from ...analysis.meaning import groups_of
from ...analysis.meaning.movement import ASSUMED_FPS
from ...loaders.readers import Array
from ..reviews import Review
from ..reviews.fixes import fixes_of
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

    def stray_ends(self) -> Iterator[tuple[int, Finding, Fix]]:
        """Yields the trims of what was never a part of the attempt, such as a reset."""
        checks = checks_by_name()
        for position, finding in self.findings():
            if checks[finding.check].is_mended_by_trimming_all:
                yield from ((position, finding, fix) for fix in fixes_of(finding) if fix.is_trim)

    @cached_property
    def attempt_ends(self) -> Array:
        """Has each episode's last step before any reset."""
        last_steps = np.nan_to_num(self.statistics.lengths).astype(np.int64) - 1
        for position, _, fix in self.stray_ends():
            if fix.kind == "trim-end":
                last_steps[position] = min(last_steps[position], fix.step)
        return last_steps

    def duration(self, steps: int) -> str:
        """It is in steps if the dataset stores no rate."""
        return f"{steps / self.fps:.1f} s" if self.table.dataset.fps else f"{steps:,} steps"

    def last_step(self, position: int) -> int:
        return max(self.length(position) - 1, 0)

    def suggestion(self, position: int, kind: str, reason: str, step: int | None = None, **more: Any) -> Suggestion:
        """It shows the last step, unless it is given another."""
        shown = self.last_step(position) if step is None else step
        return Suggestion(self.number(position), kind, reason, self.length(position), shown, **more)
