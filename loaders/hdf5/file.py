"""One HDF5 file. It is opened for each read and closed again, so that its recorder is never locked out."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, BinaryIO, TypeVar

import numpy as np

from ..arrays import Stored
from ..cache import MB, ByteCache
from ..errors import DatasetError, brief
from ..signals import Array
from ..sources import Source, fetching_between, merged
from . import nodes
from .library import h5py
from .nodes import LinkError, Node

Result = TypeVar("Result")
SUFFIXES = (".hdf5", ".h5", ".hdf")
SIGNATURE = b"\x89HDF\r\n\x1a\n"
WINDOW_BYTES = 4 * MB
LARGEST_METADATA = MB
NEARBY_BYTES, NEARBY_IMAGE_BYTES = 16_384, MB // 4  # what is fetched around a read whose place was not known
STILL_OPEN = "the file is still open in the program that records it, or that program did not close it"

_WINDOWS: ByteCache[Array] = ByteCache(64 * MB, lambda window: window.nbytes)
_PLACES: ByteCache[Array] = ByteCache(32 * MB, lambda places: places.nbytes + 400)


class HdfFile:
    def __init__(self, source: Source, path: str) -> None:
        self._source, self.path, self.name = source, path, source.name(path)
        self._identity = self.name, source.require(path).version

    def look(self, look: Callable[[h5py.File], Result], nearby: int = NEARBY_BYTES) -> Result:
        """`look` may be run several times: h5py has one lock for all files, which must not wait for a server."""

        def attempt() -> Result:
            with self._source.open(self.path) as raw:
                if _is_locked(raw) or _is_marked_open(raw):
                    raise DatasetError(self.name, STILL_OPEN, "Wait for it; after a crash, run `h5clear -s` on a copy.")
                with h5py.File(raw, "r") as file:
                    return look(file)

        try:
            return fetching_between(attempt, nearby)
        except LinkError as error:
            raise DatasetError(
                self.name, f"{error} is a link to another file, which is not followed", nodes.NOT_FOLLOWED
            ) from None
        except (OSError, RuntimeError, LookupError, ValueError, TypeError, OverflowError, MemoryError) as error:
            raise self._diagnose(error) from error

    def _diagnose(self, error: Exception) -> DatasetError:
        words = str(error)
        if "truncated file" in words:
            return DatasetError(self.name, "the HDF5 file is truncated: it is shorter than its header says")
        if "signature not found" in words:
            is_empty = not self._source.require(self.path).size
            return DatasetError(self.name, "the file is empty" if is_empty else "this is not an HDF5 file")
        self._source.discard(self.path)
        return DatasetError(self.name, f"the HDF5 file is damaged, or its recording was interrupted ({brief(error)})")

    def names_in(self, group: str = "") -> list[str]:
        return self.look(lambda file: nodes.names_in(file, group))

    def attributes(self, path: str = "") -> dict[str, Any]:
        return self.look(lambda file: nodes.attributes(nodes.find(file, path)))

    def contents(self, group: str = "") -> tuple[dict[str, Any], dict[str, Node]]:
        """A group's attributes, and the arrays under it by their paths from it."""
        found, arrays = self.look(lambda file: (nodes.attributes(nodes.find(file, group)), nodes.walk(file, group)))
        return found, {node.path.removeprefix(group).lstrip("/"): node for node in arrays}

    def stored(self, name: str, node: Node) -> Stored:
        problem = node.problem and DatasetError(self.name, *node.problem)
        return Stored(name, self.name, node.shape, node.dtype, partial(self._rows, node), node.holds, problem)

    def value(self, node: Node) -> Any:
        """An array that is not per-step, for the metadata."""
        if node.problem:
            return f"(not read: {node.problem[0]})"
        if math.prod(node.shape) * node.dtype.itemsize > LARGEST_METADATA:
            return f"(not read: a {node.dtype} array of shape {node.shape})"
        return self.look(lambda file: nodes.plain_value(nodes.find(file, node.path)[()]))

    def expect(self, node: Node, rows: range, at_once: int = 0) -> None:
        """Tell a remote source where these rows are stored."""
        if not self._source.is_remote or node.problem or not node.shape:
            return
        places = _PLACES.fetch(
            (self._identity, node.path), lambda: self.look(lambda file: nodes.places_of(nodes.find(file, node.path)))
        )
        places = places[(places[:, 0] < rows.stop) & (places[:, 1] > rows.start)]
        spans = [range(start, start + size) for _, _, start, size in places.tolist()]
        if len(places) == 1 and places[0, 1] - places[0, 0] > node.chunk_rows:  # not chunked
            row_bytes = len(spans[0]) // node.shape[0]
            spans = [spans[0][rows.start * row_bytes : rows.stop * row_bytes]]
        self._source.expect(self.path, merged(spans), at_once)

    def _rows(self, node: Node, rows: range) -> Array:
        row_bytes = max(math.prod(node.shape[1:]) * node.dtype.itemsize, 1)
        # A chunk is decompressed whole, so the frames that share one are kept for the next steps.
        size = min(node.chunk_rows, WINDOW_BYTES // row_bytes)
        if len(rows) > 1 or size < 2 or node.dtype.hasobject:
            return self._read(node, rows)
        first = rows.start // size * size
        window = range(first, min(first + size, node.shape[0]))
        values = _WINDOWS.fetch((self._identity, node.path, first), lambda: self._read(node, window))
        return values[rows.start - first : rows.stop - first].copy()

    def _read(self, node: Node, rows: range) -> Array:
        ahead = WINDOW_BYTES // max(math.prod(node.shape[1:]) * node.dtype.itemsize, 1) if len(rows) == 1 else 0
        self.expect(node, rows, at_once=64 * MB)
        if ahead and (node.holds == "image files" or len(node.shape) > 2) and not rows.start % max(ahead // 2, 1):
            self.expect(node, range(rows.stop, rows.stop + ahead), at_once=WINDOW_BYTES)
        nearby = NEARBY_IMAGE_BYTES if node.dtype.hasobject else 0
        return np.asarray(self.look(lambda file: nodes.find(file, node.path)[rows.start : rows.stop], nearby))


def _is_marked_open(file: BinaryIO) -> bool:
    """From version 3, the superblock has a flag for this, which the library ignores in a file object."""
    start = file.read(12)
    return len(start) == 12 and start.startswith(SIGNATURE) and start[8] >= 3 and bool(start[11] & 1)


def _is_locked(file: BinaryIO) -> bool:
    """HDF5 holds an exclusive lock on a file that it writes."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        fcntl.flock(file, fcntl.LOCK_UN)
    except BlockingIOError:
        return True
    except OSError:  # a remote file, or a file system without locks
        pass
    return False
