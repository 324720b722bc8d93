"""Cameras that show nothing, and what the other checks of pictures start from."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from math import isclose

import numpy as np

from ....loaders.errors import DatasetError, UnavailableError, counted, malformed_as_error
from ....loaders.readers import Camera, CameraInfo, PictureKind
from ...meaning import is_continuous, motion_signals, runs, seconds_to_steps
from ..check import EpisodeCheck
from ..episode_data import EpisodeData
from ..finding import Finding, Mend
from ..frames import DecodedCamera, decoded_cameras, lit_share, shrunk_picture
from ..statistics import DatasetStatistics

FRAMES_GLANCED_AT = 8
WELL_LIT = 0.5  # This share of such a frame's pixels is not black.


class BlackCamera(EpisodeCheck):
    """Without a scan of the frames, it glances at a local dataset's cameras for one that is black throughout."""

    name = "black-camera"
    title = "Black camera"
    reason = "The policy has to act blind."
    remedy = "Drop the episode, or leave that camera out in the export's recipe."
    common_remedy = "Leave that camera out in the export's recipe."
    needs = "cameras, and for a remote dataset a scan of their frames"
    alerts_operator = True
    BLACK_SPECK = 0.02  # This share of a black frame may be brighter, except in a game, which may draw little on black.
    BLACK_S = 1  # It must last this long, or half the episode. Games, which go black between lives, have no rate.
    ALIKE_SIZES = 0.15  # Two videos' frames are equally large if they differ by less than this share.

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        if data.dataset.files.is_remote and not data.with_frames:
            return None
        names = [name for name, info in data.cameras.items() if isinstance(info, CameraInfo)]
        findings = []
        for name in names:
            if finding := self._in_every_frame(data, name) if data.with_frames else self._at_a_glance(data, name):
                if data.episode.cameras[name].is_placeholder:
                    finding = self.finding(f"{name} is black, and marked as absent.", name, severity="note")
                findings.append(replace(finding, mends=(Mend("leave_out", name),)))
        return findings if names else None

    def assess(self, measurements: Mapping[int, list[Finding]], dataset: DatasetStatistics) -> Iterable[Finding]:
        """A camera that is marked as absent gets one note, however many episodes lack it."""
        findings = list(super().assess(measurements, dataset))
        yield from (each for each in findings if each.severity != "note")
        for note, count in Counter(replace(each, episode=None) for each in findings if each.severity == "note").items():
            yield replace(note, message=f"In {counted(count, 'episode')}, {note.message}")

    def _at_a_glance(self, data: EpisodeData, name: str) -> Finding | None:
        """A frame takes longer to decode than all the other checks, so one as large as a well lit one is passed."""
        camera = data.episode.cameras[name]
        if camera.kind is not PictureKind.COLOUR or camera.first_step >= len(camera):
            return None
        info, size = camera.info(), camera.telling_bytes
        well_lit = data.shared.setdefault((self.name, name, info.encoding, info.width, info.height), [])
        if any(isclose(size, seen, rel_tol=self.ALIKE_SIZES) for seen in well_lit):
            return None
        lit = _first_lit_share(camera, self._speck(data))
        if size and lit and lit > WELL_LIT:
            well_lit.append(size)
        if lit != 0:
            return None
        message = f"{name} is black in every frame that was sampled, from the first to the last."
        return self.finding_over(range(len(camera)), message, name)

    def _in_every_frame(self, data: EpisodeData, name: str) -> Finding | None:
        camera = data.once(decoded_cameras)[name]
        if not (black := self.black_steps(data, camera)):
            return None
        extent = "throughout" if len(black) == len(data.episode) else f"from step {black[0]} to {black[-1]}"
        speck = ", but for a speck" if camera.lit[black.start : black.stop].any() else ""
        return self.finding_over(black, f"{name} is black {extent}{speck}.", name)

    @classmethod
    def _speck(cls, data: EpisodeData) -> float:
        return cls.BLACK_SPECK if is_filmed(data) else 0

    @classmethod
    def black_steps(cls, data: EpisodeData, camera: DecodedCamera) -> range | None:
        episode = data.episode
        black = max(runs(camera.lit <= cls._speck(data)), key=len, default=range(0))
        fewest = min(seconds_to_steps(episode, cls.BLACK_S) if episode.fps else np.inf, len(episode) / 2)
        return black if camera.shows_the_scene and len(black) >= fewest else None


def _first_lit_share(camera: Camera, speck: float) -> float | None:
    """Returns the first frame's lit share. It is 0 if all that it tries are black, and None if a later one is lit."""
    steps = np.linspace(camera.first_step, len(camera) - 1, FRAMES_GLANCED_AT).round().astype(int).tolist()
    try:
        with malformed_as_error("This camera", "a frame"):
            for step in steps:
                if (lit := float(lit_share(np.moveaxis(np.asarray(shrunk_picture(camera, step)), -1, 0)))) > speck:
                    return lit if step == steps[0] else None  # The first frame's size is then that of a black one.
    except UnavailableError:
        raise
    except DatasetError:  # A scan of the frames reports it.
        return None
    return 0


def is_filmed(data: EpisodeData) -> bool:
    """Tells whether the pictures show something that moves continuously, unlike a game's screen."""
    return any(map(is_continuous, motion_signals(data.episode).values()))


def working_cameras(data: EpisodeData) -> dict[str, DecodedCamera]:
    """A camera that is marked as absent works if its picture changes: Bridge marks all of its cameras so."""
    return {
        name: camera
        for name, camera in data.once(decoded_cameras).items()
        if camera.shows_the_scene
        and len(camera.lit)
        and (camera.peaks.any() or not data.episode.cameras[name].is_placeholder)
        and not (camera.first_failure or BlackCamera.black_steps(data, camera))
    }


def filming_cameras(data: EpisodeData) -> dict[str, DecodedCamera]:
    """Returns the working cameras, but none of a game, whose screen flashes and changes by design."""
    return data.once(working_cameras) if data.with_frames and is_filmed(data) else {}
