"""What every camera offers, however its frames are stored."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, partial

import numpy as np
from PIL import Image

from ...errors import DatasetError, ReadWarning, RemoteError
from ..steps import Array, checked_step
from .for_browsers import LabelledPacket, VideoSetup
from .packets import StoredVideo

LARGEST_NORMALISED = 4
MIN_PICTURE_SIDE = 32  # smaller arrays of bytes are taken for matrices


class PictureKind(StrEnum):
    COLOUR = "colour"
    DEPTH = "depth"
    MASK = "mask"


@dataclass(frozen=True)
class CameraInfo:
    """What the frames turned out to be, as opposed to what metadata declares. The size is that of an upright one."""

    width: int
    height: int
    encoding: str
    warnings: tuple[ReadWarning, ...] = ()
    for_browsers: VideoSetup | None = None
    mode: str | None = None
    """For image files, this is Pillow's mode."""


def fitted(size: tuple[int, int], height: int | None) -> tuple[int, int]:
    """Returns a width and height in proportion, no taller than `height`."""
    return size if not height or height >= size[1] else (max(round(size[0] * height / size[1]), 1), height)


def shrunk(picture: Image.Image, height: int | None, how: Image.Resampling = Image.Resampling.HAMMING) -> Image.Image:
    size = fitted(picture.size, height)
    return picture if size == picture.size else picture.resize(size, how)


class Camera(ABC):
    """`camera[step]` decodes that step's frame, or raises DatasetError. It never substitutes a neighbour."""

    def __init__(self, length: int) -> None:
        self._length = length
        self._info: CameraInfo | None = None
        self._convert: Callable[[Array], Array] | None = None
        self.kind = PictureKind.COLOUR
        self.unit: str | None = None
        """The unit of a depth value, or None if the dataset does not say."""
        self.is_placeholder = False
        """Whether the dataset says that these frames only fill the place of a camera that was not there."""
        self.variants: dict[str, Camera] = {}
        """Other ways to look at the same frames, by name."""

    @abstractmethod
    def _pixels(self, step: int) -> Array: ...

    @abstractmethod
    def _inspect(self) -> CameraInfo: ...

    def as_depth(self, unit: str | None = None, convert: Callable[[Array], Array] | None = None) -> "Camera":
        """Declares the pixels to be distances, which `convert` brings into `unit`."""
        self.kind, self.unit, self._convert = PictureKind.DEPTH, unit, convert
        return self

    def _as_colour(self) -> None:
        """Treats depth as colour once it turns out to be rendered as a picture, which holds no distances."""
        self.kind, self.unit, self._convert = PictureKind.COLOUR, None, None

    def info(self) -> CameraInfo:
        """Raises DatasetError if no frame can be shown."""
        if self._info is None:
            self._info = self._inspect()
        return self._info

    def stored(self, step: int) -> bytes | None:
        """Returns the frame's own image file, if it has one in true colours. It may carry an orientation tag."""
        return None

    def stored_video(self, steps: range) -> StoredVideo | None:
        """Returns the packets of these steps, where they are video that can be copied."""
        return None

    def packets_around(self, step: int) -> list[LabelledPacket] | None:
        """Returns the packets of a stretch that holds this step and decodes alone, if `info().for_browsers` is set."""
        return None

    def unconverted(self, step: int) -> Array:
        """Returns the frame's numbers as they are stored, such as the codes of a depth video."""
        return self._pixels(checked_step(step, self._length))

    def has_frames(self) -> Array:
        """Returns for each step whether it has a frame, as far as that shows without decoding."""
        return np.ones(self._length, bool)

    def at_steps(self, rows: Array) -> "Camera":
        """Returns a camera that shows frame `rows[step]` at each step, and none where that is -1."""
        return PickedCamera(self, rows)

    def keyframe_near(self, step: int) -> int:
        """Returns the nearest step that decodes without any other frame, or `step` if none is known."""
        return step

    @property
    def video_bytes(self) -> int:
        """Returns the size of its stretch of a video file, or 0 if it has none."""
        return 0

    @property
    def telling_bytes(self) -> int:
        """Returns the stored size of the first frame if it tells how much that shows, and else 0.

        It does not at a constant bit rate, nor where the pictures may be mere noise, which can be as large as a scene.
        """
        return 0

    def prefetch(self) -> None:
        """Brings the start of a remote camera into the cache."""
        self.info()

    def picture(self, step: int, height: int | None = None) -> Image.Image:
        """Returns a colour frame in eight bits and without alpha, no taller than `height`."""
        return shrunk(self._in_eight_bits(self[step]), height)

    def yuv_planes(self, step: int, size: tuple[int, int]) -> list[Array] | None:
        """Returns the frame scaled to this even width and height, if it can be had without a detour through RGB.

        The planes are those of yuv420p with BT.601's colours in the limited range, as readers take untagged video.
        """
        return None

    def fingerprint_picture(self, step: int) -> Image.Image:
        """Returns the picture as release 0.2.0 showed it, mistakes included: stored reviews know a recording by it."""
        return self.picture(step)

    def _in_eight_bits(self, pixels: Array) -> Image.Image:
        if pixels.ndim == 3:
            pixels = pixels[..., 0] if pixels.shape[2] < 3 else pixels[..., :3]
        if pixels.dtype.kind == "f":
            low, high = self._float_range
            pixels = (np.nan_to_num(pixels).clip(low, high) - low) * (255 / (high - low))
        elif pixels.dtype == np.bool_:
            pixels = pixels * 255
        return Image.fromarray(pixels.astype(np.uint8, copy=False))

    @cached_property
    def _float_range(self) -> tuple[int, int]:
        """Returns the values of black and white in a picture of floats, judged by the first, middle and last frame."""
        low = high = 0.0
        for step in {0, self._length // 2, self._length - 1}:
            with suppress(DatasetError):
                pixels = np.nan_to_num(self[step], posinf=0, neginf=0)
                low, high = min(low, pixels.min()), max(high, pixels.max())
        return (0, 255) if high > LARGEST_NORMALISED else (-1, 1) if low < -0.25 else (0, 1)

    @property
    def first_step(self) -> int:
        """Before this step the camera's channel had sent nothing, which is not a fault."""
        return 0

    @property
    def logging_delay(self) -> float:
        """Returns how many seconds after their stamps its pictures were logged, beyond the promptest channel's delay.

        It is zero unless they are paired by those stamps.
        """
        return 0

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, step: int) -> Array:
        step = checked_step(step, self._length)
        if self.kind is PictureKind.DEPTH:
            self.info()  # settles whether it really is
        pixels = self._pixels(step)
        if self.kind is PictureKind.DEPTH and pixels.shape[2:] == (1,):
            pixels = pixels[..., 0]
        return self._convert(pixels) if self._convert else pixels

    def __iter__(self) -> Iterator[Array]:
        return (self[step] for step in range(self._length))

    def __repr__(self) -> str:
        return f"Camera({self.kind}, {self._length} steps)"


class PickedCamera(Camera):
    """Another camera's frames, on other steps."""

    def __init__(self, camera: Camera, rows: Array) -> None:
        super().__init__(len(rows))
        self._camera, self._rows = camera, rows
        self.kind, self.unit = camera.kind, camera.unit

    def _row(self, step: int) -> int:
        if (row := int(self._rows[checked_step(step, len(self))])) < 0:
            raise DatasetError("The camera", f"it has no frame for step {step}", "Check the recording.")
        return row

    @property
    def first_step(self) -> int:
        return int((self._rows >= 0).argmax())

    def has_frames(self) -> Array:
        return np.asarray((self._rows >= 0) & self._camera.has_frames()[self._rows])

    def stored(self, step: int) -> bytes | None:
        return self._camera.stored(self._row(step))

    def picture(self, step: int, height: int | None = None) -> Image.Image:
        return self._camera.picture(self._row(step), height)

    def _pixels(self, step: int) -> Array:
        return self._camera[self._row(step)]

    def _inspect(self) -> CameraInfo:
        info = self._camera.info()
        self.kind, self.unit = self._camera.kind, self._camera.unit
        return replace(info, for_browsers=None)


class BrokenCamera(Camera):
    """Keeps a camera's place in its episode, and says why it has no frames."""

    def __init__(self, length: int, error: DatasetError) -> None:
        super().__init__(length)
        kind = RemoteError if isinstance(error, RemoteError) else DatasetError
        self._error = partial(kind, error.file, error.cause, error.remedy, kind=error.kind)

    def _pixels(self, step: int) -> Array:
        raise self._error()

    def _inspect(self) -> CameraInfo:
        raise self._error()
