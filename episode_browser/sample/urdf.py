"""The sample's arm as a URDF, made of boxes and cylinders."""

from math import pi

from .arm import FINGER_TRAVEL, FOREARM, HAND, SHOULDER_HEIGHT, UPPER_ARM

FINGER, PALM = 0.05, HAND - 0.05
LIGHT, DARK = "0.85 0.87 0.9 1", "0.25 0.28 0.33 1"


def _visual(shape: str, colour: str, place: str = "0 0 0", roll: float = 0) -> str:
    material = f'<material name="{"light" if colour == LIGHT else "dark"}"><color rgba="{colour}"/></material>'
    return f'<visual><origin xyz="{place}" rpy="{roll} 0 0"/><geometry>{shape}</geometry>{material}</visual>'


def _bar(length: float, width: float, colour: str = LIGHT, thickness: float | None = None) -> str:
    return _visual(f'<box size="{length} {thickness or width} {width}"/>', colour, f"{length / 2} 0 0")


def _post(radius: float, height: float, colour: str) -> str:
    return _visual(f'<cylinder radius="{radius}" length="{height}"/>', colour, f"0 0 {height / 2}")


def _limb(length: float, width: float) -> str:
    hinge = _visual(f'<cylinder radius="{0.7 * width:.4f}" length="{1.3 * width:.4f}"/>', DARK, roll=pi / 2)
    return hinge + _bar(length, width)


def _joint(name: str, kind: str, links: tuple[str, str], place: str, axis: str, more: str = "") -> str:
    lower, upper = (0, FINGER_TRAVEL) if kind == "prismatic" else (-pi, pi)
    return (
        f'<joint name="{name}" type="{kind}"><parent link="{links[0]}"/><child link="{links[1]}"/>'
        f'<origin xyz="{place}"/><axis xyz="{axis}"/>'
        f'<limit lower="{lower}" upper="{upper}" effort="5" velocity="3"/>{more}</joint>'
    )


def sample_urdf() -> str:
    finger = _bar(FINGER, 0.016, DARK, 0.006)
    links = {
        "base": _post(0.05, 0.025, DARK),
        "turret": _post(0.026, SHOULDER_HEIGHT, LIGHT),
        "upper_arm": _limb(UPPER_ARM, 0.034),
        "forearm": _limb(FOREARM, 0.028),
        "wrist": _limb(PALM - 0.015, 0.024),
        "palm": _visual('<box size="0.016 0.08 0.026"/>', LIGHT, "-0.008 0 0"),
        "left_finger": finger,
        "right_finger": finger,
        "tip": "",
    }
    joints = [
        _joint("shoulder_pan", "revolute", ("base", "turret"), "0 0 0", "0 0 1"),
        _joint("shoulder_lift", "revolute", ("turret", "upper_arm"), f"0 0 {SHOULDER_HEIGHT}", "0 -1 0"),
        _joint("elbow_flex", "revolute", ("upper_arm", "forearm"), f"{UPPER_ARM} 0 0", "0 -1 0"),
        _joint("wrist_flex", "revolute", ("forearm", "wrist"), f"{FOREARM} 0 0", "0 -1 0"),
        _joint("wrist_roll", "revolute", ("wrist", "palm"), f"{PALM} 0 0", "-1 0 0"),
        _joint("gripper", "prismatic", ("palm", "left_finger"), "0 0 0", "0 1 0"),
        _joint("other_finger", "prismatic", ("palm", "right_finger"), "0 0 0", "0 -1 0", '<mimic joint="gripper"/>'),
        _joint("tip", "fixed", ("palm", "tip"), f"{FINGER} 0 0", "1 0 0"),
    ]
    parts = [*(f'<link name="{name}">{visuals}</link>' for name, visuals in links.items()), *joints]
    return "\n  ".join(['<robot name="sample-arm">', *parts]) + "\n</robot>\n"
