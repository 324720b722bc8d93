"""Reads the `patches` column, which is nearly all of the data, one row at a time."""

import threading
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ....errors import DatasetError
from ....readers.steps import Array
from ....readers.tables.columns import flattened, is_present, numbers
from ....readers.tables.files import TableFile
from ....readers.tables.streams import Streams
from ....sources.memory_cache import ByteCache, OnePerKey

PATCH_SHAPE = (4, 16, 16)
STREAMS = 2  # the playhead and the search for joins


@dataclass(frozen=True, eq=False)
class _Packed:
    """A row's patches. Atari screens compress so well that a whole long episode stays at hand."""

    data: bytes
    is_patch: Array


_PACKED: ByteCache[_Packed] = ByteCache("packed GIA patches", lambda row: len(row.data) + len(row.is_patch) + 400)
_UNPACKED: ByteCache[Array] = ByteCache("unpacked GIA patches", lambda patches: patches.nbytes)


class PatchReader:
    """Reaching a row means decoding all before it in its group, so reads go on from where the last ones ended."""

    def __init__(self) -> None:
        self._streams = Streams(STREAMS)
        self._local_lock = threading.Lock()
        self._remote_locks = OnePerKey(threading.Lock)

    def row(self, file: TableFile, row: int) -> Array:
        """Returns a patch for each token of the row, with zeros for the tokens that are not patches."""
        return _UNPACKED.fetch((file.identity, row), lambda: _unpack(self._packed(file, row)))

    def _packed(self, file: TableFile, row: int) -> _Packed:
        # Local files share a lock, which bounds the memory in use. A slow server must hold up only its own viewers.
        lock = self._remote_locks[file.identity] if file.is_remote else self._local_lock
        while (packed := _PACKED.get((file.identity, row))) is None:
            with lock:  # for one row at a time, so that a far jump holds up nobody else
                if _PACKED.get((file.identity, row)) is None:
                    self._advance(file, row)
        return packed

    def _advance(self, file: TableFile, wanted: int) -> None:
        group = int(file.group_of(wanted))
        start = int(file.group_starts[group])
        passed, batch = self._streams.towards(file, ("patches",), group, 1, wanted - start)
        if (packed := _pack(batch.column(0))) is not None:
            _PACKED.put((file.identity, start + passed), packed)
        elif start + passed == wanted:
            cause = f"the patches of row {wanted} are not of shape {PATCH_SHAPE}"
            raise DatasetError(file.name, cause, "Check the tokeniser that wrote it.")


def _pack(cell: pa.Array) -> _Packed | None:
    tokens = flattened(cell)
    is_patch = is_present(tokens)
    pixels = numbers(flattened(flattened(flattened(tokens))))
    if pixels is None or pixels.size != is_patch.sum() * np.prod(PATCH_SHAPE):
        return None
    return _Packed(pa.compress(pixels.astype(np.uint8, copy=False), "zstd", asbytes=True), is_patch)


def _unpack(packed: _Packed) -> Array:
    patches = np.zeros((len(packed.is_patch), *PATCH_SHAPE), np.uint8)
    size = int(packed.is_patch.sum() * np.prod(PATCH_SHAPE))
    pixels = np.frombuffer(pa.decompress(packed.data, size, "zstd"), np.uint8)
    patches[packed.is_patch] = pixels.reshape(-1, *PATCH_SHAPE)
    return patches


# One for all datasets: each open stream holds tens of megabytes.
PATCHES = PatchReader()
