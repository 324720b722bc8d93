"""Decodes every frame of an episode once, for the checks that look at pictures.

Only a few numbers are kept of each step. Frames are held a block at a time, and decoded again if a check goes far back.
"""

import numpy as np
from cachetools import LRUCache
from PIL import Image

from ...loaders.errors import DatasetError, UnavailableError, malformed_as_error
from ...loaders.readers import Array, Camera, PictureKind
from ..pictures import Sampler
from .episode_data import EpisodeData, declared_for
from .sampling import samplers

SIZE = (64, 48)  # Shrinking averages away most of the noise of sensors and codecs.
BRIGHTEST_BLACK = 32  # Limited-range video puts black at 16 of 255, and a capped lens at full gain is brighter still.
BLACK_NOISE = 12  # No channel of a black pixel exceeds its frame's black by more.
CLEAR_CHANGE = 24  # A pixel has clearly changed if a channel differs by more.
BLOCK, BLOCKS_HELD = 64, 16
SAMPLED_FRAMES = 32
FRAMES_FOR_COLOURS, PIXELS_FOR_COLOURS = 8, (41, 31)


class DecodedCamera:
    """Its arrays have a value for each step. A change is measured from the frame before."""

    def __init__(self, camera: Camera, sampler: Sampler | None, *, keeps_pixels: bool) -> None:
        self._camera, self._sampler, steps = camera, sampler, len(camera)
        self._blocks = LRUCache[int, tuple[Array, Array]](BLOCKS_HELD)
        self.shows_the_scene = camera.kind is PictureKind.COLOUR
        """It is False for depth and masks, whose pixels are not examined."""
        self.first_failure: tuple[int, DatasetError] | None = None
        self.lit = np.zeros(steps, np.float32)
        """The share of the pixels that are not black; NaN where the frame cannot be decoded."""
        self.peaks, self.changes, self.changed = np.zeros((3, steps), np.float32)
        """The largest and the mean change of a grey level, and the share of the pixels that clearly change."""
        self.sample: list[Array] = []  # These frames come from all over the episode.
        self.pixels: dict[int, Array] = {}
        """For a few steps: some pixels from 0 to 1, one to a row. Averaging them would hide fine detail."""
        picked = FRAMES_FOR_COLOURS if keeps_pixels and self.shows_the_scene else 0
        self._steps_for_pixels = set(np.linspace(0, steps - 1, picked).round().astype(int).tolist())
        for start in range(0, steps, BLOCK):
            self._summarise(start)

    def _summarise(self, start: int) -> None:
        colours, greys = self._block(start // BLOCK)
        if not self.shows_the_scene:
            return
        steps, stride = slice(start, start + len(greys)), -(-len(self._camera) // SAMPLED_FRAMES)
        self.lit[steps] += lit_share(colours)
        self.sample += list(colours[-start % stride :: stride].copy())
        before = max(start - 1, 0)
        grey_changes = difference(greys, np.concatenate([self.grey(before)[None], greys[:-1]])).reshape(len(greys), -1)
        self.peaks[steps], self.changes[steps] = grey_changes.max(axis=1), grey_changes.mean(axis=1, dtype=np.float32)
        self.changed[steps] = changed_share(colours, np.concatenate([self.colour(before)[None], colours[:-1]]))

    def colour(self, step: int) -> Array:
        """Returns the shrunk frame, with the channels first."""
        return np.asarray(self._block(step // BLOCK)[0][step % BLOCK])

    def grey(self, step: int) -> Array:
        return np.asarray(self._block(step // BLOCK)[1][step % BLOCK])

    def _block(self, number: int) -> tuple[Array, Array]:
        if number not in self._blocks:
            steps = range(number * BLOCK, min((number + 1) * BLOCK, len(self._camera)))
            strip = Image.new("RGB", (SIZE[0], SIZE[1] * len(steps)))
            for place, step in enumerate(steps):
                if picture := self._decode(step):
                    strip.paste(picture, (0, SIZE[1] * place))
            shape = len(steps), SIZE[1], SIZE[0]
            *colours, greys = (np.asarray(band).reshape(shape) for band in (*strip.split(), strip.convert("L")))
            self._blocks[number] = np.stack(colours, axis=1), greys
        return self._blocks[number]

    def _decode(self, step: int) -> Image.Image | None:
        try:
            with malformed_as_error("This camera", f"the frame of step {step}"):
                if step in self._steps_for_pixels and step not in self.pixels:
                    picked = self._camera.picture(step).resize(PIXELS_FOR_COLOURS, Image.Resampling.NEAREST)
                    self.pixels[step] = np.asarray(picked.convert("RGB")).reshape(-1, 3) / 255
                if self._sampler:
                    self._sampler.offer(step)
                if self._camera.kind is PictureKind.COLOUR:
                    return shrunk_picture(self._camera, step)
                self._camera[step]  # This only tests that it decodes.
        except UnavailableError:
            raise
        except DatasetError as error:
            if step >= self._camera.first_step:
                self.first_failure = self.first_failure or (step, error.with_traceback(None))
            self.lit[step] = np.nan
        return None


def shrunk_picture(camera: Camera, step: int) -> Image.Image:
    return camera.picture(step, SIZE[1]).convert("RGB").resize(SIZE, Image.Resampling.BOX)


def difference(one: Array, other: Array) -> Array:
    return np.asarray(np.maximum(one, other) - np.minimum(one, other))


def _shares(is_counted: Array) -> Array:
    return np.asarray(is_counted.sum(axis=(-2, -1), dtype=np.uint16) / (SIZE[0] * SIZE[1]))


def lit_share(colours: Array) -> Array:
    """Returns the share of each frame's pixels that are not black. In a dim scene, some stand out from the rest."""
    brightest = colours.max(axis=-3)
    black = brightest[..., ::4, ::4].mean(axis=(-2, -1), keepdims=True).clip(max=BRIGHTEST_BLACK)
    return _shares(brightest > black.astype(np.uint8) + BLACK_NOISE)


def changed_share(one: Array, other: Array) -> Array:
    return _shares(difference(one, other).max(axis=-3) > CLEAR_CHANGE)


def decoded_cameras(data: EpisodeData) -> dict[str, DecodedCamera]:
    """Returns nothing unless the frames are asked for."""
    working = [name for name, info in data.cameras.items() if data.with_frames and not isinstance(info, DatasetError)]
    # Picking pixels takes frames at their full size, and only serves to check declared statistics.
    keeps_pixels = bool(working and (data.declared or declared_for(data.dataset, None)))
    cameras, sampling = data.episode.cameras, data.once(samplers)
    return {name: DecodedCamera(cameras[name], sampling.get(name), keeps_pixels=keeps_pixels) for name in working}
