"""Wilson's run-length and variable-length coding of depth, as compressed_depth_image_transport writes it."""

import struct

import numpy as np

from ... import limits
from ...errors import DatasetError
from ...readers.steps import Array

SIZE = struct.Struct("<II")
MOST_NIBBLES = 11  # of a number of 32 bits


def decode_rvl(data: bytes, file: str, what: str) -> Array:
    """The numbers are a count of zeros, a count of readings and the change to each reading, over and over."""
    damaged = DatasetError(file, f"{what} cannot be decoded: its RVL data is cut off or damaged")
    if len(data) < SIZE.size:
        raise damaged
    width, height = SIZE.unpack_from(data)
    limits.PIXELS.check(width * height, file, what)
    numbers = _numbers(data[SIZE.size :])
    has_reading, is_change = np.zeros(width * height, bool), np.zeros(len(numbers), bool)
    pixel = at = 0
    while pixel < len(has_reading) and at + 2 <= len(numbers):
        zeros, readings = numbers[at : at + 2].tolist()
        has_reading[pixel + zeros : pixel + zeros + readings] = True
        is_change[at + 2 : at + 2 + readings] = True
        pixel, at = pixel + zeros + readings, at + 2 + readings
    if not 0 < pixel == len(has_reading) or at > len(numbers):
        raise damaged
    changes, depth = numbers[is_change], np.zeros(width * height, np.uint16)
    depth[has_reading] = np.cumsum((changes >> 1) ^ -(changes & 1))  # the lowest bit is the sign
    return depth.reshape(height, width)


def _numbers(data: bytes) -> Array:
    """Words of 32 bits are read from the top. A nibble has three bits of a number, and a flag that more follow."""
    in_order = np.frombuffer(data, "<u4", len(data) // 4).byteswap().view(np.uint8)
    nibbles = np.stack([in_order >> 4, in_order & 15], axis=1).ravel()
    ends = np.flatnonzero(nibbles < 8)
    lengths = np.diff(ends, prepend=-1)
    numbers = np.zeros(len(ends), np.int64)
    for back in range(min(lengths.max(initial=0), MOST_NIBBLES)):
        longer = np.flatnonzero(lengths > back)
        numbers[longer] = numbers[longer] << 3 | nibbles[ends[longer] - back] & 7
    return numbers
