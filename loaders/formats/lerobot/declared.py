"""The statistics that a dataset declares. They are read on demand and may describe other data than the rows."""

import re
import zlib
from typing import Any

import numpy as np
import pyarrow as pa

from ...errors import DatasetError
from ...limits import MB
from ...model.dataset import DeclaredStatistics
from ...readers.json_files import as_object, parse_object, read_lines, read_object
from ...readers.tables.columns import numbers
from ...sources import Source
from ...sources.memory_cache import ByteCache
from .listing import Listing

DATASET_STATISTICS = "meta/stats.json"
EPISODE_STATISTICS = "meta/episodes_stats.jsonl"
LARGEST_DOWNLOAD = 16 * MB

_LINES: ByteCache[dict[int, tuple[int, bytes]]] = ByteCache(
    "declared statistics of LeRobot v2", lambda lines: sum(200 + len(packed) for _, packed in lines.values())
)
Columns = dict[tuple[str, str], Any]
"""By feature and statistic."""
_GROUPS: ByteCache[Columns] = ByteCache(
    "declared statistics of LeRobot v3", lambda columns: sum(int(column.nbytes) for column in columns.values())
)


def of_dataset(source: Source) -> DeclaredStatistics:
    return _as_arrays(read_object(source, DATASET_STATISTICS)) if source.exists(DATASET_STATISTICS) else {}


def of_episode(source: Source, listing: Listing, episode_id: int) -> DeclaredStatistics:
    file, row = listing.stored_row(episode_id)
    if file is None:
        return _from_lines(source, episode_id)
    columns = [name for name in file.schema.names if name.startswith("stats/")]
    group = int(file.group_of(row))
    start, rows = int(file.group_starts[group]), int(file.group_starts[group + 1] - file.group_starts[group])
    _refuse_large_download(source, file.name, file.bytes_per_row(group, columns) * rows if source.is_remote else 0)
    if not columns:
        return {}
    # A scan asks for one row after another, and a group can only be read from its start.
    stored = _GROUPS.fetch(
        (file.identity, group), lambda: _columns_of(file.take(np.arange(start, start + rows), columns))
    )
    nested: dict[str, dict[str, Any]] = {}
    for (feature, statistic), column in stored.items():
        value = column[row - start]
        nested.setdefault(feature, {})[statistic] = value if isinstance(column, np.ndarray) else value.as_py()
    return _as_arrays(nested)


def _columns_of(table: pa.Table) -> Columns:
    """Columns of plain numbers become arrays, from which a row is taken several times faster."""
    columns: Columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        feature, _, statistic = name.removeprefix("stats/").rpartition("/")
        values = None if column.null_count else numbers(column)
        columns[feature, statistic] = column if values is None else values
    return columns


def _from_lines(source: Source, episode_id: int) -> DeclaredStatistics:
    if (info := source.stat(EPISODE_STATISTICS)) is None:
        return {}
    file = source.name(EPISODE_STATISTICS)
    _refuse_large_download(source, file, info.size)
    # The file can be hundreds of megabytes, so it is gone through once and only this episode's line is parsed.
    lines = _LINES.fetch((file, info.version), lambda: _packed_lines(source))
    if episode_id not in lines:
        return {}
    number, packed = lines[episode_id]
    return _as_arrays(as_object(parse_object(zlib.decompress(packed).decode(), file, number).get("stats")))


def _refuse_large_download(source: Source, file: str, size: float) -> None:
    if source.is_remote and size > LARGEST_DOWNLOAD:
        cause = f"one episode's statistics would take a download of about {size / 1e6:,.0f} MB"
        raise DatasetError(file, cause, "Download the dataset to see them.")


def _packed_lines(source: Source) -> dict[int, tuple[int, bytes]]:
    lines: dict[int, tuple[int, bytes]] = {}
    for number, line in read_lines(source, EPISODE_STATISTICS):
        # Within "stats" the same key holds an object, so only the line's own number matches.
        if match := re.search(r'"episode_index"\s*:\s*"?([0-9]{1,18})', line):
            lines.setdefault(int(match[1]), (number, zlib.compress(line.encode(), 1)))
    return lines


def _as_arrays(stored: dict[str, Any]) -> DeclaredStatistics:
    declared: DeclaredStatistics = {}
    for feature, statistics in stored.items():
        for name, value in as_object(statistics).items():
            try:
                values = np.array(value, np.float64).ravel()
            except (OverflowError, TypeError, ValueError):
                continue  # some tools keep notes among the statistics
            if value is not None:
                declared.setdefault(feature, {})[name] = values
    return declared
