"""What the player is told of an episode. web/player/types.js describes the same shapes."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

from ..unused import UnusedSpec

Declared = dict[str, dict[str, list[float | None]]]

MetadataRow = tuple[str, list[object]]


class CameraError(TypedDict):
    cause: str
    message: str


class BrokenCameraSpec(TypedDict):
    name: str
    error: CameraError


class DepthScale(TypedDict):
    low: float
    high: float
    unit: str | None
    colours: list[str]


class Arrows(TypedDict):
    title: str
    ends: list[list[float | None]]


class CameraSpec(TypedDict):
    name: str
    width: int
    height: int
    warnings: list[str]
    isColour: bool
    pixelated: bool
    variants: list[str]
    scale: NotRequired[DepthScale]
    arrows: NotRequired[Arrows]
    video: NotRequired[dict[str, object]]


class SignalSpec(TypedDict):
    name: str
    role: str
    width: int
    type: str
    precision: int
    isWide: bool
    isSigned: bool
    categories: list[str] | None
    bounds: list[list[float | None]] | None
    plottable: bool
    shown: bool
    firstStep: int
    samples: int | None
    isSparse: bool
    isOwn: bool
    """Whether it comes from the user's file of columns."""
    hasNames: bool


class TaskRun(TypedDict):
    step: int
    text: str | None


class Grasp(TypedDict):
    step: int
    side: str


class MarkSpec(TypedDict):
    step: int
    label: str
    fault: bool


class FieldSpec(TypedDict):
    name: str
    places: tuple[str, ...]


class SchemaRow(TypedDict):
    name: str
    kind: str
    stored: str
    declared: str
    about: str


class Metadata(TypedDict):
    episode: list[MetadataRow]
    dataset: list[MetadataRow]
    pictures: list[str]


class DeclaredByScope(TypedDict):
    episode: Declared
    dataset: Declared


class UnusedByScope(TypedDict):
    episode: list[UnusedSpec]
    dataset: list[UnusedSpec]


class Warnings(TypedDict):
    episode: list[str]
    dataset: list[str]
    announced: list[str]


class SourceSegment(TypedDict):
    first: int
    last: int
    label: str


class MeaningsSpec(TypedDict):
    version: str
    episodes: int
    isFromOne: bool
    """It is set while they rest on a single one of several episodes, as they do before a scan."""
    rows: list[dict[str, Any]]
    warnings: list[str]


class Manifest(TypedDict):
    address: dict[str, str]
    filter: dict[str, str]
    fileStem: str
    id: int
    position: int
    count: int
    neighbours: list[int]
    length: int
    fps: float | None
    hasTimes: bool
    error: str | None
    tasks: list[TaskRun]
    cameras: list[CameraSpec | BrokenCameraSpec]
    signals: list[SignalSpec]
    groups: list[dict[str, Any]]
    meanings: MeaningsSpec
    fields: list[FieldSpec]
    descriptions: dict[str, str]
    unit: str
    notes: list[str]
    parts: list[tuple[str, str]]
    unused: UnusedByScope
    isRemote: bool
    isShared: bool
    success: bool | None
    scanFor: str | None
    marks: list[MarkSpec]
    segments: list[SourceSegment]
    declared: DeclaredByScope
    metadata: Metadata
    schema: list[SchemaRow]
    warnings: Warnings
    isBeingRead: bool
    policies: list[str]
    """These name the policies whose predictions are attached. The episode may have none of theirs."""
    layout: NotRequired[dict[str, Any]]
    name: NotRequired[str]
    space: NotRequired[dict[str, bool]]
    shown: NotRequired[Mapping[str, object]]
    urls: NotRequired[dict[str, str]]
