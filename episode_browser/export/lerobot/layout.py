"""Which features an export has, and how each is made of one source's fields."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ...formatting import shape_text
from ...loaders.model import Signal
from .vectors import VECTORS
from .videos import Codec

INDEX_COLUMNS = {
    "timestamp": "float32",
    "frame_index": "int64",
    "episode_index": "int64",
    "index": "int64",
    "task_index": "int64",
}
"""The export numbers these columns itself."""
LANGUAGE, SUBTASK_INDEX = "language_persistent", "subtask_index"
RESERVED = {*INDEX_COLUMNS, LANGUAGE, SUBTASK_INDEX, "language_events", "task"}
CAMERA_PREFIX = "observation.images."
MAX_AXES = 5

Kind = Literal["numbers", "text", "task number", "video", "image"]


@dataclass(frozen=True)
class Dimension:
    """A column of a source's field, as it goes into a feature. A camera or a text has one, for its shift."""

    column: int = 0
    """It is counted as most episodes have it."""
    name: str | None = None
    """If set, each episode's column is found by this name."""
    shift: int = 0
    is_summed: bool = False


@dataclass(frozen=True)
class Part:
    """Some dimensions of one field, in the export's order."""

    field: str
    dimensions: tuple[Dimension, ...] = (Dimension(),)
    is_whole: bool = True
    """Whether it has all of the field's dimensions, in their usual order."""
    groups: tuple[tuple[str, range], ...] = ()
    """These are the source's named runs of dimensions, counted within this part."""

    @property
    def width(self) -> int:
        return len(self.dimensions)

    def columns_in(self, signal: Signal) -> list[int]:
        by_name = {name: column for column, name in enumerate(signal.names or ())}
        return [each.column if each.name is None else by_name[each.name] for each in self.dimensions]


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Kind
    parts: tuple[Part, ...]
    dtype: str = ""
    shape: tuple[int, ...] = (1,)
    names: tuple[str, ...] | None = None
    depth: dict[str, Any] | None = None
    """Only a depth camera has this. It holds the scale that the source declares."""
    is_renamed: bool = False
    """Whether `names` are the recipe's own, and not the source's."""
    fit: str | None = None
    """It says how a picture of another size is brought to `shape`. With None, there must be no such picture."""
    flip: str | None = None
    swaps_red_blue: bool = False

    @property
    def fields(self) -> tuple[str, ...]:
        return tuple(part.field for part in self.parts)

    @property
    def field(self) -> str:
        """Only numbers can come from more than this one field."""
        return self.parts[0].field

    @property
    def dimensions(self) -> list[Dimension]:
        return [dimension for part in self.parts for dimension in part.dimensions]

    @property
    def origins(self) -> list[tuple[str, int]]:
        """Returns the source's field and column for each dimension."""
        return [(part.field, each.column) for part in self.parts for each in part.dimensions]

    @property
    def labels(self) -> tuple[str, ...]:
        """Returns each dimension's name, or else its number. Only numbers have any."""
        return self.names or tuple(map(str, range(len(self.dimensions) if self.kind == "numbers" else 0)))

    @property
    def shift(self) -> int:
        """Returns that of a camera or a text."""
        return self.parts[0].dimensions[0].shift

    @property
    def size(self) -> tuple[int, int]:
        """Returns a camera's width and height."""
        return self.shape[1], self.shape[0]

    @property
    def channels(self) -> int:
        return self.shape[2]

    @property
    def is_camera(self) -> bool:
        return self.kind in ("video", "image")

    @property
    def is_vector(self) -> bool:
        """Returns whether it is the action or the state."""
        return self.name in VECTORS.values()

    def describe(self) -> str:
        if self.kind in ("text", "task number"):
            return self.kind
        return f"{self.dtype or self.kind} {shape_text(self.shape)}"

    def with_dimensions(self, dimensions: list[Dimension]) -> "Feature":
        """Returns it with each of its dimensions replaced."""
        parts, start = [], 0
        for part in self.parts:
            parts.append(replace(part, dimensions=tuple(dimensions[start : start + part.width])))
            start += part.width
        return replace(self, parts=tuple(parts))


@dataclass
class Layout:
    """The layouts of an export's sources differ only in where their features come from."""

    fps: float
    features: list[Feature] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """It gives the reason for each field, by the field's name in the source."""
    codecs: dict[str, Codec] = field(default_factory=dict)
    """Each video feature has one codec for all episodes."""
    by_episode: dict[int, list[Feature]] = field(default_factory=dict)
    """These episodes have shifts, flips or swaps of their own."""

    def of_episode(self, episode: int) -> "Layout":
        return replace(self, features=self.by_episode.get(episode, self.features))

    @property
    def cameras(self) -> list[Feature]:
        return [feature for feature in self.features if feature.is_camera]

    @property
    def used_fields(self) -> set[str]:
        return {name for feature in self.features for name in feature.fields}

    def of_kind(self, kind: Kind) -> list[Feature]:
        return [feature for feature in self.features if feature.kind == kind]

    def feature(self, name: str) -> Feature | None:
        return next((feature for feature in self.features if feature.name == name), None)


def safe_name(name: str) -> str:
    """Returns a name that is safe for a column, a key of the statistics and a folder."""
    return re.sub(r"[^\w.-]+", "_", name.replace("/", ".")).strip(".")[:100] or "field"


def dimension_name(field_name: str, label: str | None) -> str:
    """Names a dimension of a vector that joins several fields. `label` is None for an unnamed scalar."""
    short = re.sub(r"^(actions?|observations?|obs)[./]", "", field_name)
    return short if label is None else f"{short}.{label}"


def group_by_reason(reasons: Mapping[str, str]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        names.setdefault(reason, []).append(name)
    return names
