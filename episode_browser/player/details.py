"""Stored values in the form that the player shows: text or pictures, never code or markup."""

import hashlib
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from ..loaders.errors import DatasetError, counted
from ..loaders.model import panels
from ..loaders.readers import MIN_PICTURE_SIDE, LazySteps, coloured_mask

MAX_CHARACTERS = 20_000
MAX_ITEMS = 64
MAX_PICTURES = 16
MAX_DEPTH = 8
MAX_ROWS = 1000


def as_blocks(value: object, *, are_masks: bool = False) -> list[panels.Block]:
    """Shows any stored value as pictures if that is what it holds, and otherwise as text."""

    def picture(item: object) -> panels.Picture:
        pixels = np.asarray(item)
        return panels.Picture(coloured_mask(pixels) if are_masks and pixels.shape[2:] in ((), (1,)) else pixels)

    if _is_picture(value):
        return [panels.Line([picture(value)])]
    if isinstance(value, list | LazySteps) and len(value) and _is_picture(value[0]):
        shown = [picture(item) if _is_picture(item) else describe(item) for item in value[:MAX_PICTURES]]
        if len(value) > len(shown):
            shown.append(f"and {len(value) - len(shown):,} more")
        return [panels.Line(shown)]
    return [describe(value)]


def _is_picture(value: object) -> bool:
    if not isinstance(value, np.ndarray) or value.dtype != np.uint8 or value.ndim < 2:
        return False
    return min(value.shape[:2]) >= MIN_PICTURE_SIDE and value.shape[2:] in ((), (1,), (3,), (4,))


def describe(value: object, depth: int = 0) -> str:
    """Writes a value as short text. Of bytes it gives only the size, and a hash to tell them apart."""
    if isinstance(value, np.ndarray) and value.size > MAX_ITEMS:
        return f"{value.dtype} array, {' × '.join(map(str, value.shape))}"
    if isinstance(value, bytes | memoryview):
        return f"{counted(len(value), 'byte')}, SHA-256 {hashlib.sha256(value).hexdigest()[:12]}…"
    if isinstance(value, Mapping):
        pairs = (f"{key}: {describe(item, depth + 1)}" for key, item in value.items())
        return "{" + _items(pairs, len(value), depth) + "}"
    if isinstance(value, list | tuple | LazySteps) or (isinstance(value, np.ndarray) and value.ndim):
        return "[" + _items((describe(item, depth + 1) for item in value), len(value), depth) + "]"
    text = "none" if value is None else str(value).lower() if isinstance(value, bool | np.bool_) else str(value)
    left_out = len(text) - MAX_CHARACTERS
    return f"{text[:MAX_CHARACTERS]}… ({counted(left_out, 'more character')})" if left_out > 0 else text


def _items(described: Iterator[str], count: int, depth: int) -> str:
    shown = list(islice(described, MAX_ITEMS if depth < MAX_DEPTH else 0))
    return ", ".join([*shown, f"… {count - len(shown):,} more"] if count > len(shown) else shown)


def metadata_rows(metadata: Mapping[str, Any]) -> list[tuple[str, list[panels.Block]]]:
    """Returns nested metadata as the rows of a two-column table."""
    rows = list(islice(_flatten(metadata, "", 0), MAX_ROWS + 1))
    return [*rows[:MAX_ROWS], ("…", ["more values are stored"])] if len(rows) > MAX_ROWS else rows


def _flatten(metadata: Mapping[Any, Any], prefix: str, depth: int) -> Iterator[tuple[str, list[panels.Block]]]:
    for key, value in metadata.items():
        if isinstance(value, list) and value and all(isinstance(item, Mapping) for item in value):
            value = dict(enumerate(value))
        if isinstance(value, Mapping) and depth < MAX_DEPTH and len(describe(value)) > 60:
            yield from _flatten(value, f"{prefix}{key} › ", depth + 1)
        else:
            try:
                yield f"{prefix}{key}", as_blocks(value)
            except DatasetError as error:
                yield f"{prefix}{key}", [str(error)]
