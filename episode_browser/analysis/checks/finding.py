"""What a check reports."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Literal

from . import thresholds

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("note", "warning", "error")
WHOLE_DATASET = ":dataset"
FixKind = Literal["drop", "trim-start", "trim-end", "rows-task", "listed-task"]


@dataclass(frozen=True, slots=True)
class Fix:
    """What a review can do about a finding."""

    kind: FixKind
    step: int = 0  # This is the first or the last step that a trim keeps.
    task: str = ""

    @property
    def is_trim(self) -> bool:
        return self.kind in ("trim-start", "trim-end")


@dataclass(frozen=True, slots=True)
class Mend:
    """What a line of an export's recipe can do about a finding. `key` is the recipe's own."""

    key: Literal["shift", "rate", "flip", "swap_red_blue", "leave_out"]
    field: str = ""
    value: float | str = 0  # This is the steps of a shift, the rate, or the direction of a flip.
    columns: tuple[int, ...] = ()  # Only these dimensions are shifted, counted as most episodes have them.

    @property
    def is_for_all(self) -> bool:
        """An export has one rate and one set of features, whichever episodes have the fault."""
        return self.key in ("rate", "leave_out")


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    severity: Severity
    message: str
    field: str | None = None
    step: int | None = None
    episode: int | None = None
    """It is set when the dataset is assessed, and stays None for a finding about the whole dataset."""
    example: tuple[int, int | None] | None = None
    """An episode and step that show a finding about the whole dataset."""
    last_step: int | None = None
    column: int | None = None  # This is a dimension of `field`.
    other: int | None = None  # This is another episode that the message names.
    fixes: tuple[Fix, ...] = ()  # Dropping the episode is not listed here.
    mends: tuple[Mend, ...] = ()  # They are applied together.
    is_confined: bool = False  # The episode has this fault at no other steps, so leaving these out mends it.
    strength: float = 1
    """It is relative to the check's threshold. Below 1, it only counts towards a fault of the whole dataset."""
    shared_by: int = 0  # If most episodes have the finding, this many do.
    link: str | None = dataclasses.field(default=None, compare=False)  # Only `check_dataset` sets it.

    @property
    def dismissal(self) -> str:
        """A review stores this text to dismiss it. For the whole dataset, any episode's review may store it."""
        return self.check + WHOLE_DATASET if self.episode is None else self.check

    @property
    def place(self) -> tuple[int, int | None] | None:
        return self.example if self.episode is None else (self.episode, self.step)

    def meets(self, other: "Finding") -> bool:
        """Tells whether `other` begins during this finding's steps, or just beside them."""
        if self.step is None or other.step is None:
            return False
        last = self.step if self.last_step is None else self.last_step
        return self.step - thresholds.SAME_FAULT_STEPS <= other.step <= last + thresholds.SAME_FAULT_STEPS


def format_distinctly(*values: float) -> list[str]:
    """Formats the values with four digits, or as many more as it takes to show how they differ."""
    size, spread = max(map(abs, values)), max(values) - min(values)
    shared = math.floor(math.log10(size) - math.log10(spread)) if 0 < spread < math.inf else 0
    return [f"{value:.{min(max(shared + 4, 4), 15)}g}" for value in values]
