"""A review, and the edits of single fields that it is made of."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

from .spans import Span, merged, step_count, without

VERDICTS = ("keep", "drop")
OUTCOMES = ("success", "failure")
FEWEST_STEPS = 2
Part = Literal["verdict", "trim", "task", "segment", "note", "dismissed", "cut", "outcome", "tag"]


@dataclass(frozen=True, slots=True)
class Note:
    id: str
    text: str
    step: int | None = None
    author: str = ""
    """It is empty where the author is not known."""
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
    """The value is as JSON holds it. None removes the field."""
    item: str = ""
    """The id of a note or a segment, a tag, or the name of the check that is dismissed.

    For a trim, see `PartialTrim`, and for cuts, `cut_out` and `put_back`.
    """

    @property
    def field(self) -> tuple[Part, str]:
        return self.part, "" if self.part in ("trim", "cut") else self.item

    def replaces(self, review: "Review") -> object:
        """Returns the review's value that this edit would overwrite, if it is a verdict, outcome, task or trim."""
        if self.part == "trim" and self.item in ("start", "end"):
            first, last = review.trim or (0, self.value[2] - 1)
            return first if self.item == "start" else last
        is_single = self.part in ("verdict", "outcome", "task", "trim") and not self.item
        return getattr(review, self.part) if is_single else None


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
    cuts: tuple[Span, ...] = ()
    """The stretches to leave out. They are sorted, and neither overlap nor touch. They may reach outside the trim."""
    outcome: str | None = None
    """It is "success" or "failure", if someone has judged the episode."""
    tags: tuple[str, ...] = ()
    author: str = field(default="", compare=False)
    """The author and the time are those of the last change."""
    time: str = field(default="", compare=False)
    change: int = field(default=0, compare=False, repr=False)
    """The number of the last stored change, by which a page says what it has shown."""
    link: str | None = field(default=None, compare=False)
    """A link to the episode, which `read_reviews` fills in."""

    @property
    def is_blank(self) -> bool:
        lists = self.segments, self.notes, self.dismissed, self.cuts, self.tags
        return not (self.verdict or self.outcome or self.trim or self.task or any(lists))

    def is_kept(self, *, only_kept: bool = False) -> bool:
        return self.verdict == "keep" or (self.verdict is None and not only_kept)

    def kept_spans(self, length: int) -> tuple[Span, ...]:
        """Returns the steps that the trim and the cuts leave of an episode of that length."""
        return without([self.trim or (0, length - 1)], self.cuts)

    def kept_steps(self, length: int) -> int:
        return step_count(self.kept_spans(length))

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
            return replace(self, dismissed=_toggled(self.dismissed, edit))
        if part == "tag":
            return replace(self, tags=_toggled(self.tags, edit))
        if part == "trim":
            return replace(self, trim=value and _trimmed(self.trim, edit))
        if part == "cut":
            spans = [(first, last) for first, last in value]
            return replace(self, cuts=without(self.cuts, spans) if item else merged([*self.cuts, *spans]))
        return replace(self, **{str(part): value})

    def effective(self, edits: Iterable[Edit]) -> list[Edit]:
        """Returns the edits that would change something."""
        review, changing = self, []
        for edit in edits:
            if (after := review._with(edit)) != review:
                review = after
                changing.append(edit)
        return changing

    def erasing(self) -> list[Edit]:
        """Returns the edits that would leave the review blank."""
        edits = [Edit("verdict", None), Edit("outcome", None), Edit("trim", None), Edit("task", None)]
        edits += [put_back(self.cuts), *(Edit("tag", None, tag) for tag in self.tags)]
        edits += [Edit("segment", None, segment.id) for segment in self.segments]
        edits += [Edit("note", None, note.id) for note in self.notes]
        return edits + [Edit("dismissed", None, check) for check in self.dismissed]

    def summary(self) -> str:
        parts = [
            self.verdict,
            self.outcome,
            self.trim and f"trim to {self.trim[0]}–{self.trim[1]}",
            *(f"cut {first}–{last}" for first, last in self.cuts),
            *(f"tag “{tag}”" for tag in self.tags),
            self.task and f"task “{self.task}”",
            *(f"segment “{segment.label}”" for segment in self.segments),
            *(f"note “{note.text}”" for note in self.notes),
            *(f"{check} dismissed" for check in self.dismissed),
        ]
        return ", ".join(filter(None, parts))


@dataclass(frozen=True)
class PartialTrim:
    """Moves the trim's start or end to that of `asked`, or narrows it to `asked`. It adds up with others' trims."""

    kind: str
    """One of "start", "end" and "within"."""
    asked: Span
    length: int

    @classmethod
    def off_the_ends(cls, at_start: int, at_end: int, length: int) -> Self:
        """The steps are counted from the source's ends, so trimming twice removes no more than trimming once."""
        return cls("within", (at_start, length - 1 - at_end), length)

    def applied_to(self, trim: Span | None, cuts: Iterable[Span] = ()) -> Span | None:
        """Returns the resulting trim, or None if it and the cuts would leave too few steps."""
        first, last = trim or (0, self.length - 1)
        if self.kind == "start":
            first = self.asked[0]
        elif self.kind == "end":
            last = self.asked[1]
        else:
            first, last = max(first, self.asked[0]), min(last, self.asked[1])
        return (first, last) if step_count(without([(first, last)], cuts)) >= FEWEST_STEPS else None

    def edits(self, review: Review) -> list[Edit]:
        """The stored value begins with the resulting trim, which is all that release 0.2 reads."""
        result = self.applied_to(review.trim, review.cuts)
        if result is None or self == self.off_the_ends(0, 0, self.length):
            return []
        return [Edit("trim", [*result, self.length, *self.asked], self.kind)]


def _trimmed(trim: Span | None, edit: Edit) -> Span | None:
    if not edit.item:
        return edit.value[0], edit.value[1]
    first, last, length, asked_first, asked_last = edit.value
    # Too few steps may remain if an earlier trim has been undone. Then the trim is as it was when the edit was made.
    result = PartialTrim(edit.item, (asked_first, asked_last), length).applied_to(trim) or (first, last)
    return None if result == (0, length - 1) else result


def _toggled(names: tuple[str, ...], edit: Edit) -> tuple[str, ...]:
    return tuple(sorted({*names, edit.item} if edit.value else set(names) - {edit.item}))


def cut_out(spans: Iterable[Span]) -> Edit:
    """Adds these steps to whatever is cut already, so that two people's cuts add up."""
    return Edit("cut", [list(span) for span in merged(spans)])


def put_back(spans: Iterable[Span]) -> Edit:
    """Takes these steps out of the cuts, and leaves the rest of them."""
    return cut_out(spans)._replace(item="back")


def note_edit(note: Note) -> Edit:
    return Edit("note", {"text": note.text, "step": note.step, "author": note.author, "time": note.time}, note.id)


def segment_edit(segment: LabelledSegment) -> Edit:
    return Edit("segment", {"first": segment.first, "last": segment.last, "label": segment.label}, segment.id)
