"""Recordings that follow no published format: arrays and tables, in files or in memory.

Each kind of file becomes a `Container`. `groups.py` and `boundaries.py` find its episodes, and `fields.py` builds one.
"""

from .files import (
    ARRAY_SUFFIXES,
    TABLE_SUFFIXES,
    array_files,
    has_arrays,
    has_tables,
    is_zarr,
    open_arrays,
    open_hdf5,
    open_hub_table,
    open_tables,
    table_files,
)
from .memory import open_in_memory

__all__ = [
    "ARRAY_SUFFIXES",
    "TABLE_SUFFIXES",
    "array_files",
    "has_arrays",
    "has_tables",
    "is_zarr",
    "open_arrays",
    "open_hdf5",
    "open_hub_table",
    "open_in_memory",
    "open_tables",
    "table_files",
]
