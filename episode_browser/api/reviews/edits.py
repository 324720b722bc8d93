"""Turns what a page asks for into the edits of a review. A malformed request is a ValueError."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from starlette.exceptions import HTTPException

from ...checks import checks_by_name
from ...reviews import Catalogue, Edit, LabelledSegment, Note, Review, values
from ...reviews.cuts import FEWEST_STEPS, Cut
from ...reviews.history import now
from ...reviews.ledger import EditsFor
from ...reviews.recognising import affordable
from ...reviews.review import note_edit, segment_edit

Asked = Mapping[str, Any]


def edits_for(asked: object, catalogue: Catalogue, episodes: list[int], author: str) -> EditsFor:
    if not isinstance(asked, Mapping) or len(asked) != 1:
        raise ValueError("it must hold one edit")
    ((kind, value),) = asked.items()
    if kind == "verdict":
        return _always(Edit("verdict", values.verdict(value)))
    if kind == "task":
        return _always(Edit("task", values.text(value, "task") or None))
    if kind == "trim" and value is None:
        return _always(Edit("trim", None))
    if kind == "cut":
        cut, lengths = cut_of(value, catalogue), lengths_of(catalogue, episodes)
        return lambda review: cut.edits(review, lengths[review.episode])
    if kind in ("dismiss", "restore") and str(value) in checks_by_name():
        return _always(Edit("dismissed", kind == "dismiss" or None, value))
    if len(episodes) == 1 and kind == "trim":
        return _trim(value, catalogue.true_length(episodes[0]))
    if len(episodes) == 1 and kind in ("note", "segment") and isinstance(value, Mapping):
        length = catalogue.true_length(episodes[0])
        return _note(value, length, author) if kind == "note" else _segment(value, length)
    raise ValueError(f"{kind!r} is no edit of these episodes")


def _always(edit: Edit) -> EditsFor:
    return lambda _: [edit]


def _trim(value: object, length: int) -> EditsFor:
    first, last = values.span(value, "trim")
    values.require_step(last, length, "trim")
    if last - first + 1 < min(FEWEST_STEPS, length):
        raise ValueError(f"a trim must leave at least {FEWEST_STEPS} steps")
    return _always(Edit("trim", None if (first, last) == (0, length - 1) else (first, last)))


def _note(asked: Asked, length: int, author: str) -> EditsFor:
    """An empty text removes it. `before` is the text that the page showed, if the note is not new."""
    step = None if asked.get("step") is None else values.whole_number(asked["step"], "step")
    values.require_step(step, length, "note")
    note = Note(_id(asked), values.text(asked.get("text"), "note"), step, author, now())

    def edits(review: Review) -> list[Edit]:
        old = next((each for each in review.notes if each.id == note.id), None)
        if (old.text if old else "") == note.text:
            return []
        _require_unchanged(old.text if old else None, asked.get("before"), "note")
        return [note_edit(replace(note, step=old.step) if old else note) if note.text else Edit("note", None, note.id)]

    return edits


def _segment(asked: Asked, length: int) -> EditsFor:
    """Likewise, by its label."""
    first, last = values.span([asked.get("first"), asked.get("last")], "segment")
    values.require_step(last, length, "segment")
    segment = LabelledSegment(_id(asked), first, last, values.text(asked.get("label"), "label"))

    def edits(review: Review) -> list[Edit]:
        old = next((each.label for each in review.segments if each.id == segment.id), None)
        is_there = any(replace(each, id=segment.id) == segment for each in review.segments)
        if (old or "") == segment.label or (is_there and old is None):
            return []
        _require_unchanged(old, asked.get("before"), "segment")
        return [segment_edit(segment) if segment.label else Edit("segment", None, segment.id)]

    return edits


def _id(asked: Asked) -> str:
    if not (given := values.text(asked.get("id"), "label")):
        raise ValueError("it has no id")
    return given


def _require_unchanged(stored: str | None, shown: object, name: str) -> None:
    if stored != shown:
        raise HTTPException(409, f"Someone has {'changed' if stored else 'removed'} this {name} in the meantime.")


def cut_of(asked: object, catalogue: Catalogue) -> Cut:
    """From {"start": [3, "steps"], "end": [1.5, "seconds"]}."""

    def steps(end: str) -> int:
        match asked.get(end) if isinstance(asked, Mapping) else None:
            case [int() | float() as amount, "steps"] if 0 <= amount < 1e9 and amount == math.floor(amount):
                return int(amount)
            case [int() | float() as amount, "seconds"] if 0 <= amount < 1e9:
                if not catalogue.dataset.fps:
                    raise ValueError("this dataset stores no rate, so give steps rather than seconds")
                return round(amount * catalogue.dataset.fps)
        raise ValueError(f"the cut at the {end} is not a whole number of steps, or a number of seconds")

    return Cut(steps("start"), steps("end"))


def lengths_of(catalogue: Catalogue, episodes: list[int]) -> dict[int, int]:
    unknown = sum(catalogue.length(episode) is None for episode in episodes)
    if unknown > affordable(catalogue):
        raise HTTPException(409, f"The lengths of {unknown:,} of these episodes are not known yet. Scan them first.")
    return {episode: catalogue.true_length(episode) for episode in episodes}
