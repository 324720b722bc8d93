"""Frames that show something else for a moment."""

from .....loaders.errors import short_list
from ...check import EpisodeCheck
from ...episode_data import EpisodeData
from ...finding import Finding
from ...frames import decoded_cameras
from ..cameras import is_filmed
from .pictures import camera_breaks


class TornFrames(EpisodeCheck):
    name = "torn-frames"
    title = "Torn or stray frames"
    reason = "The policy is shown something that was not there. A few do little harm, but they point to a bad cable."
    remedy = "Drop the episode if there are many, and check the camera's connection."
    needs = "cameras and continuous motion, and a scan of the frames"

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        findings = []
        for name, breaks in data.once(camera_breaks).items():
            if steps := [step for stretch in breaks.torn for step in stretch]:
                message = f"{name} shows something else for a moment, at step {short_list(steps, 6)}."
                findings.append(self.finding_over(breaks.torn[0], message, name, is_confined=len(breaks.torn) == 1))
        return findings if data.once(decoded_cameras) and is_filmed(data) else None
