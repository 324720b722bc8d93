"""Picks from an episode's metadata what fits a cell in a table of episodes."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np

MOST_KEYS, MOST_CHARACTERS = 64, 4000  # for each episode
LONGEST_NAME, LONGEST_TEXT, LONGEST_JSON, DEEPEST = 100, 500, 20_000, 4
NOT_READ = "(not read"

Brief = bool | int | float | str | list[str]


def brief_metadata(metadata: Mapping[str, Any], task: str | None = None) -> dict[str, Brief]:
    """Returns the single values, short texts and lists of text, except the `task`. Nested keys are joined by dots."""
    brief: dict[str, Brief] = {}
    room = MOST_CHARACTERS
    # Where there is too much, what is deeply nested gives way: it is mostly the settings of cameras and simulators.
    for name, stored in sorted(_leaves(metadata, "", DEEPEST), key=lambda leaf: leaf[0].count(".")):
        if len(name) > LONGEST_NAME or (value := _brief(stored)) is None or value in (task, [task]):
            continue
        size = len(name) + len(str(value))
        if size <= room and len(brief) < MOST_KEYS:
            brief[name], room = value, room - size
    return brief


def _leaves(metadata: Mapping[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for key, stored in metadata.items():
        name, value = prefix + _text(str(key)).strip("/").replace("/", "."), stored
        if isinstance(value, str) and value.startswith("{") and len(value) <= LONGEST_JSON:
            with suppress(RecursionError, ValueError):  # HDF5 has no nested attributes, so recorders write JSON.
                value = json.loads(value)
        if not isinstance(value, Mapping):
            yield name, value
        elif depth:
            yield from _leaves(value, f"{name}.", depth - 1)


def _brief(value: Any) -> Brief | None:
    if isinstance(value, np.ndarray | np.generic):
        value = value.ravel().tolist() if value.size <= MOST_KEYS else None
    if isinstance(value, list | tuple):
        if all(isinstance(item, str) for item in value):
            return list(map(_text, value)) if 0 < sum(map(len, value)) + len(value) <= LONGEST_TEXT else None
        value = value[0] if len(value) == 1 else None
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, str):
        return _text(value) if 0 < len(value) <= LONGEST_TEXT and not value.startswith(NOT_READ) else None
    return value if isinstance(value, int | float) and value == value else None


def _text(text: str) -> str:
    return text.encode(errors="replace").decode()
