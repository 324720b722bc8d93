"""Turns what a page asks for into the edits of a review. A malformed request is a ValueError."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from starlette.exceptions import HTTPException

from ....analysis.checks import WHOLE_DATASET, checks_by_name
from ....analysis.scan import Snapshot
from ....curation.reviews import Edit, LabelledSegment, Note, Review, values
from ....curation.reviews.history import now
from ....curation.reviews.on_demand import read_limit
from ....curation.reviews.review import FEWEST_STEPS, PartialTrim, note_edit, segment_edit
from ....curation.reviews.store import EditsFor
from ...state import DatasetScan
from .remedies import Remedy

Asked = Mapping[str, Any]


def edits_for(asked: object, scan: DatasetScan, episodes: list[int], author: str) -> EditsFor:
    catalogue = scan.review_store.catalogue
    if not isinstance(asked, Mapping) or len(asked) != 1:
        raise ValueError("the request must hold exactly one edit")
    ((kind, value),) = asked.items()
    if kind == "verdict":
        return _always(Edit("verdict", values.verdict(value)))
    if kind == "task":
        return _always(Edit("task", values.text(value, "task") or None))
    if kind == "trim" and value is None:
        return _always(Edit("trim", None))
    if kind == "cut":
        cuts = cuts_of(value, scan, episodes)
        return lambda review: cuts[review.episode].edits(review) if review.episode in cuts else []
    if kind == "fix":
        return remedy_of(value, scan, episodes).edits()
    if kind in ("dismiss", "restore") and str(value).removesuffix(WHOLE_DATASET) in checks_by_name():
        return _always(Edit("dismissed", kind == "dismiss" or None, value))
    if len(episodes) == 1 and kind in ("trim", "trim_start", "trim_end"):
        return _trim(kind, value, catalogue.true_length(episodes[0]))
    if len(episodes) == 1 and kind in ("note", "segment") and isinstance(value, Mapping):
        length = catalogue.true_length(episodes[0])
        return _note(value, length, author) if kind == "note" else _segment(value, length)
    raise ValueError(f"{kind!r} is not an edit that can be made to these episodes")


def _always(edit: Edit) -> EditsFor:
    return lambda _: [edit]


def remedy_of(asked: object, scan: DatasetScan, episodes: list[int]) -> Remedy:
    return Remedy(asked, scan, _snapshot_for(scan, episodes), episodes)


def _snapshot_for(scan: DatasetScan, episodes: list[int]) -> Snapshot:
    return scan.snapshot(scan.dataset.position_of(episodes[0]) if episodes else None)


def _trim(kind: str, value: object, length: int) -> EditsFor:
    """The page gives both ends. If only one was dragged, the other stays wherever it is by now."""
    first, last = values.span(value, "trim")
    values.require_step(last, length, "trim")
    if last - first + 1 < min(FEWEST_STEPS, length):
        raise ValueError(f"a trim must leave at least {FEWEST_STEPS} steps")
    whole = Edit("trim", None if (first, last) == (0, length - 1) else [first, last])
    if kind == "trim":
        return _always(whole)
    one_end = PartialTrim(kind.removeprefix("trim_"), (first, last), length)
    return lambda review: one_end.edits(review) or [whole]


def _note(asked: Asked, length: int, author: str) -> EditsFor:
    """An empty text removes the note. `before` is the text that the page showed, if the note is not new."""
    step = None if asked.get("step") is None else values.whole_number(asked["step"], "step")
    values.require_step(step, length, "note")
    note = Note(_id(asked), values.text(asked.get("text"), "note"), step, author, now())

    def edits(review: Review) -> list[Edit]:
        old = next((each for each in review.notes if each.id == note.id), None)
        if (old.text if old else "") == note.text:
            return [note_edit(old) if old else Edit("note", None, note.id)]
        _require_unchanged(old.text if old else None, asked.get("before"), "note")
        return [note_edit(replace(note, step=old.step) if old else note) if note.text else Edit("note", None, note.id)]

    return edits


def _segment(asked: Asked, length: int) -> EditsFor:
    """An empty label removes the segment. `before` is the label that the page showed, if the segment is not new."""
    first, last = values.span([asked.get("first"), asked.get("last")], "segment")
    values.require_step(last, length, "segment")
    segment = LabelledSegment(_id(asked), first, last, values.text(asked.get("label"), "label"))

    def edits(review: Review) -> list[Edit]:
        old = next((each.label for each in review.segments if each.id == segment.id), None)
        same = next((each for each in review.segments if replace(each, id=segment.id) == segment), None)
        if same and old in (None, segment.label):
            return [segment_edit(same)]
        if old is None and not segment.label:
            return [Edit("segment", None, segment.id)]
        _require_unchanged(old, asked.get("before"), "segment")
        return [segment_edit(segment) if segment.label else Edit("segment", None, segment.id)]

    return edits


def _id(asked: Asked) -> str:
    if not (given := values.text(asked.get("id"), "label")):
        raise ValueError("the note or segment has no id")
    return given


def _require_unchanged(stored: str | None, shown: object, name: str) -> None:
    if stored != shown:
        raise HTTPException(409, f"Someone has {'changed' if stored else 'removed'} this {name} in the meantime.")


def cuts_of(asked: object, scan: DatasetScan, episodes: list[int]) -> dict[int, PartialTrim]:
    """`asked` is {"start": [3, "steps"], "end": [1.5, "seconds"]}, or {"margin": 3} to cut the idle ends."""
    if isinstance(asked, Mapping) and "margin" in asked:
        return _idle_cuts(values.whole_number(asked["margin"], "margin"), scan, episodes)
    catalogue = scan.review_store.catalogue
    at_start, at_end = (_steps_to_cut(asked, end, scan.dataset.fps) for end in ("start", "end"))
    unknown = sum(catalogue.length(episode) is None for episode in episodes)
    if unknown > read_limit(catalogue):
        raise HTTPException(409, f"The lengths of {unknown:,} of these episodes are not known yet. Scan them first.")
    return {episode: PartialTrim.cut(at_start, at_end, catalogue.true_length(episode)) for episode in episodes}


def _idle_cuts(margin: int, scan: DatasetScan, episodes: list[int]) -> dict[int, PartialTrim]:
    """Each cut leaves `margin` idle steps at either end."""
    insights, cuts = _snapshot_for(scan, episodes).statistics.insights, {}
    for episode in episodes:
        position = scan.dataset.position_of(episode)
        if trim := insights.suggested_trim(position):
            length = int(scan.results.lengths[position])
            cuts[episode] = PartialTrim("cut", (max(trim[0] - margin, 0), min(trim[1] + margin, length - 1)), length)
    return cuts


def _steps_to_cut(asked: object, end: str, fps: float | None) -> int:
    match asked.get(end) if isinstance(asked, Mapping) else None:
        case [int() | float() as amount, "steps"] if 0 <= amount < 1e9 and amount == math.floor(amount):
            return int(amount)
        case [int() | float() as amount, "seconds"] if 0 <= amount < 1e9:
            if not fps:
                raise ValueError("this dataset stores no rate, so give steps rather than seconds")
            return round(amount * fps)
    raise ValueError(f"the cut at the {end} is not a whole number of steps, or a number of seconds")
