"""Guards against files that change while they are being shown."""

import hashlib
from collections.abc import Sequence
from typing import BinaryIO

from ..errors import DatasetError, EditedError
from .base import Entry, FileInfo, Source


class Pinned(Source):
    """Remembers the version of each file it touches, and refuses to mix it with a later one.

    Editing a dataset renumbers its episodes, so old offsets in a new file would show another episode.
    """

    def __init__(self, source: Source) -> None:
        self._source: Source = source._source if isinstance(source, Pinned) else source
        self._seen: dict[str, FileInfo | None] = {}
        self._listed: dict[str, set[Entry]] = {}
        self.location, self.revision = source.location, source.revision
        self.is_remote, self.can_list = source.is_remote, source.can_list

    def name(self, path: str = "") -> str:
        return self._source.name(path)

    def child(self, path: str) -> Source:
        return self._source.child(path)

    def parent(self) -> Source | None:
        return self._source.parent()

    def remarks(self) -> list[str]:
        return self._source.remarks()

    @property
    def identity(self) -> str:
        return self._source.identity

    def look_up(self, paths: Sequence[str]) -> None:
        self._source.look_up([path for path in paths if path not in self._seen])

    def changed(self) -> bool:
        if self.revision:
            return False
        if any(set(self._source._list(path)) != names for path, names in self._listed.copy().items()):
            return True
        seen = [(path, info) for path, info in self._seen.copy().items() if info or not self.is_remote]
        return any(self.each(lambda known: self._source.stat(known[0]) != known[1], seen))

    def confirm(self, path: str) -> None:
        """Raise if the file is no longer the one that was read, asking even a server afresh."""
        self._compare(path, self._source._stat_anew(path))

    def fingerprint(self) -> str:
        """Stands for the versions of all files touched so far."""
        return hashlib.sha256(ascii(sorted(self._seen.copy().items())).encode()).hexdigest()

    def _stat(self, path: str) -> FileInfo | None:
        if self.is_remote and path in self._seen:  # each download checks the version itself
            return self._seen[path]
        return self._compare(path, self._source.stat(path))

    def _compare(self, path: str, info: FileInfo | None) -> FileInfo | None:
        if self._seen.setdefault(path, info) != info:
            raise EditedError(self.name(path), "the file changed after it was opened", "Reload to read it anew.")
        return info

    def _missing(self, path: str) -> DatasetError:
        return self._source._missing(path)

    def _list(self, path: str) -> list[Entry]:
        entries = self._source._list(path)
        if not self.is_remote:  # a recorder adds files
            self._listed.setdefault(path, set(entries))
        return entries

    def _open(self, path: str, info: FileInfo) -> BinaryIO:
        return self._source._open(path, info)

    def _expect(self, path: str, info: FileInfo, spans: Sequence[range], at_once: int) -> None:
        self._source._expect(path, info, spans, at_once)

    def _discard(self, path: str, info: FileInfo) -> None:
        self._source._discard(path, info)
