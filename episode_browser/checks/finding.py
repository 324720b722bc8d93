"""What a check reports."""

import math
from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("note", "warning", "error")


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

    @property
    def place(self) -> tuple[int, int | None] | None:
        return self.example if self.episode is None else (self.episode, self.step)


def told_apart(*values: float) -> list[str]:
    """With four digits, or as many more as it takes to show how they differ."""
    size, spread = max(map(abs, values)), max(values) - min(values)
    shared = math.floor(math.log10(size) - math.log10(spread)) if 0 < spread < math.inf else 0
    return [f"{value:.{min(max(shared + 4, 4), 15)}g}" for value in values]
