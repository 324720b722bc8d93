"""Reads a few columns of a whole parquet file, as quickly as pyarrow can."""

from collections.abc import Sequence
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq

from ... import limits
from ...errors import suppress_damage
from ...sources import Source

WORTH_THREADS = 100_000  # values


def read_whole_columns(source: Source, path: str, columns: Sequence[str], most_bytes: int) -> pa.Table | None:
    """Returns None if they are missing, empty, damaged, not numbers or too large. `ParquetFile` says which."""
    with suppress_damage(), source.open(path) as file, suppress(pa.ArrowException, OSError, UnicodeError):
        reader = pq.ParquetReader()
        reader.open(file, page_checksum_verification=True)
        metadata = reader.metadata
        leaves = {leaf: parts for leaf, parts in enumerate(reader.column_paths) if parts[0] in columns}
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        chunks = [group.column(leaf) for group in groups for leaf in leaves]
        values = sum(chunk.num_values for chunk in chunks)
        has_text = any("BYTE_ARRAY" in chunk.physical_type for chunk in chunks[: len(leaves)])
        is_deep = any(len(parts) > limits.SCHEMA_NESTING.most for parts in leaves.values())
        is_each_once = sorted(parts[0] for parts in leaves.values()) == sorted(columns)
        if is_each_once and not has_text and not is_deep and 0 < 8 * values <= most_bytes:
            table = reader.read_all(column_indices=list(leaves), use_threads=values > WORTH_THREADS)
            return table if len(table) else None
    return None
