"""All that sets episodes apart from their peers in pictures and motion, and the indexes that find like ones."""

from collections.abc import Callable
from dataclasses import dataclass, field
from uuid import uuid4

import numpy as np

from ..loaders.readers import Array
from .checks import DatasetStatistics
from .insights.distance import distances
from .insights.track import motion_indexes
from .pictures import Cue, survey_camera
from .pictures.cues import relative
from .pictures.survey import KINDS as PICTURE_KINDS
from .search import Index

KINDS = *PICTURE_KINDS, "odd_motion"
MOTION_NOISE = 0.2  # standard deviations


@dataclass(frozen=True, eq=False)
class Indexes:
    """Each has the index of moments, and then that of whole episodes."""

    cameras: list[tuple[Index, Index]] = field(default_factory=list)
    motion: list[tuple[Index, Index]] = field(default_factory=list)

    @property
    def nbytes(self) -> int:
        return sum(index.nbytes for pair in self.cameras + self.motion for index in pair)


@dataclass(frozen=True, eq=False)
class Survey:
    """Its arrays are indexed by position."""

    cues: dict[str, Cue]
    scenes: Array
    is_scanned: Array
    is_sampled: Array
    tasks: list[str] = field(default_factory=list)  # These are the texts, by their numbers.
    name: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def blank(cls, count: int) -> "Survey":
        return cls({kind: Cue.unknown(count) for kind in KINDS}, np.zeros(count, np.int32), *np.zeros((2, count), bool))


def basis_of(statistics: DatasetStatistics) -> tuple[object, ...]:
    """Returns what changes whenever the survey would."""
    sampled = int(np.count_nonzero(statistics.pictures.is_sampled))
    return statistics.scanned, sampled, statistics.meanings.digest, hash(statistics.tasks.tobytes())


def survey_of(statistics: DatasetStatistics, pause: Callable[[], object] = lambda: None) -> tuple[Survey, Indexes]:
    """It takes about a millisecond for each camera of each episode, and calls `pause` after each."""
    pictures, tasks = statistics.pictures, statistics.tasks
    cues, cameras = {kind: Cue.unknown(len(tasks)) for kind in KINDS}, []
    with np.errstate(all="ignore"):
        # Motion needs much memory for a moment, so it comes before the cameras' indexes, which stay.
        apart = distances(statistics.insights.poses, tasks)
        if len(known := np.flatnonzero(np.isfinite(apart))):
            cues["odd_motion"].strengths[known] = relative(apart[known], tasks[known], MOTION_NOISE)
        motion = [motion_indexes(statistics.insights.tracks)]
        for camera in pictures.cameras:
            found = survey_camera(pictures, camera, tasks, pause)
            cameras.append((found.moments, found.episodes))
            for kind, cue in found.cues.items():
                cues[kind].raise_to(cue)
    return Survey(
        cues, pictures.scenes.numbers, statistics.is_scanned, pictures.is_sampled, list(statistics.task_numbers)
    ), Indexes(cameras, motion)
