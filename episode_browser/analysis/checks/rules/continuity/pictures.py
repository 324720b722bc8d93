"""Finds where a camera's picture does not follow from the frame before, for a moment or for good."""

from dataclasses import dataclass, field

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .....loaders.readers import Array
from ... import thresholds
from ...episode_data import EpisodeData
from ...frames import CLEAR_CHANGE, DecodedCamera, changed_share
from ..cameras import filming_cameras
from .agreement import Break, is_much_less, is_near_any

AROUND = 10  # This many steps on either side tell how much a frame usually changes. A tear is no longer.
MOST_EXAMINED = 200  # Each break that is examined may cost a seek.
BREAK_SHARE = 0.015  # At least this share of the pixels clearly changes at a break.
BREAK_OVER_AROUND = 3  # That is also this many times as many as in the steps around it.
BOTH_WAYS = 0.15  # Where things have moved, this share of the changed pixels gets brighter, and as many get darker.


@dataclass(eq=False)
class Breaks:
    sudden: list[int] = field(default_factory=list)  # The picture changes far more than in most steps nearby.
    cuts: list[int] = field(default_factory=list)  # At these of the sudden steps, another scene follows.
    torn: list[range] = field(default_factory=list)  # The picture goes on afterwards, so these are not sudden.


def camera_breaks(data: EpisodeData) -> dict[str, Breaks]:
    return {name: _breaks_in(camera) for name, camera in filming_cameras(data).items()}


def scene_cuts(data: EpisodeData) -> list[Break]:
    """Returns the steps at which one camera cuts to another scene, and every other changes suddenly too."""
    cameras = data.once(camera_breaks)
    return [
        Break(step, name, f"The picture of {name} cuts to another scene")
        for name, own in cameras.items()
        for step in own.cuts
        if all(is_near_any(step, breaks.sudden) for breaks in cameras.values())
    ]


def _breaks_in(camera: DecodedCamera) -> Breaks:
    changed, breaks = camera.changed, Breaks()
    waiting = _sudden_steps(changed) if len(changed) >= thresholds.FEWEST_STEPS else []
    while waiting:
        step = waiting.pop(0)
        if end := next((each for each in waiting[:AROUND] if _resumes(camera, step, each)), None):
            if _is_torn(camera, step):
                breaks.torn.append(range(step, end))
            waiting = [each for each in waiting if each > end]
            continue
        breaks.sudden.append(step)
        if _is_cut(camera, step):
            breaks.cuts.append(step)
    return breaks


def _sudden_steps(changed: Array) -> list[int]:
    """Each step is compared with the upper quartile around it, which allows for other breaks."""
    large = np.flatnonzero(changed >= BREAK_SHARE)
    width = min(2 * AROUND + 1, len(changed) - 1)
    windows, sudden = sliding_window_view(changed[1:], width), list[int]()
    for steps in np.array_split(large, len(large) // 4096 + 1):
        around = np.sort(windows[(steps - 1 - AROUND).clip(0, len(windows) - 1)], axis=1)[:, 3 * (width - 1) // 4]
        sudden += steps[changed[steps] >= BREAK_OVER_AROUND * around].tolist()
    return sudden[:MOST_EXAMINED]


def _resumes(camera: DecodedCamera, start: int, stop: int) -> bool:
    """Tells whether the picture soon goes on from where it was."""
    least = min(camera.changed[start], camera.changed[stop])
    return stop - start <= AROUND and bool(changed_share(camera.colour(start - 1), camera.colour(stop)) <= least / 2)


def _is_torn(camera: DecodedCamera, step: int) -> bool:
    """A camera that wobbles or a lamp that blinks is no tear, but a frame that is mostly blank is."""
    size = float(camera.changed[step])
    return size > 0.5 or (_have_things_moved(camera, step) and not is_much_less(size, _unrelated_change(camera)))


def _is_cut(camera: DecodedCamera, step: int) -> bool:
    """A gripper that closes in view, or a few lost frames, change less than a cut and do not lead back to the start."""
    changed, reach = camera.changed, 2 * AROUND
    # A slow camera makes more such steps nearby.
    nearby = np.concatenate([changed[max(step - reach, 0) : step], changed[step + 1 : step + reach + 1]])
    if changed[step] < BREAK_OVER_AROUND * nearby.max() or not _have_things_moved(camera, step):
        return False
    before, after = (float(changed_share(camera.colour(0), camera.colour(each))) for each in (step - 1, step))
    return is_much_less(after, before) or bool(changed[step] >= _unrelated_change(camera))


def _unrelated_change(camera: DecodedCamera) -> float:
    """Returns the share of the pixels in which two unrelated moments of this episode differ."""
    frames = np.array(camera.sample)
    return float(np.median(changed_share(frames, np.roll(frames, len(frames) // 4, axis=0))))


def _have_things_moved(camera: DecodedCamera, step: int) -> bool:
    """A lamp or the exposure makes pixels only brighter, or only darker."""
    change = camera.grey(step).astype(np.int16) - camera.grey(step - 1)
    brighter, darker = np.count_nonzero(change > CLEAR_CHANGE), np.count_nonzero(change < -CLEAR_CHANGE)
    return bool(min(brighter, darker) > BOTH_WAYS * (brighter + darker))
