"""Finds the dimensions that hold a position in space, and the rotation that belongs to it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .naming import HAND_WORDS, is_gripper, is_joints, split_words
from .signals import MOTION_ROLES, Role, Signal

TurnKind = Literal["rpy", "rotvec", "xyzw", "wxyz"]

KNOWN_LABELS = {
    r"cartesian_(position|velocity)": "x y z roll pitch yaw",  # DROID
    r"robot\d_eef_pos|eef_pos(ition)?|ee_pos(ition)?|world_vector": "x y z",  # robosuite, RT-1 and others
    r"robot\d_eef_quat": "qx qy qz qw",
    r"rotation_delta": "roll pitch yaw",
    r"extra[/.]tcp_pose": "x y z qw qx qy qz",  # ManiSkill
    r"tcp_pose": "x y z quat0 quat1 quat2 quat3",  # HIL-SERL has w last, and others have it first
}
"""The keys are patterns for the last parts of a field's name."""
PLACE_WORDS = {"pos", "position", "pose", "xyz", "xpos", "translation"}
TURN_WORDS = {"rot", "rotation", "euler", "rpy", "ori", "orientation", "quat", "quaternion", "angular", "angle"}
NOT_PLACES = TURN_WORDS | {"linear", "accel", "acceleration", "gyro", "twist", "magnetic"}
LABELLED_TURNS: dict[tuple[str, ...], TurnKind] = {
    ("roll", "pitch", "yaw"): "rpy",
    ("x", "y", "z", "w"): "xyzw",
    ("w", "x", "y", "z"): "wxyz",
    ("qx", "qy", "qz", "qw"): "xyzw",
    ("qw", "qx", "qy", "qz"): "wxyz",
    ("rx", "ry", "rz"): "rotvec",
    ("wx", "wy", "wz"): "rotvec",
}


@dataclass(frozen=True)
class Turn:
    signal: str
    columns: list[int]
    kind: TurnKind
    is_guess: bool


@dataclass(frozen=True)
class Pose:
    name: str
    signal: str
    columns: list[int]
    """The columns of x and y, and of z unless the pose moves in a plane."""
    turn: Turn | None


def known_labels(name: str, signal: Signal) -> list[str] | None:
    """Returns the dataset's own names for the dimensions, else those that its makers' convention gives them."""
    fitting = (labels for pattern, labels in KNOWN_LABELS.items() if re.search(rf"(^|[/.])({pattern})$", name))
    known = next(fitting, "").split()
    if signal.quaternion_order and {"qw", "quat0"} & set(known):
        known[-4:] = [f"q{axis}" for axis in signal.quaternion_order]
    return signal.names or (known if len(known) == signal.width else None)


def stated_order(description: str) -> Literal["xyzw", "wxyz"] | None:
    """Returns a quaternion's order, if a description spells out just one, as in `[x, y, z, qw, qx, qy, qz]`."""
    w_first = re.search(r"\b(q?)w\W*\1x\W*\1y\W*\1z\b", description)
    w_last = re.search(r"\b(q?)x\W*\1y\W*\1z\W*\1w\b", description)
    if bool(w_first) == bool(w_last):
        return None
    return "wxyz" if w_first else "xyzw"


def find_poses(signals: Mapping[str, Signal]) -> list[Pose]:
    """Returns the measured poses of the robot's hand first, and the commanded ones last.

    It goes by names alone, which do not tell whether the values are places, or their changes or velocities.
    """
    real = {
        name: signal
        for name, signal in signals.items()
        if signal.role in (*MOTION_ROLES, Role.OTHER) and signal.values.dtype.kind == "f" and len(signal)
    }
    poses = []
    for name, signal in real.items():
        poses += list(_labelled(name, real)) or list(_named(name, real, signal.groups or {"": range(signal.width)}))

    def rank(pose: Pose) -> tuple[bool, bool]:
        return signals[pose.signal].role is Role.ACTION, not HAND_WORDS & set(split_words(pose.name))

    return sorted(poses, key=rank)


def _labelled(name: str, signals: Mapping[str, Signal]) -> Iterator[Pose]:
    """Yields a pose for each run of dimensions whose names differ only in x, y and z."""
    signal = signals[name]
    labels = [[word for word in split_words(label) if word != "pos"] for label in known_labels(name, signal) or ()]
    last, after_turn = [words[-1] if words else "" for words in labels], 0
    for start, words in enumerate(labels):
        stem = words[:-1]
        width = next((n for n in (3, 2) if labels[start : start + n] == [[*stem, axis] for axis in "xyz"[:n]]), 0)
        if not width or start < after_turn or NOT_PLACES & {*stem, *split_words(name)}:
            continue
        turn, stop = None, start + width
        for ending, kind in LABELLED_TURNS.items():
            if tuple(last[stop : stop + len(ending)]) == ending:
                after_turn = stop + len(ending)
                turn = Turn(name, list(range(stop, after_turn)), kind, is_guess=kind == "rotvec")
        if not turn and len(labels) >= stop + 4 and all("quat" in "".join(each) for each in labels[stop : stop + 4]):
            after_turn = stop + 4
            turn = _unnamed_turn(name, signal, list(range(stop, after_turn)))
        title = f"{name} {' '.join(stem)}".strip()
        yield Pose(title, name, list(range(start, stop)), turn or _turn_beside(name, "", signals))


def _named(name: str, signals: Mapping[str, Signal], parts: Mapping[str, range]) -> Iterator[Pose]:
    signal = signals[name]
    for part, span in parts.items():
        title = name if len(span) == signal.width else f"{name} {part}"
        words, columns = set(split_words(title)), list(span)
        is_hands = bool(words & HAND_WORDS)
        is_place = words & PLACE_WORDS or (is_hands and len(span) > 3)
        if not is_place or words & NOT_PLACES or is_joints(title) or is_gripper(title):
            continue
        if len(span) in (2, 3):
            yield Pose(title, name, columns, _turn_beside(name, "" if title == name else part, signals))
        elif len(span) in (6, 7, 8, 9) and (is_hands or "pose" in words):
            yield Pose(title, name, columns[:3], _unnamed_turn(name, signal, columns[3:]))


def _unnamed_turn(name: str, signal: Signal, columns: list[int]) -> Turn | None:
    if len(columns) in (4, 5) and np.allclose(np.linalg.norm(signal.rows[:99, columns[:4]], axis=1), 1, atol=0.02):
        return Turn(name, columns[:4], signal.quaternion_order or "xyzw", is_guess=not signal.quaternion_order)
    return Turn(name, columns[:3], "rpy", is_guess=True) if len(columns) in (3, 4) else None


def _turn_beside(name: str, part: str, signals: Mapping[str, Signal]) -> Turn | None:
    """Returns the rotation whose name differs from this position's in one word, as `eef_quat` does from `eef_pos`."""
    stem = [word for word in split_words(f"{name} {part}") if word not in PLACE_WORDS]
    turns = []
    for other, signal in signals.items():
        for group, span in [("", range(signal.width)), *signal.groups.items()]:
            words = split_words(f"{other} {group}")
            rest = [word for word in words if word not in TURN_WORDS | PLACE_WORDS]
            if len(span) in (3, 4) and TURN_WORDS & set(words) and rest == stem:
                labels = (known_labels(other, signal) or [])[span.start : span.stop]
                kind = LABELLED_TURNS.get(tuple(word for label in labels for word in split_words(label)[-1:]))
                turns.append(
                    Turn(other, list(span), kind, is_guess=False) if kind else _unnamed_turn(other, signal, list(span))
                )
    # Angles are nearly always roll, pitch and yaw, while a quaternion's order is anyone's choice.
    return min(filter(None, turns), key=lambda turn: (turn.is_guess, len(turn.columns)), default=None)
