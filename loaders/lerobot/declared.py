"""The statistics that a dataset declares. They are read on demand and may describe other data than the rows."""

import re
from typing import Any

import numpy as np

from ..json_files import as_object, parse_object, read_lines, read_object, whole_number
from ..model import DeclaredStatistics
from ..sources import Source
from .listing import Listing

DATASET_STATISTICS = "meta/stats.json"
EPISODE_STATISTICS = "meta/episodes_stats.jsonl"


def of_dataset(source: Source) -> DeclaredStatistics:
    return _as_arrays(read_object(source, DATASET_STATISTICS)) if source.exists(DATASET_STATISTICS) else {}


def of_episode(source: Source, listing: Listing, episode_id: int) -> DeclaredStatistics:
    file, row = listing.stored_row(episode_id)
    if file is None:
        return _from_lines(source, episode_id)
    columns = [name for name in file.schema.names if name.startswith("stats/")]
    nested: dict[str, dict[str, Any]] = {}
    for column, value in (file.take(np.array([row]), columns).to_pylist()[0] if columns else {}).items():
        feature, _, statistic = column.removeprefix("stats/").rpartition("/")
        nested.setdefault(feature, {})[statistic] = value
    return _as_arrays(nested)


def _from_lines(source: Source, episode_id: int) -> DeclaredStatistics:
    if not source.exists(EPISODE_STATISTICS):
        return {}
    # The file can be hundreds of megabytes, so only likely lines are parsed.
    likely = re.compile(rf'"episode_index"\s*:\s*"?{episode_id}(?![0-9])')
    for number, line in read_lines(source, EPISODE_STATISTICS):
        if likely.search(line):
            entry = parse_object(line, source.name(EPISODE_STATISTICS), number)
            if whole_number(entry.get("episode_index")) == episode_id:
                return _as_arrays(as_object(entry.get("stats")))
    return {}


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
