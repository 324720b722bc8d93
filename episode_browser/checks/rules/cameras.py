"""What only decoding every frame shows."""

from itertools import pairwise

import numpy as np

from ...loaders import Array, Episode
from ..check import EpisodeCheck
from ..episode_data import EpisodeData
from ..finding import Finding
from ..frames import DecodedCamera, decoded_cameras
from ..motion import Movement, runs, steps_of

NEIGHBOURING_STEPS = 5
UNSEEN_CHANGE = 0.02  # grey levels, on average


class BlackCamera(EpisodeCheck):
    name = "black-camera"
    title = "Black camera"
    severity = "warning"
    reason = "The policy has to act blind."
    remedy = "Drop the episode, or train without that camera."
    needs = "cameras, and a scan of their frames"
    BLACK_LEVEL = 12
    BLACK_S = 1

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        cameras, findings = data.once(decoded_cameras), []
        for name, camera in cameras.items():
            if black := self.black_steps(data.episode, camera):
                extent = "throughout" if len(black) == len(data.episode) else f"from step {black[0]} to {black[-1]}"
                findings.append(self.finding_over(black, f"{name} is black {extent}.", name))
        return findings if cameras else None

    @classmethod
    def black_steps(cls, episode: Episode, camera: DecodedCamera) -> range | None:
        black = max(runs(camera.brightest <= cls.BLACK_LEVEL), key=len, default=range(0))
        # Games go black between lives, and have no rate.
        fewest = min(steps_of(episode, cls.BLACK_S) if episode.fps else np.inf, len(episode) / 2)
        return black if camera.shows_the_scene and len(black) >= fewest else None


class FrozenCamera(EpisodeCheck):
    """A picture also rests when the robot leaves the view, but then it resumes gently instead of leaping on.

    Keyframes make even a frozen picture flicker, so no two frames are expected to be equal.
    """

    name = "frozen-camera"
    title = "Frozen camera"
    severity = "warning"
    reason = "The policy is taught to move without anything changing in view."
    remedy = "Drop the episode, or train without that camera."
    needs = "cameras and motion, and a scan of the frames"
    FROZEN_LEVEL = 16
    FROZEN_LEAP = 2
    FROZEN_S = 0.5
    FROZEN_MOTION = 0.1
    FROZEN_END_SHARE = 0.15
    FROZEN_END_MOTION = 0.5

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        cameras, findings = data.once(decoded_cameras), []
        if not cameras or data.movement is None:
            return None
        for name, camera in cameras.items():
            if not camera.shows_the_scene or camera.first_failure or BlackCamera.black_steps(data.episode, camera):
                continue
            if frozen := self._frozen(camera.greys, data.movement, steps_of(data.episode, self.FROZEN_S)):
                message = f"{name} shows one picture from step {frozen[0]} to {frozen[-1]}, while the robot moves."
                findings.append(self.finding_over(frozen, message, name))
        return findings

    def _frozen(self, greys: list[Array], movement: Movement, fewest: int) -> range | None:
        differences = (_difference(*pair) for pair in pairwise(greys))
        peaks, changes = np.array([(0, 0), *((each.max(), each.mean()) for each in differences)], float).T
        for stop in np.flatnonzero(peaks > self.FROZEN_LEVEL).tolist():
            after = changes[stop + 1 : stop + NEIGHBOURING_STEPS]
            if len(after) and changes[stop] >= self.FROZEN_LEAP * np.quantile(after, 0.75):
                held = _held_until(greys, changes, stop, min(self.FROZEN_LEVEL, peaks[stop] / 2))
                if len(held) >= fewest and _moved(movement, held).max() >= self.FROZEN_MOTION:
                    return held
        # Where it never resumes, only much motion over a long time can tell.
        held = _held_until(greys, changes, len(greys), self.FROZEN_LEVEL)
        is_long = len(held) >= max(fewest, self.FROZEN_END_SHARE * len(greys))
        return held if is_long and np.quantile(_moved(movement, held), 0.75) >= self.FROZEN_END_MOTION else None


def _moved(movement: Movement, steps: range) -> Array:
    """The share of its range that each dimension covers meanwhile."""
    return np.asarray(np.ptp(movement.rows[steps.start : steps.stop], axis=0) / movement.spans)


def _difference(one: Array, other: Array) -> Array:
    return np.asarray(np.maximum(one, other) - np.minimum(one, other))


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
