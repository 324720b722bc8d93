"""Takes about one small picture a second from a camera. This is all that is stored of an episode's pictures."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ...loaders.errors import DatasetError, UnavailableError, malformed_as_error
from ...loaders.readers import Array, Camera
from .cells import COLUMNS, ROWS, gain_towards, signed

FEWEST_SAMPLES, MOST_SAMPLES, MOST_EVENTS = 6, 32, 4
SHARPNESS_SIZE, SHARPNESS_SAMPLES = (160, 120), 6
JPEG_TABLES = [[3] * 64] * 2  # Every cell then keeps its colour to about one level in 255.
BLANK_LEVELS = 4  # A camera shows nothing if no two cells of any picture differ by more.
STILL_LEVELS = 2  # A picture stands still if no cell changes by more.
CLEAR_MOVE = 0.3  # A joint that covers this share of its range in the episode must show in a camera that sees the arm.


@dataclass(frozen=True, eq=False)
class CameraSamples:
    steps: Array
    strip: Array
    """The bytes of a JPEG file. From the top down it has the cells of each step, and then their median."""
    sharpness: float
    still: int | None
    """From this sample to the next, the picture stands still although the arm moves."""

    def cells(self) -> tuple[Array, Array]:
        """Returns the steps' pictures, and their median, which shows the scene without what moves through it."""
        with Image.open(io.BytesIO(self.strip.tobytes()), formats=["JPEG"]) as strip:
            strip.draft("YCbCr", strip.size)
            cells = signed(_as_cells(strip))
        return cells[:-1], cells[-1]


def steps_to_sample(camera: Camera, interval: int, events: Sequence[int] = (), offset: float = 0) -> list[int]:
    """Returns the two ends, a few `events`, and a step in every `interval`. Keyframes are preferred, as they are cheap.

    The interval is stretched or shortened where it would give too many or too few. The steps come earlier by the
    share `offset` of it.
    """
    shown = np.flatnonzero(camera.has_frames())
    if not len(shown):
        return []
    first, last = int(shown[0]), int(shown[-1])
    interval = max(min(interval, (last - first) // (FEWEST_SAMPLES - 1)), -(-(last - first) // (MOST_SAMPLES - 1)), 1)
    steps = {first, last}
    for wanted in (*range(first + interval - int(offset * interval), last, interval), *events[:MOST_EVENTS]):
        keyframe = camera.keyframe_near(wanted)
        step = keyframe if abs(keyframe - wanted) <= interval // 2 else wanted
        if all(abs(step - taken) > interval // 3 for taken in steps):
            steps.add(step)
    return list(np.intersect1d(list(steps), shown).tolist())


class Sampler:
    """Whoever decodes the camera's frames anyway offers each step, so that none is decoded twice."""

    def __init__(self, camera: Camera, steps: list[int], arm: Array | None) -> None:
        """`arm` has the joints at each step as shares of their ranges."""
        self._camera, self._steps, self._arm = camera, steps, arm
        self._for_sharpness = self._steps[:: -(-len(self._steps) // SHARPNESS_SAMPLES) or 1]
        self._cells: dict[int, Array] = {}
        self._sharpness: list[float] = []

    def offer(self, step: int) -> None:
        """Raises DatasetError if the step is wanted and cannot be decoded."""
        if step in self._steps and step not in self._cells:
            picture = self._camera.picture(step, SHARPNESS_SIZE[1])
            self._cells[step] = _cells_of(picture)
            if step in self._for_sharpness:
                self._sharpness.append(_sharpness(picture))

    def samples(self) -> CameraSamples | None:
        """Returns None if it is blank, or if a frame cannot be decoded: what was left would pass for all of it."""
        try:
            with malformed_as_error("This camera", "a frame"):
                for step in self._steps:
                    self.offer(step)
        except UnavailableError:
            raise
        except DatasetError:  # A scan of the frames reports it.
            return None
        if not self._steps:
            return None
        stored = np.array([self._cells[step] for step in self._steps])
        if np.ptp(stored, axis=(2, 3)).max() <= BLANK_LEVELS:
            return None
        sharpness = float(np.quantile(self._sharpness, 0.75))  # A wrist camera is out of focus whenever it is close up.
        return CameraSamples(np.array(self._steps, np.int32), _strip(stored), sharpness, self._still(stored))

    def _still(self, stored: Array) -> int | None:
        if self._arm is None or len(stored) < 2:
            return None
        changes = np.abs(np.diff(stored.astype(np.int16), axis=0)).max(axis=(1, 2, 3))
        moves = np.abs(np.diff(self._arm[self._steps], axis=0)).max(axis=1)
        is_still = (changes <= STILL_LEVELS) & (moves >= CLEAR_MOVE)
        return int(is_still.argmax()) if is_still.any() else None


def cells_at(camera: Camera, step: int) -> Array:
    """Returns any step's picture as a sample of it would be taken. Raises DatasetError."""
    with malformed_as_error("This camera", f"the frame of step {step}"):
        return _cells_of(camera.picture(step, SHARPNESS_SIZE[1]))


def _cells_of(picture: Image.Image) -> Array:
    cells = picture.resize((COLUMNS, ROWS), Image.Resampling.BOX).convert("RGB").convert("YCbCr")
    return np.asarray(_as_cells(cells)[0])


def _as_cells(strip: Image.Image) -> Array:
    return np.ascontiguousarray(np.asarray(strip).reshape(-1, ROWS, COLUMNS, 3).transpose(0, 3, 1, 2))


def _strip(stored: Array) -> Array:
    """Evens out the exposure within the episode, as a camera that sets its own changes it when the arm comes near."""
    grey = np.array([0, 128, 128], np.float32)[:, None, None]
    cells = stored - grey
    cells *= gain_towards(_median(cells), cells)
    evened = (np.concatenate([cells, _median(cells)[None]]) + grey).round().clip(0, 255).astype(np.uint8)
    strip = Image.frombytes("YCbCr", (COLUMNS, ROWS * len(evened)), evened.transpose(0, 2, 3, 1).tobytes())
    strip.save(file := io.BytesIO(), "JPEG", qtables=JPEG_TABLES, subsampling=0)
    return np.frombuffer(file.getvalue(), np.uint8)


def _median(cells: Array) -> Array:
    return np.asarray(np.sort(cells, axis=0)[len(cells) // 2])  # This is several times faster than np.median.


def _sharpness(picture: Image.Image) -> float:
    """Returns the finest detail relative to that of twice its size, which depends little on what is in view."""
    fine = picture.convert("L").resize(SHARPNESS_SIZE, Image.Resampling.BOX)
    return _detail(fine) / (_detail(fine.reduce(2)) + 0.5)


def _detail(picture: Image.Image) -> float:
    grey = np.asarray(picture, np.int16)
    detail = 4 * grey[1:-1, 1:-1] - grey[:-2, 1:-1] - grey[2:, 1:-1] - grey[1:-1, :-2] - grey[1:-1, 2:]
    return float(np.linalg.norm(detail.astype(np.float32)) / np.sqrt(detail.size))
