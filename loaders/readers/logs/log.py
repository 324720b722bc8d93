"""One recording, in one file or split over several."""

import struct
from collections import defaultdict
from collections.abc import Sequence
from importlib import import_module
from operator import attrgetter
from typing import Any

import numpy as np

from ...errors import DatasetError, error_summary, suppress_damage
from ...sources import Source
from ...sources.memory_cache import ByteCache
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
"""Each topic's records, in the order of their times."""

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
        known = next((each for magic, each in READERS.items() if head.startswith(magic)), None)
        if known is None:
            cause = "it is neither MCAP nor a bag of ROS 1 or ROS 2" if head else "the file is empty"
            raise DatasetError(self.name, cause, "If it is compressed as a whole, unpack it.")
        module, title = known
        reader = import_module(f".{module}", __package__)  # each needs a library of its own
        try:
            return reader, title, reader.read_index(self._source, self._path)
        except MALFORMED as error:
            raise DatasetError(self.name, f"the log's index is damaged ({error_summary(error)})") from error

    def read(self, chunk: Chunk) -> Records:
        try:
            records = self._reader.read_chunk(self._source, self._path, self.index, chunk)
        except MALFORMED as error:
            raise DatasetError(self.name, f"a chunk of the log is damaged ({error_summary(error)})") from error
        by_topic: Records = defaultdict(list)
        for record in sorted(records, key=attrgetter("time")):
            by_topic[record.topic].append(record)
        if {topic: len(own) for topic, own in by_topic.items()} != chunk.counts:  # then no message's number is sure
            raise DatasetError(self.name, "a chunk of the log does not hold the messages that its index lists")
        return dict(by_topic)


class _Places:
    """The chunks that hold one topic, in stored order. Their times may overlap, or come in any order."""

    def __init__(self, topic: str, chunks: list[tuple[LogFile, Chunk]]) -> None:
        self.chunks = chunks
        self.counts = np.array([chunk.counts[topic] for _, chunk in chunks])
        self.bounds = np.array([(chunk.start, chunk.end) for _, chunk in chunks], np.uint64)
        self.times: dict[int, Array] = {}
        """The times of the messages in each chunk that has been read."""
        # Equal times go by stored order, so chunks that only touch do not overlap in these ranks.
        ranks = np.argsort(np.argsort(self.bounds.ravel(), kind="stable"))
        self._starts, self._ends = ranks.reshape(-1, 2).T
        self._reached = [(np.sort(own), self.counts[np.argsort(own)].cumsum()) for own in (self._starts, self._ends)]
        """The starts in order, with how many messages may have come by each; and the ends, with how many must have."""

    def around(self, number: int) -> tuple[list[int], int]:
        """Returns the chunks that may hold message `number`, and how many messages lie in wholly earlier chunks."""
        earliest, latest = (ranks[np.searchsorted(counts, number, "right")] for ranks, counts in self._reached)
        is_earlier, is_later = self._ends < earliest, self._starts > latest
        return np.flatnonzero(~is_earlier & ~is_later).tolist(), int(self.counts[is_earlier].sum())

    def supposed_times(self, place: int) -> Array:
        """Estimates times for the messages of a chunk that cannot be read, so that they keep their numbers."""
        chunk = self.chunks[place][1]
        return np.full(self.counts[place], (chunk.start + chunk.end) // 2, np.uint64)


class Log:
    """A topic's messages are numbered from 0, in the order of their times."""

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
        self._places = {topic: _Places(topic, own) for topic, own in holders.items()}
        described = {each.topic: each for file in reversed(self.files) for each in file.index.channels.values()}
        self.channels: dict[str, Channel] = {topic: described[topic] for topic in sorted(holders)}
        """Only the channels that have messages are listed."""

    def count(self, topic: str) -> int:
        return int(self._places[topic].counts.sum())

    def span(self, topic: str | None = None) -> tuple[int, int]:
        """Returns the times between which a topic's chunks lie, or all chunks if no topic is given."""
        chunks = self._places[topic].chunks if topic else self.chunks
        return min(chunk.start for _, chunk in chunks), max(chunk.end for _, chunk in chunks)

    def _records(self, topic: str, place: int) -> list[Record]:
        file, chunk = self._places[topic].chunks[place]
        return _CHUNKS.fetch((file.identity, chunk.start, str(chunk.place)[:60]), lambda: file.read(chunk))[topic]

    def _times(self, topic: str, place: int) -> Array:
        known = self._places[topic].times
        if place not in known:
            known[place] = np.array([record.time for record in self._records(topic, place)], np.uint64)
        return known[place]

    def _times_for_order(self, topic: str, place: int) -> Array:
        with suppress_damage():  # a damaged chunk costs only its own messages
            return self._times(topic, place)
        return self._places[topic].supposed_times(place)

    def message(self, topic: str, number: int) -> Record:
        """Returns a topic's message by its number in time. This reads its chunk, and those that overlap it."""
        places, earlier = self._places[topic].around(number)
        at = number - earlier
        if len(places) > 1:
            times = np.concatenate([self._times_for_order(topic, place) for place in places])
            at = int(np.argsort(times, kind="stable")[at])
        return self._stored_among(topic, places, at)

    def stored_message(self, topic: str, at: int) -> Record:
        """Returns a topic's message by its position in the file, rather than in time."""
        return self._stored_among(topic, list(range(len(self._places[topic].chunks))), at)

    def _stored_among(self, topic: str, places: list[int], at: int) -> Record:
        firsts = np.cumsum([0, *self._places[topic].counts[places]])
        which = int(np.searchsorted(firsts, at, "right")) - 1
        return self._records(topic, places[which])[at - int(firsts[which])]

    def order(self, topic: str, times: Array) -> Array:
        """Returns the stored position of each of a topic's messages, given their stored `times` (-1 for a lost one)."""
        places = self._places[topic]
        supposed = np.concatenate([places.supposed_times(place) for place in range(len(places.chunks))])
        return np.argsort(np.where(times < 0, supposed, times.astype(np.uint64)), kind="stable")

    def latest(self, topic: str, time: int) -> int | None:
        """Returns the number of the topic's last message at or before `time`, or None if there is none."""
        places = self._places[topic]
        has_begun, has_ended = (places.bounds <= time).T
        count = int(places.counts[has_ended].sum())
        for place in np.flatnonzero(has_begun & ~has_ended).tolist():
            count += int(np.count_nonzero(self._times(topic, place) <= time))
        return count - 1 if count else None
