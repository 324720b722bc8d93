"""What the pages are told of reviews. web/shared/review-types.js describes the same shapes."""

from typing import TypedDict


class Shown(TypedDict):
    """The dataset, and perhaps the recording, that a page shows. A change is only made to that."""

    revision: str
    listing: str
    content: str | None
    distinct: dict[str, str]
    """By episode, the digests of the recordings on screen that have been read, and of which no copy is known."""


class NoteSpec(TypedDict):
    id: str
    text: str
    step: int | None
    author: str
    time: str


class SegmentSpec(TypedDict):
    id: str
    first: int
    last: int
    label: str


class ReviewSpec(TypedDict):
    verdict: str | None
    trim: tuple[int, int] | None
    task: str | None
    segments: list[SegmentSpec]
    notes: list[NoteSpec]
    dismissed: list[str]
    author: str
    time: str
    change: int


class UnsettledSpec(TypedDict):
    recording: int
    episode: int
    summary: str
    reason: str
    isGone: bool
    candidates: list[int]


class Signing(TypedDict):
    name: str
    """Used unless the page gives another."""
    isFixed: bool
    """Whether a proxy gives it."""


class ReviewCounts(TypedDict, total=False):
    none: int
    keep: int
    drop: int
    warning: str | None
    mayChange: bool
    signing: Signing
    failure: str


class Changed(TypedDict):
    changed: int
    agreed: int
    overrides: list[str]


class Located(TypedDict):
    episodes: list[int | None]
    revision: str


class Undone(TypedDict):
    changed: int
    overriddenBy: list[str]


class ImportPreview(TypedDict):
    changed: int
    lines: list[str]
    cautions: list[str]
    stamp: str


class CutRow(TypedDict):
    id: int
    length: int
    before: tuple[int, int]
    after: tuple[int, int]


class CutPreview(TypedDict):
    episodes: int
    steps: int
    tooShort: list[int]
    tooShortCount: int
    rows: list[CutRow]


class Totals(TypedDict):
    episodes: int
    steps: int | None
    seconds: float | None


class KeepListSpec(TypedDict):
    before: Totals
    after: Totals
    edited: int
    """Kept episodes with a trim, a task or segments, which a list of numbers cannot carry."""
    warning: str | None
    unsettled: list[UnsettledSpec]
    unsettledCount: int
    shown: Shown
    commands: list[dict[str, str]]
