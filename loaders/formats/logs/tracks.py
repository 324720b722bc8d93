"""Reads a whole log once, into a track for each number and text of its messages."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ... import limits
from ...errors import DatasetError, ReadWarning, result_or_damage
from ...readers.logs.decoding import UndecodableError, decoder_for
from ...readers.logs.index import Record
from ...readers.logs.log import Log
from ...readers.steps import Array
from ...sources import Source
from .channels import is_camera
from .flattening import in_first_order, leaves
from .timing import NO_STAMP, stamp_of

CHUNKS_AT_ONCE = 4


@dataclass(frozen=True, eq=False)
class Track:
    topic: str
    times: Array
    """The times are in nanoseconds, and ascend."""
    values: Array
    """There is one row of numbers, or one text, for each time."""
    names: list[str] | None = None
    is_present: Array | None = None


@dataclass(eq=False)
class Tracks:
    times: dict[str, Array] = field(default_factory=dict)
    """These are each topic's log times, chunk after chunk. Messages in a chunk that cannot be read have -1."""
    stamps: dict[str, Array] = field(default_factory=dict)
    """These are the header stamps of the same messages, or NO_STAMP."""
    by_path: dict[str, Track] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    """Maps a topic or path to the reason why it is not shown."""
    warnings: list[ReadWarning] = field(default_factory=list)
    as_listed: dict[str, Track] | None = None
    """This is `by_path` as release 0.2.0 read it, if some messages had to be put into their channel's first order."""

    @property
    def nbytes(self) -> int:
        tracks = [*self.by_path.values(), *(self.as_listed or {}).values()]
        return sum(each.values.nbytes + each.times.nbytes for each in tracks) + 16 * sum(map(len, self.times.values()))


Sample = tuple[int, tuple[str, ...] | None, Any]


class _Reader:
    def __init__(self, log: Log, *, reorders: bool) -> None:
        self.log, self.found = log, Tracks()
        self.reorders, self.has_reordered = reorders, False
        self.orders = defaultdict[str, dict[frozenset[str], list[str]]](dict)
        self.times = defaultdict[str, list[int]](list)
        self.stamps = defaultdict[str, list[int]](list)
        self.samples: dict[str, tuple[str, list[Sample]]] = {}
        self.failures = defaultdict[str, list[str]](list)
        self.bytes = 0

    def add(self, topic: str, records: list[Record]) -> None:
        self.times[topic] += [record.time for record in records]
        channel, stamps = self.log.channels[topic], self.stamps[topic]
        first, holds_pictures = len(stamps), is_camera(channel)  # a camera reports its own faults
        stamps += [NO_STAMP] * len(records)
        if topic in self.found.left_out:
            return
        try:
            decode = decoder_for(channel)
        except UndecodableError as error:
            if not holds_pictures:
                self.found.left_out[topic] = f"{channel.kind}: {error}"
            return
        for at, record in enumerate(records, first):
            try:
                listed = decode(record.data)
                message = in_first_order(listed, self.orders[topic]) if self.reorders else listed
                self.has_reordered |= message is not listed
                stamps[at] = stamp_of(message)
                for path, names, value in () if holds_pictures else leaves(topic, message):
                    self._note(topic, path, (record.time, names, value))
            except (RecursionError, UndecodableError) as error:
                if not holds_pictures:
                    self.failures[topic].append(str(error))
        limits.UNPACKED.check(self.bytes, self.log.name, "the size of its decoded numbers")

    def _note(self, topic: str, path: str, sample: Sample) -> None:
        if sample[2] is None:
            self.found.left_out[path] = "it is too large for a signal, as a point cloud or a map is"
        elif path in self.samples or len(self.samples) < limits.FIELDS.most // 2:
            self.samples.setdefault(path, (topic, []))[1].append(sample)
            self.bytes += getattr(sample[2], "nbytes", 8)
        else:
            self.found.left_out[f"Some of {topic}"] = "the log has too many fields"

    def finish(self) -> Tracks:
        found = self.found
        found.times = {topic: np.array(times, np.int64) for topic, times in self.times.items()}
        found.stamps = {topic: np.array(stamps, np.int64) for topic, stamps in self.stamps.items()}
        found.by_path = {
            path: _track(topic, samples)
            for path, (topic, samples) in sorted(self.samples.items(), key=lambda item: item[1][0])
        }
        for topic, reasons in self.failures.items():
            if len(reasons) == len(self.times[topic]):
                found.left_out[topic] = f"{self.log.channels[topic].kind}: {reasons[0]}"
            else:
                text = f"{self.log.name}: {len(reasons):,} messages of {topic} are left out: {reasons[0]}."
                found.warnings.append(ReadWarning(text))
        return found


def read_tracks(log: Log, source: Source, on_progress: Callable[[float], None]) -> Tracks:
    reader = _Reader(log, reorders=True)
    found = _read_all(reader, source, on_progress)
    if reader.has_reordered:
        found.as_listed = _read_all(_Reader(log, reorders=False), source, lambda _: None).by_path
    return found


def _read_all(reader: _Reader, source: Source, on_progress: Callable[[float], None]) -> Tracks:
    log, done, errors = reader.log, 0, list[DatasetError]()
    for start in range(0, len(log.chunks), CHUNKS_AT_ONCE):
        chunks = log.chunks[start : start + CHUNKS_AT_ONCE]
        results = source.each(result_or_damage, [partial(file.read, chunk) for file, chunk in chunks])
        for (_, chunk), records in zip(chunks, results, strict=True):
            for topic, count in chunk.counts.items():
                if isinstance(records, DatasetError):
                    reader.times[topic] += [-1] * count
                    reader.stamps[topic] += [NO_STAMP] * count
                else:
                    reader.add(topic, records[topic])
            if isinstance(records, DatasetError):
                errors.append(records)
            done += chunk.size
            on_progress(done / (log.size + 1))
    found = reader.finish()
    if errors:
        extent = f"The messages of {len(errors):,} of its {len(log.chunks):,} chunks are missing."
        found.warnings.append(ReadWarning(f"{errors[0]} {extent}", errors[0].kind))
    return found


def _track(topic: str, samples: list[Sample]) -> Track:
    samples.sort(key=lambda sample: sample[0])
    times, values = np.array([sample[0] for sample in samples], np.int64), [sample[2] for sample in samples]
    if any(isinstance(value, str) for value in values):
        return Track(topic, times, np.array(list(map(str, values)), np.dtypes.StringDType()))
    layouts = dict.fromkeys((names, np.shape(value)) for _, names, value in samples)
    if len(layouts) == 1:
        stacked = np.array(values)
        if stacked.dtype == object:
            stacked = stacked.astype(float)
        ((names, _),) = layouts
        return Track(topic, times, stacked, list(names) if names else None)
    # Joints are matched by name in each message. Without names, a shorter list lacks its end.
    labelled = {layout: layout[0] or tuple(map(str, range(int(np.prod(layout[1]))))) for layout in layouts}
    columns = {name: at for at, name in enumerate(dict.fromkeys(name for names in labelled.values() for name in names))}
    rows, is_present = np.full((len(times), len(columns)), np.nan), np.zeros((len(times), len(columns)), bool)
    for row, (_, names, value) in enumerate(samples):
        own = [columns[name] for name in labelled[names, np.shape(value)]]
        rows[row, own], is_present[row, own] = value, True
    has_names = any(names for names, _ in layouts)
    return Track(topic, times, rows, list(columns) if has_names else None, None if is_present.all() else is_present)
