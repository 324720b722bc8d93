"""What passes between this process and one that runs the HDF5 library for it."""

import io
import pickle
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO

LENGTH = struct.Struct("<Q")


@dataclass(frozen=True)
class Request:
    """Asks for `function(file, *arguments)`."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    identity: tuple[str, str]
    """The file's name and version."""
    size: int
    on_disk: tuple[str, int] | None
    """The path and inode of a local file. The bytes of any other are asked for with `Read`."""
    unpacked_bytes: int
    """About how much the library has to unpack, for which it is given time."""


@dataclass(frozen=True)
class Read:
    """A worker asks for a range of the file. The reply is the bytes, or None to abandon the request."""

    start: int
    length: int


@dataclass(frozen=True)
class Answer:
    value: Any = None
    error: Exception | None = None


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """h5py's own objects, such as references, mean nothing away from their file, so they travel as text."""
        kind = value if isinstance(value, type) else type(value)
        return (str, (str(value),)) if kind.__module__.partition(".")[0] == "h5py" else NotImplemented


class Connection:
    """Both ends are our own code: nothing that a file holds is ever unpickled."""

    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self.incoming, self.outgoing = incoming, outgoing

    def send(self, message: object) -> None:
        head, arrays = io.BytesIO(), list[pickle.PickleBuffer]()
        _Pickler(head, protocol=5, buffer_callback=arrays.append).dump(message)
        parts = [head.getbuffer(), *(array.raw() for array in arrays)]
        self.outgoing.write(LENGTH.pack(len(parts)))
        for part in parts:
            self.outgoing.write(LENGTH.pack(len(part)))
            self.outgoing.write(part)
        self.outgoing.flush()

    def receive(self) -> Any:
        """Raises EOFError if the other process has ended."""
        head, *arrays = (self._read(self._read_length()) for _ in range(self._read_length()))
        return pickle.loads(head, buffers=arrays)

    def _read_length(self) -> int:
        return int(LENGTH.unpack(self._read(LENGTH.size))[0])

    def _read(self, size: int) -> bytearray:
        data = bytearray(size)
        if self.incoming.readinto(data) < size:  # type: ignore[attr-defined]
            raise EOFError
        return data
