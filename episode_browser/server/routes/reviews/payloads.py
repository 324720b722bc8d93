"""What the pages are told of reviews. web/shared/review-types.js describes the same shapes."""

from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

from ....analysis.pictures.cells import Box
from ....curation.reviews import Span


class Shown(TypedDict):
    """The dataset, and perhaps the recording, that a page shows. A change is only made to that."""

    revision: str
    listing: str
    content: str | None
    distinct: dict[str, str]
    """By episode, the digests of the recordings on screen that have been read, and of which no copy is known."""


class ReviewSpec(TypedDict):
    verdict: str | None
    trim: tuple[int, int] | None
    task: str | None
    segments: list[dict[str, Any]]
    notes: list[dict[str, Any]]
    """Each has the fields of a `Note`, as each segment has those of a `LabelledSegment`."""
    dismissed: list[str]
    cuts: list[tuple[int, int]]
    outcome: str | None
    tags: list[str]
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
    """This name is used unless the page gives another."""
    isFixed: bool
    """Whether a proxy gives the name."""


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
    tooShort: NotRequired[list[int]]
    """The episodes that were left alone, since too few of their steps would remain."""
    stale: NotRequired[list[int]]
    """The episodes that were left alone, since someone has reviewed them after their suggestions were made."""


class Located(TypedDict):
    episodes: list[int | None]
    revision: str


class Undone(TypedDict):
    changed: int
    overriddenBy: list[str]


class Effect(TypedDict):
    """What a change would do to one episode's steps."""

    id: int
    length: int
    kept: tuple[Span, ...]
    """It is empty if the episode would be dropped."""
    removed: tuple[Span, ...]


class TrimPreview(TypedDict):
    episodes: int
    steps: int
    tooShort: list[int]
    tooShortCount: int
    rows: list[Effect]


class ChangeRow(Effect):
    """A change that is offered for one episode, with the reason for it."""

    message: str
    step: int | None
    camera: str | None
    grasps: list[tuple[int, int]]
    cautions: list[str]
    """Among several episodes, one that has any is left alone unless the user chooses it."""


class FixRow(ChangeRow):
    task: str | None
    """The task that it would be given."""
    isPossible: bool


class FixPreview(TypedDict):
    rows: list[FixRow]
    count: int
    """The number of rows in all answers together."""
    stamp: str
    edition: str
    hasCameras: bool


class SuggestionRow(ChangeRow):
    kind: str
    title: str
    """It names the kind."""
    box: Box | None
    usual: tuple[int, int] | None
    """An episode and its step to show beside it."""
    task: str | None
    """It is None if all episodes have the same."""
    recording: str | None
    """It identifies the episode whatever its number becomes, if it has been read."""


class SuggestionRows(TypedDict):
    rows: list[SuggestionRow]
    remarks: list[str]
    lacksPictures: bool
    edition: str


class SuggestionStatus(TypedDict, total=False):
    state: str
    """It is "waiting" for the scan, "running", "failed" or "done", or "gone" if a new list must be asked for."""
    list: str
    done: int
    total: int
    failure: str | None
    accepted: Sequence[int]
    stale: Sequence[int]
    """Both hold indexes of rows."""
    isOutdated: bool
    """Whether more has been scanned since, or the user's columns have changed."""


class Totals(TypedDict):
    episodes: int
    steps: int | None
    seconds: float | None


class KeepListSpec(TypedDict):
    before: Totals
    after: Totals
    edited: int
    """The number of kept episodes with a trim, cuts, a task or segments, which a keep list cannot carry."""
    warning: str | None
    unsettled: list[UnsettledSpec]
    unsettledCount: int
    shown: Shown
    commands: list[dict[str, str]]
