"""A review, and the edits of single fields that it is made of."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

VERDICTS = ("keep", "drop")
Span = tuple[int, int]
"""The first and the last step, both included."""
Part = Literal["verdict", "trim", "task", "segment", "note", "dismissed"]


@dataclass(frozen=True, slots=True)
class Note:
    id: str
    text: str
    step: int | None = None
    author: str = ""
    """Empty where it is not known."""
    time: str = ""


@dataclass(frozen=True, slots=True)
class LabelledSegment:
    id: str
    first: int
    last: int
    label: str


class Edit(NamedTuple):
    """Sets one field and leaves all others, so that two people's edits add up."""

    part: Part
    value: Any
    """As JSON holds it. None removes the field."""
    item: str = ""
    """The id of a note or a segment, or the name of the check that is dismissed."""


@dataclass(frozen=True, slots=True)
class Review:
    """What people have decided about one episode. Its steps are the source's."""

    episode: int
    verdict: str | None = None
    trim: Span | None = None
    task: str | None = None
    segments: tuple[LabelledSegment, ...] = ()
    notes: tuple[Note, ...] = ()
    dismissed: tuple[str, ...] = ()
    """The checks whose findings were looked at and found harmless."""
    author: str = field(default="", compare=False)
    """Of the last change, as is `time`."""
    time: str = field(default="", compare=False)
    link: str | None = field(default=None, compare=False)
    """Set for programs."""

    @property
    def is_blank(self) -> bool:
        return not (self.verdict or self.trim or self.task or self.segments or self.notes or self.dismissed)

    def is_kept(self, *, only_kept: bool = False) -> bool:
        return self.verdict == "keep" or (self.verdict is None and not only_kept)

    def edited(self, edits: Iterable[Edit]) -> "Review":
        review = self
        for edit in edits:
            review = review._with(edit)
        return review

    def _with(self, edit: Edit) -> "Review":
        part, value, item = edit
        if part == "note":
            notes = {note.id: note for note in self.notes} | {item: value and Note(item, **value)}
            return replace(self, notes=tuple(filter(None, notes.values())))
        if part == "segment":
            segments = {each.id: each for each in self.segments} | {item: value and LabelledSegment(item, **value)}
            ordered = sorted(filter(None, segments.values()), key=lambda each: (each.first, each.last, each.id))
            return replace(self, segments=tuple(ordered))
        if part == "dismissed":
            return replace(self, dismissed=tuple(sorted(set(self.dismissed) - {item} | ({item} if value else set()))))
        if part == "trim":
            return replace(self, trim=value and (value[0], value[1]))
        return replace(self, verdict=value) if part == "verdict" else replace(self, task=value)

    def effective(self, edits: Iterable[Edit]) -> list[Edit]:
        """Those that would change something."""
        review, changing = self, []
        for edit in edits:
            if (after := review._with(edit)) != review:
                review = after
                changing.append(edit)
        return changing

    def erasing(self) -> list[Edit]:
        """The edits that would leave it blank."""
        edits = [Edit("verdict", None), Edit("trim", None), Edit("task", None)]
        edits += [Edit("segment", None, segment.id) for segment in self.segments]
        edits += [Edit("note", None, note.id) for note in self.notes]
        return edits + [Edit("dismissed", None, check) for check in self.dismissed]

    def summary(self) -> str:
        parts = [
            self.verdict,
            self.trim and f"trim to {self.trim[0]}–{self.trim[1]}",
            self.task and f"task “{self.task}”",
            *(f"segment “{segment.label}”" for segment in self.segments),
            *(f"note “{note.text}”" for note in self.notes),
            *(f"{check} dismissed" for check in self.dismissed),
        ]
        return ", ".join(filter(None, parts))


def note_edit(note: Note) -> Edit:
    return Edit("note", {"text": note.text, "step": note.step, "author": note.author, "time": note.time}, note.id)


def segment_edit(segment: LabelledSegment) -> Edit:
    return Edit("segment", {"first": segment.first, "last": segment.last, "label": segment.label}, segment.id)
