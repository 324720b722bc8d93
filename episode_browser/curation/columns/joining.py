"""Lays the user's files beside the dataset's episodes."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa

from ...loaders.errors import short_list
from ...loaders.model import Signal
from ...loaders.readers import Array
from .following import FollowedFile
from .keys import NONE
from .report import FileReport, report_of
from .values import is_number

FRAMES = "frame_index"


@dataclass(frozen=True, eq=False)
class _Part:
    """One file's share of a column."""

    file: FollowedFile
    name: str
    positions: Array

    @cached_property
    def by_position(self) -> dict[int, int]:
        """Tells which of the file's episodes is at each position of the dataset."""
        return {position: at for at, position in enumerate(self.positions.tolist())}

    @property
    def values(self) -> pa.ChunkedArray:
        return self.file.table[self.name]


@dataclass(frozen=True, eq=False)
class Joined:
    """All of the user's columns at one moment. It never changes, so it is read without a lock."""

    version: str = ""
    """It is empty while there are no files."""
    columns: dict[str, pa.Array] = field(default_factory=dict)
    """Each is by position in the dataset, and null where no row gives a value."""
    origins: dict[str, str] = field(default_factory=dict)
    """The name of the file that each of `columns` comes from."""
    files: list[FileReport] = field(default_factory=list)
    problem: str | None = None
    """It says why the remembered files cannot be read, if they cannot."""
    _curves: dict[str, list[_Part]] = field(default_factory=dict)

    @property
    def step_names(self) -> list[str]:
        return list(self._curves)

    @property
    def step_origins(self) -> dict[str, str]:
        return {name: _origin(parts) for name, parts in self._curves.items()}

    def step_values(self, position: int, length: int, frames: Signal | None = None) -> dict[str, Array]:
        return {name: self.curve(name, position, length, frames) for name in self._curves}

    def curve(self, name: str, position: int, length: int, frames: Signal | None) -> Array:
        """Returns a per-step column for one episode, with NaN where it has no value.

        `frames` is the episode's own frame_index, with which a file's is matched. It may have gaps.
        """
        curve = np.full(length, np.nan)
        for part in self._curves[name]:
            if (at := part.by_position.get(position)) is not None:
                start, stop = part.file.edges[at : at + 2]
                steps, is_by_frame = part.file.steps[start:stop], part.file.table.column_names[1] == FRAMES
                wanted = _frame_numbers(frames, length) if is_by_frame else np.arange(length)
                rows = np.minimum(np.searchsorted(steps, wanted), len(steps) - 1)
                values = part.values.slice(start, stop - start).to_numpy()
                curve = np.where(steps[rows] == wanted, values[rows], np.nan)
        return curve


def version_of(files: Sequence[FollowedFile]) -> str:
    """Returns a text that changes whenever joining the files would give something else."""
    digest = hashlib.sha256()
    for file in files:
        states = file.positions, file.is_too_long, file.is_lost, (file.is_awaited & file.is_lost).any()
        digest.update(b"".join([file.about.id.encode(), *(each.tobytes() for each in states)]))
    return digest.hexdigest()[:16] if files else ""


def join(files: Sequence[FollowedFile], count: int, problem: str | None) -> Joined:
    """`files` are in the order in which they were added, and `count` is the number of episodes."""
    by_name: dict[tuple[bool, str], list[_Part]] = defaultdict(list)
    remarks: dict[FollowedFile, dict[str, list[str]]] = {file: defaultdict(list) for file in files}
    for file in files:
        for name in file.names:
            new, key, kept = _Part(file, name, file.positions), (file.about.is_per_step, name.lower()), []
            for old in by_name[key]:
                if old.file.about.id in file.about.continues and _common_type([old, new]):
                    kept.append(old)
                    remarks[file][f"It continues {{}} of {old.file.about.name} for other episodes."].append(name)
                else:
                    remarks[file][f"It replaces {{}} of {old.file.about.name}."].append(name)
                    remarks[old.file][f"{file.about.name} is used for {{}} instead."].append(old.name)
            by_name[key] = [*kept, new]
    tables = {parts[0].name: parts for (is_per_step, _), parts in by_name.items() if not is_per_step}
    return Joined(
        version_of(files),
        {name: _by_position(parts, count) for name, parts in tables.items()},
        {name: _origin(parts) for name, parts in tables.items()},
        [
            report_of(file, [text.replace("{}", short_list(names), 1) for text, names in remarks[file].items()])
            for file in files
        ],
        problem,
        {parts[0].name: parts for (is_per_step, _), parts in by_name.items() if is_per_step},
    )


def _frame_numbers(stored: Signal | None, length: int) -> Array:
    if stored is not None and stored.values.size == length and (np.diff(stored.values.ravel().astype(float)) > 0).all():
        return stored.values.ravel()
    return np.arange(length)


def _origin(parts: list[_Part]) -> str:
    return ", ".join(part.file.about.name for part in parts)


def _common_type(parts: list[_Part]) -> pa.DataType | None:
    kinds = {part.values.type for part in parts if part.values.null_count < len(part.values)} or {pa.float64()}
    if len(kinds) == 1:
        return kinds.pop()
    return pa.float64() if all(map(is_number, kinds)) else None


def _by_position(parts: list[_Part], count: int) -> pa.Array:
    kind, rows, pieces = _common_type(parts), np.full(count, NONE), list[pa.Array]()
    for part in parts:
        found, values = np.flatnonzero(part.positions != NONE), part.values.combine_chunks()
        rows[part.positions[found]] = found + sum(map(len, pieces))
        is_empty = values.null_count == len(values)
        pieces.append(pa.nulls(len(values), kind) if is_empty else values.cast(kind, safe=False))
    return pa.concat_arrays(pieces).take(pa.array(rows, mask=rows == NONE))
