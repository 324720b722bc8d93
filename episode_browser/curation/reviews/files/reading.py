"""Reads a file of reviews, in format 1, 2 or 3."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from ....loaders.errors import DatasetError
from ....loaders.limits import MB
from ....loaders.readers import decode_text
from .lists import with_edited_lists
from .rows import FILE_VERSION, Row, parsed
from .spreadsheets import csv_rows

LARGEST_FILE = 256 * MB
CORRECT = "Nothing has been imported. Correct the file, and import it again."
AS_CSV = "In a spreadsheet, save it as “CSV UTF-8”."


def read_bytes(file: str) -> bytes:
    try:
        with Path(file).open("rb") as stream:
            data = stream.read(LARGEST_FILE + 1)
    except OSError as error:
        raise DatasetError(file, f"it cannot be read ({error.strerror})", "Check the path.") from error
    if len(data) > LARGEST_FILE:
        raise DatasetError(file, f"it is larger than {LARGEST_FILE // 10**6} MB", "Split it into several files.")
    return data


def read_file(name: str, data: bytes, episodes: Sequence[int]) -> list[Row]:
    """`episodes` are those that a keep list chooses among. Raises DatasetError for the first fault."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise DatasetError(name, "this is a workbook or an archive, not CSV or JSON", AS_CSV)
    try:
        text = decode_text(data, name)
    except DatasetError as error:
        raise DatasetError(name, error.cause, f"Save the file as UTF-8. {AS_CSV}") from error
    is_json = text.lstrip()[:1] in ("{", "[")
    try:
        rows = _json_rows(name, text, episodes) if is_json else list(csv_rows(text))
        _refuse_repeats(rows)
    except (json.JSONDecodeError, RecursionError) as error:
        raise DatasetError(name, f"the file is broken ({error})", CORRECT) from error
    except ValueError as error:
        raise DatasetError(name, str(error), CORRECT) from error
    # An empty list in JSON says that there are none, as `suggest` does of sound data.
    if not rows and not is_json:
        raise DatasetError(name, "the file holds no reviews", "Choose one that episode-browser exported.")
    return rows


def _refuse_repeats(rows: list[Row]) -> None:
    first: dict[int, Row] = {}
    for row in rows:
        if not row.is_unsettled and (other := first.setdefault(row.review.episode, row)) is not row:
            raise ValueError(f"in {row.where}, episode {row.review.episode} is there already, in {other.where}")


def _json_rows(name: str, text: str, episodes: Sequence[int]) -> list[Row]:
    stored = json.loads(text)
    if not isinstance(stored, dict) or not any(
        isinstance(stored.get(key), list) for key in ("reviews", "keep", "drop")
    ):
        raise DatasetError(name, "the file has no list named reviews", "Choose one that episode-browser exported.")
    version = stored.get("format_version", FILE_VERSION)
    if not re.fullmatch(rf"[1-{FILE_VERSION}](\.0)?", str(version)):
        cause = f"its format_version is {version!r}, and this release reads up to {FILE_VERSION}"
        raise DatasetError(name, cause, "Upgrade episode-browser.")
    if not isinstance(reviews := stored.get("reviews", []), list):
        raise ValueError("its reviews are not a list")
    rows, lapsed = [], set()
    for number, given in enumerate(reviews, 1):
        try:
            rows.append(parsed(given, f"review {number}"))
        except ValueError as error:
            raise ValueError(f"in review {number}, {error}") from error
        if given.get("applies") is False:
            lapsed.add(rows[-1].where)
    return with_edited_lists(stored, rows, lapsed, episodes)
