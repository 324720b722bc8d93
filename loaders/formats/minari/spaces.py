"""Gymnasium spaces, as Minari describes them in JSON."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ...readers.json_files import as_object, whole_number
from ...readers.steps import Array

DEEPEST = 8
Space = dict[str, Any]


def leaves(space: object, name: str, depth: int = 0) -> Iterator[tuple[str, Space]]:
    """Yields each simple space with its path. A tuple's members go by their number."""
    members = as_object(space).get("subspaces")
    if isinstance(members, dict | list) and depth < DEEPEST:
        for key, member in members.items() if isinstance(members, dict) else enumerate(members):
            yield from leaves(member, f"{name}/{key}", depth + 1)
    elif isinstance(space, dict):
        yield name, space


def shape_of(space: Space) -> tuple[int, ...] | None:
    sides = list(map(whole_number, space["shape"])) if isinstance(space.get("shape"), list) else [None]
    return None if None in sides else tuple(filter(None, sides))


def bounds_of(space: Space, width: int) -> tuple[Array, Array] | None:
    with suppress(KeyError, OverflowError, TypeError, ValueError):
        low, high = (np.array(space[side], np.float64).ravel() for side in ("low", "high"))
        return (low, high) if len(low) == len(high) == width else None
    return None


def summary(space: Space) -> str:
    """Describes a space without its bounds, which for an image take a megabyte."""
    details = (space[key] for key in ("dtype", "shape", "n") if key in space)
    return " ".join(map(str, [space.get("type", "unknown"), *details]))[:200]
