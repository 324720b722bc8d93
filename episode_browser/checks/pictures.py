"""What only decoding every frame shows."""

from collections.abc import Iterator

import numpy as np

from ..loaders import Array, Camera, DatasetError, EditedError, Episode, PictureKind, RemoteError, malformed_as_error
from . import thresholds as limit
from .catalogue import Hit
from .motion import runs, steps_of

HEIGHT = 48  # shrinking averages away the noise of sensors and codecs
STEPS_AFTER = 4


def frame_hits(episode: Episode, name: str, motion: tuple[Array, Array, Array] | None) -> Iterator[Hit]:
    camera = episode.cameras[name]
    brightest, change, is_held, failures = _look_through(camera)
    if failures:
        step, error = next(iter(failures.items()))
        yield Hit(error.kind, f"{np.isnan(brightest).sum():,} of its frames cannot be decoded. {error}", name, step)
    if camera.kind is not PictureKind.COLOUR or camera.is_placeholder:
        return
    is_black = brightest <= limit.BLACK_LEVEL
    black = max(runs(is_black), key=len, default=range(0))
    # Games go black between lives, and have no rate.
    if len(black) >= min(steps_of(episode, limit.BLACK_S) if episode.fps else np.inf, len(episode) / 2):
        extent = "throughout" if len(black) == len(episode) else f"from step {black[0]} to {black[-1]}"
        yield Hit("black-camera", f"{name} is black {extent}.", name, black.start)
    for held in runs(is_held & ~is_black) if motion else ():
        frozen = range(held.start - 1, held.stop)
        if motion and len(frozen) >= steps_of(episode, limit.FROZEN_S) and _is_frozen(frozen, change, motion):
            message = f"{name} shows one picture from step {frozen[0]} to {frozen[-1]}, while the robot moves."
            yield Hit("frozen-camera", message, name, frozen.start)
            return


def _look_through(camera: Camera) -> tuple[Array, Array, Array, dict[int, DatasetError]]:
    """For each step: its brightest pixel, the mean change from the last, and whether it still is the same picture."""
    brightest, change = np.full((2, len(camera)), np.nan)
    is_held, failures = np.zeros(len(camera), bool), dict[int, DatasetError]()
    last = anchor = np.empty(0, np.int16)
    for step in range(len(camera)):
        try:
            with malformed_as_error("This camera", f"the frame of step {step}"):
                if camera.kind is not PictureKind.COLOUR:
                    brightest[step] = camera[step].size  # only whether it decodes
                    continue
                pixels = np.asarray(camera.picture(step, HEIGHT).convert("RGB")).astype(np.int16)
        except (EditedError, RemoteError):
            raise
        except DatasetError as error:
            failures = failures or {step: error}
            last = anchor = np.empty(0, np.int16)
            continue
        brightest[step], grey = pixels.max(), pixels.sum(axis=2) // 3
        if grey.shape == last.shape:
            change[step] = np.abs(grey - last).mean()
            is_held[step] = np.abs(grey - anchor).max() <= limit.FROZEN_LEVEL
        last, anchor = grey, anchor if is_held[step] else grey
    return brightest, change, is_held, failures


def _is_frozen(steps: range, change: Array, motion: tuple[Array, Array, Array]) -> bool:
    """A camera that the robot has left is still too, but its picture resumes gently instead of leaping on."""
    rows, spans, _ = motion
    moved = np.ptp(rows[steps.start : steps.stop], axis=0) / spans
    if np.quantile(moved, 0.75) < limit.FROZEN_MOTION:  # more than a gripper
        return False
    within = np.median(change[steps.start + 1 : steps.stop])
    if steps.stop < len(change):
        after = np.nan_to_num(change[steps.stop + 1 : steps.stop + 1 + STEPS_AFTER])
        return bool(change[steps.stop] > 2 * max(np.median(after) if len(after) else 0, within, 0.25))
    before = np.nan_to_num(change[max(steps.start - STEPS_AFTER, 0) + 1 : steps.start + 1])
    return bool(not len(before) or np.median(before) > 4 * max(within, 0.05))
