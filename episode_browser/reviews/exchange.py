"""Reviews as JSON and CSV files."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from ..loaders import Dataset, DatasetError, decode_text
from ..text.spreadsheet import as_cell, from_cell
from .store import FORMAT_VERSION, VERDICTS, Review

COLUMNS = ("episode", "verdict", "note", "step", "time", "applies", "revision", "content")
MEND = "Mend it, and import it again. Nothing has been imported."


def _row(review: Review, applies: bool) -> dict[str, Any]:  # noqa: FBT001 (spread from pairs)
    row = {name: applies if name == "applies" else getattr(review, name) for name in COLUMNS}
    return row | {"content": review.content and f"x{review.content:016x}"}  # a spreadsheet would round a number


def as_json(dataset: Dataset, reviews: Sequence[tuple[Review, bool]], keep: list[int], drop: list[int]) -> str:
    """Each review comes with whether it still applies."""
    about = {"source": dataset.location, "subset": dataset.subset, "split": dataset.split, "revision": dataset.revision}
    lists = {"episodes": len(dataset), "keep": keep, "drop": drop}
    head = "".join(f" {json.dumps(name)}: {json.dumps(value)},\n" for name, value in (about | lists).items())
    rows = ",\n".join(f"  {json.dumps(_row(*review))}" for review in reviews)
    return f'{{\n "format_version": {FORMAT_VERSION},\n{head} "reviews": [\n{rows}\n ]\n}}\n'


def as_csv(reviews: Sequence[tuple[Review, bool]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS)
    writer.writeheader()
    for review in reviews:
        writer.writerow(
            {name: as_cell(cell) if isinstance(cell, str) else cell for name, cell in _row(*review).items()}
        )
    return "\ufeff" + text.getvalue()  # by which spreadsheets know UTF-8


def read_file(name: str, data: bytes, revision: str) -> list[Review]:
    """A review that names no revision is taken to be of `revision`. Raises DatasetError for the first fault."""
    try:
        text = decode_text(data, name)
        rows = list(_json_rows(name, text) if text.lstrip()[:1] in ("{", "[") else _csv_rows(name, text))
    except (csv.Error, RecursionError, ValueError) as error:
        raise DatasetError(name, f"the file is broken ({error})", MEND) from error
    reviews: dict[int, Review] = {}
    for number, row in enumerate(rows, 1):
        try:
            review = _review(row, revision)
            if reviews.setdefault(review.episode, review) is not review:
                raise ValueError(f"episode {review.episode} is there already")
        except ValueError as error:
            raise DatasetError(name, f"in review {number}, {error}", MEND) from error
    if not reviews:
        raise DatasetError(name, "the file holds no reviews", "Choose one that this page exported.")
    return list(reviews.values())


def _json_rows(name: str, text: str) -> list[Any]:
    stored = json.loads(text)
    if not isinstance(stored, dict) or not isinstance(stored.get("reviews"), list):
        raise DatasetError(name, "the file has no list named reviews", "Choose one that this page exported.")
    if str(version := stored.get("format_version", FORMAT_VERSION)) != str(FORMAT_VERSION):
        raise DatasetError(name, f"its format_version is {version!r}, not {FORMAT_VERSION}", "Upgrade episode-browser.")
    return list(stored["reviews"])


def _csv_rows(name: str, text: str) -> Iterator[dict[str, str]]:
    delimiter = max(",;\t", key=text.partition("\n")[0].count)  # spreadsheets follow their locale
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    header = [column.strip().lower() for column in next(rows, [])]
    if not {"episode", "verdict"} <= set(header):
        raise DatasetError(name, "its first line does not name the columns episode and verdict", MEND)
    for cells in filter(any, rows):
        if any(cells[len(header) :]):
            raise ValueError(f"line {rows.line_num} has more cells than there are columns")
        yield dict(zip(header, map(from_cell, cells), strict=False))


def _review(row: object, revision: str) -> Review:
    if not isinstance(row, Mapping) or "verdict" not in row:
        raise ValueError("there is no verdict")
    given = {name: value for name, value in row.items() if value not in (None, "")}
    texts = {name: given.get(name, "") for name in ("verdict", "note", "time", "revision", "content")}
    for name, text in texts.items():
        if not isinstance(text, str) or text != text.encode(errors="replace").decode():
            raise ValueError(f"the {name} is not text")
    verdict = texts["verdict"].strip().lower() or None
    if verdict not in (None, *VERDICTS):
        raise ValueError(f"the verdict {texts['verdict']!r} is neither keep nor drop")
    if not re.fullmatch(r"(x[0-7][0-9a-f]{15})?", texts["content"]):
        raise ValueError("the content is not as it was exported")
    return Review(
        _number(given.get("episode"), "episode"),
        verdict,
        texts["note"],
        _number(given["step"], "step") if "step" in given else None,
        texts["time"] or datetime.now(UTC).isoformat(timespec="seconds"),
        texts["revision"] or revision,
        int(texts["content"][1:], 16) if texts["content"] else None,
    )


def _number(value: object, name: str) -> int:
    if not (match := re.fullmatch(r"\s*([0-9]{1,18})(\.0)?\s*", str(value))):
        raise ValueError(f"the {name}, {value!r}, is not a whole number")
    return int(match[1])
