"""Opens a table by what it holds, whatever its name."""

import re

from ...sources import Source
from .arrow_stream import ArrowStream
from .files import TableFile
from .parquet import ParquetFile
from .text import TextTable

BINARY_SUFFIXES = (".parquet", ".arrow")
TEXT_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")
HEAD_BYTES = 4096
UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def open_table_file(source: Source, path: str) -> TableFile:
    if path.endswith(BINARY_SUFFIXES):  # so that a damaged one is called that
        return ParquetFile(source, path) if path.endswith(".parquet") else ArrowStream(source, path)
    head = source.read(path, 0, 8)
    if head.startswith(b"PAR1"):
        return ParquetFile(source, path)
    return ArrowStream(source, path) if head.startswith((b"ARROW1", b"\xff" * 4)) else TextTable(source, path)


def may_be_a_table(source: Source, path: str) -> bool:
    """By its first bytes: a binary table's mark, JSON objects, or lines that hold separated numbers."""
    head = source.read(path, 0, HEAD_BYTES)
    if head.startswith((b"PAR1", b"ARROW1", b"\xff" * 4)):
        return True
    text = head.decode("utf-16" if head.startswith(UTF16_MARKS) else "utf-8-sig", errors="replace").lstrip()
    rows = [
        line
        for line in text.splitlines()
        if re.search(r"(^|[,;\t|]) ?-?[0-9][0-9.]*[,;\t|]|[,;\t|] ?-?[0-9][0-9.]*$", line)
    ]
    return "\0" not in text and (
        bool(re.match(r"(\[\s*)?\{\s*\"", text)) or 2 * len(rows) >= max(len(text.splitlines()), 1)
    )
