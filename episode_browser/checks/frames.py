"""Decodes every frame of an episode once, for the checks that look at pictures."""

from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from ..loaders import Array, Camera, DatasetError, PictureKind, UnavailableError, malformed_as_error
from .episode_data import EpisodeData

SIZE = (64, 48)  # shrinking averages away most of the noise of sensors and codecs


@dataclass(eq=False)
class DecodedCamera:
    brightest: Array
    """Each step's brightest pixel; NaN where the frame cannot be decoded."""
    shows_the_scene: bool
    """False for depth, masks and placeholders, whose pixels are not looked at."""
    greys: list[Array] = field(default_factory=list)
    """Small grey copies, kept only if the robot moves."""
    first_failure: tuple[int, DatasetError] | None = None


def decoded_cameras(data: EpisodeData) -> dict[str, DecodedCamera]:
    """Empty unless the frames are asked for."""
    working = [name for name, info in data.cameras.items() if data.with_frames and not isinstance(info, DatasetError)]
    return {name: _decode(data.episode.cameras[name], keep=data.movement is not None) for name in working}


def _decode(camera: Camera, *, keep: bool) -> DecodedCamera:
    is_colour = camera.kind is PictureKind.COLOUR
    decoded = DecodedCamera(np.full(len(camera), np.nan), is_colour and not camera.is_placeholder)
    for step in range(len(camera)):
        try:
            with malformed_as_error("This camera", f"the frame of step {step}"):
                if not is_colour:
                    decoded.brightest[step] = camera[step].size  # only whether it decodes
                    continue
                picture = camera.picture(step, SIZE[1]).convert("RGB").resize(SIZE, Image.Resampling.BOX)
        except UnavailableError:
            raise
        except DatasetError as error:
            decoded.first_failure = decoded.first_failure or (step, error.with_traceback(None))
            continue
        decoded.brightest[step] = np.asarray(picture).max()
        if keep:
            decoded.greys.append(np.asarray(picture.convert("L")))
    return decoded
