"""Parquet and Arrow, read a few rows at a time; CSV and JSON Lines."""

from .arrow_stream import ArrowStream
from .columns import cells, flattened, is_image, is_list, is_present, list_lengths, numbers, plain, strings, unwrapped
from .files import TableFile
from .opening import TEXT_SUFFIXES, may_be_a_table, open_table_file
from .parquet import ParquetFile
from .passed_rows import take_among_others
from .streams import Streams
from .windows import WindowedColumn

__all__ = [
    "TEXT_SUFFIXES",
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
    "may_be_a_table",
    "numbers",
    "open_table_file",
    "plain",
    "strings",
    "take_among_others",
    "unwrapped",
]
