"""Cameras that store each frame on its own: as an image file or as an array."""

import io
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ... import limits
from ...errors import DatasetError, error_summary
from ..steps import Array, checked_step
from .camera import Camera, CameraInfo, PictureKind

# Pillow's other decoders include some that start outside programs.
IMAGE_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF")
DEEP_MODES = ("I;16", "I;16B", "I;16L", "I", "F")
PNG_ORIENTATION_CHUNKS = (b"eXIf", b"Raw profile type exif", b"XML:com.adobe.xmp")
BROKEN_EXIF = (SyntaxError, TypeError, ValueError, struct.error)
STEPS_TRIED = 8


@contextmanager
def open_image(data: bytes, file: str, what: str) -> Iterator[Image.Image]:
    try:
        with Image.open(io.BytesIO(data), formats=IMAGE_FORMATS) as image:
            limits.PIXELS.check(image.width * image.height, file, what)
            yield image
    except UnidentifiedImageError as error:
        remedy = f"If it is in none of {', '.join(IMAGE_FORMATS)}, convert it. Otherwise copy the file again."
        raise DatasetError(file, f"{what} is not an image in a known format", remedy) from error
    except Image.DecompressionBombError as error:
        raise DatasetError(file, *limits.PIXELS.exceeded(what)) from error
    except (OSError, SyntaxError, ValueError) as error:
        raise DatasetError(file, f"{what} cannot be decoded ({error_summary(error)})") from error


def is_upright(image: Image.Image, data: bytes) -> bool:
    """Returns False if a tag in the image's file, `data`, asks to turn or mirror it. Unreadable tags are ignored."""
    # Pillow would decode a whole PNG to look for tags behind its pixels.
    if image.format == "PNG" and not any(name in data for name in PNG_ORIENTATION_CHUNKS):
        return True
    try:
        return image.getexif().get(ExifTags.Base.Orientation) not in range(2, 9)
    except BROKEN_EXIF:
        return True


def _turn_upright(image: Image.Image) -> None:
    """Turns a picture as the `datasets` library does, through which trainers read images."""
    image.load()
    with suppress(*BROKEN_EXIF):  # after it has turned the pixels, Pillow writes the other tags anew
        ImageOps.exif_transpose(image, in_place=True)


def decode_image(data: bytes, file: str, what: str, *, upright: bool = True) -> Array:
    with open_image(data, file, what) as image:
        if upright:
            _turn_upright(image)
        image.info.pop("transparency", None)  # Pillow warns when a palette's is dropped
        return np.array(image.convert("RGB") if image.mode in ("P", "PA", "CMYK", "YCbCr") else image)


def first_readable(length: int, inspect: Callable[[int], CameraInfo]) -> CameraInfo:
    """Inspects steps across the episode until one can be read, so that a broken first frame does not hide the rest."""
    errors = []
    for step in np.unique(np.linspace(0, length - 1, STEPS_TRIED).astype(int)).tolist():
        try:
            return inspect(step)
        except DatasetError as error:
            errors.append(error)
    raise errors[0]


class EncodedCamera(Camera):
    """One PNG, JPEG or TIFF a step, left encoded until it is asked for."""

    def __init__(self, images: Sequence[bytes | None], file: str, name: str) -> None:
        super().__init__(len(images))
        self._images, self._file, self._name = images, file, name

    def stored(self, step: int) -> bytes:
        data = self._images[checked_step(step, len(self))]
        if not data:
            raise DatasetError(self._file, f"{self._name} holds no image at step {step}", "Check the recording.")
        return data

    def _pixels(self, step: int) -> Array:
        return decode_image(self.stored(step), self._file, f"{self._name} at step {step}")

    def fingerprint_picture(self, step: int) -> Image.Image:
        pixels = decode_image(self.stored(step), self._file, f"{self._name} at step {step}", upright=False)
        return self._in_eight_bits(pixels)

    def _inspect(self) -> CameraInfo:
        return first_readable(len(self), self._inspect_step)

    def _inspect_step(self, step: int) -> CameraInfo:
        data = self.stored(step)
        with open_image(data, self._file, f"{self._name} at step {step}") as image:
            if not is_upright(image, data):
                _turn_upright(image)
            if image.mode in DEEP_MODES:  # more than eight bits of one channel need a scale to be seen
                self.kind = PictureKind.DEPTH
            elif self.kind is PictureKind.DEPTH and image.mode != "L":
                self._as_colour()
            return CameraInfo(image.width, image.height, f"{image.format} images", mode=image.mode)


class ArrayCamera(Camera):
    """Frames that are stored as plain numbers."""

    def __init__(self, frames: Sequence[Array], info: CameraInfo | None = None) -> None:
        """`info`, where it is known, saves reading a frame to find it."""
        super().__init__(len(frames))
        self._info = info
        self._frames = frames

    def _pixels(self, step: int) -> Array:
        pixels = self._frames[step]
        channels_first = pixels.ndim == 3 and pixels.shape[0] <= 4 < pixels.shape[2]
        return pixels.transpose(1, 2, 0) if channels_first else pixels

    def _inspect(self) -> CameraInfo:
        return first_readable(len(self), self._inspect_step)

    def _inspect_step(self, step: int) -> CameraInfo:
        pixels = self._pixels(step)
        return CameraInfo(pixels.shape[1], pixels.shape[0], f"{pixels.dtype} arrays")
