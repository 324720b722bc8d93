"""An array in a file, of which only the description has been read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import DatasetError
from ...sources.memory_cache import ByteCache
from ..steps import Array

UNPACKED_ARRAYS: ByteCache[Array] = ByteCache("unpacked arrays", lambda array: array.nbytes)


@dataclass(frozen=True, eq=False)
class StoredArray:
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    read: Callable[[range], Array]
    """This reads a range of rows. An array without axes gives its value for any range."""
    problem: DatasetError | None = None


def unreadable(error: DatasetError, shape: tuple[int, ...] = ()) -> StoredArray:
    def refuse(_: range) -> Array:
        raise DatasetError(error.file, error.cause, error.remedy)

    return StoredArray(shape, np.dtype(object), refuse, error)


def pickled(file: str, name: str, shape: tuple[int, ...]) -> StoredArray:
    """Nothing is wrong with such a file, so it is noted rather than called damaged."""
    cause = f"{name} holds pickled Python objects, which are never loaded"
    remedy = "Save it as plain numbers or text, with one array for each field."
    return unreadable(DatasetError(file, cause, remedy, kind="oddity"), shape)
