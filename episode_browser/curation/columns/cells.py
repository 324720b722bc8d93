"""Gives a column of text cells its type, as a person who reads the spreadsheet would."""

import ast
import json
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any
from unicodedata import normalize

import pyarrow as pa
import pyarrow.compute as pc

from ...loaders.readers import MISSING
from ...spreadsheet import from_cell
from .values import within_calendar

NO_VALUE = (*MISSING, "<na>", "nat", "–", "—", "#div/0!", "#value!", "#ref!", "#num!", "#nv")
TRUE = ("true", "yes", "y", "wahr", "vrai", "verdadero")
FALSE = ("false", "no", "n", "falsch", "faux", "falso")
PLAIN = str.maketrans("０１２３４５６７８９．－\u00a0\u202f", "0123456789.-  ")
SPACING = "['’ ]"
ACCOUNTING_NEGATIVE = r"^(?:\(([\d.]+)\)|([\d.,]+)-)$"
MONTH_BY_NAME = ("%d %b %Y", "%d-%b-%y", "%d-%b-%Y", "%b %d, %Y")
LOOKED_AT = 1000  # cells, which show that most columns hold no dates
LONGEST_LIST = 10_000  # characters
DAY_AND_MONTH = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})"


def _number_pattern(decimal: str, thousands: str) -> str:
    """A zero in front, as in 007, makes a name of it."""
    whole = rf"(0|[1-9]\d*|[1-9]\d{{0,2}}(({thousands}|{SPACING})\d{{3}})+)"
    return rf"^-?(({whole}({decimal}\d*)?|{decimal}\d+)(e[-+]?\d{{1,3}}| ?%)?|inf|infinity)$"


NUMBER = {".": _number_pattern(r"\.", ","), ",": _number_pattern(",", r"\.")}


@dataclass(frozen=True)
class Cells:
    """One column of a file, as text. An empty cell is null."""

    name: str
    texts: pa.Array
    where: Callable[[int], str]
    """Names a row in messages, as in "line 7"."""

    @cached_property
    def values(self) -> pa.Array:
        """Returns the cells in lower case, and null for each word that stands for no value."""
        lower = pc.utf8_lower(self.texts)
        plain = pc.replace_substring_regex(pc.replace_substring(lower, "−", "-"), r"^\+", "")
        plain = pc.replace_substring_regex(plain, ACCOUNTING_NEGATIVE, r"-\1\2")
        return pc.if_else(pc.is_in(lower, pa.array(NO_VALUE)), None, plain)

    def first(self, chosen: pa.Array) -> str:
        row = pc.index(chosen, pa.scalar(value=True)).as_py()
        return f"in {self.where(row)}, {self.name} is {self.texts[row].as_py()[:40]!r}"


def tidied(texts: pa.Array) -> pa.Array:
    """Gives one spelling to texts that look the same, so that they sort and group as one. An empty text is null."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pa.array([text and normalize("NFC", text).translate(PLAIN) for text in texts.to_pylist()], pa.string())
    texts = pc.utf8_trim_whitespace(texts)
    return pc.if_else(pc.equal(texts, ""), None, texts)


def decimal_marks(columns: Iterable[Cells]) -> set[str]:
    """Returns the marks that some column proves to be decimal. They settle what 1,234 means in another."""
    fitting = (_fitting_marks(column.values) for column in columns)
    return {marks[0] for marks in fitting if len(marks) == 1}


def typed(cells: Cells, marks: set[str], remarks: list[str]) -> pa.Array | list[Any]:
    """Returns truths, numbers, dates or text, or the lists that the cells spell. Raises ValueError."""
    values = cells.values
    if values.null_count == len(values):
        return pa.nulls(len(values), pa.float64())
    if pc.all(pc.is_in(values.drop_null(), pa.array(TRUE + FALSE))).as_py():
        return pc.if_else(values.is_valid(), pc.is_in(values, pa.array(TRUE)), None)
    if fitting := _fitting_marks(values):
        numbers = _numbers(values, _decimal_mark(cells, fitting, marks))
        return cells.texts if numbers is None else numbers
    if (dates := as_dates(cells, remarks)) is not None:
        return dates
    if _all_match(values, r"(?s)^\[.*\]$"):
        with suppress(MemoryError, RecursionError, SyntaxError, TypeError, ValueError):
            return [_list_in(text) for text in pc.if_else(values.is_valid(), cells.texts, None).to_pylist()]
    _remark_on_strays(cells, remarks)
    if pc.any(pc.starts_with(cells.texts, "'")).as_py():
        return pa.array([text and from_cell(text) for text in cells.texts.to_pylist()], pa.string())
    return cells.texts


def _all_match(texts: pa.Array, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(texts, pattern)).as_py())


def _fitting_marks(values: pa.Array) -> list[str]:
    return [mark for mark, pattern in NUMBER.items() if _all_match(values, pattern)]


def _decimal_mark(cells: Cells, fitting: list[str], marks: set[str]) -> str:
    if len(fitting) == 1:
        return fitting[0]
    if marks == {"."}:
        return "."
    # A point is decimal unless the file has decimal commas. Without any proof, a comma may be either.
    doubtful = pc.match_substring(cells.values, "." if marks == {","} else ",")
    if pc.any(doubtful).as_py():
        advice = "save numbers with a decimal point, and without separating thousands"
        raise ValueError(f"{cells.first(doubtful)}, which may have decimals or thousands; {advice}")
    return "," if marks == {","} else "."


def _numbers(values: pa.Array, mark: str) -> pa.Array | None:
    """Returns None for what a number cannot hold, such as a long serial number or the commit 12e456."""
    plain = pc.replace_substring_regex(values, SPACING + ("|," if mark == "." else r"|\."), "")
    plain = pc.replace_substring(pc.replace_substring(plain, ",", "."), "%", "e-2")
    try:
        numbers = plain.cast(pa.int64() if _all_match(plain, r"^-?\d+$") else pa.float64())
    except pa.ArrowInvalid:
        return None
    return numbers if pc.is_inf(numbers).true_count == pc.match_substring(plain, "inf").true_count else None


def _remark_on_strays(cells: Cells, remarks: list[str]) -> None:
    """A word among whole numbers is plausible, as in 500, 1000, final. Among fractions it is a slip."""
    values = cells.values
    if _all_match(values, r"^\d+$"):
        return
    matches = (pc.match_substring_regex(values, pattern) for pattern in NUMBER.values())
    is_number = max(matches, key=lambda each: each.true_count)
    if 2 * is_number.true_count <= len(values) - values.null_count:
        return
    stray = f"{cells.first(pc.invert(is_number))}, among numbers"
    if pc.any(pc.match_substring_regex(values.filter(is_number), "[.,]")).as_py():
        raise ValueError(f"{stray}; write a number like the others there, or leave the cell empty")
    remarks.append(f"{cells.name} is read as text: {stray}.")


def as_dates(cells: Cells, remarks: list[str]) -> pa.Array | None:
    """Returns None unless every cell is a date, with or without a time. Times that name their zone become UTC."""
    if not pc.any(pc.match_substring_regex(cells.texts.drop_null()[:LOOKED_AT], r"\d[-/., ]")).as_py():
        return None
    texts = pc.if_else(cells.values.is_valid(), cells.texts, None)
    if _all_match(texts, r"^\d{4}[-/]\d\d?[-/]\d\d?($|[ T])"):
        return _iso_dates(pc.replace_substring(texts, "/", "-"))
    if _all_match(texts, r"^(\d\d?[ -]\pL+[ -]\d\d|\pL+ \d\d?, \d\d)(\d\d)?$"):
        return _named_dates(texts)
    if not _all_match(texts, rf"{DAY_AND_MONTH}($| )"):
        return None
    orders = [r"\3-\2-\1"] if _all_match(texts, r"^\d+\.") else [r"\3-\2-\1", r"\3-\1-\2"]
    readings = (_iso_dates(pc.replace_substring_regex(texts, DAY_AND_MONTH, order)) for order in orders)
    possible = [dates for dates in readings if dates is not None]
    if len(possible) == 2 and possible[0] != possible[1]:
        doubt = f"{cells.first(texts.is_valid())}, where the day or the month may come first"
        remarks.append(f"{cells.name} is read as text: {doubt}. Write dates as 2026-12-31.")
        return None
    return possible[0] if possible else None


def _named_dates(texts: pa.Array) -> pa.Array | None:
    for form in MONTH_BY_NAME:
        with suppress(ValueError):
            return pa.array([text and date(*time.strptime(text, form)[:3]) for text in texts.to_pylist()], pa.date32())
    return None


def _iso_dates(texts: pa.Array) -> pa.Array | None:
    for _ in range(2):  # Neighbouring matches overlap.
        texts = pc.replace_substring_regex(texts, r"([- ])(\d)([- :]|$)", r"\10\2\3")
    for kind in pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC"):
        with suppress(pa.ArrowInvalid):
            dates = texts.cast(kind)
            return within_calendar(dates if kind == pa.date32() else dates.cast(pa.timestamp("us")))
    return None


def _list_in(text: str | None) -> Any:
    """Takes a list as JSON or as pandas writes it."""
    if text is None:
        return None
    if len(text) > LONGEST_LIST:
        raise ValueError("the list is too long")
    try:
        return json.loads(text)
    except ValueError:
        # NumPy puts no commas between texts, which Python would join into one.
        return json.loads(json.dumps(ast.literal_eval(text.replace("' '", "', '"))))
