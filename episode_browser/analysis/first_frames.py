"""Lays the first frames of many episodes over one another, to show where things start.

What most frames have in common is the background. Whatever differs from it in a frame is cut out and drawn on it.
Every frame is an array of height, width and three bytes of colour.
"""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from ..loaders.readers import Array
from .pictures.cells import dilated

CLEAR_DIFFERENCE, FAINT_DIFFERENCE = 32, 24  # A cut-out begins at the first of these levels, and ends at the second.
SHAKE = 0.01  # A camera may be off by this share of the picture's height, and its edges are still not cut out.
MOST_GAIN = 1.6  # Exposure and white balance are evened out up to this factor.
OTHER_VIEW = 0.5  # A frame of which a larger share differs shows something else, and would cover all the others.
LEAST_OPACITY = 0.3  # In the blend, what only one episode has is still this visible.
LOOKUP_ROWS = 75


class Overlay:
    """Its memory does not grow with the number of frames, and their order does not matter."""

    def __init__(self, examples: Sequence[Array]) -> None:
        """The background is the median of those examples that have the most common size."""
        shapes = [frame.shape for frame in examples]
        shape = max(shapes, key=shapes.count)
        self._background = np.median([each for each in examples if each.shape == shape], axis=0).astype(np.float32)
        self._reach = max(round(SHAKE * shape[0]), 1)
        self._darkest = _nearby(np.minimum, self._background, self._reach)
        self._brightest = _nearby(np.maximum, self._background, self._reach)
        self._top, self._sums = np.zeros(shape, np.uint8), np.zeros(shape, np.float32)
        self._top_share, self._top_episode = np.full(shape[:2], np.inf), np.full(shape[:2], -1)
        self._counts = np.zeros(shape[:2], np.int32)
        self.shares: list[float] = []
        """For each frame that was added, this is the share of the picture that was cut out."""

    def add(self, episode: int, frame: Array) -> bool:
        """Returns False, and adds nothing, if the frame has another size or shows another view."""
        if frame.shape != self._background.shape:
            return False
        cut = self._cut_out(frame)
        share = float(cut.mean())
        if share > OTHER_VIEW:
            return False
        self.shares.append(share)
        self._counts += cut
        self._sums[cut] += frame[cut]
        on_top = cut & (share < self._top_share)  # Small cut-outs lie on top, where large ones cannot hide them.
        self._top[on_top], self._top_share[on_top], self._top_episode[on_top] = frame[on_top], share, episode
        return True

    def _cut_out(self, frame: Array) -> Array:
        evened = _exposed_like(frame, self._background)
        is_clear = _in_any_colour(np.maximum(self._darkest - evened, evened - self._brightest) > CLEAR_DIFFERENCE)
        speck = max(self._reach - 2, 1)
        around_things = _nearby(np.maximum, _nearby(np.minimum, is_clear, speck), speck + 2 * self._reach)
        cut = around_things & _in_any_colour(np.abs(evened - self._background) > FAINT_DIFFERENCE)
        return _nearby(np.minimum, _nearby(np.maximum, cut, self._reach), self._reach)  # This closes small holes.

    def stacked(self) -> Image.Image:
        """Returns the cut-outs as they are, one upon another."""
        return _as_picture(np.where(self._counts[..., None] > 0, self._top, self._faded_background()))

    def blended(self) -> Image.Image:
        """Returns the cut-outs' mean colour, which is the stronger the more episodes have something there."""
        counts = self._counts[..., None]
        frequency = np.sqrt(counts / max(counts.max(), 1))
        opacity = np.where(counts > 0, LEAST_OPACITY + (1 - LEAST_OPACITY) * frequency, 0)
        return _as_picture(opacity * self._sums / np.maximum(counts, 1) + (1 - opacity) * self._faded_background())

    def lookup(self) -> tuple[Array, Array]:
        """Returns two coarse grids over the picture: how many episodes have something there, and which lies on top."""
        height, width, _ = self._background.shape
        rows = min(LOOKUP_ROWS, height)
        centres = np.ix_(_centres(height, rows), _centres(width, max(round(rows * width / height), 1)))
        return self._counts[centres], self._top_episode[centres]

    def _faded_background(self) -> Array:
        grey = self._background.mean(axis=2, keepdims=True)
        return np.asarray(0.6 * (0.6 * grey + 0.4 * self._background) + 50)


def changed_share(frame: Array, later: Array) -> float:
    """Returns the share of the picture that differs. It is far larger for a camera that moves with the robot."""
    return float(_in_any_colour(np.abs(_exposed_like(later, frame) - frame) > FAINT_DIFFERENCE / 2).mean())


def _exposed_like(frame: Array, other: Array) -> Array:
    # The offset keeps black pixels, whose ratio is noise, from deciding.
    ratios = (other[::6, ::6] + 8.0) / (frame[::6, ::6] + 8.0)
    return np.asarray(frame * np.median(ratios, axis=(0, 1)).clip(1 / MOST_GAIN, MOST_GAIN).astype(np.float32))


def _in_any_colour(flags: Array) -> Array:
    """It is several times quicker than `any` along so short an axis."""
    return np.asarray(flags[..., 0] | flags[..., 1] | flags[..., 2])


def _nearby(extreme: np.ufunc, values: Array, reach: int) -> Array:
    """Returns for each pixel the minimum or maximum in the square that reaches so far around it."""
    return dilated(values, reach, extreme, axes=(0, 1))


def _centres(pixels: int, cells: int) -> Array:
    return ((np.arange(cells) + 0.5) * pixels / cells).astype(int)


def _as_picture(values: Array) -> Image.Image:
    return Image.fromarray(values.round().astype(np.uint8))
