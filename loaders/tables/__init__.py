"""Parquet and Arrow, read a few rows at a time."""

from .columns import cells, is_image, numbers, strings
from .parquet import ParquetFile
from .windows import WindowedColumn

__all__ = ["ParquetFile", "WindowedColumn", "cells", "is_image", "numbers", "strings"]
