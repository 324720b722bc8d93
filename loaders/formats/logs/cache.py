"""Keeps what reading a whole log gave: in memory, and for a large log in the cache folder too."""

import hashlib
import io
import json
import sqlite3
import threading
import zipfile
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import ReadWarning
from ...readers.logs.log import Log
from ...sources import RangeCache, Source
from ...sources.memory_cache import ByteCache, OnePerKey
from ...sources.places import cache_folder, disk_cache_limit
from .tracks import Track, Tracks, read_tracks

SHARE_OF_DISK_CACHE = 0.1
VERSION = 2  # of the tracks that a log gives

_TRACKS: ByteCache[Tracks] = ByteCache("decoded logs", lambda tracks: tracks.nbytes + 10_000)
_READING = OnePerKey(threading.Lock)
_SHARES_READ: dict[object, float] = {}


def share_read(log: Log) -> float:
    return 1.0 if _known(log) else _SHARES_READ.get(log.identity, 0.0)


def tracks_of(log: Log, source: Source, *, is_large: bool) -> Tracks:
    with _READING[log.identity]:  # its viewers and its scan share one pass
        if known := _known(log) if is_large else _TRACKS.get(log.identity):
            return known
        try:
            tracks = read_tracks(log, source, lambda share: _SHARES_READ.__setitem__(log.identity, share))
        finally:
            _SHARES_READ.pop(log.identity, None)
        if is_large and tracks.as_listed is None:  # which is too rare to have a place in the file
            _save(log, tracks)
        return _TRACKS.put(log.identity, tracks)


def decoded_logs() -> RangeCache:
    return _pieces_at(cache_folder(), int(SHARE_OF_DISK_CACHE * disk_cache_limit()))


@lru_cache(1)
def _pieces_at(folder: Path, limit: int) -> RangeCache:
    return RangeCache(folder / "logs" / "pieces-1.sqlite", limit)


def _key(log: Log) -> str:
    return hashlib.sha256(ascii((VERSION, log.identity)).encode()).hexdigest()


def _save(log: Log, tracks: Tracks) -> None:
    arrays = {f"topic {at}": times for at, times in enumerate(tracks.times.values())}
    arrays |= {f"stamps {at}": tracks.stamps[topic] for at, topic in enumerate(tracks.times)}
    about = []
    for at, (path, track) in enumerate(tracks.by_path.items()):
        is_text = track.values.dtype.kind == "T"
        about.append([path, track.topic, track.names, track.values.tolist() if is_text else None])
        parts = {"times": track.times, "values": None if is_text else track.values, "present": track.is_present}
        arrays |= {f"{part} {at}": array for part, array in parts.items() if array is not None}
    head = [list(tracks.times), about, tracks.left_out, [[each.text, each.kind] for each in tracks.warnings]]
    saved: dict[str, Any] = arrays | {"head": np.frombuffer(json.dumps(head).encode(), np.uint8)}
    file = io.BytesIO()
    np.savez(file, **saved)
    data, pieces = file.getvalue(), decoded_logs()
    if len(data) < pieces.limit / 2:
        with suppress(sqlite3.Error, OSError):
            pieces.put(_key(log), "logs", 0, data, replace=True)


def _known(log: Log) -> Tracks | None:
    if tracks := _TRACKS.get(log.identity):
        return tracks
    data = bytearray()
    with suppress(sqlite3.Error, OSError, KeyError, ValueError, zipfile.BadZipFile):  # a piece may have been dropped
        while decoded_logs().limit and (piece := decoded_logs().at(_key(log), len(data))):
            data += piece[1]
        if data.startswith(b"PK"):
            return _TRACKS.put(log.identity, _load(np.load(io.BytesIO(data), allow_pickle=False)))
    return None


def _load(saved: Any) -> Tracks:
    topics, about, left_out, warnings = json.loads(saved["head"].tobytes())
    by_path = {}
    for at, (path, topic, names, texts) in enumerate(about):
        values = saved[f"values {at}"] if texts is None else np.array(texts, np.dtypes.StringDType())
        by_path[path] = Track(topic, saved[f"times {at}"], values, names, saved.get(f"present {at}"))
    times = {topic: saved[f"topic {at}"] for at, topic in enumerate(topics)}
    stamps = {topic: saved[f"stamps {at}"] for at, topic in enumerate(topics)}
    return Tracks(times, stamps, by_path, left_out, [ReadWarning(*each) for each in warnings])
