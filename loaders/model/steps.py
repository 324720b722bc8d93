"""The steps of several episodes, read at once."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..readers.steps import Array
from .signals import Signal


@dataclass(frozen=True, eq=False)
class StepBlock:
    """Each signal has the steps of the first episode, then those of the second, and so on."""

    positions: Array
    lengths: Array
    signals: Mapping[str, Signal]

    @property
    def starts(self) -> Array:
        return np.asarray(self.lengths.cumsum() - self.lengths)
