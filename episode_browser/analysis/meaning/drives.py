"""Guesses which dimension moves each joint of a URDF, and in what unit, since no dataset says."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...loaders.model import Role, Signal, naming
from ...loaders.readers import Array, Joint
from .meanings import POSE_KINDS, Dimension, Meaning, Meanings
from .pairing import ROLE_WORDS, TRACKING_ERROR, has_real_names

Words = frozenset[str]
Matches = dict[Joint, tuple[Dimension, str]]

UNITS = ("radians", "degrees", "ticks", "metres", "millimetres", "share", "percent", "signed percent")
"""web/space/units.js converts them."""
FILLER_WORDS = ROLE_WORDS | {"k", "joint", "joints", "pos", "position", "positions", "angle", "rad", "deg"}
OTHER_SPELLINGS = {"l": "left", "r": "right", "little": "pinky", "bend": "pitch", "rotation": "yaw"}
MOST_RADIANS, MOST_DEGREES = 2.2 * math.pi, 400
WIDEST, FEWEST_FINGERS = 256, 4


@dataclass(frozen=True)
class Drive:
    joint: str
    source: Dimension
    match: str  # The two were matched by "name", "similar name" or "order".
    unit: str
    sign: int = 1


def _joint_dimensions(signals: Mapping[str, Signal], meanings: Meanings) -> dict[Dimension, Meaning]:
    """Returns the dimensions that could tell where the joints are: the states', or the actions' if there are none."""
    by_role: dict[Role, dict[Dimension, Meaning]] = {Role.STATE: {}, Role.ACTION: {}}
    for name, signal in signals.items():
        if signal.role in by_role and len(signal) and signal.width <= WIDEST and not signal.categories:
            # A joint that rests in every episode has no known kind, and its name may still match.
            own = {(name, column): each for column, each in enumerate(meanings.of(name, signal))}
            by_role[signal.role] |= {at: each for at, each in own.items() if each.kind in (*POSE_KINDS, "unknown")}
    return by_role[Role.STATE] or by_role[Role.ACTION]


def why_undriven(signals: Mapping[str, Signal], meanings: Meanings) -> list[str]:
    """Names the states that cannot place a robot's joints, since they do not say where those started."""
    return [
        f"{name} holds changes per step, which cannot place the joints."
        for name, signal in signals.items()
        if signal.role is Role.STATE and meanings.is_kind(name, signal, "change per step").any()
    ]


def guess_drives(
    joints: list[Joint], signals: Mapping[str, Signal], meanings: Meanings, declared: Mapping[str, Array]
) -> list[Drive]:
    """`declared` has the least and greatest values of the whole dataset, so that its episodes get the same guess."""
    driven, usable = [joint for joint in joints if joint.is_driven], _joint_dimensions(signals, meanings)
    matches = _by_name(driven, signals, usable) or _by_order(driven, signals, usable)
    values = {}
    for joint, ((name, column), _) in matches.items():
        stored = np.concatenate([signals[name].rows[:, column], declared[name][:, column] if name in declared else []])
        values[joint] = np.nan_to_num(stored, posinf=0, neginf=0)
    grippers = {joint for joint, (at, _) in matches.items() if usable[at].is_gripper or naming.is_gripper(joint.name)}
    angles = [each for joint, each in values.items() if joint not in grippers and joint.kind != "prismatic"]
    largest = max((np.abs(each).max() for each in angles), default=0)
    angle_unit = "radians" if largest <= MOST_RADIANS else "degrees" if largest <= MOST_DEGREES else "ticks"
    fingers = {joint: values[joint] for joint in grippers if joint.limits}
    is_hand = len(fingers) >= FEWEST_FINGERS and all(map(_is_a_share, fingers.values()))
    # A finger is straight at the low end of its joint's range. If its closed side is unknown, the hand starts open.
    usual_side = "low" if is_hand and np.median([each[0] for each in fingers.values()]) > 0.5 else "high"
    drives = []
    for joint, (source, match) in matches.items():
        unit = angle_unit if joint.kind != "prismatic" else "metres" if values[joint].max() < 5 else "millimetres"
        if joint in fingers:
            unit = "share" if is_hand else _gripper_unit(joint, values[joint], unit)
        is_reversed = is_hand and joint in fingers and (usable[source].closed or usual_side) == "low"
        drives.append(Drive(joint.name, source, match, unit, -1 if is_reversed else 1))
    return drives


def commands(signals: Mapping[str, Signal], meanings: Meanings) -> list[tuple[Dimension, Dimension]]:
    """Pairs each state dimension with the action that is its target, in the same unit."""
    found = []
    for pairing in meanings.pairings(signals):
        commanded = signals[pairing.action].rows[:, list(pairing.columns)].astype(np.float64)
        reached = signals[pairing.state].rows[:, list(pairing.columns.values())]
        with np.errstate(all="ignore"):
            is_close = np.median(np.abs(commanded - reached), axis=0) <= TRACKING_ERROR * np.ptp(reached, axis=0)
        if is_close.mean() >= 1 / 3:  # Noise decides for joints that rest.
            found += [
                ((pairing.state, reached), (pairing.action, commanded))
                for commanded, reached in pairing.columns.items()
            ]
    return found


def _is_a_share(values: Array) -> bool:
    return bool(values.min() >= -0.05 and values.max() <= 1.05)


def _gripper_unit(joint: Joint, values: Array, arm_unit: str) -> str:
    if joint.limits is None or arm_unit == "ticks":
        return arm_unit
    low, high, slack = values.min(), values.max(), 0.1 * (joint.limits[1] - joint.limits[0])
    fits = arm_unit in ("radians", "metres") and joint.limits[0] - slack <= low and high <= joint.limits[1] + slack
    if _is_a_share(values) and (high > 0.9 or not fits):
        return "share"
    return "percent" if low >= -5 and high <= 105 and not fits else arm_unit


def _words(name: str, shift: int = 0) -> Words:
    words = (OTHER_SPELLINGS.get(word, word) for word in naming.split_words(re.sub(r"(?<=\d)(?=\D)", " ", name)))
    return (
        frozenset(str(int(word) + shift) if word.isdecimal() and len(word) < 9 else word for word in words)
        - FILLER_WORDS
    )


def _by_name(joints: list[Joint], signals: Mapping[str, Signal], usable: Mapping[Dimension, Meaning]) -> Matches:
    named = {name: signal.labels for name, signal in signals.items() if has_real_names(signal)}
    labels = {
        (name, column): named[name][column] if name in named else name
        for name, column in usable
        if name in named or signals[name].width == 1
    }
    wanted = {joint: _words(joint.name) for joint in joints}
    # Datasets count from 0 where most URDFs count from 1.
    shift = any("0" in _words(label) for label in labels.values()) and not any("0" in each for each in wanted.values())
    offered = {dimension: words for dimension, label in labels.items() if (words := _words(label, shift))}
    matches = {}
    for joint, words in wanted.items():
        if found := next((dimension for dimension, own in offered.items() if own == words), None):
            matches[joint] = found, "similar name" if shift and any(map(str.isdecimal, words)) else "name"
            del offered[found]
    near = [
        (joint, dimension)
        for joint, words in wanted.items()
        for dimension, own in offered.items()
        if joint not in matches and _are_alike(words - {"hand"}, own - {"hand"})
    ]
    ends = Counter(end for pair in near for end in pair)
    return matches | {joint: (at, "similar name") for joint, at in near if ends[joint] == ends[at] == 1}


def _are_alike(one: Words, other: Words) -> bool:
    """Tells whether one name only adds to the other, as `main_gripper` to `gripper`."""
    return bool(one & other - {"left", "right"}) and (one <= other or other <= one)


def _by_order(joints: list[Joint], signals: Mapping[str, Signal], usable: Mapping[Dimension, Meaning]) -> Matches:
    """Matches unnamed dimensions if there are as many as there are joints, with or without the fingers."""
    counts = len(joints), sum(not naming.is_gripper(joint.name) for joint in joints)
    widths = Counter(name for name, _ in usable)
    whole = [name for name, width in widths.items() if width == signals[name].width]
    fitting = [name for name in whole if widths[name] in counts and not has_real_names(signals[name])]
    name = next((name for name in fitting if naming.is_joints(name) or not _words(name)), None)
    if name is None:
        return {}
    moved = [joint for joint in joints if signals[name].width == len(joints) or not naming.is_gripper(joint.name)]
    return {joint: ((name, column), "order") for column, joint in enumerate(moved)}
