"""Per-step numbers, and what they mean."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from ..errors import counted
from ..readers.steps import Array

MAX_SIGNAL_VALUES = 4096  # a step's worth; more is a point cloud or a flow field, not something to plot


class Role(StrEnum):
    ACTION = "action"
    STATE = "state"
    REWARD = "reward"
    FLAG = "flag"
    TIME = "time"
    COUNTER = "counter"
    EMBEDDING = "embedding"
    CALIBRATION = "calibration"
    ENCODED_TEXT = "encoded text"
    OTHER = "other"


MOTION_ROLES = (Role.ACTION, Role.STATE)
MEASURED_ROLES = (*MOTION_ROLES, Role.REWARD, Role.FLAG, Role.OTHER)
"""The roles that are worth plotting and summarising, in the order in which they are shown."""


@dataclass(frozen=True)
class NonFinite:
    """Where a signal is NaN or infinite."""

    step: int
    column: int
    """`step` and `column` locate the first such value."""
    steps_in_column: int
    other_columns: int
    steps_in_all: int

    def sentence(self, dimension: str) -> str:
        """`dimension` is what to call the first column."""
        count = self.steps_in_column
        extent = f"at step {self.step}" if count == 1 else f"in {count:,} steps, first at step {self.step}"
        text = f"{dimension} is NaN, infinite or missing {extent}."
        if not self.other_columns:
            return text
        others = "is 1 more dimension" if self.other_columns == 1 else f"are {self.other_columns:,} more dimensions"
        return f"{text} So {others}, in {counted(self.steps_in_all, 'step')} altogether."


@dataclass(frozen=True, eq=False, repr=False)
class Signal:
    values: Array
    """Shape (T, ...), in the stored type; steps with no stored value are NaN."""
    role: Role = Role.OTHER
    names: list[str] | None = None
    """The dataset's own name for each dimension, if it has them."""
    categories: list[str] | None = None
    """For discrete values: the name of value i."""
    groups: Mapping[str, range] = field(default_factory=dict)
    """Named runs of dimensions, such as a humanoid's left arm."""

    bounds: tuple[Array, Array] | None = None
    """The least and greatest value that the dataset allows in each dimension."""
    first_step: int = 0
    """Before this step, the channel had not sent every dimension. Those values are NaN, which is not a fault."""
    seconds: float = 1.0
    """For a clock, this is the number of seconds in one unit."""
    quaternion_order: Literal["xyzw", "wxyz"] | None = None
    """The order of any quaternion among the dimensions, if the format allows only one."""

    @property
    def width(self) -> int:
        return math.prod(self.values.shape[1:])

    @property
    def rows(self) -> Array:
        """Returns the values as (T, width)."""
        return self.values if self.values.ndim == 2 else self.values.reshape(len(self.values), self.width)

    @property
    def labels(self) -> list[str]:
        """Returns a label for each column of `rows`: its name, else its position."""
        return self.names or [",".join(map(str, index)) for index in np.ndindex(self.values.shape[1:] or (1,))]

    def non_finite(self) -> "NonFinite | None":
        if self.values.dtype.kind != "f" or np.isfinite(self.values[self.first_step :]).all():
            return None
        is_bad = ~np.isfinite(self.rows)
        is_bad[: self.first_step] = False
        bad_steps = is_bad.any(axis=1)
        step = int(bad_steps.argmax())
        column = int(is_bad[step].argmax())
        counts = is_bad.sum(axis=0)
        return NonFinite(step, column, int(counts[column]), int(np.count_nonzero(counts)) - 1, int(bad_steps.sum()))

    def without_late_start(self) -> "Signal":
        """Fills the steps before the first value with that value, for measurements that need one at every step."""
        if not 0 < self.first_step < len(self):
            return self
        values, head = self.values.copy(), self.values[: self.first_step]
        values[: self.first_step] = np.where(np.isnan(head), self.values[self.first_step], head)
        return replace(self, values=values, first_step=0)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"Signal({self.role}, {self.values.dtype}, shape={self.values.shape})"


@lru_cache(64)
def type_name(dtype: np.dtype[Any]) -> str:
    """NumPy works the name out anew each time, which a scan would notice."""
    return dtype.name


def non_finite_warning(name: str, signal: Signal) -> str | None:
    if (found := signal.non_finite()) is None:
        return None
    label = f" ({'' if signal.names else 'dimension '}{signal.labels[found.column]})" if signal.width > 1 else ""
    where = f"step {found.step}{label}"
    extent = f"at {where}" if found.steps_in_all == 1 else f"in {found.steps_in_all:,} steps, first at {where}"
    return f"{name} is NaN, infinite or missing {extent}. Plots show a gap there, and statistics leave it out."
