"""Files that are held in memory, for data that a program hands over."""

import io
from collections.abc import Mapping
from typing import BinaryIO
from uuid import uuid4

from .base import Entry, FileInfo, Source

MEMORY_SCHEME = "memory://"


class InMemoryFiles(Source):
    def __init__(self, files: Mapping[str, bytes], location: str | None = None) -> None:
        """The same `location` must always hold the same bytes, since caches go by it."""
        self._files, self.location = files, location or MEMORY_SCHEME + uuid4().hex

    def _stat(self, path: str) -> FileInfo | None:
        return FileInfo(len(self._files[path]), "held") if path in self._files else None

    def _list(self, path: str) -> list[Entry]:
        return [] if path else [Entry(name, is_folder=False) for name in self._files]

    def _open(self, path: str, info: FileInfo) -> BinaryIO:
        return io.BytesIO(self._files[path])

    def child(self, path: str) -> Source:
        return self
