"""Works out which episode, and which step, each row of a file is about."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa

from ...loaders.errors import DatasetError
from ...loaders.model import Dataset
from ...loaders.readers import Array
from .reading import CORRECT, EPISODE_KEYS, STEP_KEYS, Sheet
from .values import is_number

NONE = -1
NAMED = 8
"""So many of the rows that match nothing are named."""
WHOLE = r"([0-9]{1,18})(?:[.,]0{1,2})?"  # Three zeros would be ambiguous: 1.000 is also a thousand.
EPISODE = re.compile(rf"(?:(?:episode|ep|demo|traj|trajectory|rollout)[ _-]?|#){WHOLE}")


@dataclass(frozen=True)
class Rows:
    """A file's rows in the order of their episodes and steps, without those whose key is no number."""

    table: pa.Table
    """Its first column is `episode`. In a per-step file the second is `step` or `frame_index`."""
    is_per_step: bool
    keyless: int
    keyless_names: list[str]
    remarks: list[str]


def keyed_rows(name: str, sheet: Sheet, dataset: Dataset) -> Rows:
    """Raises DatasetError if the rows contradict each other, or if there is nothing to add."""
    columns, remarks = dict(sheet.columns), list(sheet.remarks)
    given = {key: columns.pop(key) for key in (*EPISODE_KEYS, *STEP_KEYS) if key in columns}
    episode_key = next((key for key in EPISODE_KEYS if key in given), None)
    step_key = next((key for key in STEP_KEYS if key in given), None)
    if episode_key is None:
        raise DatasetError(name, "its column of episodes does not hold one number a row", CORRECT)
    if not len(given[episode_key]):
        raise DatasetError(name, "it has no rows", CORRECT)
    episode_in = _episode_finder(dataset)
    numbers = {key: _numbers(cells, episode_in if key in EPISODE_KEYS else _step_in) for key, cells in given.items()}
    for first, second in EPISODE_KEYS, STEP_KEYS:
        if first in given and second in given:
            differs = (numbers[first] != numbers[second]) & (numbers[second] != NONE)
            if differs.any():
                cause = f"in {sheet.where(int(differs.argmax()))}, {first} and {second} differ"
                raise DatasetError(name, cause, "Rename or delete the one that is not this dataset's.")
    keys = {"episode": numbers[episode_key]} | ({step_key: numbers[step_key]} if step_key else {})
    if step_key:
        columns = _curves(columns, remarks)
    if not columns:
        kind = "numbers to plot" if step_key else "column"
        raise DatasetError(name, f"it has no {kind} besides {' and '.join(given)}", CORRECT)

    has_key = np.all([each != NONE for each in keys.values()], axis=0)
    order = np.lexsort(list(keys.values())[::-1])
    order = order[has_key[order]]
    table = _without_repeats(name, pa.table(keys | columns).take(order), list(keys), lambda at: sheet.where(order[at]))

    def keyless_name(row: int) -> str:
        cell = given[step_key if step_key and keys["episode"][row] != NONE else episode_key][row].as_py()
        return f"{'an empty cell' if cell is None else repr(str(cell)[:40])} in {sheet.where(row)}"

    keyless = np.flatnonzero(~has_key)
    return Rows(table, bool(step_key), len(keyless), list(map(keyless_name, keyless[:NAMED].tolist())), remarks)


def _numbers(cells: pa.Array, number_in: Callable[[str], int]) -> Array:
    if cells.type not in (pa.int64(), pa.float64(), pa.string()):
        return np.full(len(cells), NONE)
    encoded = cells.dictionary_encode()
    distinct = [number_in(str(cell).strip()) for cell in encoded.dictionary.to_pylist()]
    return np.asarray(np.array([*distinct, NONE], np.int64)[encoded.indices.fill_null(NONE).to_numpy()])


def _step_in(cell: str) -> int:
    return int(found[1]) if (found := re.fullmatch(WHOLE, cell)) else NONE


def _episode_finder(dataset: Dataset) -> Callable[[str], int]:
    """A cell may hold a number, the name of an episode's own file, or a name such as episode_000003."""

    @cache
    def by_file() -> dict[str, set[int]]:
        episodes = defaultdict(set)
        for episode, file in zip(dataset.episode_ids, dataset.listed_files() or (), strict=False):
            if file:
                path = PurePosixPath(file)
                for spelling in file, file.removesuffix(path.suffix), path.name, path.stem:
                    episodes[spelling].add(episode)
        return episodes

    def episode_in(cell: str) -> int:
        if (number := _step_in(cell)) != NONE:
            return number
        if episodes := by_file().get(cell.replace("\\", "/")):
            return min(episodes) if len(episodes) == 1 else NONE
        return int(found[1]) if (found := EPISODE.fullmatch(cell.lower())) else NONE

    return episode_in


def _curves(columns: dict[str, pa.Array], remarks: list[str]) -> dict[str, pa.Array]:
    curves = {}
    for name, column in columns.items():
        if is_number(column.type) or column.type == pa.bool_():
            curves[name] = column.cast(pa.float64(), safe=False)
        else:
            remarks.append(f"{name} is left out, since only numbers can be plotted.")
    return curves


def _without_repeats(name: str, table: pa.Table, keys: list[str], where: Callable[[int], str]) -> pa.Table:
    """A row that is there twice counts once. Of two rows that differ, neither can be preferred."""
    repeats = np.flatnonzero(np.all([np.diff(table[key].to_numpy()) == 0 for key in keys], axis=0))
    if not len(repeats):
        return table
    for column in table.column_names:
        pairs = zip(table[column].take(repeats).to_pylist(), table[column].take(repeats + 1).to_pylist(), strict=True)
        for at, (one, other) in zip(repeats.tolist(), pairs, strict=True):
            if one != other:
                subject = ", ".join(f"{key} {table[key][at]}" for key in keys)
                cause = f"{subject} is in both {where(at)} and {where(at + 1)}, with different values of {column}"
                one_each = "Keep one row for each episode, or name the steps in a column step."
                raise DatasetError(name, cause, one_each if len(keys) == 1 else "Keep one row for each step.")
    return table.take(np.delete(np.arange(len(table)), repeats + 1))
