"""Finds the dimensions that open and close a gripper or a hand."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import groupby

import numpy as np

from ...loaders.model import Role, Signal, naming
from .kinds import behaviour_of, full_names, measured_basis
from .meanings import Dimension, Gripper, Meaning
from .movement import dimension_name
from .sample import Sample

FEWEST_FINGERS = 3  # A gripper may have a dimension for each of its two jaws.
LAST_OF_AN_ARM = {4: [3], 5: [4], 6: [5], 7: [6], 8: [7], 12: [5, 11], 14: [6, 13], 16: [7, 15]}
"""For each width of a vector without its padding, these columns would be its grippers."""
AT_REST, SHARE_AT_REST = (
    0.1,
    0.6,
)  # A gripper lies within a tenth of its range of one level or two, this much of the time.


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
        changes = sum(behaviour_of((name, column), sample) == "change per step" for column in used)
        if naming.rate_kind(names[own[0]]):
            meaning = replace(meaning, kind="change per step")
        elif 2 * changes > len(used):
            reason = f"Its name says that it is a {meaning.kind}, but its values swing about zero, as changes do."
            meaning = replace(meaning, kind="change per step", basis=measured_basis(sample), reason=reason)
        found |= dict.fromkeys(own, meaning)
    return found


def unnamed_grippers(name: str, signal: Signal, sample: Sample) -> dict[int, Meaning]:
    """Takes the last dimension of an arm for a gripper if it behaves like one, and the arm's first does not."""
    if not sample.rows(name) or naming.rate_kind(name) in ("velocity", "force") or _switches((name, 0), sample):
        return {}
    reason = "It is the last dimension of an arm, and switches between levels at which it rests."
    meaning = Meaning("gripper", "guessed", reason, is_gripper=True)
    return {column: meaning for column in _last_of_arms(name, signal, sample) if _switches((name, column), sample)}


def _last_of_arms(name: str, signal: Signal, sample: Sample) -> list[int]:
    if signal.groups or (signal.names and not all(re.search(r"\d\D*$", label) for label in signal.names)):
        return []  # Its makers have named the parts, and none as a gripper.
    if signal.names:
        stems = [re.sub(r"\d+(\D*)$", r"\1", label) for label in signal.names]
        arms = [list(run) for _, run in groupby(range(signal.width), stems.__getitem__)]
        if len(arms) > 1:
            return [arm[-1] for arm in arms if len(arm) >= min(LAST_OF_AN_ARM)]
    in_use = np.flatnonzero(np.any([rows.any(axis=0) for rows in sample.rows(name)], axis=0))
    return LAST_OF_AN_ARM.get(signal.width) or LAST_OF_AN_ARM.get(int(in_use.max(initial=0)) + 1, [])


def _switches(dimension: Dimension, sample: Sample) -> bool:
    """Tells whether it mostly rests at the ends of its range, one of which is the same in most episodes."""
    span = sample.spans[dimension[0]][dimension[1]]
    episodes = [values for values in sample.values(dimension) if np.ptp(values) > span / 4]
    if not episodes:
        return False
    ends = np.array([(values.min(), values.max()) for values in episodes])
    has_stop = (np.median(np.abs(ends - np.median(ends, axis=0)), axis=0) <= AT_REST * span / 4).any()
    from_ends = [np.minimum(values - values.min(), values.max() - values) / np.ptp(values) for values in episodes]
    return bool(has_stop and np.median([(each <= AT_REST).mean() for each in from_ends]) >= SHARE_AT_REST)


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


def clearest(hands: list[Gripper], meanings: dict[str, list[Meaning]], sample: Sample) -> list[Gripper]:
    """Returns those of one field for each side. A command is clearer than a reading, and a level than its changes."""

    def rank(hand: Gripper) -> tuple[bool, bool, bool, int]:
        signal, meaning = sample.signals[hand.field], meanings[hand.field][hand.columns[0]]
        # One flag that says when to close and another that says when to open are changes too.
        flags = [each for each in hands if each.side == hand.side and sample.signals[each.field].values.dtype == bool]
        is_pulsed = signal.role is Role.ACTION and hand in flags and sum(_is_action(each, sample) for each in flags) > 1
        is_unused = not sample.spans[hand.field][list(hand.columns)].any()
        return (
            is_unused,
            is_pulsed or meaning.kind == "change per step",
            signal.role is not Role.ACTION,
            len(hand.columns),
        )

    best = {hand.side: hand.field for hand in sorted(hands, key=rank, reverse=True)}
    if len(best) > 1 and "" in best:  # A field that joins both arms repeats them.
        del best[""]
    return [hand for hand in hands if best.get(hand.side) == hand.field]


def _is_action(hand: Gripper, sample: Sample) -> bool:
    return sample.signals[hand.field].role is Role.ACTION
