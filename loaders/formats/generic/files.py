"""Opens the plain arrays or tables at a location."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ...errors import DatasetError, ReadWarning
from ...model.dataset import Dataset
from ...readers.arrays.zarr import ZARR_MARKS
from ...readers.hdf5.file import SUFFIXES
from ...readers.tables.opening import TEXT_SUFFIXES, may_be_a_table, open_table_file
from ...sources import Pinned, Source, natural_order
from ..choice import Choice
from ..hub_tables import Table
from .containers import Container, open_arrays_file
from .dataset import GenericDataset, Opener
from .groups import episode_groups
from .named_files import NamedFiles
from .subsets import choose_subset, files_in
from .tables import TableContainer

ARRAY_SUFFIXES = (".npz", ".zarr.zip")
TABLE_SUFFIXES = (*TEXT_SUFFIXES, ".feather", ".pq")
NO_TABLES = (
    *(".json", ".md", ".yaml", ".yml", ".py", ".ipynb", ".html", ".js", ".xml", ".urdf", ".toml", ".lock", ".log"),
    *(".png", ".jpg", ".jpeg", ".mp4", ".pkl", ".pt", ".npy"),
)
MOST_SNIFFED = 8


def is_zarr(source: Source) -> bool:
    source.look_up(ZARR_MARKS)
    return any(map(source.exists, ZARR_MARKS))


def array_files(source: Source) -> list[str]:
    if is_zarr(source):
        return [""]
    return files_in(source, ARRAY_SUFFIXES, folder_suffixes=(".zarr",))


def table_files(source: Source) -> list[str]:
    if named := files_in(source, TABLE_SUFFIXES):
        return named
    others = [
        entry.name for entry in source.entries() if not (entry.is_folder or entry.name.lower().endswith(NO_TABLES))
    ]
    tried = {name.rpartition(".")[2]: name for name in reversed(others)}
    suffixes = tuple(suffix for suffix, name in list(tried.items())[:MOST_SNIFFED] if may_be_a_table(source, name))
    return sorted((name for name in others if name.endswith(suffixes)), key=natural_order)


def has_arrays(source: Source, file: str | None) -> bool:
    return file.lower().endswith((*ARRAY_SUFFIXES, ".zip")) if file else bool(array_files(source))


def has_tables(source: Source, file: str | None = None) -> bool:
    with suppress(DatasetError):
        if file:
            return file.lower().endswith(TABLE_SUFFIXES) or may_be_a_table(source, file)
        return bool(table_files(source))
    return False


def open_table(source: Source, path: str) -> Container:
    return TableContainer(open_table_file(source, path), NamedFiles(source, path))


def _open(find: Callable[[Source], list[str]], open_file: Opener, source: Source, choice: Choice) -> Dataset:
    files = Pinned(source)

    def fields_of(path: str) -> frozenset[str]:
        container = open_file(files, path)
        return frozenset(container.contents(next(iter(episode_groups(container)), "")).arrays)

    subset = choose_subset(files, choice, find, fields_of)
    if subset.is_one_file and subset.others and "/" not in subset.name and source.exists(subset.name):
        # Links and workers will name the file, and must find just what is found here.
        return _open(find, open_file, source, replace(choice, subset=None, inside=subset.name))
    dataset = GenericDataset(files, subset.paths, open_file, choice.layout, subset.name, subset.added_paths)
    return subset.describe(dataset)


open_arrays = partial(_open, array_files, open_arrays_file)
open_hdf5 = partial(_open, partial(files_in, suffixes=SUFFIXES), open_arrays_file)
open_tables = partial(_open, table_files, open_table)


def open_hub_table(table: Table) -> Dataset:
    paths = [file.path for file in table.shards.files]
    dataset = GenericDataset(table.files, paths, open_table, table.choice.layout, table.subset)
    table.describe(dataset)
    dataset.read_warnings += [ReadWarning(gap.problem, "unreadable") for gap in table.shards.gaps]
    return dataset
