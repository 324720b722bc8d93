"""Finds the paths under a folder without looking at the others."""

from bisect import bisect_left
from collections.abc import Iterable

from ...sources.base import Entry


class PathTree:
    def __init__(self, paths: Iterable[str]) -> None:
        self._places = {path: at for at, path in enumerate(paths)}
        self._sorted = sorted(self._places)
        self._top = self._entries_of("")

    def under(self, folder: str) -> list[str]:
        """Returns the paths at any depth below a folder, relative to it, in the order in which they were given."""
        if not folder:
            return list(self._places)
        start, stop = (bisect_left(self._sorted, folder + mark) for mark in "/0")  # "0" follows "/" in ASCII
        return [path[len(folder) + 1 :] for path in sorted(self._sorted[start:stop], key=self._places.__getitem__)]

    def entries(self, folder: str) -> list[Entry]:
        return self._entries_of(folder) if folder else list(self._top)

    def _entries_of(self, folder: str) -> list[Entry]:
        parts = (path.partition("/") for path in self.under(folder))
        return list(dict.fromkeys(Entry(name, bool(slash)) for name, slash, _ in parts))
