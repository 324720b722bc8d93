"""What is measured of each episode. It is stored with the checks' measurements."""

from dataclasses import dataclass, field

from ...loaders.readers import Array
from ..meaning import Motion, seconds_to_steps
from .autocorrelation import autocorrelation
from .discrete import Transitions, count_transitions
from .distance import phase_poses
from .grasps import GripperTrace, gripper_traces
from .idle import WORTH_TRIMMING_S, idle_ends
from .lag import lag_votes
from .path import spectral_arc_length, speeds_of
from .pauses import Pause, pauses_of
from .scene import SceneStates, scene_states
from .track import Track, track_of
from .trajectory import Trajectory, sample_trajectory


@dataclass(frozen=True, eq=False)
class EpisodeInsights:
    """The checks need only the first two."""

    traces: list[GripperTrace]
    lags: Array
    idle: tuple[int, int] | None = None
    trim: tuple[int, int] | None = None
    pauses: list[Pause] = field(default_factory=list)
    path_of: str | None = None
    path_length: float | None = None
    smoothness: float | None = None
    poses: Array | None = None
    track: Track | None = None
    scene: SceneStates | None = None
    autocorrelation: Array | None = None
    transitions: Transitions | None = None
    trajectory: Trajectory | None = None


def measure_insights(motion: Motion, *, for_checks_only: bool = False) -> EpisodeInsights:
    traces, lags = gripper_traces(motion), motion.own_array(lag_votes)
    if for_checks_only:
        return EpisodeInsights(traces, lags)
    episode, idle = motion.episode, idle_ends(motion)
    head, tail = idle or (0, 0)
    cut_head, cut_tail = (
        steps if steps >= seconds_to_steps(episode, WORTH_TRIMMING_S) else 0 for steps in (head, tail)
    )
    path_of, speeds = speeds_of(motion) or (None, None)
    active = range(head, len(episode) - tail)
    return EpisodeInsights(
        traces,
        lags,
        idle,
        (cut_head, len(episode) - 1 - cut_tail) if cut_head or cut_tail else None,
        pauses_of(motion, active, sorted(step for trace in traces for step in trace.swings.tolist())),
        path_of,
        None if speeds is None else float(speeds.sum()),
        None if speeds is None else spectral_arc_length(speeds[head : len(speeds) - tail], episode.fps),
        phase_poses(motion, slice(head, len(episode) - tail)),
        track_of(motion),
        scene_states(motion),
        autocorrelation(motion),
        count_transitions(episode),
        sample_trajectory(motion, traces),
    )
