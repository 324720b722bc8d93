"""A zip file, as a tree of files."""

import io
import struct
import zipfile
import zlib
from collections import defaultdict
from typing import BinaryIO

from ... import limits
from ...errors import DatasetError, error_summary
from ...sources import Source
from ...sources.base import Entry, FileInfo
from ...sources.memory_cache import ByteCache
from .path_tree import PathTree

LOCAL_HEADER = struct.Struct("<4s22xHH")  # its mark, and the lengths of the name and the extra field that follow it


class Directory:
    """A file may hold thousands of episodes, so reading one must not look at every member."""

    def __init__(self, members: dict[str, zipfile.ZipInfo]) -> None:
        self.members = members
        self.tree = PathTree(members)
        self.by_last_name = defaultdict[str, list[str]](list)
        """The paths that end in each name, shallowest first."""
        for path in sorted(members, key=lambda path: path.count("/")):
            self.by_last_name[path.rpartition("/")[2]].append(path)


_DIRECTORIES: ByteCache[Directory] = ByteCache("indexes of logs and archives", lambda each: 900 * len(each.members))


class Archive(Source):
    def __init__(self, source: Source, path: str) -> None:
        self._source, self._path, self.location = source, path, source.name(path)
        self.is_remote, self._version = source.is_remote, source.require(path).version
        self.directory = _DIRECTORIES.fetch((self.location, self._version), self._read_directory)
        self.members = self.directory.members

    def _read_directory(self) -> Directory:
        with self._source.open(self._path) as file:
            try:
                listed = zipfile.ZipFile(file).infolist()
            except (NotImplementedError, OSError, ValueError, zipfile.BadZipFile) as error:
                cause = f"it is not a zip file, or it is truncated ({error_summary(error)})"
                raise DatasetError(self.location, cause) from error
        files = (each for each in listed if not each.is_dir() and not each.filename.startswith("__MACOSX"))
        return Directory({each.filename: each for each in files})

    def is_packed(self, path: str) -> bool:
        """Returns whether a member is compressed, so that reading a part means unpacking all that comes before."""
        return self.members[path].compress_type != zipfile.ZIP_STORED

    def read(self, path: str, start: int = 0, length: int = -1) -> bytes:
        size = self.require(path).size
        length = max(size - start if length < 0 else min(length, size - start), 0)
        limits.UNPACKED.check(start + length if self.is_packed(path) else length, self.location, path)
        member = self.members[path]
        try:
            mark, *lengths = LOCAL_HEADER.unpack(self._source.read(self._path, member.header_offset, LOCAL_HEADER.size))
            begins = member.header_offset + LOCAL_HEADER.size + sum(lengths)
            if mark != b"PK\3\4" or member.flag_bits & 1:
                raise ValueError("it is encrypted, or not where the directory says")
            if not self.is_packed(path):
                return self._source.read_span(self._path, begins + start, length)
            if member.compress_type != zipfile.ZIP_DEFLATED:
                raise ValueError("only deflate is read")
            # Deflate never takes much more room than the data itself.
            packed = self._source.read_span(self._path, begins, min(member.compress_size, 2 * (start + length) + 4096))
            data = zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed, start + length or 1)
            if start + length == size and zlib.crc32(data) != member.CRC:
                raise ValueError("its checksum is wrong")
        except (ValueError, struct.error, zlib.error) as error:
            raise DatasetError(self.location, f"{path} cannot be unpacked ({error_summary(error)})") from error
        return data[start : start + length]

    def _stat(self, path: str) -> FileInfo | None:
        return FileInfo(self.members[path].file_size, self._version) if path in self.members else None

    def _list(self, path: str) -> list[Entry]:
        return self.directory.tree.entries(path)

    def _open(self, path: str, info: FileInfo) -> BinaryIO:
        return io.BytesIO(self.read(path))

    def child(self, path: str) -> Source:
        raise NotImplementedError("nothing looks for datasets inside an archive")
