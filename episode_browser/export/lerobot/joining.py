"""Decides whether the two sides of a cut are joined. Joining them across a motion would teach a policy to leap."""

from itertools import pairwise

import numpy as np

from ...analysis.meaning import POSE_KINDS, RATE_KINDS, Meanings, Motion, is_continuous, motion_signals
from ...analysis.meaning.movement import ASSUMED_FPS
from ...loaders.model import Episode
from .steps import Steps

# These are shares of a dimension's range in the episode. They allow about what the check for pauses does.
DRIFT_A_SECOND, MOST_DRIFT = 0.01, 0.03
NOISE_BANDS = 2  # Over a long rest, noise strays beyond its usual band.


def split_where_moving(episode: Episode, meanings: Meanings, steps: Steps) -> list[Steps]:
    """Returns the steps of each episode to export. Where it is not known that nothing moved, they are split."""
    if steps.unbroken:
        return [steps]
    motion, parts = Motion.of(episode.without_late_starts(), meanings), [[steps.runs[0]]]
    for before, after in pairwise(steps.runs):
        # The steps on both sides count, or a cut that is meant to remove a leap could be joined across it.
        if _stands_still(motion, slice(before[-1], after[0] + 1)):
            parts[-1].append(after)
        else:
            parts.append([after])
    return [Steps(tuple(runs), is_interrupted=runs is not parts[-1]) for runs in parts]


def _stands_still(motion: Motion, steps: slice) -> bool:
    movement, signals = motion.movement, motion_signals(motion.episode).values()
    # A steady value of an unknown kind may be a velocity, and a dimension with a missing value is not in `movement`.
    is_known = any(motion.is_kind(name, *POSE_KINDS, *RATE_KINDS).any() for name in motion.by_column)
    if movement is None or not is_known or any(signal.non_finite() for signal in signals):
        return False
    discrete = [signal.rows[steps] for signal in signals if not is_continuous(signal)]
    if any((rows != rows[0]).any() for rows in discrete):
        return False
    rows = movement.rows[steps]
    seconds = (len(rows) - 1) / (motion.episode.fps or ASSUMED_FPS)
    allowed = np.maximum(DRIFT_A_SECOND * seconds * movement.ranges, NOISE_BANDS * movement.noise)
    return bool((np.ptp(rows, axis=0) <= np.minimum(allowed, MOST_DRIFT * movement.ranges)).all())
