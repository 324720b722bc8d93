"""One recording, in one file or split over several."""

import struct
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from operator import attrgetter
from typing import Any

import numpy as np

from ...errors import DatasetError, brief
from ...sources import Source
from ...sources.memory import ByteCache
from ..steps import Array
from .index import Channel, Chunk, Index, Record

LOG_SUFFIXES = (".mcap", ".bag", ".db3", ".bag.active")
READERS = {
    b"\x89MCAP0": ("mcap", "MCAP"),
    b"#ROSBAG V2": ("ros1", "ROS 1 bag"),
    b"SQLite format 3": ("sqlite", "ROS 2 bag"),
}
MALFORMED = (AttributeError, LookupError, OverflowError, TypeError, ValueError, struct.error)

Records = dict[str, list[Record]]
"""By topic, in the order of their times."""

_INDEXES: ByteCache[tuple[Any, str, Index]] = ByteCache(
    "indexes of logs and archives",
    lambda known: 20_000 + sum(500 + 40 * len(np.ravel(each.place)) for each in known[2].chunks),
)
_CHUNKS: ByteCache[Records] = ByteCache(
    "chunks of logs", lambda records: sum(len(each.data) + 300 for own in records.values() for each in own)
)


class LogFile:
    def __init__(self, source: Source, path: str) -> None:
        self._source, self._path, self.name = source, path, source.name(path)
        self.identity = self.name, source.require(path).version
        self._reader, self.title, self.index = _INDEXES.fetch(self.identity, self._read_index)

    def _read_index(self) -> tuple[Any, str, Index]:
        head = self._source.read(self._path, 0, 16)
        if not (known := next((each for magic, each in READERS.items() if head.startswith(magic)), None)):
            cause = "it is neither MCAP nor a bag of ROS 1 or ROS 2" if head else "the file is empty"
            raise DatasetError(self.name, cause, "If it is compressed as a whole, unpack it.")
        reader = import_module(f".{known[0]}", __package__)  # each needs a library of its own
        try:
            return reader, known[1], reader.read_index(self._source, self._path)
        except MALFORMED as error:
            raise DatasetError(self.name, f"the log's index is damaged ({brief(error)})") from error

    def read(self, chunk: Chunk) -> Records:
        try:
            records = self._reader.read_chunk(self._source, self._path, self.index, chunk)
        except MALFORMED as error:
            raise DatasetError(self.name, f"a chunk of the log is damaged ({brief(error)})") from error
        by_topic: Records = defaultdict(list)
        for record in sorted(records, key=attrgetter("time")):
            by_topic[record.topic].append(record)
        if {topic: len(own) for topic, own in by_topic.items()} != chunk.counts:  # then no message's number is sure
            raise DatasetError(self.name, "a chunk of the log does not hold the messages that its index lists")
        return dict(by_topic)


@dataclass(frozen=True, eq=False)
class _Places:
    """The chunks that hold one topic."""

    chunks: list[tuple[LogFile, Chunk]]
    firsts: Array
    """The number of each one's first message, then the number of all."""
    starts: Array


class Log:
    """A topic's messages are numbered from 0, chunk after chunk."""

    def __init__(self, source: Source, paths: Sequence[str]) -> None:
        self.files = source.each(lambda path: LogFile(source, path), paths)
        self.name, self.title = self.files[0].name, self.files[0].title
        self.identity = tuple(file.identity for file in self.files)
        self.chunks = [(file, chunk) for file in self.files for chunk in file.index.chunks]
        self.size = sum(chunk.size for _, chunk in self.chunks)
        self.warnings = [warning for file in self.files for warning in file.index.warnings]
        holders = defaultdict(list)
        for file, chunk in self.chunks:
            for topic in chunk.counts:
                holders[topic].append((file, chunk))
        self._places = {
            topic: _Places(
                own,
                np.cumsum([0, *(chunk.counts[topic] for _, chunk in own)]),
                np.array([chunk.start for _, chunk in own], np.uint64),
            )
            for topic, own in holders.items()
        }
        described = {each.topic: each for file in reversed(self.files) for each in file.index.channels.values()}
        self.channels: dict[str, Channel] = {topic: described[topic] for topic in sorted(holders)}
        """Those that have messages."""

    def count(self, topic: str) -> int:
        return int(self._places[topic].firsts[-1])

    def span(self, topic: str | None = None) -> tuple[int, int]:
        """The times between which the chunks of a topic, or all, lie."""
        chunks = self._places[topic].chunks if topic else self.chunks
        return min(chunk.start for _, chunk in chunks), max(chunk.end for _, chunk in chunks)

    def _records(self, topic: str, place: int) -> list[Record]:
        file, chunk = self._places[topic].chunks[place]
        return _CHUNKS.fetch((file.identity, chunk.start, str(chunk.place)[:60]), lambda: file.read(chunk))[topic]

    def message(self, topic: str, number: int) -> Record:
        firsts = self._places[topic].firsts
        place = int(np.searchsorted(firsts, number, "right")) - 1
        return self._records(topic, place)[number - int(firsts[place])]

    def latest(self, topic: str, time: int) -> int | None:
        """The number of its last message at or before that time."""
        places, best = self._places[topic], (-1, -1)
        begun = np.flatnonzero(places.starts <= max(time, 0)).tolist()
        for place in sorted(begun, key=lambda at: (places.chunks[at][1].end, at), reverse=True):
            if places.chunks[place][1].end < best[0]:  # chunks may overlap, but this one and the rest end earlier
                break
            numbered = enumerate(self._records(topic, place), int(places.firsts[place]))
            best = max([best, *((record.time, number) for number, record in numbered if record.time <= time)])
        return best[1] if best[1] >= 0 else None
