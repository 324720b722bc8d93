"""Measurements as bytes: JSON, followed by the arrays that it points to. Unlike a pickle, it can run nothing.

Many episodes' measurements are written together, in columns. Each field is then handled once, not once an episode.
"""

import json
import struct
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from itertools import chain, islice
from operator import attrgetter
from typing import Any

import numpy as np

from ...loaders.model import Role
from ...loaders.readers import Array
from .. import checks, insights, meaning, pictures
from ..checks import Depth

LENGTH = struct.Struct("<I")
PLAIN = {str, int, float, bool, type(None)}
PACKAGES = tuple(f"{package.__name__}." for package in (checks, insights, meaning, pictures))
ENUMS = {"Role": Role, "Depth": Depth}


def encode(values: Sequence[object]) -> bytes:
    """Raises TypeError for what could not be read back."""
    arrays = bytearray()
    text = json.dumps(_column(list(values), arrays), separators=(",", ":"), check_circular=False).encode()
    return b"".join([LENGTH.pack(len(text)), text, arrays])


def _column(items: Sequence[Any], arrays: bytearray) -> Any:
    """Returns what JSON can hold, and adds the contents of any arrays to `arrays`."""
    kinds: set[Any] = set(map(type, items))
    if kinds <= PLAIN:
        return items
    if len(items) > 1 and all(item is items[0] for item in items):
        return {"repeated": [len(items), _column(items[:1], arrays)]}
    if len(kinds) > 1:
        return _mixed(items, list(map(type, items)), arrays)
    kind = kinds.pop()
    if kind is np.ndarray:
        return _array_column(items, arrays)
    if kind in (list, tuple):
        return {kind.__name__: [list(map(len, items)), _column(list(chain.from_iterable(items)), arrays)]}
    if kind in (dict, Counter):
        keys, members = [key for item in items for key in item], [each for item in items for each in item.values()]
        return {kind.__name__: [list(map(len, items)), _column(keys, arrays), _column(members, arrays)]}
    if kind in ENUMS.values():
        return {kind.__name__: [item.value for item in items]}
    if issubclass(kind, np.generic):
        return [item.item() for item in items]
    name, members = _described(kind)
    return {name: [_column(list(map(attrgetter(member), items)), arrays) for member in members]}


def _array_column(items: Sequence[Array], arrays: bytearray) -> Any:
    if len(set(dtypes := [item.dtype for item in items])) > 1:
        return _mixed(items, dtypes, arrays)
    start = len(arrays)
    arrays += b"".join([item.tobytes() for item in items])
    return {"array": [dtypes[0].str, [item.shape for item in items], start]}


def _mixed(items: Sequence[Any], kinds: list[Any], arrays: bytearray) -> Any:
    """Each kind of item gets a column of its own."""
    groups = defaultdict[Any, list[Any]](list)
    for kind, item in zip(kinds, items, strict=True):
        groups[kind].append(item)
    numbers = {kind: number for number, kind in enumerate(groups)}
    return {"mixed": [[numbers[kind] for kind in kinds], [_column(each, arrays) for each in groups.values()]]}


def decode(data: bytes) -> list[Any]:
    start = LENGTH.size + LENGTH.unpack_from(data)[0]

    def column(tagged: dict[str, Any]) -> list[Any]:
        match next(iter(tagged.items())):
            case "repeated", (count, item):
                return list(item * count)
            case "mixed", (numbers, groups):
                sources = list(map(iter, groups))
                return [next(sources[number]) for number in numbers]
            case "array", (dtype, shapes, offset):
                return _arrays(data, np.dtype(dtype), shapes, start + offset)
            case (("list" | "tuple" as tag), (lengths, items)):
                source, kind = iter(items), list if tag == "list" else tuple
                return [kind(islice(source, length)) for length in lengths]
            case (("dict" | "Counter" as tag), (lengths, keys, members)):
                pairs = zip(keys, members, strict=True)
                made = [dict(islice(pairs, length)) for length in lengths]
                return made if tag == "dict" else list(map(Counter, made))
            case tag, items if tag in ENUMS:
                return list(map(ENUMS[tag], items))
        ((name, members),) = tagged.items()
        return list(map(_dataclass_named(name), *members))

    return list(json.loads(data[LENGTH.size : start], object_hook=column))


def _arrays(data: bytes, dtype: np.dtype[Any], shapes: list[list[int]], offset: int) -> list[Array]:
    """Each is a copy, so that one which is kept does not keep all the data."""
    arrays = []
    for shape in shapes:
        arrays.append(np.ndarray(shape, dtype, data, offset).copy())
        offset += arrays[-1].nbytes
    return arrays


@cache
def _described(kind: Any) -> tuple[str, list[str]]:
    name = f"{kind.__module__}:{kind.__name__}"
    return name, [member.name for member in fields(_dataclass_named(name))]


@cache
def _dataclass_named(name: str) -> Any:
    module, _, attribute = name.partition(":")
    found = getattr(sys.modules.get(module), attribute, None)
    if not (module.startswith(PACKAGES) and is_dataclass(found) and found.__module__ == module):
        raise TypeError(f"{name} is not a dataclass of the checks")
    return found
