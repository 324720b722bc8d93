"""Which part of a dataset to open."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..errors import UnknownChoiceError
from ..model.layout import Layout


@dataclass(frozen=True)
class Choice:
    subset: str | None = None
    split: str | None = None
    inside: str = ""
    """This file or folder within the dataset was asked for, and may imply a subset and split."""
    version: str | None = None
    layout: Layout = field(default_factory=Layout)


def choose(location: str, option: str, asked: str | None, choices: Sequence[str], *preferred: str | None) -> str | None:
    """Returns what was asked for, else the first preferred choice that exists, else the first choice."""
    if asked is not None and asked not in choices:
        raise UnknownChoiceError(location, option, asked, choices)
    return next((name for name in (asked, *preferred, *choices) if name in choices), None)
