"""A folder on this machine."""

import os
import stat
import time
from functools import lru_cache
from operator import itemgetter
from typing import BinaryIO

from .base import Entry, FileInfo, Source
from .memory_cache import ByteCache

COARSEST_CLOCK_S = 2  # FAT's
MANY_ENTRIES = 256

_LISTINGS: ByteCache[list[Entry]] = ByteCache("listings of folders", lambda entries: 150 * len(entries))


class Folder(Source):
    """Links are followed but never resolved: a Hub cache snapshot is a tree of links to nameless blobs."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.location = self.path = os.path.abspath(path)

    def name(self, path: str = "") -> str:
        return self.on_disk(path)

    def on_disk(self, path: str = "") -> str:
        return _joined(self.path, path) if path else self.path

    @property
    def identity(self) -> str:
        return os.path.realpath(self.path)

    def child(self, path: str) -> "Folder":
        return Folder(self.name(self._inside(path)))

    def parent(self) -> "Folder | None":
        above = os.path.dirname(self.location)
        return None if above == self.location else Folder(above)

    def _stat(self, path: str) -> FileInfo | None:
        try:
            found = os.stat(self.on_disk(path))
        except PermissionError as error:
            raise self._unreadable(path, error) from error
        except (OSError, ValueError):
            return None
        if not stat.S_ISREG(found.st_mode):
            return None
        # `cp -p` and `rsync --inplace` set the time of modification back. Nothing sets back that of the last change.
        lasting = f"{found.st_size}-{found.st_mtime_ns}-{found.st_ino}"
        return FileInfo(found.st_size, f"{lasting}-{found.st_ctime_ns}", lasting)

    def _list(self, path: str) -> list[Entry]:
        """Every format looks at a folder's entries, so a long listing is kept for as long as it cannot have changed."""
        key = self.on_disk(path), self._folder_version(path)
        if (entries := _LISTINGS.get(key)) is None:
            entries = sorted(self._scan(path), key=itemgetter(0))
            if key[1] is not None and len(entries) > MANY_ENTRIES:
                _LISTINGS.put(key, entries)
        return entries

    def _scan(self, path: str) -> list[Entry]:
        try:
            with os.scandir(self.on_disk(path)) as entries:
                return [Entry(entry.name, _is_folder(entry)) for entry in entries]
        except PermissionError as error:
            raise self._unreadable(path, error) from error
        except OSError:
            return []

    def _folder_version(self, path: str) -> object:
        try:
            found = os.stat(self.on_disk(path))
        except OSError:
            return None
        is_settled = time.time() - found.st_mtime > COARSEST_CLOCK_S  # or a second change could get the same time
        return (found.st_mtime_ns, found.st_ctime_ns, found.st_ino) if is_settled else None

    def _open(self, path: str, info: FileInfo) -> BinaryIO:
        return open(self.on_disk(path), "rb")


@lru_cache(64)
def _joined(folder: str, path: str) -> str:
    """Reading one episode asks for the same few paths again and again."""
    return os.path.join(folder, *path.split("/"))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that loops, or leads where we may not look
        return False
