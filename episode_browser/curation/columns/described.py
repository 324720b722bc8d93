"""The columns that the dataset itself gives: each episode's file and folder, and its own metadata."""

from collections.abc import Iterable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa

from ...analysis.scan import Snapshot
from ...loaders.model import Dataset
from .cells import Cells, as_dates
from .values import as_texts, of_one_type

TOP = "."

_PLACES = WeakKeyDictionary[Dataset, dict[str, pa.Array]]()
_LISTED = WeakKeyDictionary[Dataset, dict[str, pa.Array]]()
_SCANNED = WeakKeyDictionary[Dataset, tuple[bytes, dict[str, pa.Array]]]()
"""A review or new meanings bring a new snapshot too, but the metadata changes only with the episodes that are read."""


def metadata_columns(dataset: Dataset, snapshot: Snapshot) -> dict[str, pa.Array]:
    """Returns columns by position. Metadata that the format does not list is null until its episode is scanned."""
    if dataset not in _LISTED:
        _LISTED[dataset] = _with_metadata({}, dataset.listed_metadata())
    metadata, is_read = snapshot.statistics.metadata, snapshot.statistics.is_readable
    known = _SCANNED.get(dataset)
    if known is None or known[0] != is_read.tobytes():
        scanned = {name: np.where(is_read, values, np.array(None)) for name, values in metadata.items()}
        _SCANNED[dataset] = known = is_read.tobytes(), _with_metadata(_LISTED[dataset], scanned)
    return dict(known[1])


def place_columns(dataset: Dataset) -> dict[str, pa.Array]:
    """Returns `file` and `folder`. They take seconds for a million episodes, so ask only where they are used."""
    if dataset not in _PLACES:
        _PLACES[dataset] = _places(dataset)
    return _PLACES[dataset]


def _places(dataset: Dataset) -> dict[str, pa.Array]:
    files = None if dataset.is_in_memory else dataset.listed_files()
    if not files or not any(files):
        return dict.fromkeys(("file", "folder"), pa.nulls(len(dataset), pa.string()))
    folders = [file.rpartition("/")[0] or TOP if file else None for file in files]
    # A folder that holds one episode, as a ROS 2 bag does, is that episode. It came from the folder above.
    if len(set(folders)) == len(folders) > 1 and all(folder and "/" in folder for folder in folders):
        folders = [folder and folder.rpartition("/")[0] for folder in folders]
    return {"file": as_texts([file or None for file in files]), "folder": as_texts(folders)}


def _with_metadata(known: dict[str, pa.Array], metadata: Mapping[str, Iterable[Any]]) -> dict[str, pa.Array]:
    columns = dict(known)
    for name, values in metadata.items():
        if name and name.lower() not in map(str.lower, columns):
            columns[name] = _typed(list(values))
    return columns


def _typed(values: list[Any]) -> pa.Array:
    """Values of several types become text, except that a text among lists of text is a list of one."""
    column = of_one_type(values)
    if column is None and set(map(type, values)) <= {str, list, type(None)}:
        column = of_one_type([[value] if isinstance(value, str) else value for value in values])
    if column is None:
        return as_texts(values)
    dates = as_dates(Cells("", column, str), []) if column.type == pa.string() else None
    return column if dates is None else dates
