"""An episode's arrays in Minari's Arrow and parquet storage."""

import math
from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np
import pyarrow as pa

from ...errors import DatasetError
from ...readers.json_files import whole_number
from ...readers.steps import Array
from ...readers.tables.columns import is_list, numbers, plain
from ...readers.tables.files import TableFile
from ...readers.tables.windows import WindowedColumn
from ..inference.assembly import Stored
from .spaces import Space, shape_of

NAMES = {"observations": "observation", "actions": "action", "rewards": "reward"}


def field_name(path: str) -> str:
    top, *inner = path.split("/")
    return "/".join([NAMES.get(top, top), *(part.removeprefix("_index_") for part in inner)])


def _leaves(kind: pa.DataType, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], pa.DataType]]:
    if pa.types.is_struct(kind):
        for member in kind:
            yield from _leaves(member.type, (*path, member.name))
    else:
        yield path, kind


def arrays_in(file: TableFile, column: pa.Field, spaces: Mapping[str, Space]) -> Iterator[Stored]:
    windows = WindowedColumn(file, column.name)

    @cache
    def whole(rows: range) -> pa.Array:  # the members of a struct are read together
        return plain(file.take(np.array(rows), [column.name]).column(0))

    for path, kind in _leaves(column.type):
        name = field_name("/".join([column.name, *path]))
        sides, item = _shape_of(kind, spaces.get(name, {}))
        is_number = pa.types.is_floating(item) or pa.types.is_integer(item) or pa.types.is_boolean(item)

        def read(
            rows: range, path: tuple[str, ...] = path, sides: tuple[int, ...] | None = sides if is_number else None
        ) -> Array:
            values = plain(windows.cell(rows.start)) if len(rows) == 1 else whole(rows)
            for member in path:
                values = values.field(member)
            if sides is None:
                return np.fromiter(values.to_pylist(), object, len(values))
            if (found := numbers(values)) is None:
                raise DatasetError(file.name, f"{column.name} lacks values", "Check how it was recorded.")
            return found.reshape(len(found), *sides)

        if is_number and sides is not None:
            dtype = "bool" if pa.types.is_boolean(item) else str(item).replace("halffloat", "f2").replace("float", "f4")
            yield Stored(name, file.name, (len(file), *sides), np.dtype(dtype), read)
        elif pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
            is_image = spaces.get(name, {}).get("type") == "Box"
            yield Stored(name, file.name, (len(file),), np.dtype(object), read, "image files" if is_image else "other")
        else:
            is_text = pa.types.is_string(kind) or pa.types.is_large_string(kind)
            yield Stored(name, file.name, (len(file),), np.dtype(object), read, "text" if is_text else "other")


def _discrete_shape(space: Space) -> tuple[int, ...] | None:
    """Spaces of several discrete values are stored as lists that could vary in length, but do not."""
    counts, size = space.get("nvec"), whole_number(space.get("n"))
    if space.get("type") == "MultiDiscrete" and isinstance(counts, list):
        return (len(counts),)
    return (size,) if space.get("type") == "MultiBinary" and size else None


def _shape_of(kind: pa.DataType, space: Space) -> tuple[tuple[int, ...] | None, pa.DataType]:
    """Returns the shape of a row, or None if it varies, and the type of its items. Boxes are stored flat."""
    sides: tuple[int, ...] = ()
    while is_list(kind):
        if not pa.types.is_fixed_size_list(kind):
            return _discrete_shape(space), kind.value_type
        sides, kind = (*sides, kind.list_size), kind.value_type
    declared = shape_of(space)
    return (declared if declared is not None and math.prod(declared) == math.prod(sides) else sides), kind
