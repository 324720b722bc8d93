"""What an export is asked to hold."""

import sys
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from ...loaders.model import Dataset, Episode, Segment

FORMATS = ("lerobot-v3.0", "lerobot-v2.1")


@dataclass(frozen=True)
class Piece:
    """An episode to export, with the edits of its review."""

    episode: int
    trim: tuple[int, int] | None = None
    task: str | None = None
    segments: tuple[Segment, ...] = ()
    whole_task: str | None = None
    """For a segment that has become an episode: the task that the review gave the whole recording."""

    def steps_of(self, episode: Episode) -> range:
        return range(self.trim[0], self.trim[1] + 1) if self.trim else range(len(episode))

    def cut_at_segments(self) -> list["Piece"]:
        """As far as the trim keeps them. Each has its label as its task."""
        first, last = self.trim or (0, sys.maxsize)
        spans = sorted((max(each.first, first), min(each.last, last), each.label) for each in self.segments)
        return [
            Piece(self.episode, (start, end), label or self.task, whole_task=self.task)
            for start, end, label in spans
            if start <= end
        ]


@dataclass(frozen=True)
class Choice:
    """Of one source."""

    dataset: Dataset
    pieces: list[Piece]
    doubt: str | None = None
    """Why its reviews may not be complete."""
    decoded: Callable[[], Mapping[int, Collection[str]]] = dict
    """Gives, by episode, the cameras of which a scan has decoded every frame since their files last changed."""


@dataclass(frozen=True)
class Options:
    format: str = FORMATS[0]
    fps: float | None = None
    task: str | None = None
    """For the episodes that have none."""
    leave_out: tuple[str, ...] = ()
    """Fields, by their names in the source."""
    reencode: bool = False
    cut_missing: bool = False
    """Whether to cut the rows at an episode's ends that have no frame."""
    allow: tuple[str, ...] = ()
    """Checks whose errors do not stop it."""
    by_segment: bool = False
    """Whether each segment becomes an episode."""
    skip_decoding: bool = False
    """Whether frames are copied without first making sure that they decode."""

    @property
    def is_v2(self) -> bool:
        return self.format == FORMATS[1]

    @property
    def version(self) -> str:
        return self.format.removeprefix("lerobot-")
