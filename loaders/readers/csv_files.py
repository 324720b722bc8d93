"""Splits CSV into rows of text, as programs write it, as spreadsheets save it and as people type it."""

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from .. import limits

SEPARATORS = ",;\t|"
SAMPLE_ROWS = 60
SAMPLE_CHARACTERS = 4 * limits.MB


class CsvRow(NamedTuple):
    line: int
    """The line of the file on which the row ends."""
    cells: list[str]


def sniff_csv(text: str, score: Callable[[list[CsvRow]], tuple[int, ...]]) -> tuple[str, list[CsvRow]]:
    """Returns the separator whose first rows get the highest score, and those rows."""
    samples: dict[str, list[CsvRow]] = {separator: [] for separator in SEPARATORS}
    for separator, sample in samples.items():
        with suppress(ValueError):  # A wrong separator, or the end of the sample, may leave a quotation open.
            sample.extend(islice(_rows(text[:SAMPLE_CHARACTERS], separator, strict=False), SAMPLE_ROWS))
    return max(samples.items(), key=lambda item: score(item[1]))


def read_csv(text: str, separator: str, first_line: int, width: int, *, strict: bool) -> Iterator[CsvRow]:
    """Yields the rows from `first_line` on that are not blank. Raises ValueError, which names the line at fault.

    If `strict`, text after a closing quotation mark is a fault too.
    """
    for row in _rows(text, separator, strict=strict):
        if row.line < first_line:
            continue
        if any(map(str.strip, row.cells[width:])):
            advice = "put text that holds the separator in quotation marks"
            raise ValueError(f"in line {row.line}, there are more cells than columns; {advice}")
        yield row


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[CsvRow]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 1))
    lines = chain(io.StringIO(text, newline=""), ["\n"])  # Only an open quotation takes in this last, empty line.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    start = end = 0
    try:
        for cells in reader:
            start, end = end + 1, reader.line_num
            if any(map(str.strip, cells)):
                yield CsvRow(end, cells)
    except csv.Error as error:
        raise ValueError(f"in line {end + 1}, a quotation mark is out of place ({error})") from error
    if cells:
        raise ValueError(f"in line {start}, a quotation mark is never closed")
