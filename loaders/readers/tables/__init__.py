"""Parquet and Arrow, read a few rows at a time."""

from .arrow_stream import ArrowStream
from .columns import cells, flattened, is_image, is_list, is_present, list_lengths, numbers, plain, strings, unwrapped
from .files import TableFile
from .parquet import ParquetFile
from .passed_rows import take_among_others
from .streams import Streams
from .windows import WindowedColumn

__all__ = [
    "ArrowStream",
    "ParquetFile",
    "Streams",
    "TableFile",
    "WindowedColumn",
    "cells",
    "flattened",
    "is_image",
    "is_list",
    "is_present",
    "list_lengths",
    "numbers",
    "plain",
    "strings",
    "take_among_others",
    "unwrapped",
]
