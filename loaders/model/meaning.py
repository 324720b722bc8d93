"""What a field is, going by its name, type and shape. Every format asks here, and adds only what it knows better."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..readers.frames import MIN_PICTURE_SIDE, Camera, MaskCamera, PictureKind
from ..readers.names import name_words
from .signals import MAX_SIGNAL_VALUES, Role

ACTION_WORDS = {"action", "actions"}
STATE_WORDS = {"state", "states", "qpos", "proprio"}
OBSERVATION_WORDS = {"obs", "observation", "observations"}
REWARD_WORDS = {"reward", "rewards"}
FLAG_WORDS = {"done", "dones", "success", "failure", "terminated", "truncated", "terminal", "terminals", "timeouts"}
COUNTER_WORDS = {"index", "id", "timestamp"}  # a stamp is a clock only where the format gives its unit
PAST_WORDS = {"last", "prev", "previous"}
INFO_WORDS = {"info", "infos", "annotation", "annotations"}
LABEL_WORDS = {"description", "instruction", "label", "name", "text"}
TASK_WORDS = {"instruction", "mission", "task"}
TELLING_WORDS = {
    Role.EMBEDDING: {"embedding", "embeddings"},
    Role.CALIBRATION: {"intrinsic", "intrinsics", "extrinsic", "extrinsics", "cam2world"},
}
DEPTH_WORDS = {"depth", "depths"}
MASK_WORDS = {"segmentation", "segmentations", "seg", "segm", "mask", "masks"}
GRIPPER_WORDS = {"gripper", "grip", "finger", "claw", "suction"}
RATE_WORDS = {"vel", "qvel", "velocity", "velocities", "acc", "delta"}
FORCE_WORDS = {"effort", "force", "torque", "wrench", "current"}
POSE_WORDS = {"cartesian", "pose", "eef", "ee", "tcp", "rotation", "rot", "orientation", "ori", "euler", "rpy"}
POSE_LABELS = {"roll", "pitch", "yaw", "rx", "ry", "rz"}


@lru_cache(4096)  # asked for every field of every episode
def role_of(name: str, dtype: str, width: int) -> Role:
    """Of numbers, `width` a step. Parts of the name are set off by `/` or `.`."""
    words, top = name_words(name) or [""], name_words(re.split(r"[/.]", name)[0]) or [""]
    for role, telling in TELLING_WORDS.items():
        if telling & set(words):
            return role
    is_label, is_past = words[-1] in LABEL_WORDS, bool(PAST_WORDS & set(words))
    is_observed, is_info = top[0] in OBSERVATION_WORDS, top[0] in INFO_WORDS
    if "instruction" in words and "int" in dtype and width > 1:
        return Role.ENCODED_TEXT
    if not (is_observed or is_info or is_past):
        if REWARD_WORDS & {words[0], words[-1], top[-1]}:
            return Role.REWARD
        if ACTION_WORDS & set(words) and not is_label:
            return Role.ACTION
    if width == 1 and (dtype == "bool" or words[-1] in FLAG_WORDS or words[0] == "is"):
        return Role.FLAG
    if width == 1 and COUNTER_WORDS & set(words):
        return Role.COUNTER
    if is_info or is_past or is_label or ACTION_WORDS & set(words):
        return Role.OTHER
    return Role.STATE if is_observed or STATE_WORDS & set(words) else Role.OTHER


@dataclass(frozen=True)
class PictureShape:
    height: int
    width: int
    channels: int
    is_channels_first: bool


def picture_shape(name: str, dtype: str, shape: Sequence[int | None]) -> PictureShape | None:
    """None unless an array of this shape, one a step, is a picture."""
    sides = [side or 0 for side in shape]
    if len(sides) not in (2, 3) or not dtype.startswith(("uint", "int", "float", "bool")):
        return None
    is_channels_first = len(sides) == 3 and sides[2] > 4
    height, width, channels = [*sides[1:], sides[0]] if is_channels_first else [*sides, 1][:3]
    if min(height, width) < MIN_PICTURE_SIDE or channels not in (1, 3, 4):
        return None
    is_named = channels == 1 and bool((DEPTH_WORDS | MASK_WORDS) & set(name_words(name)))
    if is_named or dtype.startswith("uint") or math.prod(sides) > MAX_SIGNAL_VALUES:
        return PictureShape(height, width, channels, is_channels_first)
    return None


def picture_kind(name: str, dtype: str | None = None, channels: int | None = None) -> PictureKind:
    """`dtype` and `channels` are None for image or video files, which are known to be depth only once they are read."""
    words = set(name_words(name))
    if channels not in (None, 1):
        return PictureKind.COLOUR
    if dtype and words & MASK_WORDS and "float" not in dtype:
        return PictureKind.MASK
    return PictureKind.DEPTH if words & DEPTH_WORDS or dtype not in (None, "uint8") else PictureKind.COLOUR


def as_kind(camera: Camera, kind: PictureKind) -> Camera:
    if kind is PictureKind.MASK:
        return MaskCamera(camera)
    return camera.as_depth() if kind is PictureKind.DEPTH else camera


def is_task(name: str) -> bool:
    return bool(TASK_WORDS & set(name_words(name)))


def is_outcome(name: str) -> bool:
    return name_words(name)[-1:] == ["success"]


def may_change_abruptly(name: str) -> bool:
    """Grippers switch, and velocities and forces spike."""
    return bool((GRIPPER_WORDS | RATE_WORDS | FORCE_WORDS) & set(name_words(name)))


def is_pose(name: str, label: str) -> bool:
    """Whether this dimension of that signal is a part of a hand's pose, rather than a joint."""
    label_words = set(name_words(label))
    return bool({*name_words(name), *label_words} & POSE_WORDS) or (bool(label_words) and label_words <= POSE_LABELS)
