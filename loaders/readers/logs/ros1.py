"""ROS 1 bags. The rosbags library refuses one without an index and reads every chunk's at once, so the file is ours."""

import struct
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from ... import limits
from ...errors import DatasetError
from ...sources import Source
from .index import Channel, Chunk, Index, Record, unpacked

MAGIC = b"#ROSBAG V2.0\n"
MESSAGE, CHUNK, CHUNK_INFO, CONNECTION = b"\2", b"\5", b"\6", b"\7"
LENGTH = struct.Struct("<I")
HEAD_BYTES = 4096

Header = dict[bytes, bytes]


def _header(data: memoryview) -> Header:
    fields, at = {}, 0
    while at + LENGTH.size <= len(data):
        (length,) = LENGTH.unpack_from(data, at)
        name, _, value = bytes(data[at + 4 : at + 4 + length]).partition(b"=")
        at += 4 + length
        fields[name] = value
    return fields


def _head(data: memoryview, at: int = 0) -> tuple[Header, int, int]:
    """Returns a record's header, and where its body starts and ends. Raises struct.error if the header is cut off."""
    start = at + 2 * LENGTH.size + LENGTH.unpack_from(data, at)[0]
    (length,) = LENGTH.unpack_from(data, start - LENGTH.size)
    return _header(data[at + LENGTH.size : start - LENGTH.size]), start, start + length


def _records(data: memoryview) -> Iterator[tuple[Header, memoryview]]:
    """Yields the header and body of each record, up to any that is cut off."""
    end = 0
    with suppress(struct.error):
        while True:
            header, start, end = _head(data, end)
            if end > len(data) or not header:
                return
            yield header, data[start:end]


def _number(value: bytes) -> int:
    return int.from_bytes(value, "little")


def _time(value: bytes) -> int:
    return _number(value[:4]) * 10**9 + _number(value[4:])


def _note_connection(index: Index, header: Header, body: memoryview) -> None:
    about = _header(body)
    topic, kind = (text.decode(errors="replace") for text in (header[b"topic"], about.get(b"type", b"")))
    index.channels[_number(header[b"conn"])] = Channel(
        topic, kind, "ros1", about.get(b"message_definition", b""), "ros1msg"
    )


def read_index(source: Source, path: str) -> Index:
    size, name = source.require(path).size, source.name(path)
    try:
        header, _, first = _head(memoryview(source.read(path, 0, HEAD_BYTES)), len(MAGIC))
    except struct.error:
        raise DatasetError(name, "the bag ends within its header") from None
    index, start = Index(), _number(header.get(b"index_pos", b""))
    limits.UNPACKED_VALUE.check(size - start if start else 0, name, "its index")
    listed = []
    for own, body in _records(memoryview(source.read_span(path, start, size - start) if 0 < start < size else b"")):
        if own.get(b"op") == CONNECTION:
            _note_connection(index, own, body)
        elif own.get(b"op") == CHUNK_INFO:
            listed.append((_number(own[b"chunk_pos"]), own, body))
    if not listed or len(listed) != _number(header.get(b"chunk_count", b"")):
        return _by_reading(source, path, range(first, size))
    listed.sort(key=lambda each: each[0])
    for (place, own, body), end in zip(listed, [*(each[0] for each in listed[1:]), start], strict=True):
        counts = Counter[str]()
        for number, count in struct.iter_unpack("<II", body):
            counts[index.channels[number].topic] += count
        index.chunks.append(Chunk(_time(own[b"start_time"]), _time(own[b"end_time"]), +counts, end - place, place))
    return index


def _by_reading(source: Source, path: str, span: range) -> Index:
    index, at = Index(), span.start
    source.expect(path, [span])
    with suppress(struct.error):
        while at < span.stop:
            header, start, end = _head(memoryview(source.read(path, at, HEAD_BYTES)))
            if header.get(b"op") == CHUNK:
                end = span.stop - at if end == start else end  # its length is written only once it is full
                stored = range(at, min(at + end, span.stop))
                index.add_chunk(_messages(source, path, index, stored, notes_connections=True), len(stored), at)
            at = at + end if header else span.stop
    index.note_cut_off(source.name(path))
    return index


def read_chunk(source: Source, path: str, index: Index, chunk: Chunk) -> list[Record]:
    return list(_messages(source, path, index, range(chunk.place, chunk.place + chunk.size)))


def _messages(
    source: Source, path: str, index: Index, span: range, *, notes_connections: bool = False
) -> Iterator[Record]:
    limits.UNPACKED.check(len(span), source.name(path), "one chunk")
    data = memoryview(source.read_span(path, span.start, len(span)))
    header, start, end = _head(data)
    compression, is_cut = header.get(b"compression", b"").decode(errors="replace"), not start < end <= len(data)
    content = unpacked(data[start : None if is_cut else end], compression, source.name(path), may_be_cut=is_cut)
    for own, body in _records(content):
        if own.get(b"op") == MESSAGE and (channel := index.channels.get(_number(own[b"conn"]))):
            yield Record(channel.topic, _time(own[b"time"]), body)
        elif own.get(b"op") == CONNECTION and notes_connections:
            _note_connection(index, own, body)
