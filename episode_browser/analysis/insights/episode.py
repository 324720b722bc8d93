"""What is measured of each episode. It is stored with the checks' measurements."""

from dataclasses import dataclass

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
    idle: tuple[int, int] | None
    trim: tuple[int, int] | None
    pauses: list[Pause]
    path_of: str | None
    path_length: float | None
    smoothness: float | None
    poses: Array | None
    track: Track | None
    scene: SceneStates | None
    traces: list[GripperTrace]
    lags: Array
    autocorrelation: Array | None
    transitions: Transitions | None
    trajectory: Trajectory


def measure_insights(motion: Motion) -> EpisodeInsights:
    episode, idle = motion.episode, idle_ends(motion)
    head, tail = idle or (0, 0)
    cut_head, cut_tail = (
        steps if steps >= seconds_to_steps(episode, WORTH_TRIMMING_S) else 0 for steps in (head, tail)
    )
    path_of, speeds = speeds_of(motion) or (None, None)
    traces, active = gripper_traces(motion), range(head, len(episode) - tail)
    return EpisodeInsights(
        idle,
        (cut_head, len(episode) - 1 - cut_tail) if cut_head or cut_tail else None,
        pauses_of(motion, active, sorted(step for trace in traces for step in trace.swings.tolist())),
        path_of,
        None if speeds is None else float(speeds.sum()),
        None if speeds is None else spectral_arc_length(speeds[head : len(speeds) - tail], episode.fps),
        phase_poses(motion, slice(head, len(episode) - tail)),
        track_of(motion),
        scene_states(motion),
        traces,
        lag_votes(motion),
        autocorrelation(motion),
        count_transitions(episode),
        sample_trajectory(motion, traces),
    )
