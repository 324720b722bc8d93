"""Turns Arrow columns into numbers, strings or plain Python values.

It works on their buffers: Arrow's own functions import pyarrow.compute or pandas, which takes longer than a read.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from ..steps import Array, LazySteps

Column = Any  # a pyarrow Array or ChunkedArray


def is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def is_image(kind: pa.DataType) -> bool:
    """Returns whether this is how the `datasets` library stores a file such as an image."""
    return bool(pa.types.is_struct(kind)) and {child.name for child in kind} == {"bytes", "path"}


def plain(column: Column) -> pa.Array:
    """Returns the column as one array, without extension or dictionary wrapping."""
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if isinstance(column, pa.ExtensionArray):
        column = column.storage
    return column.dictionary_decode() if isinstance(column, pa.DictionaryArray) else column


def numbers(column: Column) -> Array | None:
    """Returns one array of shape (rows, ...) with NaN for nulls, or None if the column is ragged or not numeric."""
    column = plain(column)
    if is_list(column.type):
        return _nested_numbers(column)
    kind = column.type
    if not (pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind)):
        return None
    data = column.buffers()[1] or b""
    if pa.types.is_boolean(kind):
        values = _bits(data, column)
    else:
        letter = "f" if pa.types.is_floating(kind) else "i" if pa.types.is_signed_integer(kind) else "u"
        values = np.frombuffer(data, f"{letter}{kind.byte_width}", column.offset + len(column))[column.offset :].copy()
    return np.where(is_present(column), values.astype(np.float64), np.nan) if column.null_count else values


def _bits(data: pa.Buffer, column: pa.Array) -> Array:
    bits = np.unpackbits(np.frombuffer(data, np.uint8), count=column.offset + len(column), bitorder="little")
    return bits[column.offset :].view(bool)


def is_present(column: pa.Array) -> Array:
    """Returns False for each null, and True for each value."""
    if column.null_count in (0, len(column)):
        return np.full(len(column), not column.null_count)
    return _bits(column.buffers()[0], column)


def _offsets(lists: pa.Array) -> Array:
    """Returns where each list starts among `lists.values`, and where the last one ends."""
    if pa.types.is_fixed_size_list(lists.type) or not len(lists):
        return np.arange(lists.offset, lists.offset + len(lists) + 1) * int(getattr(lists.type, "list_size", 0))
    kind = np.int64 if pa.types.is_large_list(lists.type) else np.int32
    return np.frombuffer(lists.buffers()[1], kind, lists.offset + len(lists) + 1)[lists.offset :]


def list_lengths(column: Column) -> Array:
    """Returns the length of each list, and zero for a null."""
    column = plain(column)
    if not is_list(column.type):
        raise TypeError(f"a column of {column.type} stands where lists are expected")
    return np.asarray(np.diff(_offsets(column)) * is_present(column))


def flattened(column: Column) -> pa.Array:
    """Returns the items of all lists in a column, one after another, nulls included."""
    column = plain(column)
    count, offsets = int(list_lengths(column).sum()), _offsets(column)
    # A null may stand for items too, which only Arrow's own function leaves out.
    return plain(column.values.slice(int(offsets[0]), count) if offsets[-1] - offsets[0] == count else column.flatten())


def _nested_numbers(column: pa.Array) -> Array | None:
    if pa.types.is_fixed_size_list(column.type) and len(column) and not column.null_count:
        width = column.type.list_size
        inner = numbers(column.values.slice(column.offset * width, len(column) * width)) if width else None
        return None if inner is None else inner.reshape(len(column), width, *inner.shape[1:])
    present = is_present(column)
    widths = list_lengths(column)[present]
    if not len(widths) or not widths[0] or (widths != widths[0]).any():
        return None
    if (inner := numbers(flattened(column))) is None:
        return None
    values = inner.reshape(len(widths), int(widths[0]), *inner.shape[1:])
    if not column.null_count:
        return values
    filled = np.full((len(column), *values.shape[1:]), np.nan)
    filled[present] = values
    return filled


def unwrapped(column: Column) -> pa.Array:
    """Returns the items of a column whose every row is a list of one, and any other column as it is."""
    column = plain(column)
    return flattened(column) if is_list(column.type) and (list_lengths(column) == 1).all() else column


def strings(column: Column) -> list[str] | None:
    """Returns one string a row, also from one-item lists, or None if the column holds anything else."""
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


def cells(column: Column) -> LazySteps[Any]:
    """Returns each row as plain Python, converted when it is asked for. Bytes stay bytes."""
    return LazySteps(len(column), lambda row: column[row].as_py(), column.nbytes)
