"""Reads a CSV, JSON Lines or parquet file into typed columns."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...loaders.errors import DatasetError, malformed_as_error, short_list
from ...loaders.limits import MB, Limit
from ...loaders.readers import ParquetFile, decode_text, parse_object, read_csv, read_lines, sniff_csv
from ...loaders.sources import InMemoryFiles
from .cells import Cells, as_dates, decimal_marks, tidied, typed
from .values import as_texts, is_text, of_one_type, plain_columns

LARGEST_FILE = 128 * MB
FILE_SIZE = Limit(LARGEST_FILE, "bytes", "Save it as parquet, or split it by episodes.")
COLUMNS = Limit(500, "columns", "Leave out those that you do not need.")
VALUES = Limit(30_000_000, "values", "Leave out some columns, or split it by episodes.")
LONGEST_NAME = 200
BATCH_ROWS = 20_000

EPISODE_KEYS, STEP_KEYS = ("episode_index", "episode"), ("frame_index", "step")
PANDAS_INDEX = re.compile(r"Unnamed: \d+(\.\d+)?|__index_level_\d+__")
QUOTED_NUMBER = r"^(-?(0|[1-9]\d*)(\.0|\.\d*[1-9])?)?$"
"""A converter from CSV writes every number as text. One with a spelling of its own, such as 1.10, is a name."""
CORRECT = "Correct the file, and add it again."
AS_CSV = "In a spreadsheet, save it as “CSV UTF-8”."


@dataclass
class Sheet:
    """A file's columns. Those that name episodes and steps have their usual spelling, and are left as text."""

    where: Callable[[int], str]
    """Names a row in messages, as in "line 7"."""
    columns: dict[str, pa.Array] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def add(self, name: str, column: pa.Array) -> None:
        for own_name, values in plain_columns(name, column):
            if len(own_name) > LONGEST_NAME:
                raise ValueError(f"the name {own_name[:40]!r}… is longer than {LONGEST_NAME} characters")
            if own_name.lower() in map(str.lower, self.columns):
                raise ValueError(f"two of its columns are named {own_name!r}")
            if values is None:
                self.remarks.append(
                    f"{own_name} is left out, since it holds no plain numbers, texts, dates or short lists."
                )
            else:
                self.columns[own_name] = values
                COLUMNS.check(len(self.columns), "", "the file")

    def add_cells(self, cells: Cells, marks: set[str]) -> None:
        values = cells.texts if _is_key(cells.name) else typed(cells, marks, self.remarks)
        column = of_one_type(values) if isinstance(values, list) else values
        self.add(cells.name, cells.texts if column is None else column)

    def add_stored(self, name: str, column: pa.Array) -> None:
        """JSON and parquet have types, so their text stays text. Only dates are usually written as text there."""
        if is_text(column.type):
            column = tidied(column.cast(pa.string()))
            dates = as_dates(Cells(name, column, self.where), [])
            column = column if dates is None else dates
        self.add(name, column)


def read_columns_file(path: str | os.PathLike[str]) -> tuple[str, bytes]:
    """Returns the file's name without its folder, and its bytes. Raises DatasetError."""
    file = Path(os.path.expanduser(path))
    try:
        FILE_SIZE.check(file.stat().st_size, os.fspath(path), "the file")
        with file.open("rb") as stream:
            return file.name, stream.read(LARGEST_FILE + 1)  # A pipe has no size.
    except OSError as error:
        raise DatasetError(os.fspath(path), f"it cannot be read ({error.strerror})", "Check the path.") from error


def read_sheet(name: str, data: bytes) -> Sheet:
    """The contents decide the format, whatever the name. Raises DatasetError."""
    FILE_SIZE.check(len(data), name, "the file")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise DatasetError(name, "this is a workbook or an archive, not CSV, JSON Lines or parquet", AS_CSV)
    with malformed_as_error(name, "the table", remedy=CORRECT):
        try:
            return _parquet_sheet(data) if data.startswith(b"PAR1") else _text_sheet(data)
        except DatasetError as error:
            raise DatasetError(name, error.cause, error.remedy) from error
        except (ValueError, pa.ArrowException) as error:
            raise DatasetError(name, str(error), CORRECT) from error


def _column_name(given: str) -> str:
    name = " ".join(given.encode(errors="replace").decode().replace("\ufeff", "").split())
    key = re.sub(r"[\W_]+", "_", name.lower()).strip("_")
    return key if _is_key(key) else name


def _is_key(name: str) -> bool:
    return name in EPISODE_KEYS or name in STEP_KEYS


def _names_episodes(names: Iterable[str]) -> bool:
    return any(_column_name(name) in EPISODE_KEYS for name in names)


def _check_shape(names: list[str], rows: int) -> None:
    if not _names_episodes(names):
        found = short_list([repr(name[:40]) for name in names], 6) or "nothing"
        cause = f"no column is named episode or episode_index; it begins with {found}"
        raise DatasetError("", cause, "Give that name to the column of episode numbers.")
    COLUMNS.check(len(names), "", "the file")
    VALUES.check(rows * len(names), "", "the file")


def _text_sheet(data: bytes) -> Sheet:
    try:
        text = decode_text(data, "").replace("\r\n", "\n").replace("\r", "\n")
    except DatasetError as error:
        raise DatasetError("", error.cause, f"Give a CSV, JSON Lines or parquet file. {AS_CSV}") from error
    if not text.strip():
        raise ValueError("the file is empty")
    if re.match(r"\s*(\[\s*)?\{", text):
        return _json_sheet(text, data)
    if found := re.search(r'^\{\s*".*\}\s*$', text[:10_000], re.MULTILINE):
        line = text.count("\n", 0, found.start()) + 1
        raise ValueError(f"its JSON Lines begin in line {line}, below other text")
    return _csv_sheet(text)


def _csv_sheet(text: str) -> Sheet:
    def header_width(cells: list[str]) -> int:
        return sum(map(bool, cells)) if _names_episodes(cells) else 0

    separator, sample = sniff_csv(text, lambda rows: (max((header_width(row.cells) for row in rows), default=0),))
    if not sample:
        raise ValueError("it has no row that can be read")
    header = max(sample, key=lambda row: header_width(row.cells))  # A title may be the word Episode too.
    _check_shape(header.cells, 0)
    names, lines = list(map(_column_name, header.cells)), list[int]()
    batches: list[list[pa.Array]] = [[] for _ in names]
    rows = read_csv(text, separator, header.line + 1, len(names), strict=True)
    while batch := list(islice(rows, BATCH_ROWS)):
        batch = [row for row in batch if row.cells != header.cells]  # Files that were joined repeat their header.
        lines += [row.line for row in batch]
        VALUES.check(len(lines) * len(names), "", "the file")
        for at, parts in enumerate(batches):
            parts.append(pa.array([row.cells[at] if at < len(row.cells) else "" for row in batch], pa.string()))
    sheet, columns = Sheet(lambda row: f"line {lines[row]}"), []
    for at, (name, parts) in enumerate(zip(names, batches, strict=True)):
        texts = tidied(pa.chunked_array(parts, pa.string()).combine_chunks())
        is_index = PANDAS_INDEX.fullmatch(name) or (at == 0 and not name)
        if not is_index and (name or texts.null_count < len(texts)):
            columns.append(Cells(name or f"column {at + 1}", texts, sheet.where))
    columns = _without_remarks(columns)
    marks = decimal_marks(columns)
    for cells in columns:
        sheet.add_cells(cells, marks)
    return sheet


def _without_remarks(columns: list[Cells]) -> list[Cells]:
    """Blanks the values in a row of units or totals, which is of no episode and must not decide a column's type."""
    keys = next(cells.texts for cells in columns if cells.name in EPISODE_KEYS)
    is_numbered = pc.match_substring_regex(keys, r"\d").fill_null(fill_value=False)
    if not pc.all(pc.match_substring_regex(keys.filter(is_numbered), r"^-?[\d.,]+$")).as_py():  # They may name files.
        return columns
    return [
        cells if _is_key(cells.name) else replace(cells, texts=pc.if_else(is_numbered, cells.texts, None))
        for cells in columns
    ]


def _json_rows(text: str, data: bytes) -> Iterator[tuple[str, dict[str, Any]]]:
    with suppress(RecursionError, ValueError):
        document = json.loads(text)
        listed = document if isinstance(document, list) else [document]
        if all(isinstance(row, dict) for row in listed):
            return ((f"row {number}", row) for number, row in enumerate(listed, 1))
    lines = read_lines(InMemoryFiles({"lines": data}), "lines")
    return ((f"line {number}", parse_object(line, "", number)) for number, line in lines)


def _members(row: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in row.items():
        if isinstance(value, dict):
            yield from _members(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _json_sheet(text: str, data: bytes) -> Sheet:
    places: list[str] = []
    columns: dict[str, list[Any]] = {}
    spellings: dict[str, str] = {}
    for place, row in _json_rows(text, data):
        for key, value in _members(row):
            if key not in spellings:
                name = _column_name(key)
                spellings[key] = next((known for known in columns if known.lower() == name.lower()), name)
                COLUMNS.check(len(columns), "", "the file")
            values = columns.setdefault(spellings[key], [])
            if len(values) > len(places):
                raise ValueError(f"in {place}, two keys are named {spellings[key]!r}")
            values += [None] * (len(places) - len(values)) + [value]
        places.append(place)
        VALUES.check(len(places) * len(columns), "", "the file")
    _check_shape(list(columns), len(places))
    sheet = Sheet(places.__getitem__)
    for name, values in columns.items():
        values += [None] * (len(places) - len(values))
        if not name or PANDAS_INDEX.fullmatch(name):
            continue
        column = of_one_type(values)
        if column is None or (is_text(column.type) and pc.all(pc.match_substring_regex(column, QUOTED_NUMBER)).as_py()):
            sheet.add_cells(Cells(name, tidied(as_texts(values)), sheet.where), set())
        else:
            sheet.add_stored(name, column)
    return sheet


def _parquet_sheet(data: bytes) -> Sheet:
    file = ParquetFile(InMemoryFiles({"table": data}), "table")
    # Where an index merely counts, pandas stores its range in place of a column.
    indexes = (file.schema.pandas_metadata or {}).get("index_columns", [])
    ranges = {
        each["name"]: range(each["start"], each["stop"], each["step"])
        for each in indexes
        if isinstance(each, dict) and isinstance(each["name"], str) and each["name"] not in file.schema.names
    }
    _check_shape([*ranges, *file.schema.names], len(file))
    table, sheet = file.read(), Sheet(lambda row: f"row {row + 1}")
    for name, numbers in ranges.items():
        if len(numbers) == len(table):
            sheet.add(_column_name(name), pa.array(numbers, pa.int64()))
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name.strip() and not PANDAS_INDEX.fullmatch(name):
            sheet.add_stored(_column_name(name), column.combine_chunks())
    return sheet
