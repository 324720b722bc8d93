"""One small picture of an episode."""

from ...loaders import ByteCache, DatasetError, PartialEpisodeError, PictureKind
from ...workspace.scans import DatasetScan
from ..player import frame_file

HEIGHT = 180
_THUMBNAILS: ByteCache[bytes] = ByteCache("thumbnails", len)


def thumbnail(scan: DatasetScan, episode_id: int) -> bytes:
    return _THUMBNAILS.fetch((scan.name, episode_id), lambda: _draw(scan, episode_id))


def _draw(scan: DatasetScan, episode_id: int) -> bytes:
    """The middle frame of the first camera that works; on a server the first frame, which costs the least."""
    try:
        episode = scan.dataset.episode(episode_id)
    except PartialEpisodeError as partial:
        episode = partial.episode
    failure = DatasetError(scan.dataset.location, f"episode {episode_id} has no camera", "Use the table.")
    step = 0 if scan.dataset.files.is_remote else len(episode) // 2
    for camera in sorted(episode.cameras.values(), key=lambda c: c.is_placeholder or c.kind is not PictureKind.COLOUR):
        try:
            return frame_file(camera, step, HEIGHT)
        except DatasetError as error:
            failure = error
    raise failure
