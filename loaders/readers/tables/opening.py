"""Opens a table by what it holds, whatever its name."""

import re

from ...sources import Source
from ..text_files import decode_text
from .arrow_stream import ArrowStream
from .files import TableFile
from .parquet import ParquetFile
from .text import TextTable

BINARY_SUFFIXES = (".parquet", ".arrow")
TEXT_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")
HEAD_BYTES = 4096
PARQUET_MAGIC = b"PAR1"
ARROW_MAGIC = (b"ARROW1", b"\xff" * 4)
JSON_START = re.compile(r'(\[\s*)?\{\s*"')
NUMBER_CELL = re.compile(r"(^|[,;\t|]) ?-?[0-9][0-9.]*[,;\t|]|[,;\t|] ?-?[0-9][0-9.]*$")


def open_table_file(source: Source, path: str) -> TableFile:
    if path.endswith(BINARY_SUFFIXES):  # so that a damaged one is called that
        return ParquetFile(source, path) if path.endswith(".parquet") else ArrowStream(source, path)
    head = source.read(path, 0, 8)
    if head.startswith(PARQUET_MAGIC):
        return ParquetFile(source, path)
    return ArrowStream(source, path) if head.startswith(ARROW_MAGIC) else TextTable(source, path)


def may_be_a_table(source: Source, path: str) -> bool:
    """Judges by the first bytes: a binary table's mark, JSON objects, or lines that hold separated numbers."""
    head = source.read(path, 0, HEAD_BYTES)
    if head.startswith((PARQUET_MAGIC, *ARROW_MAGIC)):
        return True
    text = decode_text(head, path, errors="replace").lstrip()
    if not text or "\0" in text:
        return False
    lines = text.splitlines()
    with_numbers = [line for line in lines if NUMBER_CELL.search(line)]
    return bool(JSON_START.match(text)) or 2 * len(with_numbers) >= len(lines)
