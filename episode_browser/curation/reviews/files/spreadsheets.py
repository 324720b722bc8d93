"""Reads a CSV file of reviews as spreadsheets save it and as people type it."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from ....spreadsheet import from_cell
from .rewriting import is_rewriting, is_value, unguarded
from .rows import Row, parsed

DELIMITERS = ",;\t|"
ROWS_ABOVE_HEADER = 20
DECISIONS = {"verdict", "kept", "note", "notes", "trim_first", "trim_last", "task", "segments", "dismissed"}
KEPT = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
LONGEST_CELL = 1 << 24


def csv_rows(text: str) -> Iterator[Row]:
    """Raises ValueError, whose text begins with the line where there is one."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    header, lines = _from_header_on(text)
    for number, cells in lines:
        if not any(map(str.strip, cells)) or _names(cells) == header:
            continue
        try:
            yield _row(header, cells, f"line {number}")
        except ValueError as error:
            raise ValueError(f"in line {number}, {error}") from error


def _lines(text: str, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        yield from ((reader.line_num, cells) for cells in reader)
    except csv.Error as error:
        raise ValueError(f"in line {reader.line_num}, a quotation mark is out of place ({error})") from error


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]


def _from_header_on(text: str) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The header is the first row that names the columns, with whichever separator makes it do so."""
    for delimiter in DELIMITERS:
        for number, cells in islice(_lines(text, delimiter, strict=False), ROWS_ABOVE_HEADER):
            header = _names(cells)
            if "episode" in header and DECISIONS & set(header):
                if twice := [name for name in header if name in {"episode", *DECISIONS} and header.count(name) > 1]:
                    raise ValueError(f"in line {number}, the column {twice[0]} is there twice")
                return header, (line for line in _lines(text, delimiter, strict=True) if line[0] > number)
    raise ValueError(
        "it does not begin as JSON does, and as CSV its header does not name the columns episode and verdict"
    )


def _row(header: list[str], cells: list[str], where: str) -> Row:
    if any(map(str.strip, cells[len(header) :])):
        raise ValueError("there are more cells than columns; put text that holds the separator in quotation marks")
    given: dict[str, Any] = {name: from_cell(cell).strip() for name, cell in zip(header, cells, strict=False)}
    for name in "segments", "notes", "dismissed":
        if given.get(name, "").startswith("["):
            try:
                given[name] = json.loads(given[name])
            except (ValueError, RecursionError):
                raise ValueError(f"the cell under {name} is not the JSON list that was exported") from None
    if isinstance(given.get("notes"), str) and given["notes"]:  # someone's own column of that name
        given["notes"] = [{"text": given["notes"]}]
    if given.get("trim_first") or given.get("trim_last"):
        given["trim"] = [given.get("trim_first"), given.get("trim_last")]
    given["task"] = unguarded(given.get("task", ""))
    note = given.get("note", "")
    listed = parsed(given | {"note": ""}, where).review.notes if is_value(note) else ()
    is_rewritten = bool(listed) and is_rewriting(note, listed[0].text)
    if is_rewritten:  # The column `note` repeats the first of `notes`, whose JSON a spreadsheet leaves alone.
        given["note"] = ""
    row = replace(parsed(given, where), is_from_cells=True, is_rewritten=is_rewritten)
    return _with_kept(row, given.get("kept", ""))


def _with_kept(row: Row, cell: str) -> Row:
    """The column `kept` follows from the verdicts, unless someone has edited it."""
    if not cell:
        return row
    if (is_kept := KEPT.get(cell.lower())) is None:
        raise ValueError(f"kept is {cell[:60]!r}, neither yes nor no")
    verdict = "keep" if is_kept else "drop"
    if row.was_kept is None and row.review.verdict not in (None, verdict):
        raise ValueError(f"kept is {cell!r}, but the verdict is {row.review.verdict}")
    return row if is_kept == row.was_kept else replace(row, review=replace(row.review, verdict=verdict))
