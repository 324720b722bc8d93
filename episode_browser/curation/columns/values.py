"""Brings values to the few types that a column has: numbers, truths, text, dates and lists of text."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

WIDEST_VECTOR = 32
TEXTS = pa.list_(pa.string())
types = pa.types


def of_one_type(values: Sequence[Any]) -> pa.Array | None:
    """Returns None if the values are of several types. NaN is null, since pandas writes it for any missing value."""
    kinds = set(map(type, values))
    if {str, list} <= kinds:  # Arrow would make a list of the text's characters.
        return None
    if bool in kinds and not kinds.isdisjoint((int, float)):  # Arrow would make numbers of the truths.
        values = [None if value != value else value for value in values]
        if not set(map(type, values)) <= {bool, type(None)}:
            return None
    with suppress(OverflowError, RecursionError, UnicodeError, pa.ArrowException):
        return pa.array(values, from_pandas=True)
    return None


def as_texts(values: Sequence[Any]) -> pa.Array:
    def text(value: Any) -> bytes | None:
        if value is None or value != value:
            return None
        return (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)).encode(errors="replace")

    return pa.array(map(text, values), pa.string())


def plain_columns(name: str, column: pa.Array) -> Iterator[tuple[str, pa.Array | None]]:
    """Yields the column, or one for each member of a record or a short vector. None is for what no column holds."""
    kind = column.type
    if types.is_dictionary(kind):
        yield from plain_columns(name, column.dictionary_decode())
    elif types.is_struct(kind):
        for member, values in zip(kind, column.flatten(), strict=True):
            yield from plain_columns(f"{name}.{member.name}", values)
    elif types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        yield from _of_lists(name, column)
    else:
        yield name, _of_scalars(column)


def is_text(kind: pa.DataType) -> bool:
    return bool(types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind))


def is_number(kind: pa.DataType) -> bool:
    return bool(types.is_integer(kind) or types.is_floating(kind))


def _of_lists(name: str, column: pa.Array) -> Iterator[tuple[str, pa.Array | None]]:
    inner, widths = column.type.value_type, pc.unique(pc.list_value_length(column)).drop_null().to_pylist()
    if is_text(inner) or types.is_null(inner):
        yield name, column.cast(TEXTS)
    elif (is_number(inner) or types.is_boolean(inner)) and len(widths) == 1 and 0 < widths[0] <= WIDEST_VECTOR:
        for at in range(widths[0]):
            yield f"{name}[{at}]" if widths[0] > 1 else name, _of_scalars(pc.list_element(column, at))
    else:
        yield name, None


def _of_scalars(column: pa.Array) -> pa.Array | None:
    kind = column.type
    if types.is_boolean(kind):
        return column
    if is_text(kind):
        texts = column.cast(pa.string())
        return pc.if_else(pc.equal(texts, ""), None, texts)
    if types.is_integer(kind):
        fits = (pc.max(column).as_py() or 0) < 2**63
        return column.cast(pa.int64() if fits else pa.string())
    if types.is_floating(kind) or types.is_decimal(kind) or types.is_null(kind):
        # By way of its digits, a float32 of 0.3 stays 0.3, and so is not above 0.3.
        numbers = (column.cast(pa.string()) if kind == pa.float32() else column).cast(pa.float64())
        return pc.if_else(pc.is_nan(numbers), None, numbers)
    if types.is_duration(kind):
        return pc.divide(column.cast(pa.duration("us"), safe=False).cast(pa.int64()), 1e6)
    if types.is_timestamp(kind):
        return within_calendar(column.cast(pa.timestamp("us"), safe=False))
    return within_calendar(column.cast(pa.date32(), safe=False)) if types.is_date(kind) else None


def within_calendar(dates: pa.Array) -> pa.Array | None:
    """Returns None if a date lies outside the years 1 to 9999, since Python could not show it."""
    try:
        pc.min_max(dates).as_py()
    except OverflowError:
        return None
    return dates
