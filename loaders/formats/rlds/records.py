"""TFRecord shards: records one after another, each a length, its checksum, the payload and its checksum."""

import struct
from typing import BinaryIO

import google_crc32c

from ... import limits
from ...errors import DatasetError, RemoteError, error_summary
from ...limits import MB
from ...sources import Source
from ...sources.memory_cache import ByteCache

HEADER = struct.Struct("<QI")
CHECKSUM_BYTES = 4
CHECKSUM_MASK = 0xA282EAD8
FEW_HOPS = 24
TINY_RECORD, SMALL_RECORD = 2048, MB // 4
LARGEST_BLOCK = 32 * MB

# Where each record that has been hopped over starts, by file and version.
_OFFSETS: ByteCache[tuple[int, ...]] = ByteCache("TFRecord offsets", lambda offsets: 200 + 40 * len(offsets))


def masked_checksum(data: bytes) -> int:
    crc = int(google_crc32c.value(data))
    return ((crc >> 15 | crc << 17) + CHECKSUM_MASK) & 0xFFFFFFFF


def read_record(source: Source, path: str, rank: int) -> bytes:
    """Returns the payload of the shard's record number `rank`. Of the records before it, only headers are read."""
    name, info = source.name(path), source.require(path)
    offsets = list(_OFFSETS.get((name, info.version)) or (0,))
    fetched = 0
    with source.open(path) as file:
        try:
            while len(offsets) <= rank:
                if source.is_remote and offsets[-1] >= fetched:
                    fetched = _fetch_block(source, path, offsets, rank)
                length = _length_at(file, offsets[-1], info.size, name, len(offsets) - 1)
                offsets.append(offsets[-1] + HEADER.size + length + CHECKSUM_BYTES)
            length = _length_at(file, offsets[rank], info.size, name, rank)
            limits.RECORD.check(length, name, f"record {rank}")
            body = range(file.tell(), file.tell() + length + CHECKSUM_BYTES)
            source.expect(path, [body], at_once=len(body))
            payload = file.read(length)
            checksum = int.from_bytes(file.read(CHECKSUM_BYTES), "little")
        except OSError as error:
            raise DatasetError(name, f"it cannot be read ({error_summary(error)})", "Check its disk.") from error
        except DatasetError as error:
            if not isinstance(error, RemoteError):
                source.discard(path)
            raise
        finally:
            _OFFSETS.put((name, info.version), tuple(offsets))
    if masked_checksum(payload) != checksum:
        source.discard(path)
        raise DatasetError(name, f"record {rank} fails its checksum, so the shard is corrupt", kind="checksum")
    return payload


def _fetch_block(source: Source, path: str, offsets: list[int], rank: int) -> int:
    """Where many small records lie ahead, one block costs less than a round trip for each. Returns its end."""
    passed, ahead = len(offsets) - 1, rank - len(offsets) + 1
    typical = offsets[-1] // max(passed, 1)
    if not passed or typical > (SMALL_RECORD if ahead > FEW_HOPS else TINY_RECORD):
        return 0
    block = range(offsets[-1], offsets[-1] + min(ahead * typical + HEADER.size, LARGEST_BLOCK))
    source.expect(path, [block], at_once=len(block))
    return block.stop


def _length_at(file: BinaryIO, offset: int, size: int, name: str, rank: int) -> int:
    file.seek(offset)
    header = file.read(HEADER.size)
    if len(header) < HEADER.size:
        raise DatasetError(name, f"the shard is truncated: it ends before record {rank}")
    length, checksum = HEADER.unpack(header)
    if masked_checksum(header[:8]) != checksum:
        if offset == 0 and header.startswith(b"\x1f\x8b"):
            raise DatasetError(name, "the shard is compressed with gzip", "Decompress it, keeping its name.")
        cause = f"the header of record {rank}, at byte {offset:,}, fails its checksum"
        raise DatasetError(name, cause, kind="checksum")
    if length > size - offset - HEADER.size - CHECKSUM_BYTES:
        raise DatasetError(name, f"the shard is truncated: record {rank} should hold {length:,} bytes")
    return int(length)
