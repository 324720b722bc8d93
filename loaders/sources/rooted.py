"""A folder under a named root. Its location and its messages do not say where on the server that is."""

import os

from .base import Entry, FileInfo
from .folder import Folder
from .policy import NotAllowedError, Policy, Root

ROOT_SCHEME = "root://"


class RootedFolder(Folder):
    def __init__(self, root: Root, inner: str, policy: Policy) -> None:
        self._root, self._inner, self._policy = root, inner, policy
        self.location = f"{ROOT_SCHEME}{root.name}/{inner}".rstrip("/")
        self.path = os.path.join(root.path, *filter(None, self._inside(inner).split("/")))

    def name(self, path: str = "") -> str:
        return f"{self.location}/{path}" if path else self.location

    def child(self, path: str) -> "RootedFolder":
        return RootedFolder(self._root, f"{self._inner}/{self._inside(path)}".strip("/"), self._policy)

    def parent(self) -> "RootedFolder | None":
        return RootedFolder(self._root, self._inner.rpartition("/")[0], self._policy) if self._inner else None

    def on_disk(self, path: str = "") -> str:
        """Returns the path with its links resolved. Raises NotAllowedError if that lies outside the roots."""
        real = os.path.realpath(super().on_disk(path))
        if (self._inner or path) and not self._policy.allows_path(real):
            raise NotAllowedError(self.name(path), "a --root")
        return real

    def _stat(self, path: str) -> FileInfo | None:
        return super()._stat(path) if self._root.only_file in (None, path) else None

    def _list(self, path: str) -> list[Entry]:
        if self._root.only_file:
            return [] if path else [Entry(self._root.only_file, is_folder=False)]
        # A link to a folder outside is no folder to search, and a link to a file is refused when it is read.
        folder = self.on_disk(path)
        return [
            entry
            for entry in super()._list(path)
            if not entry.is_folder or self._policy.allows_path(os.path.realpath(os.path.join(folder, entry.name)))
        ]
