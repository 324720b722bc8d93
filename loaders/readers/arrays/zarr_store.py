"""Lets the Zarr library read an array's chunks through a `Source`."""

import asyncio
from collections.abc import Iterable
from typing import Any

import zarr
from zarr.abc.store import ByteRequest, OffsetByteRequest, RangeByteRequest, Store
from zarr.core.buffer import Buffer, BufferPrototype
from zarr.storage import StorePath

from ... import limits
from ...sources import Source


def open_array(source: Source, path: str, metadata: dict[str, Any]) -> Any:
    """Opens an array from metadata that has been checked, so that the library reads none of its own."""
    return zarr.Array.from_dict(StorePath(_ChunkStore(source, path)), dict(metadata))


class _ChunkStore(Store):
    supports_writes = supports_deletes = supports_listing = False

    def __init__(self, source: Source, folder: str) -> None:
        super().__init__(read_only=True)
        self._source, self._folder = source, folder

    def _read(self, key: str, wanted: ByteRequest | None) -> bytes | None:
        if (info := self._source.stat(path := f"{self._folder}/{key}")) is None:
            return None
        if wanted is None or isinstance(wanted, OffsetByteRequest):
            start, stop = wanted.offset if wanted else 0, info.size
        elif isinstance(wanted, RangeByteRequest):
            start, stop = wanted.start, wanted.end
        else:
            start, stop = max(info.size - wanted.suffix, 0), info.size
        limits.UNPACKED.check(stop - start, self._source.name(path), "the chunk")
        return self._source.read_span(path, start, stop - start)

    async def get(self, key: str, prototype: BufferPrototype, byte_range: ByteRequest | None = None) -> Buffer | None:
        data = await asyncio.to_thread(self._read, key, byte_range)
        return None if data is None else prototype.buffer.from_bytes(data)

    async def get_partial_values(
        self, prototype: BufferPrototype, key_ranges: Iterable[tuple[str, ByteRequest | None]]
    ) -> list[Buffer | None]:
        return [await self.get(key, prototype, wanted) for key, wanted in key_ranges]

    async def exists(self, key: str) -> bool:
        return await asyncio.to_thread(self._source.exists, f"{self._folder}/{key}")

    def __eq__(self, other: object) -> bool:
        return self is other

    def _refuse(self, *_: object) -> Any:
        raise NotImplementedError("only the chunks of one array are read")

    set = delete = list = list_prefix = list_dir = _refuse  # type: ignore[assignment]
