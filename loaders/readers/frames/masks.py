"""Segmentation masks: ids to the API, colours to the eye."""

from collections.abc import Mapping

import numpy as np
from PIL import Image

from ...errors import DatasetError
from ..steps import Array, LazySteps
from .camera import Camera, CameraInfo, PictureKind, shrunk
from .stills import ArrayCamera

Colour = tuple[int, int, int]

BACKGROUND: Colour = (24, 28, 34)
# Okabe and Ito's colours for colour-blind readers, then Paul Tol's.
OBJECT_COLOURS: list[Colour] = [
    *[(230, 159, 0), (86, 180, 233), (0, 158, 115), (240, 228, 66), (204, 121, 167), (0, 114, 178), (213, 94, 0)],
    *[(153, 221, 255), (187, 204, 51), (255, 170, 187), (170, 68, 153), (68, 187, 153), (238, 136, 102)],
]
OVERLAY_STRENGTH = 0.65


def coloured_mask(mask: Array) -> Array:
    """Colours a mask that belongs to no camera. The id that fills the most is taken for the background."""
    ids, places, counts = np.unique(mask, return_inverse=True, return_counts=True)
    palette = np.array([OBJECT_COLOURS[mask_id % len(OBJECT_COLOURS)] for mask_id in ids.tolist()], np.uint8)
    palette[counts.argmax()] = BACKGROUND
    return np.asarray(palette[places.reshape(mask.shape[:2])])


class MaskCamera(Camera):
    """`colours` gives the ids that mean something; without it every id but 0 has a colour."""

    def __init__(self, ids: Camera, colours: Mapping[int, Colour] | None = None) -> None:
        super().__init__(len(ids))
        self.kind, self._ids, self._colours = PictureKind.MASK, ids, colours

    def colour_of(self, mask_id: int) -> Colour:
        if self._colours is not None:
            return self._colours.get(mask_id, BACKGROUND)
        return OBJECT_COLOURS[(mask_id - 1) % len(OBJECT_COLOURS)] if mask_id else BACKGROUND

    def picture(self, step: int, height: int | None = None) -> Image.Image:
        mask = self[step]
        ids, places = np.unique(mask, return_inverse=True)
        palette = np.array([self.colour_of(mask_id) for mask_id in ids.tolist()], np.uint8)
        return shrunk(Image.fromarray(palette[places.reshape(mask.shape[:2])]), height, Image.Resampling.NEAREST)

    def offer_over(self, name: str, view: Camera) -> None:
        """Adds a variant that lays the colours over the view that they segment."""
        twin = MaskCamera(self._ids, self._colours)  # `self` would tie a cycle, which keeps the frames in memory

        def blended(step: int) -> Array:
            colours, scene = np.asarray(twin.picture(step)), np.asarray(view.picture(step).convert("RGB"))
            if colours.shape != scene.shape:
                raise DatasetError(name, f"its size at step {step} is not the mask's", "View the mask alone.")
            # Only the scene's brightness shows through, or the mix would no longer match the legend.
            tinted = OVERLAY_STRENGTH * colours + (1 - OVERLAY_STRENGTH) * scene.mean(axis=2, keepdims=True)
            return np.where((colours != BACKGROUND).any(axis=2, keepdims=True), tinted, scene).astype(np.uint8)

        self.variants["overlay"] = ArrayCamera(LazySteps(len(self), blended))

    def _pixels(self, step: int) -> Array:
        return self._ids[step]

    def _inspect(self) -> CameraInfo:
        return self._ids.info()
