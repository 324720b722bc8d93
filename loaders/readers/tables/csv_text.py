"""Reads a CSV file of steps as programs write it and as spreadsheets save it."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from ... import limits
from ...errors import DatasetError, ReadWarning, brief, some

DELIMITERS = ",;\t|"
ROWS_LOOKED_AT = 60
NUMBER = re.compile(r"\s*[-+−]?[0-9.,]*[0-9]([eE][-+]?[0-9]+)?\s*")
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")
TRUTHS = {"true": True, "false": False, "yes": True, "no": False}
DATE = r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}[ T,]+[0-9]{1,2}:[0-9]{2}.*"
THOUSANDS_OR_DECIMALS = r"-?[1-9][0-9]{0,2},[0-9]{3}"
MOSTLY = 0.8


def csv_table(text: str, file: str) -> tuple[pa.Table, list[ReadWarning]]:
    import pandas as pd  # slow to import

    text = io.StringIO(text, newline=None).read()
    delimiter, names, first_line, width = _find_header(text, file)
    limits.FIELDS.check(len(names), file, "the header")
    body = "\n".join(text.split("\n", first_line - 1)[first_line - 1 :])
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            cells = pd.read_csv(
                io.StringIO(body),
                sep=delimiter,
                names=range(width),
                index_col=False,
                dtype=str,
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=delimiter != "\t",
            )
    except (ValueError, pd.errors.ParserWarning) as error:
        place = re.sub(r"(?<=line )[0-9]+", lambda number: str(int(number[0]) + first_line - 1), brief(error))
        remedy = "Give every row as many cells as the header, and put text that holds the separator in quotation marks."
        raise DatasetError(file, f"its rows do not fit its header ({place})", remedy) from error
    cells = cells.fillna("").apply(lambda column: column.str.strip())
    cells.index += first_line
    names += [""] * (width - len(names))
    cells = cells[(cells != "").any(axis=1) & (cells != names).any(axis=1)]  # nor a header that joining files repeats
    if twice := [name for name, count in Counter(filter(None, names)).items() if count > 1]:
        raise DatasetError(file, f"two of its columns are named {twice[0]!r}", "Rename one of them.")
    used = {name or f"column {at + 1}": cells[at] for at, name in enumerate(names) if name or (cells[at] != "").any()}
    table = pa.table({name: _typed(column, name, file) for name, column in used.items()})
    if not any(map(NUMBER.fullmatch, names)) or any(map(_is_name, names)):
        return table, []
    doubt = f"{file}: line {first_line - 1} ({some(list(used), 4)}) is taken for the header."
    return table, [ReadWarning(f"{doubt} If it is a step, put a line of names above it.")]


def _find_header(text: str, file: str) -> tuple[str, list[str], int, int]:
    """The separator, the names, the first line below them, and the most cells in a row."""
    best: tuple[tuple[int, int], str, list[tuple[int, list[str]]]] = (0, 0), ",", []
    for delimiter in DELIMITERS:
        reader = csv.reader(io.StringIO(text[: 4 * limits.MB]), delimiter=delimiter, skipinitialspace=delimiter != "\t")
        try:
            rows = list(islice(((reader.line_num, row) for row in reader if any(map(str.strip, row))), ROWS_LOOKED_AT))
        except csv.Error:
            continue
        # Decimal commas divide rows too, but not the header.
        widths = Counter(len(row) for _, row in rows if len(row) > 1)
        width, count = widths.most_common(1)[0] if widths else (0, 0)
        has_header = any(len(row) >= width > 1 and _is_header(row) for _, row in rows)
        best = max(best, ((count * (2 if has_header else 1), width), delimiter, rows), key=lambda each: each[0])
    _, delimiter, rows = best
    if not rows:
        raise DatasetError(
            file, "it is no table: no line has several cells", "Separate them by commas, semicolons or tabs."
        )
    filled = Counter(_filled(row) for _, row in rows[len(rows) // 2 :]).most_common(1)[0][0]
    line, first = next((line, row) for line, row in rows if _filled(row) >= filled)
    width = max(len(row) for number, row in rows if number >= line)
    if not _is_header(first, [row for number, row in rows if number > line]):
        return delimiter, [], line, width
    return delimiter, [cell.strip().lstrip("#").strip() for cell in first], line + 1, width


def _filled(row: list[str]) -> int:
    return max((at + 1 for at, cell in enumerate(row) if cell.strip()), default=0)


def _is_header(row: list[str], below: Sequence[list[str]] = ()) -> bool:
    """Columns may be named by numbers, and a row of steps may be mostly text, so neither alone decides."""
    numbers = {at: cell.strip() for at, cell in enumerate(row) if NUMBER.fullmatch(cell)}
    if len(numbers) != 1 and _counts_from(0, list(numbers.values())):  # as pandas names them
        return True
    columns = [[each[at].strip() for each in below if each[at:]] for at in range(len(row))]
    if not all(cell.isdecimal() and len(cell) < 9 for cell in numbers.values()):
        return False
    for cell, column in zip(row, columns, strict=True):
        if _is_name(cell.strip()) and column and all(map(NUMBER.fullmatch, column)):
            return True
    first, *others = numbers.values()
    if not (others and _counts_from(int(first), [first, *others])):
        return False
    if any(columns[at][1:] and _counts_from(int(cell) + 1, columns[at]) for at, cell in numbers.items()):
        return False  # it is the first value of a step counter
    return first == "1" or all(any(re.search("[.,]", cell) for cell in columns[at]) for at in numbers)


def _is_name(cell: str) -> bool:
    return cell[:1].isalpha() and cell.lower() not in (*MISSING, "inf")


def _counts_from(start: int, cells: list[str]) -> bool:
    return cells == list(map(str, range(start, start + len(cells))))


def _typed(cells: Any, name: str, file: str) -> pa.Array:
    lower = cells.str.lower()
    given = cells[~lower.isin(MISSING)]
    if given.empty:
        return pa.array(np.full(len(cells), np.nan)) if (lower == "nan").any() else pa.array(cells, pa.string())
    if lower[given.index].isin(TRUTHS).all():
        return pa.array([TRUTHS.get(cell) for cell in lower], pa.bool_())
    if given.str.fullmatch(r"[\[(][^\[\]]*[\])]").all() and (lists := _lists(cells)):
        return lists
    if len(given) == len(cells) and given.str.fullmatch(DATE).all() and (times := _times(cells)):
        return times
    return _numbers(cells, given, name, file) or pa.array(cells, pa.string())


def _numbers(cells: Any, given: Any, name: str, file: str) -> pa.Array | None:
    import pandas as pd

    plain = given.str.replace("−", "-").str.removeprefix("+")
    with_comma = plain[plain.str.fullmatch(r"-?[0-9]*,[0-9]+([eE][-+]?[0-9]+)?")]
    if len(with_comma) and with_comma.str.fullmatch(THOUSANDS_OR_DECIMALS).all():
        cause = f"in line {with_comma.index[0]}, {name} is {with_comma.iloc[0]!r}: decimals, or thousands"
        raise DatasetError(file, cause, "Save numbers with a decimal point, and without separating thousands.")
    if not plain.str.contains(".", regex=False).any():
        plain[with_comma.index] = with_comma.str.replace(",", ".")
    is_number = pd.to_numeric(plain, errors="coerce").notna()
    looks_like_one = plain.str.fullmatch(r"[^\w]{0,2}[0-9][0-9.,' \u00a0\u202f]*[^\w]{0,2}")
    if not is_number.all():
        if (is_number | looks_like_one).mean() < MOSTLY or plain.str.count(r"\.").min() > 1:
            return None
        # A decimal comma is at fault only if nothing else is.
        is_readable = is_number | plain.index.isin(with_comma.index)
        line = (is_number if is_readable.all() else is_readable).idxmin()
        cause = f"in line {line}, {name} is {given[line][:40]!r}, among numbers"
        raise DatasetError(file, cause, "Write a plain number there, or leave the cell empty, or delete the row.")
    is_whole = len(given) == len(cells) and plain.str.fullmatch(r"-?[0-9]{1,19}").all()
    try:
        return pa.array(plain.reindex(cells.index).astype(np.int64 if is_whole else np.float64).to_numpy())
    except (OverflowError, ValueError):  # such as long serial numbers
        return None


def _lists(cells: Any) -> pa.Array | None:
    """Cells such as `[1.0, 2.0]`, or NumPy's `[1. 2.]`."""
    try:
        return pa.array([[float(item) for item in re.split(r"[,;\s]+", cell[1:-1]) if item] or None for cell in cells])
    except ValueError:
        return None


def _times(cells: Any) -> pa.Array | None:
    """Only the time between steps is used, so day and month may be exchanged unless a midnight passes."""
    import pandas as pd

    is_iso = cells.str.match(r"[0-9]{4}").all()
    if not is_iso and cells.str.extract(r"^([^ T,]+)")[0].nunique() > 1:
        return None
    try:
        return pa.array(pd.to_datetime(cells, format="mixed", utc=True))
    except (OverflowError, ValueError):
        return None
