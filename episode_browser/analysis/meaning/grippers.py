"""Finds the dimensions that open and close a gripper or a hand."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ...loaders.model import Signal, naming
from ...loaders.readers import Array
from .kinds import behaviour_of, full_names, measured_basis
from .meanings import Dimension, Gripper, Meaning
from .movement import dimension_name
from .sample import Sample

FEWEST_FINGERS = 3  # A gripper may have a dimension for each of its two jaws.
ARMS_BY_WIDTH = {4: 1, 5: 1, 6: 1, 7: 1, 8: 1, 12: 2, 14: 2, 16: 2}
"""A vector of this width, without its padding, may hold so many arms."""
END_STOP = 0.025  # One end of a gripper's range is the same in most episodes, within this share of the range.
AT_AN_END, SHARE_AT_THE_ENDS = (
    0.1,
    0.6,
)  # It lies this near an end for this share of the time, and for longer than its arm.
WITH_THE_ARM = 0.4  # The speed of a joint, unlike a gripper's, correlates this much with that of the rest.
BRIEFER = 0.5  # Or it does its moving in this share of the time that its arm takes.


def named_grippers(name: str, signal: Signal, sample: Sample) -> dict[int, Meaning]:
    names = full_names(name, signal)
    groups = {column: group for group, columns in signal.groups.items() for column in columns}
    # The parts are asked one by one, since a field called `ee_pose` may well end in a gripper.
    parts = [(name, groups.get(column, ""), label) for column, label in enumerate(signal.names or [""] * signal.width)]
    columns = [
        column
        for column, own in enumerate(parts)
        if (any(map(naming.is_gripper, own[1:])) or naming.is_gripper(names[column]))
        and naming.rate_kind(names[column]) in (None, "change per step")
    ]
    found: dict[int, Meaning] = {}
    for own in by_side(name, signal, columns).values():
        is_hand = len(own) >= FEWEST_FINGERS and any(naming.is_finger(names[column]) for column in own)
        meaning = Meaning("finger" if is_hand else "gripper", "declared", "Its name says so.", is_gripper=True)
        used = sample.used_among(name, own)
        behaviours = [behaviour_of((name, column), sample) for column in used]
        if naming.rate_kind(names[own[0]]):
            meaning = replace(meaning, kind="change per step")
        elif behaviours.count("change per step") > behaviours.count("position"):
            reason = f"Its name says that it is a {meaning.kind}, but its values swing about zero, as changes do."
            meaning = replace(meaning, kind="change per step", basis=measured_basis(sample), reason=reason)
        found |= dict.fromkeys(own, meaning)
    return found


def unnamed_grippers(name: str, signal: Signal, sample: Sample) -> dict[int, Meaning]:
    """Takes the last dimension of an arm for a gripper if it behaves like one."""
    is_rotation = naming.is_pose(name, "") and signal.width <= 4
    if not sample.rows(name) or is_rotation or naming.rate_kind(name) in ("velocity", "force"):
        return {}
    reason = "It is the last dimension of an arm, and moves only now and then, to and from one end stop."
    meaning = Meaning("gripper", "guessed", reason, is_gripper=True)
    return {
        arm[-1]: meaning for arm in _arms(signal, sample.always_zero(name)) if _ends_in_a_gripper(name, arm, sample)
    }


def _arms(signal: Signal, padding: tuple[int, ...]) -> list[range]:
    if signal.groups or (signal.names and not all(re.search(r"\d\D*$", label) for label in signal.names)):
        return []  # Its makers have named the parts, and none as a gripper.
    stems = [re.sub(r"\d+(\D*)$", r"\1", label) for label in signal.names or ()]
    runs = [list(run) for _, run in groupby(range(len(stems)), stems.__getitem__)]
    if len(runs) > 1:
        joints = [run for run in runs if not (naming.is_pose("", stems[run[0]]) or naming.rate_kind(stems[run[0]]))]
        return [range(run[0], run[-1] + 1) for run in joints if ARMS_BY_WIDTH.get(len(run)) == 1]
    unpadded = max(set(range(signal.width)) - set(padding), default=0) + 1
    width = signal.width if signal.width in ARMS_BY_WIDTH and 2 * unpadded > signal.width else unpadded
    count = ARMS_BY_WIDTH.get(width, 0)
    return [range(arm * width // count, (arm + 1) * width // count) for arm in range(count)]


def _ends_in_a_gripper(name: str, arm: range, sample: Sample) -> bool:
    *joints, last = (_habits((name, column), sample) for column in arm)
    if last is None or last.end_spread > END_STOP or behaviour_of((name, arm[-1]), sample) == "change per step":
        return False
    # Keys that steer an arm also switch, but about zero, where a game's buttons are all like a gripper.
    is_steered = behaviour_of((name, arm[0]), sample) == "change per step"
    if _moves_with_arm(sample.rows(name), arm, is_steered=is_steered):
        return False
    others = [] if is_steered else [each for each in joints if each]
    at_ends = np.median([each.at_ends for each in others] or [0])
    is_briefer = last.moving <= BRIEFER * np.median([each.moving for each in others] or [0])
    return bool(last.at_ends >= max(SHARE_AT_THE_ENDS, at_ends + AT_AN_END) or is_briefer)


def _moves_with_arm(episodes: list[Array], arm: range, *, is_steered: bool) -> bool:
    """A wrist turns while the arm moves, where a gripper mostly waits for the arm to stop."""
    correlations = []
    for rows in episodes:
        moves = np.abs(np.diff(rows[:, arm], axis=0))
        speeds = np.linalg.norm(rows[1:, arm[:-1]] if is_steered else moves[:, :-1], axis=1)
        correlations.append(np.corrcoef(speeds, moves[:, -1])[0, 1])
    return bool(np.median(np.nan_to_num(correlations)) > WITH_THE_ARM)


class Habits(NamedTuple):
    end_spread: float  # The steadier end of its range differs between episodes by this share of the range.
    at_ends: float  # It lies near an end for this share of the steps.
    moving: float  # Nine tenths of its travel take this share of the steps.


def _habits(dimension: Dimension, sample: Sample) -> Habits | None:
    """Returns the medians over the episodes that use the dimension, if any do."""
    span = sample.spans[dimension[0]][dimension[1]]
    episodes = [values for values in sample.values(dimension) if np.ptp(values) > span / 4 > 0]
    if not episodes:
        return None
    ends = np.array([(values.min(), values.max()) for values in episodes])
    from_ends = [np.minimum(values - values.min(), values.max() - values) / np.ptp(values) for values in episodes]
    travelled = [np.cumsum(np.sort(np.abs(np.diff(values)))[::-1]) for values in episodes]
    return Habits(
        float(np.median(np.abs(ends - np.median(ends, axis=0)), axis=0).min() / span),
        float(np.median([(each <= AT_AN_END).mean() for each in from_ends])),
        float(np.median([(each < 0.9 * each[-1]).mean() for each in travelled])),
    )


def by_side(name: str, signal: Signal, columns: list[int]) -> dict[str, list[int]]:
    """Groups a field's gripper columns by the hand that they belong to, which is "left", "right" or ""."""
    names, sides = full_names(name, signal), defaultdict[str, list[int]](list)
    for column in columns:
        sides[naming.side_of(names[column])].append(column)
    return sides


def hands_in(name: str, signal: Signal, meanings: list[Meaning]) -> list[Gripper]:
    """Columns that no side tells apart belong to one hand if they are neighbours."""
    hands = []
    columns = [column for column, meaning in enumerate(meanings) if meaning.is_gripper]
    for side, own in by_side(name, signal, columns).items():
        breaks = np.flatnonzero((np.diff(own) > 1) & (not side)) + 1
        for run in np.split(np.array(own), breaks):
            label = f"{side} fingers".strip()
            title = dimension_name(name, signal, int(run[0])) if len(run) == 1 else f"{name}[{label}]"
            hands.append(Gripper(name if len(run) == signal.width else title, name, tuple(run.tolist()), side))
    return hands
