"""Compares the shapes that a dataset declares with those that it stores."""

import math
from itertools import pairwise

from ..loaders import CameraInfo, Field, Signal
from .catalogue import Hit


def is_declared(field: Field | None) -> bool:
    return field is not None and field.kind in ("signal", "camera") and bool(field.shape) and None not in field.shape


def signal_mismatch(field: Field, signal: Signal) -> Hit | None:
    """Writers differ on whether one value has the shape (1,) or none, and on flattening, so only the count matters."""
    declared = math.prod(side or 0 for side in field.shape)
    if declared == signal.width:
        return None
    stored = f"{signal.width:,} value{'s' * (signal.width != 1)}"
    return Hit("shape", f"{field.name} has {stored} a step, but its declared shape is {_text(field)}.", field.name)


def camera_mismatch(field: Field, info: CameraInfo) -> Hit | None:
    """The channels may be declared first, last or not at all."""
    if (info.height, info.width) in pairwise(field.shape) or len(field.shape) < 2:
        return None
    stored = f"{info.height} high and {info.width} wide"
    return Hit("shape", f"{field.name} is {stored}, but its declared shape is {_text(field)}.", field.name)


def _text(field: Field) -> str:
    return " × ".join(map(str, field.shape))
