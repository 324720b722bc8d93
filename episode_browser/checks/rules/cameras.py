"""What only decoding every frame shows."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from PIL import Image

from ..loaders import Array, Camera, DatasetError, Episode, PictureKind, UnavailableError, malformed_as_error
from . import thresholds as limit
from .catalogue import Hit
from .motion import Smooth, runs, steps_of

SIZE = (64, 48)  # shrinking averages away most of the noise of sensors and codecs
NEIGHBOURING_STEPS = 5
UNSEEN_CHANGE = 0.02  # grey levels, on average


def frame_hits(episode: Episode, name: str, motion: Smooth | None) -> Iterator[Hit]:
    camera = episode.cameras[name]
    brightest, greys, failure = _look_through(camera, keep=motion is not None)
    if failure:
        step, error = failure
        yield Hit(error.kind, f"{np.isnan(brightest).sum():,} of its frames cannot be decoded. {error}", name, step)
    if camera.kind is not PictureKind.COLOUR or camera.is_placeholder:
        return
    is_black = brightest <= limit.BLACK_LEVEL
    black = max(runs(is_black), key=len, default=range(0))
    # Games go black between lives, and have no rate.
    if len(black) >= min(steps_of(episode, limit.BLACK_S) if episode.fps else np.inf, len(episode) / 2):
        extent = "throughout" if len(black) == len(episode) else f"from step {black[0]} to {black[-1]}"
        yield Hit("black-camera", f"{name} is black {extent}.", name, black.start)
    elif motion and not failure and (frozen := _frozen(greys, motion, steps_of(episode, limit.FROZEN_S))):
        message = f"{name} shows one picture from step {frozen[0]} to {frozen[-1]}, while the robot moves."
        yield Hit("frozen-camera", message, name, frozen.start)


def _look_through(camera: Camera, *, keep: bool) -> tuple[Array, list[Array], tuple[int, DatasetError] | None]:
    """Each step's brightest pixel, NaN if it fails; small grey copies if they are to be kept; and the first failure."""
    brightest, greys, failure = np.full(len(camera), np.nan), [], None
    for step in range(len(camera)):
        try:
            with malformed_as_error("This camera", f"the frame of step {step}"):
                if camera.kind is not PictureKind.COLOUR:
                    brightest[step] = camera[step].size  # only whether it decodes
                    continue
                picture = camera.picture(step, SIZE[1]).convert("RGB").resize(SIZE, Image.Resampling.BOX)
        except UnavailableError:
            raise
        except DatasetError as error:
            failure = failure or (step, error)
            continue
        brightest[step] = np.asarray(picture).max()
        greys += [np.asarray(picture.convert("L"))] * keep
    return brightest, greys, failure


def _difference(one: Array, other: Array) -> Array:
    return np.asarray(np.maximum(one, other) - np.minimum(one, other))


def _frozen(greys: list[Array], motion: Smooth, fewest: int) -> range | None:
    """A picture also rests when the robot leaves the view, but then it resumes gently instead of leaping on.

    Keyframes make even a frozen picture flicker, so no two frames are expected to be equal.
    """
    rows, spans, _ = motion
    differences = (_difference(*pair) for pair in pairwise(greys))
    peaks, changes = np.array([(0, 0), *((each.max(), each.mean()) for each in differences)], float).T
    for stop in [*np.flatnonzero(peaks > limit.FROZEN_LEVEL).tolist(), len(greys)]:
        after = changes[stop + 1 : stop + NEIGHBOURING_STEPS]
        if stop < len(greys) and (not len(after) or changes[stop] < limit.FROZEN_LEAP * np.quantile(after, 0.75)):
            continue
        held = _held_until(greys, changes, stop, min(limit.FROZEN_LEVEL, peaks[stop] / 2 if stop < len(greys) else 255))
        if len(held) < fewest:
            continue
        moved = np.ptp(rows[held.start : held.stop], axis=0) / spans
        # Where it never resumes, only much motion over a long time can tell.
        is_long = (
            len(held) >= limit.FROZEN_END_SHARE * len(greys) and np.quantile(moved, 0.75) >= limit.FROZEN_END_MOTION
        )
        if is_long if stop == len(greys) else moved.max() >= limit.FROZEN_MOTION:
            return held
    return None


def _held_until(greys: list[Array], changes: Array, stop: int, tolerance: float) -> range:
    """The steps before `stop` that show its last picture, without the slow motion that may have led up to it."""
    start = stop - 1
    while start and _difference(greys[start - 1], greys[stop - 1]).max() <= tolerance:
        start -= 1
    if stop - start < NEIGHBOURING_STEPS:
        return range(start, stop)
    flicker = 2 * np.median(changes[max(start + 1, stop - 4 * NEIGHBOURING_STEPS) : stop]) + UNSEEN_CHANGE
    while start + 2 < stop and np.median(changes[start + 1 : min(start + 1 + NEIGHBOURING_STEPS, stop)]) > flicker:
        start += 1
    return range(start, stop)
