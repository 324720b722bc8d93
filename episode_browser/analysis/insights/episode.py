"""What is measured of each episode. It is stored with the checks' measurements."""

from dataclasses import dataclass

from ...loaders.readers import Array
from ..meaning import Motion, steps_of
from .autocorrelation import autocorrelation
from .discrete import Choices, choices_of
from .distance import outline_of
from .grasps import Grip, grips_of
from .idle import WORTH_TRIMMING_S, idle_ends
from .lag import Votes, lag_votes
from .path import spectral_arc_length, speeds_of
from .trajectory import Course, course_of


@dataclass(frozen=True, eq=False)
class EpisodeInsights:
    idle: tuple[int, int] | None
    trim: tuple[int, int] | None
    path_of: str | None
    path_length: float | None
    smoothness: float | None
    outline: Array | None
    grips: list[Grip]
    lags: list[Votes]
    autocorrelation: Array | None
    choices: Choices | None
    course: Course


def measure_insights(motion: Motion) -> EpisodeInsights:
    episode, idle = motion.episode, idle_ends(motion)
    head, tail = idle or (0, 0)
    cuts = [steps * (steps >= steps_of(episode, WORTH_TRIMMING_S)) for steps in (head, tail)]
    path_of, speeds = speeds_of(motion) or (None, None)
    grips = grips_of(motion)
    return EpisodeInsights(
        idle,
        (cuts[0], len(episode) - 1 - cuts[1]) if any(cuts) else None,
        path_of,
        None if speeds is None else float(speeds.sum()),
        None if speeds is None else spectral_arc_length(speeds[head : len(speeds) - tail], episode.fps),
        outline_of(motion, slice(head, len(episode) - tail)),
        grips,
        lag_votes(motion),
        autocorrelation(motion),
        choices_of(episode),
        course_of(motion, grips),
    )
