"""Per-step numbers, and what they mean."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
WORD = re.compile(r"[^\W_]+")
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
"""Those that are worth plotting and summarising, in the order in which they are shown."""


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

    @property
    def width(self) -> int:
        return math.prod(self.values.shape[1:])

    @property
    def rows(self) -> Array:
        """The values as (T, width)."""
        return self.values.reshape(len(self.values), self.width)

    @property
    def labels(self) -> list[str]:
        """A label for each column of `rows`: its name, else its position."""
        return self.names or [",".join(map(str, index)) for index in np.ndindex(self.values.shape[1:] or (1,))]

    def non_finite(self) -> tuple[int, int, int] | None:
        """The step and column of the first value that is NaN or infinite, and how many steps have one."""
        if self.values.dtype.kind != "f" or np.isfinite(self.values).all():
            return None
        steps, columns = np.nonzero(~np.isfinite(self.rows))
        return int(steps[0]), int(columns[0]), len(np.unique(steps))

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"Signal({self.role}, {self.values.dtype}, shape={self.values.shape})"


FLAG_WORDS = {"done", "dones", "success", "failure", "terminated", "truncated", "terminal", "terminals", "timeouts"}


TELLING_WORDS = {
    Role.EMBEDDING: {"embedding", "embeddings"},
    Role.CALIBRATION: {"intrinsic", "intrinsics", "extrinsic", "extrinsics", "cam2world"},
}


def as_text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def name_words(name: str) -> list[str]:
    return WORD.findall(name.lower())


def role_by_name(name: str, dtype: str, width: int) -> Role:
    """For formats that only name their fields, by the conventions that they share."""
    words = name_words(name) or [""]
    for role, telling in TELLING_WORDS.items():
        if telling & set(words):
            return role
    if words[-1] in ("reward", "rewards") or words[0] in ("reward", "rewards"):
        return Role.REWARD
    if {"action", "actions"} & set(words):
        return Role.ACTION
    if width == 1 and (dtype == "bool" or words[-1] in FLAG_WORDS or words[0] == "is"):
        return Role.FLAG
    if {"state", "states", "qpos", "proprio"} & set(words):
        return Role.STATE
    return Role.OTHER


def non_finite_warning(name: str, signal: Signal) -> str | None:
    if (found := signal.non_finite()) is None:
        return None
    step, column, count = found
    dimension = f" ({'' if signal.names else 'dimension '}{signal.labels[column]})" if signal.width > 1 else ""
    where = f"step {step}{dimension}"
    extent = f"at {where}" if count == 1 else f"in {count:,} steps, first at {where}"
    return f"{name} is NaN, infinite or missing {extent}. Plots show a gap there, and statistics leave it out."
