"""What would stop LeRobot's own reader, which forgives much less than ours."""

import numpy as np

from ...errors import DatasetError, some
from ...model.episode import Episode
from ...readers.frames import VideoCamera
from ...sources import Source
from .declared import DATASET_STATISTICS
from .metadata import Metadata
from .templates import PLACEHOLDER

TOLERANCE_S = 1e-4
ROW_COLUMNS = ("timestamp", "frame_index", "episode_index", "index", "task_index")
LISTED_COLUMNS = ("dataset_from_index", "dataset_to_index", "data/chunk_index", "data/file_index")
LISTED_FOR_A_VIDEO = ("chunk_index", "file_index", "from_timestamp")


def dataset_faults(source: Source, metadata: Metadata) -> list[str]:
    info = metadata.info
    if info.major < 3:
        return [f"It is in format {info.version or 'v2'}, and current LeRobot reads only v3."]
    faults = [f"{path} is missing." for path in (DATASET_STATISTICS, "meta/tasks.parquet") if not source.exists(path)]
    if not info.fps:
        faults.append("meta/info.json gives no rate.")
    videos = [name for name, feature in info.features.items() if feature.dtype == "video"]
    templates = info.data_path.text + info.video_path.text * bool(videos)
    if odd := {name for name, _ in PLACEHOLDER.findall(templates)} - {"chunk_index", "file_index", "video_key"}:
        faults.append(f"Its paths have placeholders that LeRobot does not fill: {some(sorted(odd))}.")
    wanted = [*LISTED_COLUMNS, *(f"videos/{name}/{column}" for name in videos for column in LISTED_FOR_A_VIDEO)]
    listing = metadata.listing
    if lacking := [name for name in wanted if np.isfinite(listing.column(name)).sum() < len(listing.ids)]:
        faults.append(f"meta/episodes does not give {some(lacking, 3)} for every episode.")
    elif listing.ids != list(range(len(listing.ids))):
        faults.append("Its episodes are not numbered from 0 without gaps.")
    return faults


def episode_fault(episode: Episode) -> str | None:
    if lacking := [name for name in ROW_COLUMNS if name not in episode.signals]:
        return f"has no column {some(lacking)}"
    stamps = episode.signals["timestamp"].rows[:, 0].astype(np.float64)
    for name, info in episode.inspect_cameras().items():
        camera = episode.cameras[name]
        if isinstance(info, DatasetError):
            return f"has no frames of {name}: {info.cause}"
        if not camera.has_frames().all():
            return f"has steps with no frame of {name}"
        off = np.abs(camera.frame_times() - stamps).max(initial=0) if isinstance(camera, VideoCamera) else 0
        if not off <= TOLERANCE_S:
            return f"has timestamps up to {off:.3g} s off the frames of {name}, where LeRobot allows {TOLERANCE_S:g} s"
    return None
