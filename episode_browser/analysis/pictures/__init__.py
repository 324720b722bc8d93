"""What a few small pictures of each episode show: its scene, and how it differs from the others of that scene."""

from .cues import Cue, Place
from .samples import CameraSamples, Sampler
from .scenes import SceneChange, Scenes
from .steadiness import scene_camera
from .survey import CameraSurvey, survey_camera
from .table import PictureTable

__all__ = [
    "CameraSamples",
    "CameraSurvey",
    "Cue",
    "PictureTable",
    "Place",
    "Sampler",
    "SceneChange",
    "Scenes",
    "scene_camera",
    "survey_camera",
]
