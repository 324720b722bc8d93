"""Chooses the signals that make up `action` and `observation.state`, the two vectors that a policy trains on."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from ...analysis.checks.relations import Relations
from ...loaders.model import Role, naming

VECTORS = {Role.ACTION: "action", Role.STATE: "observation.state"}
PLAIN_WORDS = {"action", "actions", "state", "states", "obs", "observation", "observations"}
OBSERVED = {"obs", "observation", "observations"}
BODY_PARTS = {"base", "mobile", "wheel", "wheels", "gripper", "hand", "head", "neck", "torso", "waist", "lift"}
HAND_POSE = {"eef", "ee", "tcp", "cartesian"}
TIME_WORDS = {"time", "timestamp", "timestamps", "stamp", "clock", "elapsed", "timestep"}
ERROR_WORDS = {"error", "errors", "err"}
SIMULATOR_WORDS = {"sim", "simulator", "env", "environment", "physics", "mujoco", "mj"}
# The parts of a controller's report, as ros2_control and ros_control name them.
ORDERED, SENSED = {"desired", "reference", "output"}, {"actual", "feedback"}
VERSION_WORDS = {
    *("raw", "original", "orig", "processed", "applied", "copy", "scaled", "clipped", "filtered", "smoothed", "noisy"),
    *("normalized", "normalised", "norm", "unnormalized", "delta", "relative", "rel", "absolute", "abs"),
    *("sin", "cos", "deg", "degrees", "rad", "radians"),
}


@dataclass
class Vector:
    parts: list[str] = field(default_factory=list)
    passed_over: dict[str, str] = field(default_factory=dict)
    """It says why each other signal of this role is not a part."""
    is_guess: bool = False


@dataclass(frozen=True)
class Hints:
    relations: Relations
    chosen_roles: Mapping[str, Role]
    """These come from the user's layout, and overrule every guess."""
    grippers: Collection[str]
    """These signals hold nothing but a gripper or fingers, by the dataset's meanings."""
    is_simulated: bool
    """It is set if the source carries a simulator's model or settings."""
    has_lerobot_state: bool


def choose(role: Role, widths: Mapping[str, int], hints: Hints) -> Vector:
    """`widths` has the signals of this role, in the source's order."""
    asked = {name for name in widths if hints.chosen_roles.get(name) is role}
    own_name = VECTORS[role]
    passed_over: dict[str, str] = {}
    for rule in _not_the_robot, _second_versions, _repeats, _beside_the_named_one:
        left = {name: width for name, width in widths.items() if name not in passed_over}
        passed_over |= {name: why for name, why in rule(role, left, hints).items() if name not in {*asked, own_name}}
    parts = sorted((name for name in widths if name not in passed_over), key=lambda name: name != own_name)
    is_plain = len(parts) == 1 and _is_plain(parts[0])
    is_certain = is_plain or all(name in asked or name == own_name for name in parts)
    return Vector(parts, passed_over, is_guess=not is_certain)


def _is_plain(name: str) -> bool:
    return set(naming.split_words(name)) <= PLAIN_WORDS


def _sections(name: str) -> list[str]:
    return re.split(r"[/.]", name.lower().strip("/"))


def _not_the_robot(role: Role, widths: Mapping[str, int], hints: Hints) -> dict[str, str]:
    found = {}
    is_observed = any(_sections(name)[0] in OBSERVED for name in widths)
    for name, width in widths.items():
        words, sections = set(naming.split_words(name)), _sections(name)
        clocks = sum(signal == name for signal, _ in hints.relations.clocks)
        is_flattened = sections[0] == "states" and (is_observed or hints.is_simulated or name in hints.relations.timed)
        section_words = [set(naming.split_words(section)) for section in sections]
        is_named_so = any(each & SIMULATOR_WORDS and each & {"state", "states"} for each in section_words)
        if naming.is_clock(name) or words & TIME_WORDS or clocks == width:
            found[name] = "a clock"
        elif words & ERROR_WORDS:
            found[name] = "a controller's error"
        elif role is Role.STATE and (is_flattened or is_named_so):
            found[name] = "the simulator's whole state"
        elif any(each & {"info", "infos"} for each in section_words[:-1]):
            found[name] = "an annotation"
        elif role is Role.STATE and ORDERED & set(sections[1:]):
            found[name] = "a controller's target or output"
        elif role is Role.ACTION and SENSED & set(sections[1:]):
            found[name] = "what a controller measured"
    return found


def _second_versions(role: Role, widths: Mapping[str, int], hints: Hints) -> dict[str, str]:
    """Finds the signals whose names say that they give the same motion again, in other terms."""

    def stem(name: str) -> tuple[str, ...]:
        return tuple(word.removesuffix("s") for word in naming.split_words(name) if word not in VERSION_WORDS)

    def alteration(name: str) -> int:
        return len(set(naming.split_words(name)) & VERSION_WORDS - {"raw", "original", "orig"})

    found, first = {}, dict[tuple[str, ...], str]()
    for name in sorted(widths, key=lambda name: (alteration(name), len(name))):
        plainest = first.setdefault(stem(name), name)
        if plainest != name and VERSION_WORDS & {*naming.split_words(name), *naming.split_words(plainest)}:
            found[name] = f"another version of {plainest}"
    # A gripper that is left out cannot be learnt, so its name counts even where it has no meaning.
    grippers = {*hints.grippers, *filter(naming.is_gripper, widths)}
    joints = [name for name in widths if naming.is_joints(name) and name not in {*grippers, *found}]
    joints = [name for name in joints if not SENSED & set(_sections(name))]
    for name, width in widths.items():
        others = [other for other in joints if other != name and naming.side_of(other) == naming.side_of(name)]
        is_hand_pose = role is Role.ACTION and HAND_POSE & set(naming.split_words(name)) and name not in grippers
        is_feedback = SENSED & set(_sections(name)[1:]) and any(widths[other] >= width for other in others)
        if others and (is_hand_pose or is_feedback):
            found[name] = f"the motion of {others[0]} in other terms"
    return found


def _repeats(role: Role, widths: Mapping[str, int], hints: Hints) -> dict[str, str]:
    """Finds the signals whose every value is also in another signal."""
    inside, moving = hints.relations.inside, hints.relations.moving
    found, kept = {}, list[str]()
    for name in sorted(widths, key=lambda name: (name != VECTORS[role], -widths[name], not _is_plain(name))):
        for whole in kept:
            # Two hands may do the same, and each still needs its own command.
            side, side_of_whole = naming.side_of(name), naming.side_of(whole)
            is_other_side = side and side_of_whole and side != side_of_whole
            # A constant can match by chance, unless the wider signal is known to be made of parts.
            is_made_of_parts = any(other == whole and part in moving for part, other in inside)
            if (name, whole) in inside and not is_other_side and (name in moving or is_made_of_parts):
                found[name] = f"{'a copy' if widths[name] == widths[whole] else 'a part'} of {whole}"
                break
        else:
            kept.append(name)
    return found


def _beside_the_named_one(role: Role, widths: Mapping[str, int], hints: Hints) -> dict[str, str]:
    """A signal with the vector's own name is the whole vector, but for the commands to another part of the body."""
    if VECTORS[role] not in widths:
        return {}
    found = {}
    for name in widths:
        words = set(naming.split_words(name)) - {"action", "actions", "left", "right"}
        is_body_part = role is Role.ACTION and words and words <= BODY_PARTS and not hints.has_lerobot_state
        if not is_body_part:
            found[name] = f"stored separately from {VECTORS[role]}"
        elif name not in hints.relations.moving:
            found[name] = "never changing"
    return found
