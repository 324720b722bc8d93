"""What each leaf of a schema is. RLDS says nothing of this, so it is read from types, shapes and names."""

import math

from ..frames import MIN_PICTURE_SIDE, PictureKind
from ..model import Field, FieldKind
from ..signals import MAX_SIGNAL_VALUES, Role, name_words, role_by_name
from .schema import Leaf

MASK_WORDS = {"segmentation", "segmentations", "seg", "segm", "mask", "masks"}
PAST_WORDS = {"last", "prev", "previous"}


def picture_kind(leaf: Leaf) -> PictureKind | None:
    """None if its items are not pictures."""
    words, channels = set(name_words(leaf.path[-1])), leaf.shape[2:]
    is_flat = channels in ((), (1,))
    if leaf.kind != "image":
        has_sides = len(leaf.shape) > 1 and all(side and side >= MIN_PICTURE_SIDE for side in leaf.shape[:2])
        is_colour = leaf.dtype == "uint8" and channels in ((3,), (4,))
        fits = leaf.dtype in ("uint8", "uint16") or "depth" in words or words & MASK_WORDS or _is_large(leaf)
        if leaf.kind != "tensor" or leaf.dtype == "string" or not has_sides or not (is_colour or (is_flat and fits)):
            return None
    if is_flat and words & MASK_WORDS and "float" not in leaf.dtype:
        return PictureKind.MASK
    return PictureKind.DEPTH if is_flat and ("depth" in words or leaf.dtype != "uint8") else PictureKind.COLOUR


def _is_large(leaf: Leaf) -> bool:
    return math.prod(side or 1 for side in leaf.shape) > MAX_SIGNAL_VALUES


def field_kind(leaf: Leaf) -> FieldKind:
    if not leaf.is_per_step:
        return "metadata"
    if leaf.depth > 1 or leaf.kind == "unknown":
        return "extra"
    if picture_kind(leaf):
        return "camera"
    if leaf.dtype == "string":
        return "extra" if leaf.shape else "text"
    return "extra" if None in leaf.shape or _is_large(leaf) else "signal"


def role_of(leaf: Leaf) -> Role:
    top, words = name_words(leaf.path[min(1, len(leaf.path) - 1)]), name_words(leaf.name)
    width = math.prod(side or 1 for side in leaf.shape)
    by_name = role_by_name(leaf.name, leaf.dtype, width)
    if by_name in (Role.EMBEDDING, Role.CALIBRATION):
        return by_name
    if top[:1] in (["action"], ["actions"]):
        return Role.ACTION
    if top[-1:] in (["reward"], ["rewards"]) and not PAST_WORDS & set(top):
        return Role.REWARD
    if "instruction" in words and "int" in leaf.dtype and width > 1:
        return Role.ENCODED_TEXT
    if width == 1 and (leaf.dtype == "bool" or by_name is Role.FLAG):
        return Role.FLAG
    if width == 1 and {"timestamp", "id", "index"} & set(words):  # a timestamp's unit is unknown, so it is no clock
        return Role.COUNTER
    is_observed = top[:1] in (["observation"], ["observations"], ["state"], ["states"])
    return Role.STATE if is_observed and not PAST_WORDS & set(words) else Role.OTHER


def as_field(leaf: Leaf) -> Field:
    kind = field_kind(leaf)
    lists = (None,) * (leaf.depth - leaf.is_per_step)
    role = role_of(leaf) if kind == "signal" else None
    return Field(leaf.name, kind, leaf.dtype, lists + leaf.shape, leaf.class_names, leaf.description, role)
