"""Reads a CSV file of reviews as spreadsheets save it and as people type it."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ....loaders.readers import read_csv, sniff_csv
from ....spreadsheet import from_cell
from .rewriting import is_rewriting, is_value
from .rows import Row, parsed

LISTS = ("segments", "notes", "dismissed", "tags", "cuts")
DECISIONS = {"verdict", "kept", "note", "trim_first", "trim_last", "task", "outcome", *LISTS}
KEPT = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)


def csv_rows(text: str) -> Iterator[Row]:
    """Raises ValueError, whose text begins with the line where there is one."""
    separator, sample = sniff_csv(text, lambda rows: (any(_is_header(row.cells) for row in rows),))
    first = next((row for row in sample if _is_header(row.cells)), None)
    if first is None:
        raise ValueError(
            "it does not begin as JSON, and as CSV its header does not name the columns episode and verdict"
        )
    header = _names(first.cells)
    if twice := [name for name in header if name in {"episode", *DECISIONS} and header.count(name) > 1]:
        raise ValueError(f"in line {first.line}, the column {twice[0]} is there twice")
    for line, cells in read_csv(text, separator, first.line + 1, len(header), strict=True):
        if _names(cells) == header:  # Files that were joined repeat their header.
            continue
        try:
            yield _row(header, cells, f"line {line}")
        except ValueError as error:
            raise ValueError(f"in line {line}, {error}") from error


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]


def _is_header(cells: list[str]) -> bool:
    names = _names(cells)
    return "episode" in names and not DECISIONS.isdisjoint(names)


def _row(header: list[str], cells: list[str], where: str) -> Row:
    given: dict[str, Any] = {name: from_cell(cell).strip() for name, cell in zip(header, cells, strict=False)}
    for name in LISTS:
        if given.get(name, "").startswith("["):
            try:
                given[name] = json.loads(given[name])
            except (ValueError, RecursionError):
                raise ValueError(f"the cell under {name} is not the JSON list that was exported") from None
    if isinstance(given.get("notes"), str) and given["notes"]:  # someone's own column of that name
        given["notes"] = [{"text": given["notes"]}]
    if isinstance(given.get("tags"), str):
        given["tags"] = _typed_items(given["tags"]) or ""
    if isinstance(given.get("cuts"), str):
        given["cuts"] = list(map(_typed_cut, _typed_items(given["cuts"]))) or ""
    if given.get("trim_first") or given.get("trim_last"):
        given["trim"] = [given.get("trim_first"), given.get("trim_last")]
    given["task"] = from_cell(given.get("task", ""), is_value)
    note = given.get("note", "")
    listed = parsed(given | {"note": ""}, where).review.notes if is_value(note) else ()
    is_rewritten = bool(listed) and is_rewriting(note, listed[0].text)
    if is_rewritten:  # The column `note` repeats the first of `notes`, whose JSON a spreadsheet leaves alone.
        given["note"] = ""
    row = replace(parsed(given, where), is_from_cells=True, is_rewritten=is_rewritten)
    return _with_kept(row, given.get("kept", ""))


def _typed_items(cell: str) -> list[str]:
    return [item.strip() for item in re.split(r"[,;\n]", cell) if item.strip()]


def _typed_cut(item: str) -> list[str]:
    if not (steps := re.fullmatch(r"([0-9]+)\s*[-–]\s*([0-9]+)", item)):
        raise ValueError(f"the cut {item[:60]!r} is not a first and a last step, as in 20-34 or [[20, 34]]")
    return list(steps.groups())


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
