"""Cameras whose image files have red and blue exchanged, since their recorder handed RGB to OpenCV's encoder."""

from collections.abc import Mapping

from PIL import Image

from ...readers import SwitchedCamera
from ..inference.assembly import Stored

SWAPPED = "Red and blue are swapped back, since the fields are those of RoboTwin's recorder; each camera has a switch."


def swapped_cameras(arrays: Mapping[str, Stored]) -> list[str]:
    """A JPEG does not show the order of its colours, so this goes by the fields that such a recorder writes."""
    files = [name for name, array in arrays.items() if array.holds == "image files" and name.endswith("rgb")]
    has_joints = any(name.startswith("joint_action/") for name in arrays)
    return files if has_joints and any(name.startswith("observation/") for name in files) else []


class SwappedBack(SwitchedCamera):
    """Stored reviews know the recording by its picture before the swap."""

    def fingerprint_picture(self, step: int) -> Image.Image:
        return self._camera.fingerprint_picture(step)
