"""Finds where a camera's picture does not follow from the frame before: at the start, for a moment, or for good."""

from dataclasses import dataclass, field

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...loaders.readers import Array
from . import thresholds
from .frames import DecodedCamera, changed_share

AROUND = 10  # This many steps on either side tell how much a frame usually changes.
FLICKER = 0.003  # This share of the pixels may change in any frame.
MOST_EXAMINED = 200  # Each break that is examined may cost a seek.
BREAK_SHARE = 0.015  # This share of the pixels clearly changes at a cut or stale frame, and twice that at a torn one.
BREAK_OVER_AROUND = 3  # A break also changes this many times as many pixels as the steps around it.
CUT_OF_UNRELATED = 0.6  # A cut changes this share of what distant moments of the episode differ by.
CUT_AT_REST = 6  # Or it changes this many times as much as any of the three steps on either side.


@dataclass(eq=False)
class Breaks:
    stale: int = 0  # This many frames at the start do not match those after them.
    torn: list[range] = field(default_factory=list)
    cuts: list[int] = field(default_factory=list)


def breaks_in(camera: DecodedCamera) -> Breaks:
    changed, breaks = camera.changed, Breaks()
    if len(changed) < thresholds.FEWEST_STEPS:
        return breaks
    sudden = _sudden_steps(changed)
    waiting = sudden[:MOST_EXAMINED]
    while waiting:
        step = waiting.pop(0)
        end = next((each for each in waiting[:AROUND] if _resumes(camera, step, each)), None)
        is_alone = not any(0 < abs(step - each) <= 2 * AROUND and 2 * changed[each] > changed[step] for each in sudden)
        if end is not None or (step == len(changed) - 1 and is_alone and changed[step] >= _unrelated_change(camera)):
            breaks.torn.append(range(step, end or len(changed)))
            waiting = [each for each in waiting if each > (end or step)]
        elif step <= thresholds.STALE_STEPS and is_alone:
            breaks.stale = step
        elif is_alone and _is_cut(camera, step):
            breaks.cuts.append(step)
    return breaks


def _sudden_steps(changed: Array) -> list[int]:
    """Each step is compared with the upper quartile around it, which allows for other breaks and a slower camera."""
    large = np.flatnonzero(changed >= BREAK_SHARE)
    width = min(2 * AROUND + 1, len(changed) - 1)
    windows, sudden = sliding_window_view(changed[1:], width), list[int]()
    for steps in np.array_split(large, len(large) // 4096 + 1):
        around = np.sort(windows[(steps - 1 - AROUND).clip(0, len(windows) - 1)], axis=1)[:, 3 * (width - 1) // 4]
        sudden += steps[changed[steps] >= BREAK_OVER_AROUND * (around + FLICKER)].tolist()
    return sudden[: 2 * MOST_EXAMINED]


def _resumes(camera: DecodedCamera, start: int, stop: int) -> bool:
    least = min(camera.changed[start], camera.changed[stop])
    is_brief = stop - start <= AROUND and least >= 2 * BREAK_SHARE
    return bool(is_brief and changed_share(camera.colour(start - 1), camera.colour(stop)) <= least / 2)


def _unrelated_change(camera: DecodedCamera) -> float:
    """Returns how much two unrelated moments of this episode differ, at the least."""
    frames = np.array(camera.sample)
    return float(np.quantile(changed_share(frames, np.roll(frames, len(frames) // 4, axis=0)), 0.25))


def _is_cut(camera: DecodedCamera, step: int) -> bool:
    """Tells a cut from a few lost frames, and from a change of the light or the exposure."""
    before, after = camera.colour(step - 1), camera.colour(step)
    gains = (1 + after.mean(axis=(1, 2), keepdims=True)) / (1 + before.mean(axis=(1, 2), keepdims=True))
    size = min(camera.changed[step], changed_share((before * gains).clip(0, 255).astype(np.uint8), after))
    around = np.delete(camera.changed[max(step - 3, 1) : step + 4], min(3, step - 1)).max()
    is_from_rest = size >= max(CUT_AT_REST * (around + FLICKER), BREAK_SHARE)
    is_far = size >= max(CUT_OF_UNRELATED * _unrelated_change(camera), 2 * around, camera.changed[step] / 3)
    return bool(is_from_rest or is_far)
