"""What a check reports."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("note", "warning", "error")
WHOLE_DATASET = ":dataset"
FixKind = Literal["drop", "trim-start", "trim-end", "rows-task", "listed-task"]


@dataclass(frozen=True, slots=True)
class Fix:
    """What a review can do about a finding."""

    kind: FixKind
    step: int = 0
    """The first or the last that a trim keeps."""
    task: str = ""


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    severity: Severity
    message: str
    field: str | None = None
    step: int | None = None
    episode: int | None = None
    """Set when the dataset is assessed. It stays None for what holds for the whole dataset."""
    example: tuple[int, int | None] | None = None
    """An episode and step that show what holds for the whole dataset."""
    last_step: int | None = None
    """Where it holds for a stretch."""
    column: int | None = None
    """The dimension of `field` that it is about."""
    other: int | None = None
    """Another episode that it names."""
    fixes: tuple[Fix, ...] = ()
    """Besides dropping the episode."""
    strength: float = 1
    """Relative to the check's threshold. Below 1, it only counts towards a fault of the whole dataset."""
    shared_by: int = 0
    """The episodes whose findings this one stands for."""
    link: str | None = dataclasses.field(default=None, compare=False)
    """Set for programs."""

    @property
    def dismissal(self) -> str:
        """What a review stores to dismiss it. For the whole dataset, any episode's review may hold that."""
        return self.check + WHOLE_DATASET * (self.episode is None)

    @property
    def place(self) -> tuple[int, int | None] | None:
        return self.example if self.episode is None else (self.episode, self.step)


def format_distinctly(*values: float) -> list[str]:
    """With four digits, or as many more as it takes to show how they differ."""
    size, spread = max(map(abs, values)), max(values) - min(values)
    shared = math.floor(math.log10(size) - math.log10(spread)) if 0 < spread < math.inf else 0
    return [f"{value:.{min(max(shared + 4, 4), 15)}g}" for value in values]
