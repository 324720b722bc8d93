"""Zarr 2 and 3. We walk the metadata, so that nothing pickled is ever opened, and the library decodes the chunks."""

import json
import math
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any
from uuid import uuid4

import numpy as np

from ... import limits
from ...errors import DatasetError, error_summary
from ...sources import Source, natural_order
from ..json_files import as_object, read_object
from ..steps import Array
from .stored_array import UNPACKED_ARRAYS, StoredArray, pickled, unreadable

ZARR_MARKS = (".zgroup", "zarr.json", ".zmetadata")
DEEPEST = 8
TEXT_CODECS = ("vlen-utf8", "vlen-bytes")
WINDOW_BYTES = 32 * limits.MB

Json = dict[str, Any]


class ZarrTree:
    def __init__(self, source: Source, root: str) -> None:
        self._source, self._root, self.name = source, root, source.name(root)
        self._opening = uuid4()  # no one file tells a chunk's version, so nothing is kept for a later opening

    def _path(self, *parts: str) -> str:
        return "/".join(filter(None, (self._root, *parts)))

    def _json(self, node: str, file: str) -> Json | None:
        if self._consolidated:
            return self._consolidated.get(f"{node}/{file}".lstrip("/"))
        path = self._path(node, file)
        return read_object(self._source, path) if self._source.exists(path) else None

    @cached_property
    def _consolidated(self) -> dict[str, Json]:
        """Reads consolidated metadata only where folders cannot be listed, since it may be out of date."""
        source = self._source
        if source.can_list:
            return {}
        if source.exists(self._path(".zmetadata")):
            return as_object(read_object(source, self._path(".zmetadata")).get("metadata"))
        top = read_object(source, self._path("zarr.json")) if source.exists(self._path("zarr.json")) else {}
        if not (nodes := as_object(as_object(top.get("consolidated_metadata")).get("metadata"))):
            cause = "its folders cannot be listed, and it has no consolidated metadata"
            raise DatasetError(self.name, cause, "Add that with `zarr.consolidate_metadata`, or zip the store.")
        return {"zarr.json": top} | {f"{node}/zarr.json": each for node, each in nodes.items()}

    def names_in(self, group: str) -> list[str]:
        prefix = f"{group}/".lstrip("/")
        inner = (key.removeprefix(prefix).partition("/") for key in self._consolidated if key.startswith(prefix))
        listed = [entry.name for entry in self._source.entries(self._path(group)) if entry.is_folder]
        return sorted({name for name, slash, _ in inner if slash} | set(listed), key=natural_order)

    def _array_metadata(self, node: str) -> Json | None:
        if newer := self._json(node, "zarr.json"):
            return newer if newer.get("node_type") == "array" else None
        return self._json(node, ".zarray")

    def is_group(self, node: str) -> bool:
        return self._array_metadata(node) is None

    def attributes(self, group: str) -> Json:
        newer = self._json(group, "zarr.json")
        return as_object(newer.get("attributes") if newer else self._json(group, ".zattrs"))

    def arrays(self, group: str) -> dict[str, StoredArray]:
        """Returns the arrays below a group, by their paths from it."""
        found: dict[str, StoredArray] = {}
        for node, metadata in self._walk(group, DEEPEST):
            limits.FIELDS.check(len(found), self.name, f"the group /{group}")
            found[node.removeprefix(group).lstrip("/")] = self._describe(node, metadata)
        return found

    def _walk(self, group: str, depth: int) -> Iterator[tuple[str, Json]]:
        nodes = [f"{group}/{name}".lstrip("/") for name in self.names_in(group)]
        for node, metadata in zip(nodes, self._source.each(self._array_metadata, nodes), strict=True):
            if metadata:
                yield node, metadata
            elif depth:
                yield from self._walk(node, depth - 1)

    def _describe(self, node: str, metadata: Json) -> StoredArray:
        shape = tuple(map(int, metadata["shape"]))
        codecs = json.dumps([metadata.get(key) for key in ("filters", "compressor", "codecs")]).lower()
        kind = metadata.get("dtype") or metadata.get("data_type")
        is_text = any(codec in codecs for codec in TEXT_CODECS)
        if "pickle" in codecs or (kind == "|O" and not is_text):
            return pickled(self.name, node, shape)
        chunks: Any = (
            metadata.get("chunks") or metadata.get("chunk_grid", {}).get("configuration", {}).get("chunk_shape") or ()
        )

        @cache
        def opened() -> Any:
            from .zarr_store import open_array  # slow to import

            return open_array(self._source, self._path(node), metadata)

        def decode(rows: range) -> Array:
            limits.UNPACKED.check(math.prod(chunks) * dtype.itemsize, self.name, f"one chunk of {node}")
            try:
                return np.asarray(opened()[rows.start : rows.stop] if shape else opened()[()])
            except (DatasetError, MemoryError):
                raise
            except Exception as error:  # each codec fails in its own way
                raise DatasetError(self.name, f"{node} cannot be decoded ({error_summary(error)})") from error

        def read(rows: range) -> Array:
            # A chunk is unpacked whole, so the frames that share one are kept for the next steps.
            size = min(chunks[0], WINDOW_BYTES // max(math.prod(shape[1:]) * dtype.itemsize, 1)) if shape else 0
            if len(rows) != 1 or size < 2 or is_text:
                return decode(rows)
            first = rows.start // size * size
            window = UNPACKED_ARRAYS.fetch((self._opening, node, first), lambda: decode(range(first, first + size)))
            return window[rows.start - first : rows.stop - first].copy()

        if is_text:
            kind = "object" if "vlen-bytes" in codecs else "str"
        try:
            dtype = np.dtype(kind if isinstance(kind, str) else opened().dtype)
        except (LookupError, TypeError, ValueError) as error:
            cause = f"{node} is of a type that cannot be read ({error_summary(error)})"
            return unreadable(DatasetError(self.name, cause), shape)
        return StoredArray(shape, dtype, read)
