"""One small picture of an episode."""

from ..loaders import MB, ByteCache, DatasetError, PartialEpisodeError, PictureKind
from ..player import frame_file
from .survey import Survey

HEIGHT = 180
_THUMBNAILS: ByteCache[bytes] = ByteCache(64 * MB, len)


def thumbnail(survey: Survey, episode_id: int) -> bytes:
    return _THUMBNAILS.fetch((survey.name, episode_id), lambda: _draw(survey, episode_id))


def _draw(survey: Survey, episode_id: int) -> bytes:
    """The middle frame of the first camera that works; on a server the first frame, which costs the least."""
    try:
        episode = survey.dataset.episode(episode_id)
    except PartialEpisodeError as partial:
        episode = partial.episode
    failure = DatasetError(survey.dataset.location, f"episode {episode_id} has no camera", "Use the table.")
    step = 0 if survey.dataset.files.is_remote else len(episode) // 2
    for camera in sorted(episode.cameras.values(), key=lambda c: c.is_placeholder or c.kind is not PictureKind.COLOUR):
        try:
            return frame_file(camera, step, HEIGHT)
        except DatasetError as error:
            failure = error
    raise failure
