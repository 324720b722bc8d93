"""Looks at what an open HDF5 file holds, without ever following a link to another file.

These functions run in a worker process, which starts sooner the less this module imports.
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Literal

import numpy as np

from ... import limits
from ..names import as_text, name_words
from ..steps import Array
from .library import h5py

DEEPEST, MOST_NODES, MOST_SOFT_LINKS = 8, 5000, 8
IMAGE_STARTS = (b"\xff\xd8\xff", b"\x89PNG")
IMAGE_WORDS = {"image", "images", "rgb", "cam", "camera"}
LEAST_IMAGE_BYTES = 100
MOST_PLACED_ROWS = 20_000  # listing the chunks of more would delay the first frame
PLACE = np.dtype([(name, np.int64) for name in ("first_row", "stop_row", "first_byte", "size")])


class LinkError(Exception):
    pass


@dataclass(frozen=True, eq=False)
class Node:
    """An array, or something that stands in the place of one and cannot be read."""

    path: str
    shape: tuple[int, ...] = ()
    dtype: np.dtype[Any] = field(default_factory=lambda: np.dtype("u1"))
    holds: Literal["numbers", "text", "image files", "other"] = "other"
    chunk_rows: int = 1
    problem: tuple[str, str] | None = None
    """The cause and the remedy, if the array cannot be read."""
    is_plain_bytes: bool = False
    """Whether each row lies in the file as one run of bytes, which can be read without the library."""

    @property
    def row_bytes(self) -> int:
        return math.prod(self.shape[1:]) * self.dtype.itemsize


def link_problem(path: str) -> tuple[str, str]:
    remedy = "Copy its data into this file, as `h5repack --merge` does for links."
    return f"{path} is a link to another file, which is not followed", remedy


def find(group: h5py.Group, path: str, links_left: int = MOST_SOFT_LINKS) -> Any:
    """Returns the group or array at `path`, or None. Raises LinkError where the way leads out of the file."""
    item = group.file if path.startswith("/") else group
    for name in (name for name in path.split("/") if name not in ("", ".")):
        link = item.get(name, getlink=True) if isinstance(item, h5py.Group) else None
        if isinstance(link, h5py.ExternalLink) or (isinstance(link, h5py.SoftLink) and not links_left):
            raise LinkError(path)
        if link is None:
            return None
        item = find(item, link.path, links_left - 1) if isinstance(link, h5py.SoftLink) else item[name]
    return item


def names_in(file: h5py.File, path: str) -> list[str]:
    with suppress(LinkError):
        if isinstance(group := find(file, path), h5py.Group):
            return list(map(as_text, group))
    return []


def groups_in(file: h5py.File, path: str) -> list[str]:
    def is_group(name: str) -> bool:
        with suppress(LinkError):
            return isinstance(find(file, f"{path}/{name}"), h5py.Group)
        return False

    return list(filter(is_group, names_in(file, path)))


def value_at(file: h5py.File, path: str) -> Any:
    return plain_value(find(file, path)[()])


def rows_at(file: h5py.File, path: str, rows: range) -> Array:
    return np.asarray(find(file, path)[rows.start : rows.stop])


def rows_at_each(file: h5py.File, paths: tuple[str, ...], rows: range) -> list[Array]:
    return [rows_at(file, path, rows) for path in paths]


def attributes_at(file: h5py.File, path: str) -> dict[str, Any]:
    item, found = find(file, path), {}
    for name in item.attrs if item is not None else ():
        try:
            found[as_text(name)] = plain_value(item.attrs[name])
        except TypeError:
            found[as_text(name)] = "(of a type that cannot be read)"
    return found


def plain_value(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in "OSUV":
        return [plain_value(item) for item in value] if value.ndim else plain_value(value[()])
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bytes | str):
        return as_text(value).encode(errors="replace").decode()
    return value if isinstance(value, np.ndarray | int | float | tuple) else str(value)


def contents(file: h5py.File, top: str) -> tuple[dict[str, Any], list[Node]]:
    """Returns the attributes of `top`, and every array at or under it."""
    attributes = attributes_at(file, top)
    nodes: list[Node] = []
    waiting = [(top, 0)]
    for _ in range(MOST_NODES):
        if not waiting:
            return attributes, nodes
        path, depth = waiting.pop()
        try:
            item = find(file, path)
        except LinkError:
            nodes.append(Node(path, problem=link_problem(path)))
            continue
        if isinstance(item, h5py.Dataset):
            nodes.append(_describe(path, item))
        elif isinstance(item, h5py.Group) and depth < DEEPEST:
            waiting += [(f"{path}/{as_text(name)}".lstrip("/"), depth + 1) for name in item][::-1]
        elif isinstance(item, h5py.Group):
            nodes.append(Node(path, problem=(f"{path} is nested more than {DEEPEST} deep", "Flatten it.")))
    raise OverflowError(f"it has more than {MOST_NODES:,} groups and arrays under /{top}")


def _describe(path: str, array: h5py.Dataset) -> Node:
    # Even asking a virtual array for its shape can open the files that it names.
    if array.is_virtual or array.external:
        what = "a virtual dataset" if array.is_virtual else "stored in another file"
        return Node(path, problem=(f"{path} is {what}, which is not followed", "Write its data into this file."))
    shape: tuple[int, ...] = array.shape or ()
    dtype, problem = array.dtype, _missing_filter(path, array)
    if math.prod(array.chunks or (0,)) * dtype.itemsize > limits.UNPACKED.most:  # a chunk is unpacked whole
        problem = limits.UNPACKED.exceeded(f"one chunk of {path}")
    element = h5py.check_vlen_dtype(dtype)
    holds: Literal["numbers", "text", "image files", "other"] = "numbers" if dtype.kind in "biuf" else "other"
    if h5py.check_string_dtype(dtype):
        holds = "text"
    could_be_files = len(shape) == 1 and (element is not None or dtype.kind == "S")
    if (could_be_files or (dtype == np.uint8 and len(shape) == 2 and shape[1] >= LEAST_IMAGE_BYTES)) and shape[0]:
        is_named = bool(IMAGE_WORDS & set(name_words(path))) and holds != "text"  # so a broken first one hides nothing
        if is_named or (problem is None and _starts_as_image(array)):
            holds = "image files"
    return Node(path, shape, dtype, holds, array.chunks[0] if array.chunks else 1, problem, _is_plain_bytes(array))


def _is_plain_bytes(array: h5py.Dataset) -> bool:
    if array.dtype != np.uint8 or len(array.shape or ()) < 2 or not array.id.get_type().equal(h5py.h5t.NATIVE_UINT8):
        return False
    has_whole_rows = not array.chunks or (array.chunks[1:] == array.shape[1:] and len(array) <= MOST_PLACED_ROWS)
    # Versions of the library differ on whether a chunk's address counts a user block.
    return has_whole_rows and not array.id.get_create_plist().get_nfilters() and not array.file.userblock_size


def _starts_as_image(array: h5py.Dataset) -> bool:
    first = array[0, :4] if array.ndim == 2 else array[0]
    return bytes(first[:4]).startswith(IMAGE_STARTS)


def _missing_filter(path: str, array: h5py.Dataset) -> tuple[str, str] | None:
    settings = array.id.get_create_plist()
    for code, _, _, name in map(settings.get_filter, range(settings.get_nfilters())):
        if not h5py.h5z.filter_avail(code):
            with suppress(ImportError):
                import_module("hdf5plugin")  # registers Blosc, LZ4, Zstandard and others
        if not h5py.h5z.filter_avail(code):
            called = f" ({as_text(name)[:40]})" if name else ""
            cause = f"{path} needs the compression filter {code}{called}, which is not installed"
            return cause, "`pip install hdf5plugin` adds the common ones."
    return None


def places_of(file: h5py.File, path: str) -> Array:
    """Returns a PLACE for each piece in which the array is stored."""
    array = find(file, path)
    if array.chunks:
        chunks: list[Any] = []
        array.id.chunk_iter(chunks.append)
        rows = [(c.chunk_offset[0], c.chunk_offset[0] + array.chunks[0], c.byte_offset, c.size) for c in chunks]
    else:
        start = array.id.get_offset()
        rows = [(0, array.shape[0], start, array.id.get_storage_size())] if start else []
    return np.array(rows, PLACE)
