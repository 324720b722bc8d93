"""Hashes what an episode's cameras show, for episodes that their signals do not tell apart."""

import base64
import hashlib

import numpy as np
from PIL import Image

from ...loaders.errors import DatasetError, UnavailableError
from ...loaders.model import Episode
from ...loaders.readers import PictureKind

CAMERAS = 2
GRID = (8, 8)
HASH_BYTES = 9
TOLERANCE = 6  # grey levels of 255. Encoding a video again moves a cell by less, and an object by more


def picture_hash(episode: Episode) -> str:
    """Returns a hash of the first and last frames, then their coarse greys, which survive re-encoding; or nothing."""
    exact, greys = hashlib.sha256(), b""
    cameras = [camera for _, camera in sorted(episode.cameras.items()) if camera.kind is PictureKind.COLOUR]
    for camera in [camera for camera in cameras if len(camera) and not camera.is_placeholder][:CAMERAS]:
        for step in 0, len(camera) - 1:
            try:
                picture = camera.fingerprint_picture(step).convert("L")
            except UnavailableError:
                raise
            except DatasetError:  # the other frames still tell something
                continue
            exact.update(picture.tobytes())
            greys += picture.resize(GRID, Image.Resampling.BOX).tobytes()
    return base64.urlsafe_b64encode(exact.digest()[:HASH_BYTES] + greys).decode() if greys else ""


def look_alike(one: str, other: str) -> bool:
    if len(one) != len(other):
        return False
    these, those = (np.frombuffer(base64.urlsafe_b64decode(each)[HASH_BYTES:], np.uint8) for each in (one, other))
    return bool(np.abs(these.astype(np.int16) - those).max(initial=0) <= TOLERANCE)
