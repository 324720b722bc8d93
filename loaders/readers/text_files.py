"""Turns the bytes of a file into text."""

import json

from .. import limits
from ..errors import DatasetError
from ..sources import Source


def read_text(source: Source, path: str, limit: limits.Limit = limits.METADATA) -> str:
    limit.check(source.require(path).size, source.name(path), "the file")
    return decode_text(source.read(path), source.name(path))


def decode_text(data: bytes, file: str, errors: str = "strict") -> str:
    """Reads UTF-8, 16 or 32, with or without a byte-order mark.

    A code page such as Windows-1252 is refused: in a short file it cannot be told from the others, or from damaged
    UTF-8, and a wrong guess would garble tasks and notes unnoticed.
    """
    try:
        return data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DatasetError(file, f"line {line} is not UTF-8 text", "Save the file as UTF-8.") from error
