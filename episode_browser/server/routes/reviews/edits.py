"""Turns what a page asks for into the edits of a review. A malformed request is a ValueError."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from uuid import uuid4

from starlette.exceptions import HTTPException

from ....analysis.checks import WHOLE_DATASET, checks_by_name
from ....analysis.scan import Snapshot
from ....curation.reviews import Edit, LabelledSegment, Note, Review, Span, values
from ....curation.reviews.history import now
from ....curation.reviews.on_demand import read_limit
from ....curation.reviews.review import FEWEST_STEPS, PartialTrim, cut_out, note_edit, put_back, segment_edit
from ....curation.reviews.store import EditsFor
from ...state import DatasetScan
from .remedies import Remedy

Asked = Mapping[str, Any]


class TooShortError(ValueError):
    """An edit would leave too few of an episode's steps."""


def edits_for(asked: object, scan: DatasetScan, episodes: list[int], author: str) -> EditsFor:
    kind, value = _only_edit(asked)
    if kind == "verdict":
        return _always(Edit("verdict", values.verdict(value)))
    if kind == "outcome":
        return _always(Edit("outcome", values.outcome(value)))
    if kind in ("tag", "untag"):
        return _always(Edit("tag", kind == "tag" or None, values.tag(value)))
    if kind == "task":
        return _always(Edit("task", values.text(value, "task") or None))
    if kind == "trim" and value is None:
        return _always(Edit("trim", None))
    if kind in ("trim_ends", "cut"):  # A change from before an upgrade may wait in a tab under the second name.
        trims = trims_of(value, scan, episodes)
        return lambda review: trims[review.episode].edits(review) if review.episode in trims else []
    if kind == "fix":
        return remedy_of(value, scan, episodes).edits()
    if kind in ("dismiss", "restore") and str(value).removesuffix(WHOLE_DATASET) in checks_by_name():
        return _always(Edit("dismissed", kind == "dismiss" or None, value))
    if len(episodes) == 1:
        return _edits_of_steps(kind, value, scan.review_store.catalogue.true_length(episodes[0]), author)
    raise ValueError(f"{kind!r} is not an edit that can be made to these episodes")


def _edits_of_steps(kind: str, value: object, length: int, author: str) -> EditsFor:
    if kind in ("trim", "trim_start", "trim_end"):
        return _trim(kind, value, length)
    if kind == "cut_out":
        cut = cut_out([_span(value, length, "cut")])
        return lambda review: _leaving_enough([cut], review, length)
    if kind == "put_back":
        return _always(put_back([_span(value, length, "cut")]))
    if kind in ("note", "segment") and isinstance(value, Mapping):
        return _note(value, length, author) if kind == "note" else _segment(value, length)
    raise ValueError(f"{kind!r} is not an edit that can be made to this episode")


def stretch_edits(asked: object, scan: DatasetScan, stretches: Mapping[int, Sequence[Span]]) -> EditsFor:
    """`asked` is {"cut_out": true}, or {"label": "reach"} to make a segment of each stretch that has none such."""
    kind, value = _only_edit(asked)
    lengths = {episode: scan.review_store.catalogue.true_length(episode) for episode in stretches}
    checked = {at: [_span(span, lengths[at], "stretch") for span in spans] for at, spans in stretches.items()}
    if kind == "cut_out" and value is True:
        return lambda review: _leaving_enough([cut_out(checked[review.episode])], review, lengths[review.episode])
    if kind != "label" or not (label := values.text(value, "label")):
        raise ValueError("stretches can only be cut out or given a label")

    def segments(review: Review) -> list[Edit]:
        ids = {(each.first, each.last): each.id for each in review.segments if each.label == label}
        spans = dict.fromkeys(checked[review.episode])
        return [segment_edit(LabelledSegment(ids.get(span) or uuid4().hex, *span, label)) for span in spans]

    return segments


def _only_edit(asked: object) -> tuple[str, Any]:
    if not isinstance(asked, Mapping) or len(asked) != 1:
        raise ValueError("the request must hold exactly one edit")
    ((kind, value),) = asked.items()
    return kind, value


def _span(value: object, length: int, name: str) -> Span:
    first, last = values.span(value, name)
    values.require_step(last, length, name)
    return first, last


def _leaving_enough(edits: list[Edit], review: Review, length: int) -> list[Edit]:
    if review.edited(edits).kept_steps(length) < min(FEWEST_STEPS, review.kept_steps(length)):
        raise TooShortError(
            f"the trim and the cuts must leave at least {FEWEST_STEPS} steps. To leave out all, drop the episode"
        )
    return edits


def _always(edit: Edit) -> EditsFor:
    return lambda _: [edit]


def remedy_of(asked: object, scan: DatasetScan, episodes: list[int]) -> Remedy:
    return Remedy(asked, scan, _snapshot_for(scan, episodes), episodes)


def _snapshot_for(scan: DatasetScan, episodes: list[int]) -> Snapshot:
    return scan.snapshot(scan.dataset.position_of(episodes[0]) if episodes else None)


def _trim(kind: str, value: object, length: int) -> EditsFor:
    """The page gives both ends. If only one was dragged, the other stays wherever it is by now."""
    first, last = _span(value, length, "trim")
    if last - first + 1 < min(FEWEST_STEPS, length):
        raise ValueError(f"a trim must leave at least {FEWEST_STEPS} steps")
    whole = Edit("trim", None if (first, last) == (0, length - 1) else [first, last])
    if kind == "trim":
        return lambda review: _leaving_enough([whole], review, length)
    one_end = PartialTrim(kind.removeprefix("trim_"), (first, last), length)
    return lambda review: one_end.edits(review) or _leaving_enough([whole], review, length)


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
    first, last = _span([asked.get("first"), asked.get("last")], length, "segment")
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


def trims_of(asked: object, scan: DatasetScan, episodes: list[int]) -> dict[int, PartialTrim]:
    """`asked` is {"start": [3, "steps"], "end": [1.5, "seconds"]}, or {"margin": 3} to trim the idle ends."""
    if isinstance(asked, Mapping) and "margin" in asked:
        return _idle_trims(values.whole_number(asked["margin"], "margin"), scan, episodes)
    catalogue = scan.review_store.catalogue
    at_start, at_end = (_steps_to_trim(asked, end, scan.dataset.fps) for end in ("start", "end"))
    unknown = sum(catalogue.length(episode) is None for episode in episodes)
    if unknown > read_limit(catalogue):
        raise HTTPException(409, f"The lengths of {unknown:,} of these episodes are not known yet. Scan them first.")
    return {episode: PartialTrim.off_the_ends(at_start, at_end, catalogue.true_length(episode)) for episode in episodes}


def _idle_trims(margin: int, scan: DatasetScan, episodes: list[int]) -> dict[int, PartialTrim]:
    """Each trim leaves `margin` idle steps at either end."""
    insights, trims = _snapshot_for(scan, episodes).statistics.insights, {}
    for episode in episodes:
        position = scan.dataset.position_of(episode)
        if trim := insights.suggested_trim(position):
            length = int(scan.results.lengths[position])
            asked = max(trim[0] - margin, 0), min(trim[1] + margin, length - 1)
            trims[episode] = PartialTrim("within", asked, length)
    return trims


def _steps_to_trim(asked: object, end: str, fps: float | None) -> int:
    match asked.get(end) if isinstance(asked, Mapping) else None:
        case [int() | float() as amount, "steps"] if 0 <= amount < 1e9 and amount == math.floor(amount):
            return int(amount)
        case [int() | float() as amount, "seconds"] if 0 <= amount < 1e9:
            if not fps:
                raise ValueError("this dataset stores no rate, so give steps rather than seconds")
            return round(amount * fps)
    raise ValueError(f"the trim at the {end} is not a whole number of steps, or a number of seconds")
