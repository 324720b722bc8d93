"""What a loader composes for each step out of text, pictures and tables. The player draws it, knowing no format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..readers.steps import Array


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: Array
    caption: str = ""
    grid: tuple[int, int] | None = None
    """Rows and columns of cells to rule and number over it."""


@dataclass(frozen=True)
class Swatch:
    colour: tuple[int, int, int]


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence["str | Swatch"]]


@dataclass(frozen=True)
class Line:
    """Words and pictures that run on like a sentence."""

    parts: Sequence[str | Picture]


@dataclass(frozen=True)
class Message:
    """One turn of a conversation with a model."""

    speaker: str
    parts: Sequence[str | Picture]


Block = str | Picture | Table | Line | Message


@dataclass(frozen=True)
class Panel:
    title: str
    place: Literal["above", "beside"]
    """Where the panel stands, relative to the cameras."""
    steps: Sequence[Sequence[Block]]
    covers: Sequence[str] = ()
    """The texts that the panel shows, which therefore need not be repeated beside it."""
    repeats_cameras: bool = True
    """Whether the panel may show a camera's pictures. If so, a file that omits the camera must omit the panel too."""


@dataclass(frozen=True, eq=False)
class Arrows:
    """What each step does, drawn over a camera."""

    title: str
    ends: Array
    """Shape (T, 4): where each starts and ends, as shares of the picture's width and height. NaN for none."""
