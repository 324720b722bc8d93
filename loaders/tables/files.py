"""What parquet files and Arrow streams have in common: rows in groups that can only be read from their start."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence

import numpy as np
import pyarrow as pa

from ..errors import DatasetError
from ..signals import Array
from ..sources import Source

BATCH_ROWS = 2048


class TableFile(ABC):
    """Holds no open file between calls."""

    schema: pa.Schema
    group_starts: Array
    """The first row of each group, then the number of rows."""

    def __init__(self, source: Source, path: str) -> None:
        self._source, self.path, self.name = source, path, source.name(path)
        self.is_remote = source.is_remote
        self.identity = self.name, source.require(path).version

    @abstractmethod
    def batches(self, group: int, columns: Sequence[str], size: int) -> Generator[pa.RecordBatch, None, None]: ...

    @abstractmethod
    def bytes_per_row(self, group: int, columns: Sequence[str]) -> float: ...

    def expect(self, groups: Sequence[int], columns: Sequence[str]) -> None:  # noqa: B027 (parquet alone can)
        """Send for the start of these columns now, if the file is remote."""

    def __len__(self) -> int:
        return int(self.group_starts[-1])

    def group_of(self, rows: Array | int) -> Array:
        return np.asarray(np.searchsorted(self.group_starts, rows, "right") - 1)

    def take(self, rows: Array, columns: Sequence[str], batch_rows: int = BATCH_ROWS) -> pa.Table:
        """The given rows, which must ascend. A large group is streamed, and only as far as the last of them."""
        parts, groups = [], sorted(set(self.group_of(rows).tolist()))  # np.unique imports numpy.ma, in 20 ms
        self.expect(groups, columns)
        for group in groups:
            start = int(self.group_starts[group])
            for batch in self.batches(group, columns, batch_rows):
                first, stop = np.searchsorted(rows, [start, start + len(batch)])
                if stop > first:
                    parts.append(_select(batch, rows[first:stop] - start))
                start += len(batch)
                if stop == len(rows):
                    break
        if sum(map(len, parts)) != len(rows):
            raise DatasetError(self.name, "the file holds fewer rows than it lists")
        return pa.Table.from_batches(parts) if parts else self.schema.empty_table().select(columns)


def _select(batch: pa.RecordBatch, rows: Array) -> pa.RecordBatch:
    # Copied, so that a few rows do not keep a whole batch alive.
    if rows[-1] - rows[0] == len(rows) - 1:
        return pa.concat_batches([batch.slice(int(rows[0]), len(rows))])
    return batch.take(rows)
