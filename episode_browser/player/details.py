"""Texts, extras and metadata in the form that the player shows: plain text, never code or markup."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from ..loaders import DatasetError, Episode

MAX_CHARACTERS = 20_000
MAX_ITEMS = 64
MAX_DEPTH = 8
MAX_ROWS = 1000


def step_details(episode: Episode, steps: Sequence[int]) -> str:
    """JSON: for each step, its texts and its extras, in the episode's order."""
    return json.dumps(
        [
            {
                "step": step,
                "texts": [_cell(column, step) for column in episode.texts.values()],
                "extras": [_cell(column, step) for column in episode.extras.values()],
            }
            for step in steps
        ]
    )


def _cell(column: Sequence[Any], step: int) -> str:
    try:
        return describe(column[step])
    except DatasetError as error:
        return str(error)


def describe(value: object, depth: int = 0) -> str:
    """A value on as few lines as it needs. Bytes stay opaque: their size, and a hash to tell them apart."""
    if isinstance(value, np.ndarray) and value.size > MAX_ITEMS:
        return f"{value.dtype} array, {' × '.join(map(str, value.shape))}"
    if isinstance(value, bytes | memoryview):
        return f"{len(value):,} bytes, SHA-256 {hashlib.sha256(value).hexdigest()[:12]}…"
    if isinstance(value, Mapping):
        return (
            "{"
            + _items((f"{key}: {describe(item, depth + 1)}" for key, item in value.items()), len(value), depth)
            + "}"
        )
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        return "[" + _items((describe(item, depth + 1) for item in value), len(value), depth) + "]"
    text = "none" if value is None else str(value).lower() if isinstance(value, bool | np.bool_) else str(value)
    left_out = len(text) - MAX_CHARACTERS
    return f"{text[:MAX_CHARACTERS]}… ({left_out:,} more characters)" if left_out > 0 else text


def _items(described: Iterator[str], count: int, depth: int) -> str:
    shown = list(islice(described, MAX_ITEMS if depth < MAX_DEPTH else 0))
    return ", ".join(shown + [f"… {count - len(shown):,} more"] * (count > len(shown)))


def metadata_rows(metadata: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Nested metadata as the rows of a two-column table."""
    rows = list(islice(_flatten(metadata, "", 0), MAX_ROWS + 1))
    return [*rows[:MAX_ROWS], ("…", "more values are stored")] if len(rows) > MAX_ROWS else rows


def _flatten(metadata: Mapping[Any, Any], prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    for key, value in metadata.items():
        if isinstance(value, list) and value and all(isinstance(item, Mapping) for item in value):
            value = dict(enumerate(value))
        if isinstance(value, Mapping) and depth < MAX_DEPTH and len(describe(value)) > 60:
            yield from _flatten(value, f"{prefix}{key} › ", depth + 1)
        else:
            yield f"{prefix}{key}", describe(value)
