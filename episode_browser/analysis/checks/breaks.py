"""Where a camera's picture does not go on from the frame before: at the start, for a moment, or for good."""

from dataclasses import dataclass, field

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...loaders.readers import Array
from . import thresholds
from .frames import DecodedCamera, changed_share

AROUND = 10  # steps on either side, which tell how much a frame usually changes
FLICKER = 0.003  # of the pixels
MOST_LOOKED_AT = 200  # breaks; each may cost a seek


@dataclass(eq=False)
class Breaks:
    stale: int = 0
    """Frames at the start that do not go with those after them."""
    torn: list[range] = field(default_factory=list)
    cuts: list[int] = field(default_factory=list)


def breaks_in(camera: DecodedCamera) -> Breaks:
    changed, breaks = camera.changed, Breaks()
    if len(changed) < thresholds.FEWEST_STEPS:
        return breaks
    sudden = _sudden_steps(changed)
    waiting = sudden[:MOST_LOOKED_AT]
    while waiting:
        step = waiting.pop(0)
        end = next((each for each in waiting[:AROUND] if _resumes(camera, step, each)), None)
        is_alone = not any(0 < abs(step - each) <= 2 * AROUND and 2 * changed[each] > changed[step] for each in sudden)
        if end is not None or (step == len(changed) - 1 and is_alone and changed[step] >= _apart(camera)):
            breaks.torn.append(range(step, end or len(changed)))
            waiting = [each for each in waiting if each > (end or step)]
        elif step <= thresholds.STALE_STEPS and is_alone:
            breaks.stale = step
        elif is_alone and _is_cut(camera, step):
            breaks.cuts.append(step)
    return breaks


def _sudden_steps(changed: Array) -> list[int]:
    """The upper quartile around a step leaves room for a few more breaks, and for a camera at a lower rate."""
    large = np.flatnonzero(changed >= thresholds.BREAK_SHARE)
    width = min(2 * AROUND + 1, len(changed) - 1)
    windows, sudden = sliding_window_view(changed[1:], width), list[int]()
    for steps in np.array_split(large, len(large) // 4096 + 1):
        around = np.sort(windows[(steps - 1 - AROUND).clip(0, len(windows) - 1)], axis=1)[:, 3 * (width - 1) // 4]
        sudden += steps[changed[steps] >= thresholds.BREAK_OVER_AROUND * (around + FLICKER)].tolist()
    return sudden[: 2 * MOST_LOOKED_AT]


def _resumes(camera: DecodedCamera, start: int, stop: int) -> bool:
    least = min(camera.changed[start], camera.changed[stop])
    is_brief = stop - start <= AROUND and least >= 2 * thresholds.BREAK_SHARE
    return bool(is_brief and changed_share(camera.colour(start - 1), camera.colour(stop)) <= least / 2)


def _apart(camera: DecodedCamera) -> float:
    """How much two unrelated moments of this episode differ, at the least."""
    frames = np.array(camera.sample)
    return float(np.quantile(changed_share(frames, np.roll(frames, len(frames) // 4, axis=0)), 0.25))


def _is_cut(camera: DecodedCamera, step: int) -> bool:
    """Not a few lost frames, and not a change of the light or the exposure."""
    before, after = camera.colour(step - 1), camera.colour(step)
    gains = (1 + after.mean(axis=(1, 2), keepdims=True)) / (1 + before.mean(axis=(1, 2), keepdims=True))
    size = min(camera.changed[step], changed_share((before * gains).clip(0, 255).astype(np.uint8), after))
    around = np.delete(camera.changed[max(step - 3, 1) : step + 4], min(3, step - 1)).max()
    is_from_rest = size >= max(thresholds.CUT_AT_REST * (around + FLICKER), thresholds.BREAK_SHARE)
    is_far = size >= max(thresholds.CUT_OF_APART * _apart(camera), 2 * around, camera.changed[step] / 3)
    return bool(is_from_rest or is_far)
