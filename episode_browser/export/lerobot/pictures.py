"""A camera's frames as the export holds them: flipped, with colours exchanged, and scaled without distortion."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from ...loaders.readers import Array, Camera, CameraInfo
from .layout import Feature

Size = tuple[int, int]
"""A width and a height."""

BLACK_YUV = (16, 128, 128)
TRANSPOSITIONS = {
    "vertical": Image.Transpose.FLIP_TOP_BOTTOM,
    "horizontal": Image.Transpose.FLIP_LEFT_RIGHT,
    "both": Image.Transpose.ROTATE_180,
}
FLIPPED_AXES = {"vertical": (0,), "horizontal": (1,), "both": (0, 1)}


class Placement(NamedTuple):
    """A picture is scaled to `size`, and laid on black at `corner`. A negative corner crops it."""

    size: Size
    corner: Size


def placement(own: Size, feature: Feature) -> Placement:
    wanted = feature.size
    scale = (max if feature.fit == "crop" else min)(wanted[0] / own[0], wanted[1] / own[1])
    # Video of even sides stores its colours for pairs of rows and columns, and a pair must not be parted.
    grain = 2 if feature.kind == "video" and not (wanted[0] % 2 or wanted[1] % 2) else 1
    width, height = (max(round(side * scale / grain), 1) * grain for side in own)
    left, top = ((whole - side) // (2 * grain) * grain for whole, side in zip(wanted, (width, height), strict=True))
    return Placement((width, height), (left, top))


def exported_camera(camera: Camera, feature: Feature) -> Camera:
    """Returns the camera itself if nothing changes its pictures, so that its files or packets can be copied."""
    is_resized = feature.fit and (camera.info().width, camera.info().height) != feature.size
    return ReshapedCamera(camera, feature) if is_resized or feature.flip or feature.swaps_red_blue else camera


class ReshapedCamera(Camera):
    def __init__(self, camera: Camera, feature: Feature) -> None:
        super().__init__(len(camera))
        self._camera, self._feature = camera, feature

    def _inspect(self) -> CameraInfo:
        return replace(self._camera.info(), width=self._feature.size[0], height=self._feature.size[1])

    def _pixels(self, step: int) -> Array:
        feature, picture = self._feature, self._camera.picture(step)
        picture = picture if picture.mode == "L" else picture.convert("RGB")
        if feature.fit:
            size, corner = placement(picture.size, feature)
            picture = picture.resize(size, Image.Resampling.BILINEAR)
        if feature.flip:
            picture = picture.transpose(TRANSPOSITIONS[feature.flip])
        if feature.swaps_red_blue and picture.mode == "RGB":
            picture = Image.merge("RGB", picture.split()[::-1])
        if feature.fit:
            canvas = Image.new(picture.mode, feature.size)
            canvas.paste(picture, corner)
            picture = canvas
        return np.asarray(picture)

    def yuv_planes(self, step: int, size: Size) -> list[Array] | None:
        feature, info = self._feature, self._camera.info()
        scaled, (left, top) = placement((info.width, info.height), feature)
        planes = None if feature.swaps_red_blue else self._camera.yuv_planes(step, scaled)
        if planes is None:
            return None
        placed = []
        for plane, black, shrink in zip(planes, BLACK_YUV, (1, 2, 2), strict=True):
            canvas = np.full((size[1] // shrink, size[0] // shrink), black, np.uint8)
            flipped = np.flip(plane, FLIPPED_AXES[feature.flip]) if feature.flip else plane
            _paste(canvas, flipped, left // shrink, top // shrink)
            placed.append(canvas)
        return placed


def _paste(canvas: Array, plane: Array, left: int, top: int) -> None:
    inside = plane[max(-top, 0) :, max(-left, 0) :][: canvas.shape[0], : canvas.shape[1]]
    canvas[max(top, 0) :, max(left, 0) :][: inside.shape[0], : inside.shape[1]] = inside
