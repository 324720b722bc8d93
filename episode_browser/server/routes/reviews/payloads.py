"""What the pages are told of reviews. web/shared/review-types.js describes the same shapes."""

from typing import Any, NotRequired, TypedDict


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


class Located(TypedDict):
    episodes: list[int | None]
    revision: str


class Undone(TypedDict):
    changed: int
    overriddenBy: list[str]


class TrimRow(TypedDict):
    id: int
    length: int
    before: tuple[int, int]
    after: tuple[int, int]


class TrimPreview(TypedDict):
    episodes: int
    steps: int
    tooShort: list[int]
    tooShortCount: int
    rows: list[TrimRow]


class FixRow(TypedDict):
    id: int
    length: int
    before: tuple[int, int]
    after: tuple[int, int] | None
    """It is None if the episode would be dropped."""
    task: str | None
    """The task that it would be given."""
    message: str
    step: int | None
    camera: str | None
    """The message, the step and the camera are the finding's."""
    grasps: list[tuple[int, int]]
    cautions: list[str]
    """Among several episodes, one that has any is left alone unless the user chooses it."""
    isPossible: bool


class FixPreview(TypedDict):
    rows: list[FixRow]
    count: int
    """The number of rows in all answers together."""
    stamp: str
    edition: str
    hasCameras: bool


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
