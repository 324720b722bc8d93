"""The steps of several episodes, read at once."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..readers.steps import Array
from .signals import Signal


@dataclass(frozen=True, eq=False)
class StepBlock:
    """Each signal has the steps of the first episode, then those of the second, and so on."""

    positions: Array
    lengths: Array
    signals: Mapping[str, Signal]
