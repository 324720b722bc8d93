"""The list of episodes: meta/episodes.jsonl in v2, the parquet files under meta/episodes in v3."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import takewhile
from typing import Any

import numpy as np
import pyarrow as pa

from ... import limits
from ...errors import DatasetError, ReadWarning, counted, short_list
from ...readers.json_files import REPAIR, parse_object, read_lines, whole_number
from ...readers.steps import Array
from ...readers.tables.columns import numbers, unwrapped
from ...readers.tables.parquet import ParquetFile
from ...sources import Source, natural_order
from .info import INFO, Info
from .lance import LanceStorage

JSON_LISTING = "meta/episodes.jsonl"
PARQUET_LISTING = "meta/episodes"
BROKEN_LINES_NAMED = 5
MOST_GUESSED = 5000
REMEMBERED_ENTRIES = 128  # A scan asks several times for each entry of a batch.

Entry = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Part:
    """The episodes that one file lists."""

    ids: list[int | None]
    lengths: list[int | None]
    entry_at: Callable[[int], Entry]
    file: ParquetFile | None = None
    table: pa.Table | None = None


class Listing:
    """Episodes are always looked up by their own number: resumed and edited recordings leave gaps."""

    def __init__(self, source: Source, info: Info, warnings: list[ReadWarning], lance: LanceStorage | None) -> None:
        self._source, self._info, self._lance = source, info, lance
        self._columns: dict[str, Array] = {}
        self._rows_in_videos: dict[tuple[str, tuple[int, int]], Array] = {}
        self._places: dict[int, tuple[Part, int]] = {}
        problems: list[str] = []
        self._parts = self._read_parts(problems)
        self._enter(warnings)
        warnings += (ReadWarning(problem, "unreadable") for problem in problems)
        if problems or len(self._places) < (info.total_episodes or 0) or not self._places:
            self._add_unlisted(warnings)
        self.ids = list(self._places)
        if info.total_episodes is not None and info.total_episodes != len(self.ids):
            found = "is 1" if len(self.ids) == 1 else f"are {len(self.ids):,}"
            text = f"{source.name(INFO)} counts {counted(info.total_episodes, 'episode')}, but there {found}."
            warnings.append(ReadWarning(text, "length-mismatch"))

    def entry(self, episode_id: int) -> Entry:
        """Returns what is listed about an episode, without its statistics."""
        part, row = self._places[episode_id]
        return dict(part.entry_at(row))

    def entries(self, episode_ids: Sequence[int], is_wanted: Callable[[str], bool]) -> Iterator[Entry]:
        """Yields some keys of many entries, far faster than `entry` would."""
        tables = {
            part: {name: part.table[name].to_pylist() for name in filter(is_wanted, part.table.column_names)}
            for part in self._parts
            if part.table is not None
        }
        for part, row in map(self._places.__getitem__, episode_ids):
            if part in tables:
                yield {name: values[row] for name, values in tables[part].items()}
            else:
                yield {key: value for key, value in part.entry_at(row).items() if is_wanted(key)}

    def length(self, episode_id: int) -> int | None:
        part, row = self._places[episode_id]
        return part.lengths[row]

    def first_tasks(self, episode_ids: Sequence[int]) -> list[str | None]:
        columns = {part: _first_tasks(part) for part in self._parts}
        places = map(self._places.__getitem__, episode_ids)
        return [columns[part][row] if part in columns else None for part, row in places]

    def stored_row(self, episode_id: int) -> tuple[ParquetFile | None, int]:
        part, row = self._places[episode_id]
        return part.file, row

    def column(self, name: str) -> Array:
        """Returns a numeric column over all v3 files, with NaN where a file lacks it."""
        if name not in self._columns:
            pieces = [np.empty(0)]
            for table in (part.table for part in self._parts if part.table is not None):
                values = numbers(table[name]) if name in table.column_names else None
                if values is None or values.size != len(table):
                    values = np.full(len(table), np.nan)
                pieces.append(values.ravel())
            self._columns[name] = np.concatenate(pieces)
        return self._columns[name]

    def rows_in_video(self, camera: str, place: tuple[int, int]) -> Array:
        """Returns the rows of `column` whose episodes lie in the video with that chunk and file number."""
        if (camera, place) not in self._rows_in_videos:
            chunks, files = (self.column(f"videos/{camera}/{part}_index") for part in ("chunk", "file"))
            self._rows_in_videos[camera, place] = np.flatnonzero((chunks == place[0]) & (files == place[1]))
        return self._rows_in_videos[camera, place]

    def _read_parts(self, problems: list[str]) -> list[Part]:
        # A converted dataset may keep the other version's list too, out of date.
        has_lines = self._source.exists(JSON_LISTING)
        paths = [] if self._info.major == 2 and has_lines else self._parquet_paths()
        readers = [partial(_parquet_part, self._source, path) for path in sorted(paths, key=natural_order)]
        if not readers and has_lines:
            readers = [partial(_json_part, self._source, problems)]
        if not readers and self._info.total_episodes != 0:
            missing = JSON_LISTING if self._info.major == 2 else PARQUET_LISTING
            problems.append(f"{self._source.name(missing)}: the list of episodes is missing.")

        def attempt(read: Callable[[], Part]) -> Part | str:
            try:
                return read()
            except DatasetError as error:
                return str(error)

        results = self._source.each(attempt, readers)
        problems += [result for result in results if isinstance(result, str)]
        return [result for result in results if isinstance(result, Part)]

    def _parquet_paths(self) -> list[str]:
        if self._source.can_list:
            return self._source.files_under(PARQUET_LISTING, ".parquet")
        # The writer numbers them without gaps.
        paths: list[str] = []
        for chunk in range(MOST_GUESSED):
            names = (f"{PARQUET_LISTING}/chunk-{chunk:03d}/file-{file:03d}.parquet" for file in range(MOST_GUESSED))
            found = list(takewhile(self._source.exists, names))
            paths += found
            if len(found) < self._info.chunk_size or len(paths) >= MOST_GUESSED:
                break
        return paths

    def _enter(self, warnings: list[ReadWarning]) -> None:
        for part in self._parts:
            for row, episode_id in enumerate(part.ids):
                if episode_id is not None:
                    self._places.setdefault(episode_id, (part, row))
        if sum(len(part.ids) for part in self._parts) > len(self._places):
            counts = Counter(episode_id for part in self._parts for episode_id in part.ids)
            if unnumbered := counts.pop(None, 0):
                entries = counted(unnumbered, "entry", "entries")
                warnings.append(ReadWarning(f"The list of episodes has {entries} with no usable episode_index."))
            if repeated := [episode_id for episode_id, count in counts.items() if count > 1]:
                text = f"These episodes are listed more than once; the first entry is used: {short_list(repeated)}."
                warnings.append(ReadWarning(text))

    def _add_unlisted(self, warnings: list[ReadWarning]) -> None:
        """Finds in the data files the episodes that a damaged list has lost."""
        unlisted = sorted(set(self._stored_ids()) - set(self._places))
        if unlisted:
            part = Part(list(unlisted), [None] * len(unlisted), lambda _: {})
            self._places |= {episode_id: (part, row) for row, episode_id in enumerate(unlisted)}
            self._places = dict(sorted(self._places.items()))
            text = f"These episodes are not listed, but were found in the data files: {short_list(unlisted)}."
            warnings.append(ReadWarning(text))

    def _stored_ids(self) -> Iterator[int]:
        if self._lance:
            with suppress(DatasetError):
                yield from self._lance.frames(self._source).distinct("episode_index")
            return
        template = self._info.data_path
        for path in self._source.files_under(template.folder, ".parquet"):
            if (place := template.parse(path)) is None:
                continue
            if "episode" in place:
                yield place["episode"]
                continue
            with suppress(DatasetError):  # reported when one of its listed episodes is opened
                file = ParquetFile(self._source, path)
                if "episode_index" in file.schema.names:
                    yield from file.distinct("episode_index")


def listed_tasks(entry: Entry) -> list[str]:
    return _tasks_in(entry.get("tasks", entry.get("task")))


def _tasks_in(stored: object) -> list[str]:
    return [task for task in (stored if isinstance(stored, list) else [stored]) if isinstance(task, str)]


def _first_tasks(part: Part) -> list[str | None]:
    if part.table is None:
        return [next(iter(_tasks_in(part.entry_at(row).get("tasks"))), None) for row in range(len(part.ids))]
    if "tasks" not in part.table.column_names:
        return [None] * len(part.ids)
    column = unwrapped(part.table["tasks"])  # a list for each row is slow
    return [task if isinstance(task, str) else next(iter(_tasks_in(task)), None) for task in column.to_pylist()]


def _json_part(source: Source, problems: list[str]) -> Part:
    file = source.name(JSON_LISTING)
    ids: list[int | None] = []
    lines, lengths, broken = [], [], []
    for number, line in read_lines(source, JSON_LISTING):
        try:
            entry = parse_object(line, file, number)
            if (episode_id := whole_number(entry.get("episode_index"))) is None:
                raise DatasetError(file, f"line {number} has no usable episode_index", REPAIR)
        except DatasetError as error:
            broken.append(str(error))
            continue
        ids.append(episode_id)
        limits.EPISODES.check(len(ids), file, "the list")
        lengths.append(whole_number(entry.get("length")))
        lines.append(line)  # a fraction of the size of the parsed entry
    problems += broken[:BROKEN_LINES_NAMED]
    if len(broken) > BROKEN_LINES_NAMED:
        problems.append(f"{file}: it has {counted(len(broken) - BROKEN_LINES_NAMED, 'more broken line')}.")
    return Part(ids, lengths, lambda row: json.loads(lines[row]))


def _parquet_part(source: Source, path: str) -> Part:
    file = ParquetFile(source, path)
    if "episode_index" not in file.schema.names:
        raise DatasetError(file.name, "the list of episodes has no episode_index column", "Convert the dataset again.")
    table = file.read([name for name in file.schema.names if name != "stats" and not name.startswith("stats/")])

    def counts(name: str) -> list[int | None]:
        if name not in table.column_names:
            return [None] * len(table)
        values = numbers(table[name])
        if values is not None and values.dtype.kind == "i" and values.ndim == 1 and (values >= 0).all():
            return list(values.tolist())
        return list(map(whole_number, table[name].to_pylist()))

    @lru_cache(REMEMBERED_ENTRIES)
    def entry_at(row: int) -> Entry:
        return {name: column[row].as_py() for name, column in columns.items()}  # far faster than slicing the table

    columns = dict(zip(table.column_names, table.columns, strict=True))
    return Part(counts("episode_index"), counts("length"), entry_at, file, table)
