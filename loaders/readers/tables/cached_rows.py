"""Reads episodes that share a file, so that going through all of them decodes it once.

A large row group can only be read from its start, so the rows that are passed on the way are kept, and the read stays
open. Small groups are read many at once, which takes a quarter of the time.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ...limits import MB
from ...sources.memory_cache import ByteCache
from ..steps import Array
from .files import TableFile, select_rows
from .parquet import ParquetFile
from .streams import Streams

LARGEST_BATCH_BYTES = 8 * MB

_BATCHES: ByteCache[pa.RecordBatch] = ByteCache(
    "rows of large row groups", lambda batch: int(batch.get_total_buffer_size())
)
_READ_AHEAD: ByteCache[pa.RecordBatch] = ByteCache("rows that were read ahead", lambda batch: int(batch.nbytes))
_STREAMS = Streams(4)


def take_cached(file: TableFile, rows: Array, columns: Sequence[str]) -> pa.Table:
    """Returns the same as `file.take`."""
    group = int(file.group_of(rows[0]))
    start, stop = file.group_starts[group : group + 2].tolist()
    is_whole_group = len(rows) == stop - start and rows[-1] < stop
    if is_whole_group and (whole := _READ_AHEAD.pop((file.identity, tuple(columns), group))) is not None:
        return pa.Table.from_batches([whole])
    if file.has_random_access or rows[-1] >= stop or 4 * len(rows) > stop - start or not columns:
        return file.take(rows, columns)
    size = file.safe_batch(group, columns, len(rows))
    if size * file.bytes_per_row(group, columns) > LARGEST_BATCH_BYTES:
        size = max(int(LARGEST_BATCH_BYTES / file.bytes_per_row(group, columns)), 1)
    numbers, offsets = np.divmod(rows - start, size)
    parts = [
        select_rows(_batch(file, tuple(columns), group, size, number), offsets[numbers == number])
        for number in sorted(set(numbers.tolist()))
    ]
    return pa.Table.from_batches(parts)


def read_ahead(file: ParquetFile, groups: Sequence[int], columns: Sequence[str]) -> None:
    """Keeps these row groups until `take_cached` asks for them."""
    for group, batch in file.read_groups(groups, columns, 2 * LARGEST_BATCH_BYTES).items():
        _READ_AHEAD.put((file.identity, tuple(columns), group), batch)


def _batch(file: TableFile, columns: tuple[str, ...], group: int, size: int, wanted: int) -> pa.RecordBatch:
    batch, number = _BATCHES.get((file.identity, columns, group, wanted)), -1
    while batch is None or 0 <= number < wanted:
        number, batch = _STREAMS.towards(file, columns, group, size, wanted)
        _BATCHES.put((file.identity, columns, group, number), batch)
    return batch
