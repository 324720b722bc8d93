"""Turns a camera's frame into an image file that any browser shows."""

import base64
import io
from contextlib import suppress
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image, ImageColor

from ..loaders import limits
from ..loaders.errors import DatasetError
from ..loaders.readers import Array, Camera, PictureKind, SwitchedCamera, is_upright, shrunk

LOSSLESS_PIXELS = 40_000  # an Atari screen has 33,600
JPEG_QUALITY = 85
THUMBNAIL_SIZE = (320, 320)
SCALE_SAMPLES = 5

_DEPTH_RANGES: WeakKeyDictionary[Camera, tuple[float, float]] = WeakKeyDictionary()


def is_pixel_art(camera: Camera) -> bool:
    info = camera.info()
    return info.width * info.height <= LOSSLESS_PIXELS


def frame_file(camera: Camera, step: int, height: int | None = None) -> bytes:
    """Shrinks the frame to `height`, except pixel art, which is a few kilobytes and would lose whole rows."""
    if is_pixel_art(camera) or not height or height >= camera.info().height:
        height = None
    lossless = is_pixel_art(camera) or camera.kind is PictureKind.MASK
    stored = camera.stored(step) if camera.kind is PictureKind.COLOUR else None
    if height is None and stored is not None and _browsers_show_as_stored(stored):
        return stored
    file = io.BytesIO()
    if lossless:
        display_picture(camera, step, height).save(file, "PNG", compress_level=1)
    else:
        any_picture(camera, step, height).save(file, "JPEG", quality=JPEG_QUALITY)
    return file.getvalue()


def switched(camera: Camera, *, flip: bool, swap: bool) -> Camera:
    made = SwitchedCamera(camera, flip=flip, swap=swap)
    if camera in _DEPTH_RANGES:  # so that its colours keep their meaning, and are not worked out again
        _DEPTH_RANGES[made] = _DEPTH_RANGES[camera]
    return made


def thumbnail(pixels: Array) -> tuple[str, bytes]:
    """Returns the kind and content of a file for a picture that is shown small, among text."""
    picture = Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels).convert("RGB")
    picture.thumbnail(THUMBNAIL_SIZE)
    file, kind = io.BytesIO(), "png" if picture.width * picture.height <= LOSSLESS_PIXELS else "jpeg"
    picture.save(file, kind, compress_level=1, quality=JPEG_QUALITY)
    return kind, file.getvalue()


def data_url(picture: Image.Image) -> str:
    file = io.BytesIO()
    picture.convert("RGB").save(file, "JPEG", quality=JPEG_QUALITY)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def display_picture(camera: Camera, step: int, height: int | None = None) -> Image.Image:
    picture = any_picture(camera, step, height)
    return picture.convert("RGB") if picture.mode == "RGBX" else picture


def any_picture(camera: Camera, step: int, height: int | None) -> Image.Image:
    """Returns RGB, RGBX or grey, whichever costs no conversion."""
    camera.info()  # settles the kind
    if camera.kind is PictureKind.DEPTH:
        picture = shrunk(_colour_depth(camera, step), height, Image.Resampling.NEAREST)
    else:
        picture = camera.picture(step, height)
    return picture if picture.mode in ("RGB", "RGBX", "L") else picture.convert("RGB")


def _browsers_show_as_stored(data: bytes) -> bool:
    """Browsers apply transparency, draw half a file, and heed only some of the tags that turn a picture."""
    if not data.rstrip(b"\0").endswith((b"\xff\xd9", b"IEND\xaeB`\x82")):
        return False
    try:
        with Image.open(io.BytesIO(data), formats=("JPEG", "PNG")) as image:
            fits = image.width * image.height <= limits.PIXELS.most
            return fits and image.mode in ("RGB", "L") and "transparency" not in image.info and is_upright(image, data)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return False


@cache
def depth_colours() -> list[str]:
    from plotly.colors import sequential

    return list(sequential.Viridis[::-1])  # near is bright


@cache
def _depth_palette() -> bytes:
    stops = np.array([ImageColor.getrgb(colour) for colour in depth_colours()])
    levels = np.linspace(0, len(stops) - 1, 255)
    ramp = np.stack([np.interp(levels, np.arange(len(stops)), stops[:, channel]) for channel in range(3)], 1)
    return bytes(3) + ramp.round().astype(np.uint8).tobytes()  # entry 0, black, is for pixels with no reading


def depth_range(camera: Camera) -> tuple[float, float]:
    """Returns one scale for the whole episode, so that a colour means one distance throughout."""
    if camera not in _DEPTH_RANGES:
        readings = [np.empty(0)]
        for step in np.unique(np.linspace(0, len(camera) - 1, SCALE_SAMPLES).astype(int)).tolist():
            with suppress(DatasetError):
                depth = _distances(camera, step)
                readings.append(depth[_has_reading(depth)][:: 1 + depth.size // 100_000])
        sample = np.concatenate(readings)
        low, high = np.percentile(sample, [0.5, 99.5]) if len(sample) else (0, 1)
        _DEPTH_RANGES[camera] = float(low), float(high)
    return _DEPTH_RANGES[camera]


def _distances(camera: Camera, step: int) -> Array:
    depth = camera[step]
    return depth[..., 0] if depth.ndim == 3 else depth


def _has_reading(depth: Array) -> Array:
    return np.asarray(np.isfinite(depth) & (depth != 0))


def _colour_depth(camera: Camera, step: int) -> Image.Image:
    depth = _distances(camera, step)
    low, high = depth_range(camera)
    levels = (np.nan_to_num(depth.astype(np.float32)).clip(low, high) - low) * (254 / ((high - low) or 1)) + 1.5
    picture = Image.fromarray(np.where(_has_reading(depth), levels, 0).astype(np.uint8))
    picture.putpalette(_depth_palette())
    return picture
