"""What an export is asked to hold."""

import sys
import threading
from collections.abc import Callable, Collection, Mapping, Sized
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...analysis.checks.sketch import Sketch
from ...curation.reviews.spans import Span, without
from ...loaders.model import Dataset, Segment
from .steps import Steps


@dataclass(frozen=True)
class Piece:
    """An episode to export, with the edits of its review."""

    episode: int
    trim: Span | None = None
    task: str | None = None
    segments: tuple[Segment, ...] = ()
    cuts: tuple[Span, ...] = ()
    outcome: str | None = None
    tags: tuple[str, ...] = ()
    whole_task: str | None = None
    """If this piece is a segment, this is the task that the review gave the whole episode."""

    def steps_of(self, episode: Sized) -> Steps:
        return Steps.of(without([self.trim or (0, len(episode) - 1)], self.cuts))

    def by_segment(self) -> list["Piece"]:
        """Returns a piece for each segment of which the trim and the cuts leave a step, with its label as the task."""
        first, last = self.trim or (0, sys.maxsize)
        spans = sorted((max(each.first, first), min(each.last, last), each.label) for each in self.segments)
        return [
            replace(self, trim=(start, end), task=label or self.task, segments=(), whole_task=self.task)
            for start, end, label in spans
            if without([(start, end)], self.cuts)
        ]


class Scanned(NamedTuple):
    sketch: Sketch
    length: int
    digest: int


ScannedEpisodes = Mapping[int, Scanned]
"""It goes by the episodes' numbers."""


@dataclass(frozen=True)
class Choice:
    """The episodes to export from one source."""

    dataset: Dataset
    pieces: list[Piece]
    review_warning: str | None = None
    """It says why the source's reviews may be incomplete."""
    decoded: Callable[[], Mapping[int, Collection[str]]] = dict
    """It returns, by episode, the cameras that a scan has fully decoded since their files last changed."""
    scanned: Callable[[threading.Event], ScannedEpisodes] = lambda _cancelled: {}
    """It returns the episodes that a scan has sketched since their files last changed."""
    entry: int = 0
    """It is the number of the source as it was given. The splits of one source share it."""
    side: str | None = None
    """If set, all its episodes are for training, or all for validation."""
    is_other_split: bool = False
    """If set, the numbers by which a recipe names episodes are those of another split."""
