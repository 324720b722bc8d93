"""A folder in a store, as a `Source`."""

import threading
from collections.abc import Sequence
from typing import BinaryIO, cast

from cachetools import LRUCache

from ...errors import DatasetError, MissingFileError, RemoteError
from ..activity import fetching
from ..base import Entry, FileInfo, Source
from .catalogue import Catalogue
from .disk import disk_cache
from .downloads import Fetchers
from .file import RemoteFile
from .handle import Handle
from .store import Store

FILES_KEPT = 2048


class Connection:
    """All that is known of one store, shared by everyone who opens something in it."""

    def __init__(self, store: Store) -> None:
        self.store, self.catalogue = store, Catalogue(store)
        self._fetchers = Fetchers()
        self._files: LRUCache[tuple[str, FileInfo], RemoteFile] = LRUCache(FILES_KEPT)
        self._lock = threading.Lock()

    def file(self, path: str, info: FileInfo) -> RemoteFile:
        with self._lock:
            if (path, info) not in self._files:
                self._files[path, info] = RemoteFile(self.catalogue, self._fetchers, path, info)
            return self._files[path, info]


class RemoteTree(Source):
    is_remote = True

    def __init__(self, connection: Connection, folder: str, named_file: str | None = None) -> None:
        """`named_file`, a path in the store, is all that a folder which cannot be listed is known to hold."""
        self._connection, self._folder, self._named_file = connection, folder, named_file
        self._store, self._catalogue = connection.store, connection.catalogue
        self.location, self.revision = self._store.name(folder), self._store.revision
        self.can_list = self._store.can_list

    def _path(self, path: str) -> str:
        return "/".join(part for part in f"{self._folder}/{path}".split("/") if part not in ("", "."))

    def name(self, path: str = "") -> str:
        return self._store.name(self._path(path))

    def child(self, path: str) -> "RemoteTree":
        return RemoteTree(self._connection, self._path(self._inside(path)), self._named_file)

    def parent(self) -> "RemoteTree | None":
        above = self._folder.rpartition("/")[0]
        if not self._folder or not self._store.may_read(above):
            return None
        return RemoteTree(self._connection, above, self._named_file)

    @property
    def exact_location(self) -> str:
        return f"{self._store.base}@{self.revision}/{self._folder}".rstrip("/") if self.revision else self.location

    def remarks(self) -> list[str]:
        return list(filter(None, [*self._store.remarks.copy().values(), disk_cache().problem]))

    def refusal(self, path: str) -> DatasetError | None:
        refused = self._catalogue.refusal(self._path(path))
        return RemoteError(self.location, refused["cause"], refused["remedy"]) if refused else None

    def _missing(self, path: str) -> DatasetError:
        if self.refusal(path):
            cause = "the server refuses access to the file, which may also mean that it is missing"
            return MissingFileError(self.name(path), cause, "Check that it was uploaded, and who may read it.")
        return MissingFileError(self.name(path), "the server has no such file", "Check that it was uploaded.")

    def _stat(self, path: str, *, anew: bool = False) -> FileInfo | None:
        if not self._may_read(path):
            return None
        with fetching(self.name(path)):
            return self._catalogue.stat(self._path(path), anew=anew)

    def _may_read(self, path: str) -> bool:
        """If only a single file is allowed, the files beside it count as absent."""
        return bool(self._path(path)) and self._store.may_read(self._path(path))

    def _stat_anew(self, path: str) -> FileInfo | None:
        return self._stat(path, anew=True)

    def look_up(self, paths: Sequence[str]) -> None:
        with fetching(self.location):
            self._catalogue.look_up([self._path(self._inside(path)) for path in filter(self._may_read, paths)])

    def _list(self, path: str) -> list[Entry]:
        folder = self._path(path)
        if self.can_list and self._store.may_read(folder):
            with fetching(self.name(path)):
                return [Entry(name, kind is True) for name, kind in self._catalogue.listing(folder).items()]
        prefix = f"{folder}/".lstrip("/")
        if not (self._named_file and self._named_file.startswith(prefix)):
            return []
        name, slash, _ = self._named_file.removeprefix(prefix).partition("/")
        return [Entry(name, bool(slash))]

    def _open(self, path: str, info: FileInfo) -> BinaryIO:
        return cast(BinaryIO, Handle(self._connection.file(self._path(path), info)))

    def _expect(self, path: str, info: FileInfo, spans: Sequence[range], at_once: int) -> None:
        file = self._connection.file(self._path(path), info)
        for span in spans:
            file.expect(span)
        if at_once:
            file.start(span[:at_once] for span in spans)

    def _discard(self, path: str, info: FileInfo) -> None:
        self._connection.file(self._path(path), info).discard()
