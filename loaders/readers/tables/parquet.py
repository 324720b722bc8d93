"""One parquet file, of which only the footer and the rows asked for are read."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from operator import attrgetter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ... import limits
from ...errors import DatasetError, error_summary
from ...limits import MB
from ...sources import Source
from ...sources.memory_cache import ByteCache
from ...sources.spans import merged
from ..steps import Array
from .columns import numbers
from .files import BATCH_ROWS, UNPACKED_ROWS, TableFile, rows_of_runs, runs_of

STREAM_BUFFER = MB  # without one, pyarrow reads a whole column chunk before its first row
WHOLE_BATCH_ROWS = 65_536


@dataclass(eq=False)
class _Footer:
    metadata: pq.FileMetaData
    schema: pa.Schema
    group_starts: Array
    """The first row of each row group, then the number of rows."""
    bounds: dict[str, Array] = field(default_factory=dict)


# A parsed footer takes about eight times its stored size.
_FOOTERS: ByteCache[_Footer] = ByteCache("parquet footers", lambda footer: 8 * int(footer.metadata.serialized_size))
_RUNS: ByteCache[tuple[Array, Array]] = ByteCache(
    "places of episodes in row groups", lambda runs: 500 + 2 * runs[1].nbytes
)


def _leaves(reader: pq.ParquetFile, columns: Sequence[str]) -> list[int]:
    """Columns are read by leaf number, since pyarrow takes the name `action` to mean `action.gripper` as well."""
    wanted = set(columns)
    return [leaf for leaf, path in enumerate(reader.reader.column_paths) if path[0] in wanted]


class ParquetFile(TableFile):
    def __init__(self, source: Source, path: str) -> None:
        super().__init__(source, path)
        self._footer = _FOOTERS.fetch(self.identity, self._read_footer)
        self.schema = self._footer.schema
        self.group_starts = self._footer.group_starts

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        """Reads the whole file, which is a list of episodes or of tasks."""
        limits.EPISODES.check(len(self), self.name, "the list")
        return self.take(np.arange(len(self)), columns or self.schema.names, WHOLE_BATCH_ROWS)

    def rows_where(self, column: str, value: int) -> Array:
        """Returns the numbers of the rows whose integer `column` holds `value`, skipping groups by their statistics."""
        low, high = self._bounds(column).T
        found, count = [np.empty(0, np.int64)], 0
        for group in ((low <= value) & (value <= high)).nonzero()[0].tolist():
            start, stop = self.group_starts[group : group + 2].tolist()
            if low[group] == high[group]:
                found.append(np.arange(start, min(stop, start + limits.STEPS.most + 1)))
            elif stop > start:
                values, edges = self._runs(group, column)
                runs = np.flatnonzero(values == value)
                limits.STEPS.check(int((edges[runs + 1] - edges[runs]).sum()), self.name, f"episode {value}")
                found.append(start + rows_of_runs(edges, runs))
            count += len(found[-1])
            limits.STEPS.check(count, self.name, f"episode {value}")
        return np.concatenate(found)

    def groups_of_only(self, column: str, values: Sequence[int]) -> list[int]:
        """Returns the row groups that, by their statistics, hold one of these values and no other."""
        low, high = self._bounds(column).T
        wanted = set(values)
        return [group for group in np.flatnonzero(low == high).tolist() if low.item(group) in wanted]

    def distinct(self, column: str) -> list[int]:
        """Returns the values of an integer column, in order of first appearance."""
        values: list[int] = []
        for group, (low, high) in enumerate(self._bounds(column)):
            if self.rows_in(group) > 0:
                stored = np.array([low]) if low == high else self._runs(group, column)[0]
                values += stored[np.isfinite(stored)].astype(np.int64).tolist()
        return list(dict.fromkeys(values))

    def batches(self, group: int, columns: Sequence[str], size: int) -> Generator[pa.RecordBatch, None, None]:
        self.expect([group], columns)
        is_large = self._footer.metadata.row_group(group).total_byte_size > STREAM_BUFFER
        with self._reader(self._footer.metadata, STREAM_BUFFER if is_large else 0) as reader:
            leaves = _leaves(reader, columns)
            yield from reader.reader.iter_batches(size, row_groups=[group], column_indices=leaves, use_threads=False)

    def read_groups(self, groups: Sequence[int], columns: Sequence[str], most_bytes: int) -> dict[int, pa.RecordBatch]:
        """Reads as many of the groups at once as fit, and none if a column has texts, whose size nothing states."""
        metadata, taken, size = self._footer.metadata, list[int](), 0
        with self._reader(metadata) as reader:
            leaves = _leaves(reader, columns)
            for group in groups:
                chunks = list(map(metadata.row_group(group).column, leaves))
                size += sum(max(chunk.total_uncompressed_size, 8 * chunk.num_values) for chunk in chunks)
                if size > most_bytes or (not taken and any("BYTE_ARRAY" in chunk.physical_type for chunk in chunks)):
                    break
                taken.append(group)
            ends = list(accumulate(map(self.rows_in, taken), initial=0))
            batches = list(reader.reader.iter_batches(ends[-1] + 1, taken, leaves, use_threads=False)) if taken else []
        if list(map(len, batches)) != ends[-1:]:  # A group holds other rows than it lists, so none can be placed.
            return {}
        return {group: batches[0][start:stop] for group, (start, stop) in zip(taken, pairwise(ends), strict=True)}

    def expect(self, groups: Sequence[int], columns: Sequence[str]) -> None:
        if not self._source.is_remote:
            return
        spans = []
        for chunk in (chunk for group in groups for chunk in self._chunks(group, columns)):
            start = min(filter(None, [chunk.dictionary_page_offset, chunk.data_page_offset]), default=0)
            spans.append(range(start, start + chunk.total_compressed_size))
        self._source.expect(self.path, merged(spans), at_once=2 * STREAM_BUFFER)

    def bytes_per_row(self, group: int, columns: Sequence[str]) -> float:
        return self._bytes_per_row(group, self._chunks(group, columns))

    def _bytes_per_row(self, group: int, chunks: list[pq.ColumnChunkMetaData]) -> float:
        # Repeated values shrink to almost nothing on disk, so the count of values is a floor.
        total = sum(max(chunk.total_uncompressed_size, 4 * chunk.num_values) for chunk in chunks)
        return float(total / max(self.rows_in(group), 1))

    def safe_batch(self, group: int, columns: Sequence[str], wanted: int, size: int = BATCH_ROWS) -> int:
        chunks = self._chunks(group, columns)
        limits.UNPACKED.check(wanted * self._bytes_per_row(group, chunks), self.name, UNPACKED_ROWS)
        # Any number of rows may repeat one long value of a column's dictionary.
        longest = max(
            (chunk.total_uncompressed_size for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"), default=0
        )
        return int(min(size, max(limits.UNPACKED_VALUE.most // max(longest, 1), 1)))

    def _chunks(self, group: int, columns: Sequence[str]) -> list[pq.ColumnChunkMetaData]:
        stored, prefixes = self._footer.metadata.row_group(group), tuple(f"{column}." for column in columns)
        chunks = map(stored.column, range(stored.num_columns))
        return [chunk for chunk in chunks if f"{chunk.path_in_schema}.".startswith(prefixes)]

    def _runs(self, group: int, column: str) -> tuple[Array, Array]:
        return _RUNS.fetch((self.identity, group, column), lambda: runs_of(self._integers(group, column)))

    def _integers(self, group: int, column: str) -> Array:
        values = numbers(pa.chunked_array([batch[column] for batch in self.batches(group, [column], 1 << 20)]))
        if values is None or values.size != len(values):
            raise DatasetError(self.name, f"{column} does not hold one number a row", "Convert the dataset again.")
        return values.ravel()

    def _bounds(self, column: str) -> Array:
        """Returns the least and greatest value in each row group; infinite where the writer kept no statistics."""
        if column not in self._footer.bounds:
            metadata, kind = self._footer.metadata, self.schema.field(column).type
            bounds = [(-np.inf, np.inf)] * metadata.num_row_groups
            if pa.types.is_integer(kind) and bounds:
                # Not by `metadata.schema`, which ties a cycle that keeps the footer in memory after its eviction.
                chunks = map(metadata.row_group(0).column, range(metadata.num_columns))
                leaf = [chunk.path_in_schema for chunk in chunks].index(column)
                # The raw values come several times faster, and are the true ones unless they have lost their sign.
                read = (
                    attrgetter("min_raw", "max_raw") if pa.types.is_signed_integer(kind) else attrgetter("min", "max")
                )
                for group in range(metadata.num_row_groups):
                    statistics = metadata.row_group(group).column(leaf).statistics
                    if statistics is not None and statistics.has_min_max and not statistics.null_count:
                        bounds[group] = read(statistics)
            self._footer.bounds[column] = np.asfortranarray(np.array(bounds, np.float64).reshape(-1, 2))
        return self._footer.bounds[column]

    def _read_footer(self) -> _Footer:
        with self._reader(None) as reader:
            metadata = reader.metadata
            sizes = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
            limits.TABLE_ROWS.check(sum(sizes), self.name, "the file")
            return _Footer(metadata, self._checked(reader.schema_arrow), np.cumsum([0, *sizes]))

    @contextmanager
    def _reader(self, metadata: pq.FileMetaData | None, buffer_size: int = 0) -> Iterator[pq.ParquetFile]:
        with self._source.open(self.path) as file:
            try:
                yield pq.ParquetFile(
                    file,
                    metadata=metadata,
                    pre_buffer=False,
                    buffer_size=buffer_size,
                    page_checksum_verification=True,
                )
            except (pa.ArrowException, OSError, UnicodeError) as error:
                if "LZO" in str(error) or "Support for codec" in str(error):  # pyarrow has no class for these
                    cause = f"the parquet file has a codec that is not supported ({error_summary(error)})"
                    raise DatasetError(self.name, cause, "Write it again with Snappy or Zstandard.") from error
                cause = self._diagnose(error)
                self._source.discard(self.path)
                is_checksum = "CRC" in str(error)  # pyarrow has no class for it
                raise DatasetError(self.name, cause, kind="checksum" if is_checksum else "unreadable") from error

    def _diagnose(self, error: Exception) -> str:
        size = self._source.require(self.path).size
        if size == 0:
            return "the file is empty"
        if self._source.read(self.path, 0, 4) != b"PAR1":
            return "this is not a parquet file"
        if self._source.read(self.path, max(size - 4, 0)) != b"PAR1":
            return "the parquet file has no footer: it is truncated, or its recording was interrupted or still runs"
        return f"the parquet file is damaged ({error_summary(error)})"
