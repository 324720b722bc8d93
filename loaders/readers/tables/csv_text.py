"""Makes a table of a CSV file of steps: finds its header, and gives each column a type."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import Any

import numpy as np
import pyarrow as pa

from ... import limits
from ...errors import DatasetError, ReadWarning, short_list
from ..csv_files import CsvRow, read_csv, sniff_csv

BATCH_ROWS = 2000
NUMBER = re.compile(r"\s*[-+−]?[0-9.,]*[0-9]([eE][-+]?[0-9]+)?\s*")
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")
TRUTHS = {"true": True, "false": False, "yes": True, "no": False}
DATE = r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}[ T,]+[0-9]{1,2}:[0-9]{2}.*"
THOUSANDS_OR_DECIMALS = r"-?[1-9][0-9]{0,2},[0-9]{3}"
LIST = r"[\[(][^\[\]]*[\])]"
ACCOUNTING_NEGATIVE = r"\([0-9.]+\)"
RULE = re.compile(r"[-–—=_:+ ]*")
MOSTLY = 0.8


def csv_table(text: str, file: str) -> tuple[pa.Table, list[ReadWarning]]:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    separator, sample = sniff_csv(text, _table_score)
    if all(len(row.cells) < 2 for row in sample):
        cause = "it is not a table, since no line has several cells"
        raise DatasetError(file, cause, "Separate the cells with commas, semicolons or tabs.")
    sample = [row for row in sample if not _is_rule(row.cells)] or sample
    names, first_line, width = _find_header(sample)
    limits.FIELDS.check(width, file, "the header")
    try:
        cells = _text_frame(read_csv(text, separator, first_line, width, strict=False), width)
    except ValueError as error:
        raise DatasetError(file, str(error), "Correct that line.") from error
    names += [""] * (width - len(names))
    cells = _without_headers(cells, names)
    if twice := [name for name, count in Counter(filter(None, names)).items() if count > 1]:
        raise DatasetError(file, f"two of its columns are named {twice[0]!r}", "Rename one of them.")
    used = {name or f"column {at + 1}": cells[at] for at, name in enumerate(names) if name or (cells[at] != "").any()}
    table = pa.table({name: _typed(column, name, file) for name, column in used.items()})
    warnings, last_lines = [], [line.rstrip(separator) for line in text.rsplit("\n", 2)[-2:]]
    if last_lines[-1].strip() and last_lines[-1].count(separator) < last_lines[0].count(separator):
        warnings.append(ReadWarning(f"{file}: its last line has no end, and lacks some cells.", is_cut_off=True))
    above = [row for row in sample if row.line < first_line]
    if not any(names) and above and (count := _count_names(above[-1].cells)) > 1:
        doubt = f"{file}: line {above[-1].line} has {count} names for {len(used)} columns, so it is taken for a title."
        warnings.append(ReadWarning(f"{doubt} If it is the header, give every column a name."))
    is_of_pandas = not names[0] and _counts_from(0, names[1:])  # Its index has no name.
    if is_of_pandas or not any(map(NUMBER.fullmatch, names)) or any(map(_is_name, names)):
        return table, warnings
    doubt = f"{file}: line {first_line - 1} ({short_list(list(used), 4)}) is taken for the header."
    return table, [*warnings, ReadWarning(f"{doubt} If it is a step, put a line of names above it.")]


def _table_score(sample: list[CsvRow]) -> tuple[int, int]:
    """Counts the rows of the usual width, twice over if one is a header: decimal commas divide rows, but no header."""
    widths = Counter(len(row.cells) for row in sample if len(row.cells) > 1)
    if not widths:
        return 0, 0
    width, count = widths.most_common(1)[0]
    has_header = any(len(row.cells) >= width and _is_header(row.cells) for row in sample)
    return 2 * count if has_header else count, width


def _find_header(sample: list[CsvRow]) -> tuple[list[str], int, int]:
    """Returns the names, the first line below them, and the most cells in a row. A title has fewer cells."""
    usual = Counter(_filled(row.cells) for row in sample[len(sample) // 2 :]).most_common(1)[0][0]
    first = next(row for row in sample if _filled(row.cells) >= usual)
    below = [row.cells for row in sample if row.line > first.line]
    width = max(map(len, [first.cells, *below]))
    is_header = _is_header(first.cells, below)
    has_names = is_header and any(_is_name(cell.strip()) for cell in first.cells)
    above = [row for row in reversed(sample) if row.line < first.line]
    if not is_header and above and _lacks_last_name(above[0].cells, [first.cells, *below], usual):
        first, is_header, has_names = above[0], True, True
    short_steps = list(takewhile(lambda row: _is_step_like(row.cells, first.cells), above))
    if short_steps and not has_names:
        return [], short_steps[-1].line, width
    if not is_header:
        return [], first.line, width
    return [cell.strip().lstrip("#").strip() for cell in first.cells], first.line + 1, width


def _is_rule(row: list[str]) -> bool:
    return all(map(RULE.fullmatch, row))


def _count_names(row: list[str]) -> int:
    """Returns 0 if any filled cell is no name, as in a line such as `fps,30` above a table."""
    filled = [cell for cell in (cell.strip().lstrip("#").strip() for cell in row) if cell]
    return len(filled) if all(map(_is_name, filled)) else 0


def _lacks_last_name(row: list[str], steps: list[list[str]], width: int) -> bool:
    """A spreadsheet pads a title with empty cells too, so a single name counts only beside an index."""
    if len(row) < width or _filled(row) != width - 1:
        return False
    is_index = _counts_from(0, [step[width - 1].strip() for step in steps if step[width - 1 :]])
    return _count_names(row) > (0 if is_index else 1)


def _without_headers(cells: Any, names: list[str]) -> Any:
    """Files that were joined repeat their header, and a header may be underlined with dashes."""
    is_header = (cells == names).all(axis=1)
    below = cells[is_header.shift(fill_value=True)] if any(names) else cells[:0]
    rules = [line for line, *row in below.itertuples() if _is_rule(row)]
    return cells[~is_header].drop(rules, errors="ignore")


def _is_step_like(row: list[str], step: list[str]) -> bool:
    """Returns whether the row has numbers where `step` has, and so is no title even if its last cells are empty."""
    cells = [cell for cell, other in zip(row, step, strict=False) if NUMBER.fullmatch(other)]
    given = [cell for cell in cells if cell.strip().lower() not in MISSING]
    return bool(given) and all(map(NUMBER.fullmatch, given))


def _text_frame(rows: Iterator[CsvRow], width: int) -> Any:
    """Returns a DataFrame whose index is the line. Batches keep a large file from becoming Python strings at once."""
    import pandas as pd  # slow to import

    frames = []
    while batch := list(islice(rows, BATCH_ROWS)):
        cells = [row.cells[:width] + [""] * (width - len(row.cells)) for row in batch]
        frames.append(pd.DataFrame(cells, index=[row.line for row in batch], dtype=str))
    frame = pd.concat(frames) if frames else pd.DataFrame(columns=range(width), dtype=str)
    return frame.apply(lambda column: column.str.strip())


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
    are_lists = given.str.fullmatch(LIST).all() and not given.str.fullmatch(ACCOUNTING_NEGATIVE).all()
    if are_lists and (lists := _lists(cells)):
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
