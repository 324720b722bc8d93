"""What each leaf of a schema is. RLDS marks its images; the rest is told by types, shapes and names."""

import math

from ...model import naming
from ...model.dataset import Field, FieldKind
from ...model.signals import MAX_SIGNAL_VALUES, Role
from ...readers import PictureKind
from .schema import Leaf


def picture_kind(leaf: Leaf) -> PictureKind | None:
    """Returns None if the leaf's items are not pictures."""
    name = leaf.path[-1]
    if leaf.kind == "image":
        return naming.picture_kind(name, leaf.dtype, (leaf.shape[2] or 3) if leaf.shape[2:] else 1)
    shape = naming.picture_shape(name, leaf.dtype, leaf.shape) if leaf.kind == "tensor" else None
    return naming.picture_kind(name, leaf.dtype, shape.channels) if shape else None


def width_of(leaf: Leaf) -> int:
    return math.prod(side or 1 for side in leaf.shape)


def field_kind(leaf: Leaf) -> FieldKind:
    if not leaf.is_per_step:
        return "metadata"
    if leaf.depth > 1 or leaf.kind == "unknown":
        return "extra"
    if picture_kind(leaf):
        return "camera"
    if leaf.dtype == "string":
        return "extra" if leaf.shape else "text"
    return "extra" if None in leaf.shape or width_of(leaf) > MAX_SIGNAL_VALUES else "signal"


def role_of(leaf: Leaf) -> Role:
    return naming.role_of(leaf.name, leaf.dtype, width_of(leaf))


def as_field(leaf: Leaf) -> Field:
    kind = field_kind(leaf)
    lists = (None,) * (leaf.depth - leaf.is_per_step)
    role = role_of(leaf) if kind == "signal" else None
    return Field(leaf.name, kind, leaf.dtype, lists + leaf.shape, leaf.class_names, leaf.description, role)
