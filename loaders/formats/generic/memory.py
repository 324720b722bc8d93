"""Opens data that a program hands over: a dict of arrays, a list of them, or the objects of the `datasets` library."""

import sys
from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from PIL import Image

from ...errors import DatasetError
from ...model.dataset import Dataset
from ...readers.arrays.path_tree import PathTree
from ...readers.arrays.stored_array import StoredArray
from ...readers.steps import Array
from ...readers.tables.files import TableFile
from ...sources import Pinned, Source
from ...sources.in_memory import InMemoryFiles
from ..choice import Choice, choose
from .containers import ArraysContainer, Container
from .dataset import GenericDataset
from .named_files import OwnFiles
from .tables import TableContainer

TITLE = "In memory"
GROUP_ROWS = 64
ACCEPTED = "Give a location, a dict of arrays, a list of such dicts, or a datasets.Dataset or DatasetDict."


def open_in_memory(given: object, choice: Choice) -> Dataset:
    library, splits, split = sys.modules.get("datasets"), list[str](), None  # whoever has its objects has imported it
    choose(TITLE, "subset", choice.subset, [])
    if library and isinstance(given, library.DatasetDict):
        by_name = {str(name): each for name, each in given.items()}
        splits = list(by_name)
        split = choose(TITLE, "split", choice.split, splits, "train") or ""
        given = by_name.get(split)
    else:
        choose(TITLE, "split", choice.split, [])
    members: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
    paths = [f"episode {at}" for at in range(len(members))]
    files = Pinned(InMemoryFiles(dict.fromkeys(paths, b"")))
    if library and isinstance(given, library.Dataset):
        containers: list[Container] = [TableContainer(_LibraryTable(given, files, paths[0]), OwnFiles(files, paths[0]))]
    elif members and all(isinstance(each, Mapping) for each in members):
        containers = [_container(each, path) for each, path in zip(members, paths, strict=True)]
    else:
        what = f"a {type(given).__name__}"
        if members is given and members:
            what += f" of {type(members[0]).__name__}"
        raise DatasetError(TITLE, f"{what} cannot be opened" if members else "the list is empty", ACCEPTED)
    by_path = dict(zip(paths, containers, strict=True))
    dataset = GenericDataset(files, paths, lambda _, path: by_path[path], choice.layout, None)
    dataset.title, dataset.name, dataset.splits, dataset.split = TITLE, "Data in memory", splits, split
    dataset.metadata.pop("files")
    return dataset


def _container(fields: Mapping[Any, Any], path: str) -> Container:
    arrays = dict(_arrays(fields, ""))
    return ArraysContainer(PathTree(arrays), arrays.__getitem__, f"{TITLE}, {path}", TITLE)


def _arrays(fields: Mapping[Any, Any], prefix: str) -> Iterator[tuple[str, StoredArray]]:
    for key, value in fields.items():
        if isinstance(value, list | tuple) and value and all(isinstance(each, Mapping) for each in value):
            # A dict for each step, as environments give them. A key that some steps lack becomes an extra.
            names = dict.fromkeys(name for each in value for name in each)
            value = {name: [each.get(name) for each in value] for name in names}
        if isinstance(value, Mapping):
            yield from _arrays(value, f"{prefix}{key}/")
        else:
            yield f"{prefix}{key}", _stored(value)


def _stored(value: Any) -> StoredArray:
    is_list = isinstance(value, list | tuple) and len(value) > 0
    if is_list and all(isinstance(each, Image.Image) for each in value):
        value = [np.asarray(each.convert("RGB") if each.mode == "P" else each) for each in value]
    if is_list and all(isinstance(each, np.ndarray) and each.shape == value[0].shape for each in value):
        kind = np.result_type(*{each.dtype for each in value})  # frames are stacked only as they are read
        return StoredArray(
            (len(value), *value[0].shape), kind, lambda rows: np.array(value[rows.start : rows.stop], kind)
        )
    try:
        values: Array = np.fromiter(value, object) if is_list and isinstance(value[0], bytes) else np.asarray(value)
    except ValueError:  # its rows differ in shape
        values = np.fromiter(value, object)
    if values.dtype == object and values.size and all(isinstance(each, str) for each in values.flat):
        values = values.astype(str)
    return StoredArray(
        values.shape, values.dtype, lambda rows: values[rows.start : rows.stop].copy() if values.ndim else values
    )


class _LibraryTable(TableFile):
    """A `datasets.Dataset`, with whatever has been selected or shuffled."""

    def __init__(self, dataset: Any, source: Source, path: str) -> None:
        super().__init__(source, path)
        self._rows, self.name = dataset.with_format("arrow"), TITLE
        self.schema = self._checked(dataset.features.arrow_schema)
        self.group_starts = np.array([*range(0, len(dataset), GROUP_ROWS), len(dataset)])

    def batches(self, group: int, columns: Sequence[str], size: int) -> Generator[pa.RecordBatch, None, None]:
        first, stop = self.group_starts[group : group + 2].tolist()
        for start in range(first, stop, size):
            yield from self._rows[start : min(start + size, stop)].select(columns).combine_chunks().to_batches()

    def take(self, rows: Array, columns: Sequence[str], batch_rows: int = 0) -> pa.Table:
        return self._rows[int(rows[0]) : int(rows[-1]) + 1].select(columns).take(rows - rows[0])

    def bytes_per_row(self, group: int, columns: Sequence[str]) -> float:
        return float(self.take(self.group_starts[group : group + 1], columns).nbytes)
