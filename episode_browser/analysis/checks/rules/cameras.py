"""Cameras that show nothing, or nothing new."""

import numpy as np

from ....loaders.readers import Array
from ...meaning import Movement, is_continuous, motion_signals, runs, seconds_to_steps
from ..check import EpisodeCheck
from ..episode_data import EpisodeData
from ..finding import Finding
from ..frames import DecodedCamera, decoded_cameras, difference

NEIGHBOURING_STEPS = 5
UNSEEN_CHANGE = 0.02  # A mean change of this many grey levels is only flicker.


class BlackCamera(EpisodeCheck):
    name = "black-camera"
    title = "Black camera"
    reason = "The policy has to act blind."
    remedy = "Drop the episode, or train without that camera."
    needs = "cameras, and a scan of their frames"
    BLACK_SPECK = 0.02  # This share of a black frame may be brighter, except in a game, which may draw little on black.
    BLACK_S = 1  # It must last this long, or half the episode. Games, which go black between lives, have no rate.

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        cameras, findings = data.once(decoded_cameras), []
        for name, camera in cameras.items():
            if black := self.black_steps(data, camera):
                extent = "throughout" if len(black) == len(data.episode) else f"from step {black[0]} to {black[-1]}"
                speck = ", but for a speck" if camera.lit[black.start : black.stop].any() else ""
                findings.append(self.finding_over(black, f"{name} is black {extent}{speck}.", name))
        return findings if cameras else None

    @classmethod
    def black_steps(cls, data: EpisodeData, camera: DecodedCamera) -> range | None:
        episode, speck = data.episode, cls.BLACK_SPECK if is_filmed(data) else 0
        black = max(runs(camera.lit <= speck), key=len, default=range(0))
        fewest = min(seconds_to_steps(episode, cls.BLACK_S) if episode.fps else np.inf, len(episode) / 2)
        return black if camera.shows_the_scene and len(black) >= fewest else None


def is_filmed(data: EpisodeData) -> bool:
    """Tells whether the pictures show something that moves continuously, unlike a game's screen."""
    return any(map(is_continuous, motion_signals(data.episode).values()))


def working_cameras(data: EpisodeData) -> dict[str, DecodedCamera]:
    return {
        name: camera
        for name, camera in data.once(decoded_cameras).items()
        if camera.shows_the_scene
        and len(camera.lit)
        and not (camera.first_failure or BlackCamera.black_steps(data, camera))
    }


def filming_cameras(data: EpisodeData) -> dict[str, DecodedCamera]:
    """Returns the working cameras, but none of a game, whose screen flashes and changes by design."""
    return data.once(working_cameras) if data.with_frames and is_filmed(data) else {}


class FrozenCamera(EpisodeCheck):
    """A picture also rests when the robot leaves the view, but then it resumes gently instead of leaping on.

    Keyframes make even a frozen picture flicker, so no two frames are expected to be equal.
    """

    name = "frozen-camera"
    title = "Frozen camera"
    reason = "The policy is taught to move without anything changing in view."
    remedy = "Drop the episode, or train without that camera."
    needs = "cameras and motion, and a scan of the frames"
    explains = ("two-takes", "stale-start", "torn-frames")
    FROZEN_LEVEL = 16  # No grey level of a frozen, shrunk picture flickers by more.
    FROZEN_LEAP = 2  # When it resumes, it changes this many times as much as in the next steps.
    FROZEN_S = 0.5  # It must last this long.
    FROZEN_MOTION = 0.1  # Some dimension must cover this share of its range meanwhile.
    FROZEN_END_SHARE = 0.15  # If it never resumes, it must last for this share of the episode.
    FROZEN_END_MOTION = 0.5  # A quarter of the moving dimensions must then cover this share of their range.

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        if not data.once(decoded_cameras) or data.motion.movement is None:
            return None
        findings = []
        for name, camera in data.once(working_cameras).items():
            if frozen := self._frozen(camera, data.motion.movement, seconds_to_steps(data.episode, self.FROZEN_S)):
                message = f"{name} shows one picture from step {frozen[0]} to {frozen[-1]}, while the robot moves."
                findings.append(self.finding_over(frozen, message, name))
        return findings

    def covers(self, own: Finding, other: Finding) -> bool:
        return own.field == other.field and super().covers(own, other)

    def _frozen(self, camera: DecodedCamera, movement: Movement, fewest: int) -> range | None:
        peaks, changes, steps = camera.peaks, camera.changes, len(camera.peaks)
        for stop in (fewest + np.flatnonzero(peaks[fewest:] > self.FROZEN_LEVEL)).tolist():
            after, tolerance = changes[stop + 1 : stop + NEIGHBOURING_STEPS], min(self.FROZEN_LEVEL, peaks[stop] / 2)
            may_be_held = len(after) and peaks[stop - fewest + 1 : stop].max() <= 2 * tolerance
            if may_be_held and changes[stop] >= self.FROZEN_LEAP * np.quantile(after, 0.75):
                held = _held_until(camera, stop, tolerance)
                # After a torn frame, the picture is as it was.
                goes_on = 2 * difference(camera.grey(stop - 1), camera.grey(stop + 1)).mean() > changes[stop]
                if goes_on and len(held) >= fewest and _moved(movement, held).max() >= self.FROZEN_MOTION:
                    return held
        # Where it never resumes, only much motion over a long time can tell.
        held = _held_until(camera, steps, self.FROZEN_LEVEL)
        is_long = len(held) >= max(fewest, self.FROZEN_END_SHARE * steps)
        return held if is_long and np.quantile(_moved(movement, held), 0.75) >= self.FROZEN_END_MOTION else None


def _moved(movement: Movement, steps: range) -> Array:
    """Returns the share of its range that each dimension covers in these steps."""
    return np.asarray(np.ptp(movement.rows[steps.start : steps.stop], axis=0) / movement.spans)


def _held_until(camera: DecodedCamera, stop: int, tolerance: float) -> range:
    """Returns the steps before `stop` that show one picture, without any slow motion that led up to them."""
    start, last, changes = stop - 1, camera.grey(stop - 1), camera.changes
    while start and difference(camera.grey(start - 1), last).max() <= tolerance:
        start -= 1
    if stop - start < NEIGHBOURING_STEPS:
        return range(start, stop)
    flicker = 2 * np.median(changes[max(start + 1, stop - 4 * NEIGHBOURING_STEPS) : stop]) + UNSEEN_CHANGE
    while start + 2 < stop and np.median(changes[start + 1 : min(start + 1 + NEIGHBOURING_STEPS, stop)]) > flicker:
        start += 1
    return range(start, stop)
