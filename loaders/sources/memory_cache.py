"""The caches in memory. They share one budget, so that one setting bounds them all."""

import os
import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Generic, TypeVar
from weakref import WeakSet, WeakValueDictionary

from ..errors import DatasetError

Value = TypeVar("Value")

MEMORY_VARIABLE = "EPISODE_BROWSER_MEMORY"
DEFAULT_BUDGET, LEAST_BUDGET = "3GB", 100_000_000
SHARES = {
    "open datasets": 80,
    "scans": 120,
    "rankings": 10,
    "lists of suggestions": 10,
    "indexes of like moments": 15,
    "open episodes": 90,
    "curves of open episodes": 5,
    "rows of large row groups": 70,
    "rows that were read ahead": 15,
    "remote data that the disk would not take": 48,
    "idle video decoders": 65,
    "windows of large columns": 42,
    "Arrow batches": 42,
    "packed GIA patches": 45,
    "declared statistics of LeRobot v2": 36,
    "declared statistics of LeRobot v3": 36,
    "unpacked arrays": 30,
    "text tables": 20,
    "chunks of logs": 20,
    "decoded logs": 20,
    "indexes of logs and archives": 10,
    "thumbnails": 20,
    "overlays of first frames": 5,
    "answers to questions": 10,
    "searches of steps": 5,
    "HDF5 chunks": 20,
    "parquet footers": 18,
    "schemas of Lance files": 1,
    "places of episodes in Lance tables": 1,
    "listings of folders": 4,
    "documents": 6,
    "descriptions of episodes": 2,
    "listings of remote files": 20,
    "places of HDF5 chunks": 10,
    "places of episodes in row groups": 10,
    "robot models": 10,
    "TFRecord offsets": 10,
    "unpacked GIA patches": 6,
    "what tokens name": 8,
    "scanned subsets": 1,
    "tokens of episodes": 2,
    "requests that broke an HDF5 worker": 2,
}
"""Each share is in thousandths of the budget. Fixed shares keep a stream of frames from evicting an open dataset."""

_CACHES: "WeakSet[ByteCache[object]]" = WeakSet()


def parse_size(text: str, setting: str) -> int:
    match = re.fullmatch(r"\s*(?:0|([0-9]{1,9}(?:\.[0-9]+)?)\s*([MGT])I?B?)\s*", text.upper())
    if match is None:
        raise DatasetError(setting, f"{text!r} is not a size", "Write it as 500MB or 20GB.")
    return int(float(match[1]) * 1000 ** (2 + "MGT".index(match[2]))) if match[1] else 0


def set_memory_budget(size: str) -> None:
    """Sets the budget in the environment, so that worker processes have it too."""
    _budget(size, "--memory")
    os.environ[MEMORY_VARIABLE] = size


def memory_budget() -> int:
    return _budget(os.environ.get(MEMORY_VARIABLE) or DEFAULT_BUDGET, MEMORY_VARIABLE)


@lru_cache(4)
def _budget(size: str, setting: str) -> int:
    if (budget := parse_size(size, setting)) < LEAST_BUDGET:
        raise DatasetError(setting, f"{size} is too little for the caches", "Give at least 100MB.")
    return budget


def share_of(name: str) -> int:
    return memory_budget() * SHARES[name] // 1000


def clear_caches() -> None:
    for cache in list(_CACHES):
        cache.clear()


class ByteCache(Generic[Value]):
    """Drops what was used longest ago. Safe across threads.

    A value larger than the whole share displaces all others, so the one in use is never rebuilt for each request.
    """

    def __init__(self, share: str, size_of: Callable[[Value], int]) -> None:
        assert share in SHARES
        self._share, self._size_of = share, size_of
        self._values: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()
        _CACHES.add(self)  # type: ignore[arg-type]

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            if key not in self._values:
                return None
            self._values.move_to_end(key)
            return self._values[key][0]

    def put(self, key: Hashable, value: Value) -> Value:
        size, budget = self._size_of(value), share_of(self._share)
        with self._lock:
            self._bytes += size - self._values.pop(key, (None, 0))[1]
            self._values[key] = value, size
            while self._bytes > budget and len(self._values) > 1:
                self._bytes -= self._values.popitem(last=False)[1][1]
        return value

    def pop(self, key: Hashable) -> Value | None:
        with self._lock:
            value, size = self._values.pop(key, (None, 0))
            self._bytes -= size
        return value

    def fetch(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Returns the cached value, else `make()`, which runs outside the lock so that slow work holds up nobody."""
        value = self.get(key)
        return self.put(key, make()) if value is None else value

    def clear(self) -> None:
        with self._lock:
            self._values.clear()
            self._bytes = 0


class OnePerKey(Generic[Value]):
    """Gives all who ask with one key the same lock or limiter, for as long as any of them holds it."""

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make, self._lock = make, threading.Lock()
        self._values: WeakValueDictionary[Hashable, Value] = WeakValueDictionary()

    def __getitem__(self, key: Hashable) -> Value:
        with self._lock:  # a weak dictionary's own setdefault is not atomic
            return self._values.setdefault(key, self._make())
