"""Turns Arrow columns into numbers, strings or plain Python values."""

from typing import Any

import numpy as np
import pyarrow as pa

from ..signals import Array
from ..steps import LazySteps

Column = Any  # a pyarrow Array or ChunkedArray


def is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def is_image(kind: pa.DataType) -> bool:
    """Whether this is how the `datasets` library stores a file such as an image."""
    return bool(pa.types.is_struct(kind)) and {child.name for child in kind} == {"bytes", "path"}


def plain(column: Column) -> pa.Array:
    """One array without extension or dictionary wrapping."""
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if isinstance(column, pa.ExtensionArray):
        column = column.storage
    return column.dictionary_decode() if isinstance(column, pa.DictionaryArray) else column


def numbers(column: Column) -> Array | None:
    """The column as one array of shape (rows, ...) with NaN for nulls; None if it is ragged or not numeric."""
    column = plain(column)
    if is_list(column.type):
        return _nested_numbers(column)
    kind = column.type
    if not (pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind)):
        return None
    if column.null_count:
        return np.array(column.to_pylist(), np.float64)
    # Straight from the buffer: Array.to_numpy() imports pandas, which takes longer than the whole read.
    data = column.buffers()[1] or b""
    if pa.types.is_boolean(kind):
        bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
        return bits[column.offset : column.offset + len(column)].astype(bool)
    letter = "f" if pa.types.is_floating(kind) else "i" if pa.types.is_signed_integer(kind) else "u"
    stored = np.frombuffer(data, f"{letter}{kind.byte_width}", column.offset + len(column))
    return stored[column.offset :].copy()


def _nested_numbers(column: pa.Array) -> Array | None:
    present = column.drop_null() if column.null_count else column
    if not len(present):
        return None
    if pa.types.is_fixed_size_list(column.type):
        width = column.type.list_size
        items = present.values.slice(present.offset * width, len(present) * width)
    else:
        offsets = numbers(present.offsets)
        assert offsets is not None
        lengths = np.diff(offsets)
        width = int(lengths[0])
        if (lengths != width).any():
            return None
        items = present.values.slice(int(offsets[0]), len(present) * width)
    inner = numbers(items) if width else None
    if inner is None:
        return None
    values = inner.reshape(len(present), width, *inner.shape[1:])
    if not column.null_count:
        return values
    filled = np.full((len(column), *values.shape[1:]), np.nan)
    filled[numbers(column.is_valid())] = values
    return filled


def strings(column: Column) -> list[str] | None:
    """The column as one string a row, also from one-item lists; None if it holds anything else."""
    column = plain(column)
    kind = column.type.value_type if is_list(column.type) else column.type
    if not (pa.types.is_string(kind) or pa.types.is_large_string(kind)):
        return None
    values = column.to_pylist()
    if is_list(column.type):
        if any(len(items or ()) > 1 for items in values):
            return None
        values = [items[0] if items else None for items in values]
    return [value or "" for value in values]


def flattened(column: Column) -> pa.Array:
    """The items of all lists in a column, one after another, nulls included."""
    column = plain(column)
    return plain(column.flatten())


def cells(column: Column) -> LazySteps[Any]:
    """Each row as plain Python, converted when it is asked for. Bytes stay bytes."""
    return LazySteps(len(column), lambda row: column[row].as_py(), column.nbytes)
