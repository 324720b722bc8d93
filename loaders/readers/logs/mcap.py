"""MCAP. The library reads the summary, and that alone tells which chunk holds a channel's nth message."""

import io
import struct
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

from ... import limits
from ...errors import DatasetError
from ...sources import Source
from .index import Channel, Chunk, Index, Record, unpacked

MAGIC = b"\x89MCAP0\r\n"
FOOTER, SCHEMA, CHANNEL, MESSAGE, CHUNK = 2, 3, 4, 5, 6
RECORD_HEAD = struct.Struct("<BQ")
MESSAGE_HEAD = struct.Struct("<H4xQ8x")  # its channel and log time
CHUNK_HEAD = struct.Struct("<24xII")  # its checksum, and the length of its compression's name
FOOTER_BYTES = 37
INDEX_HEAD_BYTES, INDEX_ENTRY_BYTES = 15, 16
LOOSE_BYTES = limits.MB  # of messages outside any chunk, which are read together


def read_index(source: Source, path: str) -> Index:
    size = source.require(path).size
    tail = source.read(path, max(size - FOOTER_BYTES, 0))
    if is_whole := len(tail) == FOOTER_BYTES and tail.endswith(MAGIC):
        (start,) = struct.unpack_from("<Q", tail, RECORD_HEAD.size)
        if 0 < start < size and (index := _from_summary(source, path, range(start, size))):
            return index
    index = _by_reading(source, path, size)
    if not is_whole:
        index.note_cut_off(source.name(path))
    return index


def _channel(channel: Any, schemas: dict[int, Any]) -> Channel:
    if (schema := schemas.get(channel.schema_id)) is None:
        return Channel(channel.topic, "", channel.message_encoding)
    return Channel(channel.topic, schema.name, channel.message_encoding, schema.data, schema.encoding)


def _from_summary(source: Source, path: str, span: range) -> Index | None:
    """Returns the index in the file's summary, or None unless it accounts for every message."""
    from mcap.exceptions import McapError
    from mcap.reader import SeekingReader

    limits.UNPACKED_VALUE.check(len(span), source.name(path), "its summary")
    source.expect(path, [span], at_once=len(span))
    with source.open(path) as file, suppress(KeyError, McapError, OverflowError, ValueError, struct.error):
        # Given an unbuffered file, the library closes it halfway.
        buffered = io.BufferedReader(cast(io.RawIOBase, file))
        summary = SeekingReader(buffered, record_size_limit=len(span)).get_summary()
        if summary is None or not summary.chunk_indexes:
            return None
        index = Index({number: _channel(each, summary.schemas) for number, each in summary.channels.items()})
        for each in sorted(summary.chunk_indexes, key=lambda each: each.chunk_start_offset):
            # A channel's index grows by one entry a message, so the distance to the next one counts them.
            offsets = sorted((offset, number) for number, offset in each.message_index_offsets.items())
            ends = (
                [*(offset for offset, _ in offsets[1:]), offsets[0][0] + each.message_index_length] if offsets else []
            )
            counts = Counter[str]()
            for (offset, number), end in zip(offsets, ends, strict=True):
                counts[index.channels[number].topic] += (end - offset - INDEX_HEAD_BYTES) // INDEX_ENTRY_BYTES
            times = each.message_start_time, each.message_end_time
            index.chunks.append(Chunk(*times, +counts, each.chunk_length, each.chunk_start_offset))
        total = sum(chunk.counts.total() for chunk in index.chunks)
        is_timed = any(chunk.end for chunk in index.chunks) and all(chunk.start <= chunk.end for chunk in index.chunks)
        is_sound = is_timed and all(chunk.place + chunk.size <= span.start for chunk in index.chunks)
        has_schemas = all(each.schema_id in (0, *summary.schemas) for each in summary.channels.values())
        if total and is_sound and has_schemas and (not summary.statistics or summary.statistics.message_count == total):
            return index
    return None


def _by_reading(source: Source, path: str, size: int) -> Index:
    index, schemas, name = Index(), dict[int, Any](), source.name(path)
    start = stop = len(MAGIC)
    source.expect(path, [range(size)])
    with source.open(path) as file:
        while start < size:
            file.seek(stop)
            head = file.read(RECORD_HEAD.size)
            kind, length = RECORD_HEAD.unpack(head) if len(head) == RECORD_HEAD.size else (FOOTER, 0)
            stop = size if kind in (0, FOOTER) else min(stop + RECORD_HEAD.size + length, size)
            if kind == CHUNK or stop == size or stop - start > LOOSE_BYTES:
                limits.UNPACKED.check(stop - start, name, "one record")
                file.seek(start)
                data = memoryview(file.read(stop - start))
                index.add_chunk(_messages(data, index, name, schemas), stop - start, start)
                start = stop
    return index


def read_chunk(source: Source, path: str, index: Index, chunk: Chunk) -> list[Record]:
    limits.UNPACKED.check(chunk.size, source.name(path), "one chunk")
    return list(_messages(memoryview(source.read_span(path, chunk.place, chunk.size)), index, source.name(path)))


def _messages(
    data: memoryview, index: Index, file: str, schemas: dict[int, Any] | None = None, *, is_inner: bool = False
) -> Iterator[Record]:
    """Yields the messages up to any record that is cut off. Given `schemas`, it also adds channels to the index."""
    at = 0
    while at + RECORD_HEAD.size <= len(data):
        kind, length = RECORD_HEAD.unpack_from(data, at)
        body, at = data[at + RECORD_HEAD.size : at + RECORD_HEAD.size + length], at + RECORD_HEAD.size + length
        is_cut = len(body) < length
        if kind == CHUNK and not is_inner and len(body) > CHUNK_HEAD.size:
            yield from _messages(_content(body, file, is_cut=is_cut), index, file, schemas, is_inner=True)
        elif is_cut or kind in (0, FOOTER):
            return
        elif kind == MESSAGE and length >= MESSAGE_HEAD.size:
            number, time = MESSAGE_HEAD.unpack_from(body)
            if number in index.channels:
                yield Record(index.channels[number].topic, time, body[MESSAGE_HEAD.size :])
        elif kind in (SCHEMA, CHANNEL) and schemas is not None:
            _note(kind, body, index, schemas, file)


def _content(chunk: memoryview, file: str, *, is_cut: bool) -> memoryview:
    checksum, length = CHUNK_HEAD.unpack_from(chunk)
    compression = bytes(chunk[CHUNK_HEAD.size : CHUNK_HEAD.size + length]).decode(errors="replace")
    content = unpacked(chunk[CHUNK_HEAD.size + length + 8 :], compression, file, may_be_cut=is_cut)
    if checksum and not is_cut and zlib.crc32(content) != checksum:
        raise DatasetError(file, "a chunk of the log fails its checksum", kind="checksum")
    return content


def _note(kind: int, body: memoryview, index: Index, schemas: dict[int, Any], file: str) -> None:
    from mcap import records
    from mcap.data_stream import ReadDataStream
    from mcap.exceptions import McapError

    try:
        if kind == SCHEMA:
            schema = records.Schema.read(ReadDataStream(io.BytesIO(body)))
            schemas[schema.id] = schema
        else:
            channel = records.Channel.read(ReadDataStream(io.BytesIO(body)))
            index.channels[channel.id] = _channel(channel, schemas)
    except (McapError, ValueError, struct.error) as error:
        raise DatasetError(file, "the description of a channel is damaged") from error
