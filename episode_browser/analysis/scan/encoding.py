"""Measurements as bytes: JSON, followed by the arrays that it points to. Unlike a pickle, it can run nothing."""

import json
import struct
import sys
from collections import Counter
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

import numpy as np

from ...loaders.model import Role
from .. import checks, insights, meaning, pictures
from ..checks import Depth

LENGTH = struct.Struct("<I")
PLAIN = {str, int, float, bool, type(None)}
PACKAGES = tuple(f"{package.__name__}." for package in (checks, insights, meaning, pictures))


def encode(value: object) -> bytes:
    arrays = bytearray()

    def written(item: Any) -> Any:
        kind: Any = type(item)
        if kind in PLAIN:
            return item
        if kind is list:
            return [each if type(each) in PLAIN else written(each) for each in item]
        if kind is np.ndarray:
            start = len(arrays)
            arrays.extend(item.tobytes())
            return {"array": [item.dtype.str, item.shape, start, item.size]}
        if kind is tuple:
            return {"tuple": list(map(written, item))}
        if kind in (dict, Counter):
            return {kind.__name__: [[written(key), written(each)] for key, each in item.items()]}
        if kind in (Role, Depth):
            return {kind.__name__: item.value}
        if isinstance(item, np.generic):
            return item.item()
        name, members = _described(kind)
        return {name: [written(getattr(item, member)) for member in members]}

    text = json.dumps(written(value), separators=(",", ":")).encode()
    return LENGTH.pack(len(text)) + text + arrays


def decode(data: bytes) -> Any:
    start = LENGTH.size + LENGTH.unpack_from(data)[0]

    def read(tagged: dict[str, Any]) -> Any:
        ((tag, value),) = tagged.items()
        if tag == "array":
            dtype, shape, offset, count = value
            return np.frombuffer(data, dtype, count, start + offset).reshape(shape).copy()
        if tag == "Counter":
            return Counter(dict(value))
        if tag in BUILT_IN:
            return BUILT_IN[tag](value)
        return _dataclass_named(tag)(*value)

    return json.loads(data[LENGTH.size : start], object_hook=read)


BUILT_IN: dict[str, Any] = {"tuple": tuple, "dict": dict, "Role": Role, "Depth": Depth}


@cache
def _described(kind: Any) -> tuple[str, list[str]]:
    """Raises TypeError for what could not be read back."""
    name = f"{kind.__module__}:{kind.__name__}"
    return name, [member.name for member in fields(_dataclass_named(name))]


@cache
def _dataclass_named(name: str) -> Any:
    module, _, attribute = name.partition(":")
    found = getattr(sys.modules.get(module), attribute, None)
    if not (module.startswith(PACKAGES) and is_dataclass(found) and found.__module__ == module):
        raise TypeError(f"{name} is not a dataclass of the checks")
    return found
