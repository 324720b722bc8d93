"""tf.train.Example in protobuf's wire format. Walking it by hand leaves the images where they lie, uncopied."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ... import limits
from ...readers.steps import Array

VARINT, FIXED64, LENGTH_PREFIXED, FIXED32 = 0, 1, 2, 5
BYTES_LIST, FLOAT_LIST, INT64_LIST = 1, 2, 3
LIST_NAMES = {BYTES_LIST: "bytes", FLOAT_LIST: "floats", INT64_LIST: "integers"}
MAX_VARINT_BYTES = 10


class MalformedError(ValueError):
    """Stored values that break the wire format or their schema. The caller knows the file, and names it."""


def _varint(data: memoryview, at: int) -> tuple[int, int]:
    value = 0
    for shift, byte in enumerate(data[at : at + MAX_VARINT_BYTES]):
        value |= (byte & 0x7F) << 7 * shift
        if byte < 0x80:
            return value, at + shift + 1
    raise MalformedError("a number is cut short")


def _fields(data: memoryview) -> Iterator[tuple[int, int, memoryview]]:
    """Yields each field's number, wire type and bytes."""
    at = count = 0
    while at < len(data):
        count += 1
        if count > limits.RECORD_ENTRIES.most:
            raise MalformedError(limits.RECORD_ENTRIES.exceeded("a list")[0])
        tag, start = _varint(data, at)
        kind = tag & 7
        if kind == LENGTH_PREFIXED:
            length, start = _varint(data, start)
            at = start + length
        elif kind == VARINT:
            at = _varint(data, start)[1]
        elif kind in (FIXED32, FIXED64):
            at = start + (4 if kind == FIXED32 else 8)
        else:
            raise MalformedError(f"a field has the unknown wire type {kind}")
        if at > len(data):
            raise MalformedError("a field runs past the end of its message")
        yield tag >> 3, kind, data[start:at]


def _messages(data: memoryview, number: int) -> list[memoryview]:
    return [body for found, kind, body in _fields(data) if (found, kind) == (number, LENGTH_PREFIXED)]


@dataclass(frozen=True, eq=False)
class Values:
    """One feature's list, still encoded."""

    kind: int | None
    """The kind is None for a feature that holds no list at all."""
    body: memoryview

    def strings(self) -> list[memoryview]:
        self._expect(BYTES_LIST)
        return _messages(self.body, 1)

    def floats(self) -> Array:
        packed = self._packed(FLOAT_LIST, FIXED32)
        if len(packed) % 4:
            raise MalformedError("a list of floats is cut short")
        return np.frombuffer(packed, "<f4")

    def count_integers(self) -> int:
        return int(np.count_nonzero(self._varints() < 0x80))

    def integers(self) -> Array:
        """Returns uint64 values, in which a negative number is its bit pattern."""
        stored = self._varints()
        ends = np.flatnonzero(stored < 0x80)
        lengths = np.diff(ends, prepend=-1)
        if lengths.max(initial=0) > MAX_VARINT_BYTES:
            raise MalformedError("a number is longer than ten bytes")
        values = stored[ends].astype(np.uint64)
        for back in range(1, int(lengths.max(initial=0))):
            longer = np.flatnonzero(lengths > back)
            values[longer] = values[longer] << 7 | stored[ends[longer] - back] & 0x7F
        return values

    def small_integers(self) -> Array:
        """Returns uint8 values, several times faster: the first byte of a varint below 256 is the value itself."""
        stored = self._varints()
        is_first = np.ones(len(stored), bool)
        np.less(stored[:-1], 0x80, out=is_first[1:])
        if (~is_first & (stored > 1)).any():
            raise MalformedError("a value does not fit the declared uint8")
        return stored[is_first]

    def _varints(self) -> Array:
        stored = np.frombuffer(self._packed(INT64_LIST, VARINT), np.uint8)
        if len(stored) and stored[-1] >= 0x80:
            raise MalformedError("a list of integers is cut short")
        return stored

    def _packed(self, kind: int, single: int) -> memoryview | bytes:
        """Unpacked values are the packed ones with a tag before each, so both come down to joining the pieces."""
        self._expect(kind)
        pieces = [
            body for number, wire, body in _fields(self.body) if number == 1 and wire in (single, LENGTH_PREFIXED)
        ]
        return pieces[0] if len(pieces) == 1 else b"".join(pieces)

    def _expect(self, kind: int) -> None:
        if self.kind not in (kind, None) and len(self.body):
            raise MalformedError(
                f"it holds {LIST_NAMES[self.kind or kind]}, where features.json implies {LIST_NAMES[kind]}"
            )


def parse_example(record: bytes) -> dict[str, Values]:
    example = {}
    for features in _messages(memoryview(record), 1):
        for entry in _messages(features, 1):
            key = b"".join(_messages(entry, 1)[-1:]).decode(errors="replace")
            lists = [
                Values(number, body)
                for feature in _messages(entry, 2)
                for number, kind, body in _fields(feature)
                if number in LIST_NAMES and kind == LENGTH_PREFIXED
            ]
            example[key] = lists[-1] if lists else Values(None, memoryview(b""))
    return example
