"""One review in a file: the same keys serve JSON and CSV."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ....loaders.model import short_digest
from .. import values
from ..catalogue import Fingerprint, Place
from ..review import LabelledSegment, Note, Review
from ..spans import merged

FILE_VERSION = 3
FORMAT_1_COLUMNS = ("episode", "verdict", "note", "step", "time", "applies", "revision", "content")
COLUMNS = (
    *FORMAT_1_COLUMNS,
    *("kept", "trim_first", "trim_last", "task", "segments", "notes", "dismissed", "author", "length", "recording"),
    *("outcome", "tags", "cuts"),
)
KEYS = {*COLUMNS, "trim"}
ITEMS: dict[type, str] = {str: "names", Mapping: "objects", list: "pairs of a first and a last step"}
LISTING = r"[0-9]{1,9}-[0-9a-f]{12}"
RECORDING = re.compile(
    rf"r(?P<state>[kdu])~(?P<listing>{LISTING})?~"
    r"(?P<places>(?:[0-9]{1,9}/[0-9]{1,9}_){0,3})"
    r"~(?P<pictures>(?:[A-Za-z0-9_-]{4}){3,100}(?:[A-Za-z0-9_-]{2}==|[A-Za-z0-9_-]{3}=)?)?"
)
"""This key holds the rest of the fingerprint, and the state at export, which reveals later edits of the file."""


@dataclass(frozen=True)
class Row:
    where: str
    """Names the row in messages, as in "line 7"."""
    review: Review
    seen: Fingerprint
    """Its revision is empty if the file names none."""
    was_kept: bool | None = None
    """Whether it was kept when it was exported, or None if the file does not say."""
    is_unsettled: bool = False
    ignored: tuple[str, ...] = ()
    """The unknown keys that have a value."""
    is_from_cells: bool = False
    """Whether a spreadsheet may have rewritten its task and its note."""
    is_rewritten: bool = False
    """Whether the file itself shows that a spreadsheet has done so."""


def written(review: Review, seen: Fingerprint, *, is_kept: bool | None) -> dict[str, Any]:
    """`is_kept` is None for a review that is not applied. The first eight keys are those of format 1."""
    first_note = review.notes[0] if review.notes else Note("", "")
    places = "".join(f"{place.rank}/{place.of}_" for place in seen.places)
    state = "u" if is_kept is None else "k" if is_kept else "d"
    row = {
        "episode": review.episode,
        "verdict": review.verdict,
        "note": first_note.text,
        "step": first_note.step,
        "time": review.time,
        "applies": is_kept is not None,
        "revision": seen.revision,
        "content": f"x{seen.content:016x}" if seen.content else None,  # a spreadsheet would round a number
        "author": review.author,
        "length": seen.length,
    }
    edits = {
        "trim": review.trim and list(review.trim),
        "task": review.task,
        "segments": [{"first": each.first, "last": each.last, "label": each.label} for each in review.segments],
        "notes": [{"step": n.step, "text": n.text, "author": n.author, "time": n.time} for n in review.notes],
        "dismissed": list(review.dismissed),
        "outcome": review.outcome,
        "tags": list(review.tags),
        "cuts": [list(cut) for cut in review.cuts],
    }
    recording = {"recording": f"r{state}~{seen.listing}~{places}~{seen.pictures}"}
    return row | {name: value for name, value in edits.items() if value} | recording


def parsed(row: object, where: str) -> Row:
    """Raises ValueError."""
    cells = row.items() if isinstance(row, Mapping) else ()
    given = {name: value for name, value in cells if value is not None and value != ""}
    if "episode" not in given:
        raise ValueError("there is no episode")
    episode = values.whole_number(given["episode"], "episode")
    review = Review(
        episode,
        values.verdict(given.get("verdict")),
        values.span(given["trim"], "trim") if "trim" in given else None,
        values.text(given.get("task"), "task") or None,
        tuple(map(_segment, _listed(given, "segments", Mapping))),
        _notes(given),
        tuple(values.text(name, "label") for name in _listed(given, "dismissed", str)),
        merged(values.span(cut, "cut") for cut in _listed(given, "cuts", list)),
        values.outcome(given.get("outcome")),
        tuple(sorted(set(map(values.tag, _listed(given, "tags", str))))),
    )
    content = values.text(given.get("content"), "content").lower()
    recording = RECORDING.fullmatch(values.text(given.get("recording", "ru~~~"), "recording"))
    if not recording or not re.fullmatch(r"(x[0-7][0-9a-f]{15})?", content):
        raise ValueError(
            f"the {'content' if recording else 'recording'} has been edited, but must stay as it was exported"
        )
    places = tuple(Place(*map(int, place.split("/"))) for place in recording["places"].split("_")[:-1])
    if any(place.rank >= place.of for place in places):
        raise ValueError("the recording has been edited, but must stay as it was exported")
    seen = Fingerprint(
        episode,
        values.text(given.get("revision"), "revision"),
        recording["listing"] or "",
        int(content[1:] or "0", 16),
        values.whole_number(given["length"], "length") if "length" in given else None,
        recording["pictures"] or "",
        places,
    )
    was_kept = {"k": True, "d": False}.get(recording["state"])
    return Row(
        where,
        review,
        seen,
        was_kept,
        is_unsettled="recording" in given and was_kept is None,
        ignored=tuple(given.keys() - KEYS),
    )


def _listed(given: Mapping[str, Any], name: str, kind: type) -> list[Any]:
    items = given.get(name, [])
    if not isinstance(items, list) or not all(isinstance(item, kind) for item in items):
        raise ValueError(f"{name} is not a list of {ITEMS[kind]}")
    return items


def _segment(given: Mapping[str, Any]) -> LabelledSegment:
    first, last = values.span([given.get("first"), given.get("last")], "segment")
    if not (label := values.text(given.get("label"), "label")):
        raise ValueError(f"the segment from step {first} has no label")
    return LabelledSegment(_id_of(first, last, label), first, last, label)


def _notes(given: Mapping[str, Any]) -> tuple[Note, ...]:
    listed = list(map(_note, _listed(given, "notes", Mapping)))
    single = _note({"text": given.get("note"), "step": given.get("step"), "time": given.get("time")})
    if not any((note.step, note.text) == (single.step, single.text) for note in listed):
        listed.append(single)
    return tuple(note for note in listed if note.text)


def _note(given: Mapping[str, Any]) -> Note:
    text = values.text(given.get("text"), "note")
    step = None if given.get("step") is None else values.whole_number(given["step"], "step")
    author, time = values.text(given.get("author"), "author"), values.text(given.get("time"), "time")
    return Note(_id_of(step, text, author), text, step, author, time)


def _id_of(*parts: object) -> str:
    return f"{short_digest([ascii(parts).encode()]):x}"
