"""A file of scores, as a plan holds it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...loaders.readers import Array
from .choices import Piece
from .weighting import ACT_CHUNK, KAPPA, Scale, progress_column

SCORE = "score"
"""In a file that is no copy, this column holds the values as they were given."""
WRITER = {"written_by": "episode-browser"}


@dataclass(frozen=True)
class Values:
    about: str
    read: Callable[[Piece], Array]
    """It returns a value for each step of the source's episode, or a single one for all. NaN is no value."""
    greater_is_better: bool = True
    is_the_users: bool = False
    descriptor: Mapping[str, Any] = field(default_factory=dict)
    """A column of a source's own file has this."""


Offer = Values | dict[str, Values]
"""A source's own file is offered whole, as its columns."""


@dataclass
class Score:
    """One file. It is a copy of a source's, or else it has the column `score` and the progress that is made of it."""

    name: str
    columns: dict[str, dict[int, Values]]
    """Each has its values for each source that has any."""
    is_copy: bool
    greater_is_better: bool = True
    scale: Scale = field(default_factory=Scale)

    def first(self, column: str) -> Values:
        return next(iter(self.columns[column].values()))

    @property
    def signal(self) -> str | None:
        """Returns the column by which ACT is weighted. A copy may have none that LeRobot would take for progress."""
        if not self.is_copy:
            return progress_column(ACT_CHUNK)
        rising = (name for name in self.columns if self.first(name).descriptor.get("greater_is_better") is True)
        return next((name for name in rising if "progress" in name.casefold()), None)

    @property
    def kappa(self) -> float | None:
        return None if self.is_copy else KAPPA
