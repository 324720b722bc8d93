"""TFRecord shards: records one after another, each a length, its checksum, the payload and its checksum."""

import struct
from typing import BinaryIO

import google_crc32c

from ..cache import MB, ByteCache
from ..errors import DatasetError, brief
from ..sources import Source

HEADER = struct.Struct("<QI")
CHECKSUM_BYTES = 4
MAX_RECORD_BYTES = 2**31  # a protocol buffer cannot be larger
CHECKSUM_MASK = 0xA282EAD8

# Where each record that has been hopped over starts, by file and version.
_OFFSETS: ByteCache[tuple[int, ...]] = ByteCache(32 * MB, lambda offsets: 200 + 40 * len(offsets))


def masked_checksum(data: bytes) -> int:
    crc = int(google_crc32c.value(data))
    return ((crc >> 15 | crc << 17) + CHECKSUM_MASK) & 0xFFFFFFFF


def read_record(source: Source, path: str, rank: int) -> bytes:
    """The payload of the shard's record number `rank`, having read only the headers of those before it."""
    name, info = source.name(path), source.require(path)
    offsets = list(_OFFSETS.get((name, info.version)) or (0,))
    with source.open(path) as file:
        try:
            while len(offsets) <= rank:
                length = _length_at(file, offsets[-1], info.size, name, len(offsets) - 1)
                offsets.append(offsets[-1] + HEADER.size + length + CHECKSUM_BYTES)
            payload = file.read(_length_at(file, offsets[rank], info.size, name, rank))
            checksum = int.from_bytes(file.read(CHECKSUM_BYTES), "little")
        except OSError as error:
            raise DatasetError(name, f"it cannot be read ({brief(error)})", "Check its disk.") from error
    _OFFSETS.put((name, info.version), tuple(offsets))
    if masked_checksum(payload) != checksum:
        raise DatasetError(name, f"record {rank} fails its checksum, so the shard is corrupt")
    return payload


def _length_at(file: BinaryIO, offset: int, size: int, name: str, rank: int) -> int:
    file.seek(offset)
    header = file.read(HEADER.size)
    if len(header) < HEADER.size:
        raise DatasetError(name, f"the shard is truncated: it ends before record {rank}")
    length, checksum = HEADER.unpack(header)
    if masked_checksum(header[:8]) != checksum:
        if offset == 0 and header.startswith(b"\x1f\x8b"):
            raise DatasetError(name, "the shard is compressed with gzip", "Decompress it, keeping its name.")
        raise DatasetError(name, f"the header of record {rank}, at byte {offset:,}, fails its checksum")
    if length > min(size - offset - HEADER.size - CHECKSUM_BYTES, MAX_RECORD_BYTES):
        raise DatasetError(name, f"the shard is truncated: record {rank} should hold {length:,} bytes")
    return int(length)
