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
    """If this piece was cut from a segment, this is the task that the review gave the whole episode."""

    def steps_of(self, episode: Episode) -> range:
        return range(self.trim[0], self.trim[1] + 1) if self.trim else range(len(episode))

    def cut_at_segments(self) -> list["Piece"]:
        """Returns a piece for each segment, limited to the trim, with the segment's label as its task."""
        first, last = self.trim or (0, sys.maxsize)
        spans = sorted((max(each.first, first), min(each.last, last), each.label) for each in self.segments)
        return [
            Piece(self.episode, (start, end), label or self.task, whole_task=self.task)
            for start, end, label in spans
            if start <= end
        ]


@dataclass(frozen=True)
class Choice:
    """The episodes to export from one source."""

    dataset: Dataset
    pieces: list[Piece]
    review_warning: str | None = None
    """It says why the source's reviews may be incomplete."""
    decoded: Callable[[], Mapping[int, Collection[str]]] = dict
    """It returns, by episode, the cameras that a scan has fully decoded since their files last changed."""


@dataclass(frozen=True)
class Options:
    format: str = FORMATS[0]
    fps: float | None = None
    task: str | None = None
    """Only episodes that have no task get this one."""
    leave_out: tuple[str, ...] = ()
    """These fields are named as in the source."""
    reencode: bool = False
    cut_missing: bool = False
    """If set, rows with no frame are cut from the start and the end of each episode."""
    allow: tuple[str, ...] = ()
    """The errors of these checks do not stop the export."""
    by_segment: bool = False
    """If set, each segment becomes an episode."""
    skip_decoding: bool = False
    """If set, frames are copied without first checking that they decode."""

    @property
    def is_v2(self) -> bool:
        return self.format == FORMATS[1]

    @property
    def version(self) -> str:
        return self.format.removeprefix("lerobot-")
