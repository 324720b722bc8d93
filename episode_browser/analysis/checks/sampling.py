"""Chooses which cameras of an episode are sampled, and at which moments."""

from ...loaders.errors import DatasetError
from ...loaders.readers import Camera, PictureKind
from ..insights.grasps import gripper_traces
from ..meaning import seconds_to_steps
from ..pictures import Sampler
from ..pictures.samples import MOST_SAMPLES, steps_to_sample
from .depth import Depth
from .episode_data import EpisodeData
from .joints import scaled_positions

INTERVAL_S = 1
SHARED_INTERVAL_S = 1.5  # Several cameras take turns, so together they miss less than one does, and each costs less.


def _colour_cameras(data: EpisodeData) -> dict[str, Camera]:
    working = (name for name, info in data.cameras.items() if not isinstance(info, DatasetError))
    return {
        name: data.episode.cameras[name] for name in working if data.episode.cameras[name].kind is PictureKind.COLOUR
    }


def samplers(data: EpisodeData) -> dict[str, Sampler]:
    """Returns nothing unless the pictures are asked for."""
    if data.depth < Depth.SAMPLES:
        return {}
    events = sorted(step for trace in gripper_traces(data.motion) for step in trace.swings.tolist())
    cameras, arm = _colour_cameras(data), scaled_positions(data)
    interval = seconds_to_steps(data.episode, INTERVAL_S if len(cameras) == 1 else SHARED_INTERVAL_S)
    return {
        name: Sampler(camera, steps_to_sample(camera, interval, events, turn / len(cameras)), arm)
        for turn, (name, camera) in enumerate(cameras.items())
    }


def bytes_to_sample(data: EpisodeData) -> int:
    """Estimates what sampling would fetch: all of a video, and of other cameras the samples as if uncompressed."""
    count = min(len(data.episode) // seconds_to_steps(data.episode, INTERVAL_S) + 2, MOST_SAMPLES)
    return sum(
        camera.video_bytes or 3 * count * camera.info().width * camera.info().height
        for camera in _colour_cameras(data).values()
    )
