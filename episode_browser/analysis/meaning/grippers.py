"""Finds an episode's grippers among its actions and states."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...loaders.model import Role, Signal, naming
from ...loaders.readers import Array
from .pairing import has_real_names

WIDEST_SEARCHED = 512
UNNAMED_GRIPPERS = {4: [3], 5: [4], 6: [5], 7: [6], 8: [7], 12: [5, 11], 14: [6, 13], 16: [7, 15]}
"""For each width of an action, these columns are the last of an arm."""
AT_AN_END, SHARE_AT_THE_ENDS = 0.1, 0.75


@dataclass(frozen=True)
class Gripper:
    name: str
    field: str
    columns: list[int]
    is_inferred: bool = False  # Only its place and its values, and no name, say that it is a gripper.


def gripper_columns(name: str, signal: Signal) -> list[int]:
    """Returns the columns that are named as a gripper's or as fingers."""
    return [column for columns in _columns_by_side(name, signal).values() for column in columns]


def _columns_by_side(name: str, signal: Signal) -> dict[str, list[int]]:
    if signal.width > WIDEST_SEARCHED:
        return {}
    return _named_columns(name, signal.width, tuple(signal.names or ()), tuple(signal.groups.items()))


@lru_cache(256)
def _named_columns(
    name: str, width: int, labels: tuple[str, ...], groups: tuple[tuple[str, range], ...]
) -> dict[str, list[int]]:
    parts = [(label, range(column, column + 1)) for column, label in enumerate(labels)]
    sides: dict[str, set[int]] = defaultdict(set)
    for label, columns in [(name, range(width))] if naming.is_gripper(name) and not labels else [*parts, *groups]:
        if naming.is_gripper(label) or naming.is_gripper(name):
            sides[naming.side_of(label) or naming.side_of(name)].update(columns)
    return {side: sorted(columns) for side, columns in sides.items()}


def find_grippers(signals: Mapping[str, Signal]) -> list[Gripper]:
    """Returns one for each side. The command is clearer than the reading, unless it only says when to open or close."""
    found: dict[str, Gripper] = {}
    for role in Role.ACTION, Role.STATE, Role.FLAG:
        sides = defaultdict(list)
        for name, signal in signals.items():
            if signal.role is role:
                for side, columns in _columns_by_side(name, signal).items():
                    sides[side].append(Gripper(_gripper_name(name, signal, side, columns), name, columns))
        for side, candidates in sides.items():
            gripper = min(candidates, key=lambda each: len(each.columns))
            values = signals[gripper.field].rows[:, gripper.columns[0]]
            if not (role is Role.ACTION and _is_pulsed(values, len(candidates))):
                found.setdefault(side, gripper)
    return list(found.values()) or _unnamed(signals)


def _gripper_name(name: str, signal: Signal, side: str, columns: list[int]) -> str:
    if len(columns) == signal.width:
        return name
    return f"{name}[{signal.labels[columns[0]] if len(columns) == 1 else f'{side} fingers'.strip()}]"


def _is_pulsed(values: Array, commands: int) -> bool:
    if values.dtype.kind == "b":
        return commands > 1
    return bool(values.min() < 0 < values.max() and 2 * np.count_nonzero(values) < len(values))


def _unnamed(signals: Mapping[str, Signal]) -> list[Gripper]:
    actions = [(name, signal) for name, signal in signals.items() if signal.role is Role.ACTION]
    if len(actions) != 1 or has_real_names(actions[0][1]):
        return []
    name, signal = actions[0]
    columns = [column for column in UNNAMED_GRIPPERS.get(signal.width, []) if _is_a_switch(signal.rows[:, column])]
    if columns and _is_a_switch(signal.rows[:, 0]):  # Then they are all switches, such as a game's buttons.
        return []
    return [Gripper(_gripper_name(name, signal, "", [column]), name, [column], is_inferred=True) for column in columns]


def _is_a_switch(stored: Array) -> bool:
    values = stored.astype(np.float64)
    from_ends = np.minimum(values - values.min(), values.max() - values)
    return bool((from_ends <= AT_AN_END * np.ptp(values)).mean() >= SHARE_AT_THE_ENDS)
