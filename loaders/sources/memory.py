"""A least-recently-used cache that is bounded by bytes and safe across threads."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from cachetools import LRUCache

Value = TypeVar("Value")
MB = 1 << 20


class ByteCache(Generic[Value]):
    """A value larger than the whole budget displaces all others, so the one in use is never rebuilt per request."""

    def __init__(self, budget: int, size_of: Callable[[Value], int]) -> None:
        self._values: LRUCache[Hashable, Value] = LRUCache(budget, lambda value: min(size_of(value), budget))
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            return self._values.get(key)

    def put(self, key: Hashable, value: Value) -> Value:
        with self._lock:
            self._values[key] = value
        return value

    def fetch(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """The cached value, else `make()`, which runs outside the lock so that slow work holds up nobody."""
        value = self.get(key)
        return self.put(key, make()) if value is None else value

    def clear(self) -> None:
        with self._lock:
            self._values.clear()
