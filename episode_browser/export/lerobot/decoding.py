"""Decodes the frames that an export copies, since a damaged one would stop training hours later."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from ...loaders.errors import DatasetError, UnavailableError, malformed_as_error
from ...loaders.model import Episode
from ...loaders.readers import PictureKind
from .problems import UNREADABLE, Problem
from .videos import FRAMES_PER_CANCEL_CHECK

THUMBNAIL_HEIGHT = 16  # the pixels are not needed, and a small picture is quicker to convert


def damage_in(
    episode: Episode, cameras: Mapping[str, Sequence[int]], check_cancelled: Callable[[], None]
) -> Iterator[Problem]:
    """Yields a problem at the first damaged frame among each camera's steps."""
    for name, steps in cameras.items():
        camera = episode.cameras[name]
        for count, step in enumerate(steps):
            if count % FRAMES_PER_CANCEL_CHECK == 0:
                check_cancelled()
            try:
                with malformed_as_error(name, f"the frame of step {step}"):
                    if camera.kind is PictureKind.COLOUR:
                        camera.picture(step, THUMBNAIL_HEIGHT)
                    else:
                        camera.unconverted(step)
            except UnavailableError:
                raise
            except DatasetError as error:
                message = f"Its {name} is damaged at step {step}. {error.file}: {error.cause}."
                yield Problem(UNREADABLE, message, episode.id, culprit=name)
                break
