"""What one side of the evidence reports, and how two sides are compared."""

from collections.abc import Iterable
from typing import NamedTuple

from ... import thresholds


class Break(NamedTuple):
    step: int  # This is the first step after it.
    field: str
    words: str  # They begin a sentence that ends with the step.


def is_near_any(step: int, steps: Iterable[int]) -> bool:
    """Tells whether one of the steps is near enough to be the same fault."""
    return any(abs(step - each) <= thresholds.SAME_FAULT_STEPS for each in steps)


def is_much_less(distance: float, than: float) -> bool:
    return bool(distance < than / 2)
