"""Guards against files that change while they are being shown."""

import hashlib
from typing import BinaryIO

from ..errors import DatasetError
from .base import Entry, FileInfo, Source


class Pinned(Source):
    """Remembers the version of each file it touches, and refuses to mix it with a later one.

    Editing a dataset renumbers its episodes, so old offsets in a new file would show another episode.
    """

    def __init__(self, source: Source) -> None:
        self._source: Source = source._source if isinstance(source, Pinned) else source
        self._seen: dict[str, FileInfo | None] = {}
        self.location = source.location

    def name(self, path: str = "") -> str:
        return self._source.name(path)

    def child(self, path: str) -> Source:
        return self._source.child(path)

    def parent(self) -> Source | None:
        return self._source.parent()

    def changed(self) -> bool:
        return any(self._source.stat(path) != info for path, info in self._seen.copy().items())

    def fingerprint(self) -> str:
        """Stands for the versions of all files touched so far."""
        return hashlib.sha256(ascii(sorted(self._seen.copy().items())).encode()).hexdigest()

    def _stat(self, path: str) -> FileInfo | None:
        info = self._source.stat(path)
        if self._seen.setdefault(path, info) != info:
            raise DatasetError(self.name(path), "the file changed after it was opened", "Reload to read it anew.")
        return info

    def _list(self, path: str) -> list[Entry]:
        return self._source._list(path)

    def _open(self, path: str) -> BinaryIO:
        return self._source._open(path)
