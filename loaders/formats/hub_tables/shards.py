"""The files of one split, as one table."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
import pyarrow as pa

from ... import limits
from ...errors import DatasetError, MissingFileError, short_list
from ...limits import MB
from ...readers.steps import Array
from ...readers.tables.files import TableFile
from ...readers.tables.opening import open_table_file
from ...readers.tables.windows import WindowedColumn
from ...sources import Source

SHARD_NAME = re.compile(r"(.*)-([0-9]{5})-of-([0-9]{5})(-[0-9a-f]+)?\.\w+")
BATCH_BYTES = 8 * MB
SHARDS_AHEAD = 7


@dataclass(frozen=True)
class Gap:
    """A place where rows are lost."""

    row: int
    """This is the first row after the gap."""
    problem: str


class Shards:
    """Rows are numbered over the shards that can be read; `gaps` says where others should have been."""

    def __init__(self, source: Source, paths: Sequence[str]) -> None:
        self._source = source
        self.files: list[TableFile] = []
        self.gaps: list[Gap] = []
        errors = []
        for file in source.each(self._open, _with_missing(source, paths)):
            error = file if isinstance(file, DatasetError) else self._mismatch(file)
            if error:
                errors.append(error)
                self.gaps.append(Gap(sum(map(len, self.files)), str(error)))
            elif isinstance(file, TableFile):
                self.files.append(file)
        if not self.files:
            raise next((error for error in errors if not isinstance(error, MissingFileError)), errors[0])
        self.schema: pa.Schema = self.files[0].schema
        limits.TABLE_ROWS.check(sum(map(len, self.files)), source.location, "the split")
        self.starts = np.cumsum([0, *map(len, self.files)])

    def _open(self, path: str) -> TableFile | DatasetError:
        try:
            return open_table_file(self._source, path)
        except DatasetError as error:
            return error

    def _mismatch(self, file: TableFile) -> DatasetError | None:
        if not self.files or set(file.schema.names) == set(self.files[0].schema.names):
            return None
        cause = f"its columns ({short_list(file.schema.names)}) are not those of {self.files[0].path}"
        return DatasetError(file.name, cause, "Move it out of this split.")

    def __len__(self) -> int:
        return int(self.starts[-1])

    def locate(self, row: int) -> tuple[TableFile, int]:
        index = int(np.searchsorted(self.starts, row, "right")) - 1
        return self.files[index], row - int(self.starts[index])

    def take(self, rows: Array, columns: Sequence[str]) -> pa.Table:
        """Returns these rows, in the given order."""
        order = np.argsort(rows)
        ascending, parts = rows[order], []
        for file, start, stop in zip(self.files, self.starts, self.starts[1:], strict=False):
            if len(own := ascending[(start <= ascending) & (ascending < stop)] - start):
                size = _batch_rows(file, int(file.group_of(own[0])), columns)
                parts.append(file.take(own, columns, size).select(columns))
        table = pa.concat_tables(parts, promote_options="permissive")
        return table if np.array_equal(ascending, rows) else table.take(np.argsort(order))

    def scan(self, columns: Sequence[str], gaps: list[Gap]) -> Iterator[tuple[int, pa.RecordBatch]]:
        """Yields all rows in batches, each with its first row's number. Adds unreadable groups to `gaps`."""
        for index, (file, start) in enumerate(zip(self.files, self.starts.tolist(), strict=False)):
            first_new = index + SHARDS_AHEAD if index else 0
            for upcoming in self.files[first_new : index + SHARDS_AHEAD + 1]:
                upcoming.expect(range(len(upcoming.group_starts) - 1), columns)
            for group, (row, end) in enumerate(pairwise((start + file.group_starts).tolist())):
                try:
                    for batch in file.batches(group, columns, _batch_rows(file, group, columns)):
                        yield row, batch
                        row += len(batch)
                except DatasetError as error:
                    if (gap := Gap(end, str(error))) not in gaps:
                        gaps.append(gap)

    def column(self, name: str) -> Callable[[int], pa.Array]:
        """Returns a function that reads one row, as an array of one, of a column that is too large to hold."""
        windows = cache(lambda file: WindowedColumn(file, name))

        def cell(row: int) -> pa.Array:
            file, own_row = self.locate(row)
            return windows(file).cell(own_row)

        return cell


def _batch_rows(file: TableFile, group: int, columns: Sequence[str]) -> int:
    # Repeated values unpack to far more than they take on disk, hence the cap.
    row_bytes = file.bytes_per_row(group, columns)
    limits.UNPACKED.check(row_bytes, file.name, "one row")
    return int(np.clip(BATCH_BYTES // max(row_bytes, 1), 1, 128))


def _with_missing(source: Source, paths: Sequence[str]) -> list[str]:
    """Returns the paths in order, with a stand-in for each shard that their numbering says should be there."""
    shards = [SHARD_NAME.fullmatch(path) for path in paths]
    series = {(shard[1], shard[3]) if shard else None for shard in shards}
    if None in series or len({stem for stem, _ in filter(None, series)}) > 1:
        return list(paths)
    by_number = {int(shard[2]): shard[0] for shard in filter(None, shards)}
    if len(series) > 1 or len(by_number) < len(paths):
        cause = f"the shards of two uploads are mixed ({short_list(paths, 4)})"
        raise DatasetError(source.location, cause, "Keep the files of one upload only.")
    ((stem, count),) = filter(None, series)
    suffix = paths[0].rpartition(".")[2]
    counts_from_one = min(by_number) == 1 and int(count) in by_number
    numbers = sorted({*by_number, *range(1 if counts_from_one else 0, int(count))})
    return [by_number.get(number, f"{stem}-{number:05d}-of-{count}.{suffix}") for number in numbers]
