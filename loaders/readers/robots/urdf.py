"""Reads a URDF into a tree of joints. Lengths are metres, and angles radians."""

import math
from collections import defaultdict
from dataclasses import dataclass
from xml.etree.ElementTree import Element, ParseError, fromstring

import numpy as np

from ... import limits
from ...errors import DatasetError, error_summary, short_list
from ...sources import Source
from ..steps import Array

MOVING_KINDS = ("revolute", "continuous", "prismatic")
REMEDY = "Check it with a URDF tool, such as `check_urdf`."
SIZES = {"box": {"size": 3}, "cylinder": {"radius": 1, "length": 1}, "sphere": {"radius": 1}}


@dataclass(frozen=True, eq=False)
class Joint:
    name: str
    kind: str
    """The kind is one of MOVING_KINDS, or "fixed". Floating and planar joints count as fixed."""
    parent: str
    child: str
    origin: Array
    """Shape (3, 4): the rotation, and beside it the translation."""
    axis: list[float]
    limits: tuple[float, float] | None
    mimic: tuple[str, float, float] | None
    """The joint that this one follows, with a factor and an offset."""

    @property
    def is_driven(self) -> bool:
        return self.kind != "fixed" and not self.mimic


@dataclass(frozen=True, eq=False)
class Visual:
    link: str
    origin: Array
    kind: str
    """The kind is "mesh", or a key of SIZES."""
    sizes: list[float]
    """For a mesh, its scale along each axis."""
    file: str
    colour: list[float] | None


@dataclass(frozen=True)
class Urdf:
    files: Source
    """The tree that its meshes must lie in."""
    path: str

    @property
    def version(self) -> str:
        return f"{self.files.exact_location} {self.path} {self.files.require(self.path).version}"


@dataclass(frozen=True, eq=False)
class Robot:
    urdf: Urdf
    base: str
    joints: list[Joint]
    """The joints are ordered from the base outwards, a limb at a time."""
    visuals: list[Visual]


def read_urdf(urdf: Urdf) -> Robot:
    files, path = urdf.files, urdf.path
    file = files.name(path)
    limits.URDF.check(files.require(path).size, file, "the URDF")
    try:
        root = fromstring(files.read(path))
    except (LookupError, ParseError, ValueError) as error:
        raise DatasetError(file, f"it is not XML ({error_summary(error)})", REMEDY) from error
    if root.tag != "robot":
        raise DatasetError(file, f"it holds <{root.tag}> where a URDF has <robot>", "Convert it to URDF.")
    if any("xacro" in element.tag for element in root):
        raise DatasetError(file, "it still holds xacro macros", "Expand it with `xacro FILE > robot.urdf`.")
    limits.ROBOT_PARTS.check(len(root.findall("joint")), file, "the number of its joints")
    limits.ROBOT_PARTS.check(len(root.findall("link/visual")), file, "the number of its shapes")
    try:
        base, joints = _as_tree([_joint(element) for element in root.findall("joint")])
        return Robot(urdf, base, joints, _visuals(root))
    except ValueError as error:
        raise DatasetError(file, error_summary(error), REMEDY) from error


def _numbers(element: Element | None, attribute: str, default: list[float]) -> list[float]:
    if element is None or not (text := element.get(attribute, "").strip()):
        return default
    try:
        numbers = list(map(float, text.split()))
    except ValueError:
        numbers = []
    if len(numbers) != len(default) or not all(map(math.isfinite, numbers)):
        wanted = "a number" if len(default) == 1 else f"{len(default)} numbers"
        raise ValueError(f"the {attribute} of a <{element.tag}> is {text!r}, and not {wanted}")
    return numbers


def _origin(owner: Element) -> Array:
    angles, place = (_numbers(owner.find("origin"), part, [0, 0, 0]) for part in ("rpy", "xyz"))
    rotation = np.eye(3)
    for axis, angle in enumerate(angles):  # each about an axis of the parent
        one, other = (axis + 1) % 3, (axis + 2) % 3
        turn = np.eye(3)
        turn[one, one] = turn[other, other] = math.cos(angle)
        turn[other, one], turn[one, other] = math.sin(angle), -math.sin(angle)
        rotation = turn @ rotation
    return np.column_stack([rotation, place])


def _joint(element: Element) -> Joint:
    name, kind = element.get("name", ""), element.get("type", "")
    ends = [end.get("link", "") for tag in ("parent", "child") for end in element.findall(tag)]
    if len(ends) != 2 or not all(ends):
        raise ValueError(f"the joint {name!r} does not name one parent and one child")
    axis = _numbers(element.find("axis"), "xyz", [1, 0, 0])
    if kind in MOVING_KINDS and not any(axis):
        raise ValueError(f"the axis of the joint {name!r} has no direction")
    lower, upper = (_numbers(element.find("limit"), end, [0])[0] for end in ("lower", "upper"))
    mimic = None
    if (follows := element.find("mimic")) is not None:
        mimic = follows.get("joint", ""), _numbers(follows, "multiplier", [1])[0], _numbers(follows, "offset", [0])[0]
    return Joint(
        name,
        kind if kind in MOVING_KINDS else "fixed",
        ends[0],
        ends[1],
        _origin(element),
        [part / (math.hypot(*axis) or 1) for part in axis],
        (lower, upper) if lower < upper and kind != "continuous" else None,
        mimic,
    )


def _as_tree(joints: list[Joint]) -> tuple[str, list[Joint]]:
    if not joints:
        raise ValueError("it has no joints")
    children = {joint.child for joint in joints}
    bases = sorted({joint.parent for joint in joints} - children)
    if len(bases) > 1:
        raise ValueError(f"it has several base links: {short_list(bases)}")
    if len({joint.name for joint in joints}) < len(joints):
        raise ValueError("two of its joints have the same name")
    hanging_on = defaultdict(list)
    for joint in reversed(joints):
        hanging_on[joint.parent].append(joint)
    ordered, waiting = list[Joint](), hanging_on.pop(bases[0]) if bases else []
    while waiting:
        ordered.append(waiting.pop())
        waiting += hanging_on.pop(ordered[-1].child, [])
    if not len(ordered) == len(children) == len(joints):
        raise ValueError("its joints form a loop")
    return bases[0], ordered


def _visuals(root: Element) -> list[Visual]:
    colours = {
        material.get("name"): _numbers(colour, "rgba", [0, 0, 0, 0])[:3]
        for material in root.iter("material")
        for colour in material.findall("color")
    }
    visuals = []
    for link in root.findall("link"):
        for visual in link.findall("visual"):
            shape, material = visual.find("geometry/*"), visual.find("material")
            if shape is None or shape.tag not in (*SIZES, "mesh"):
                continue
            wanted = SIZES.get(shape.tag, {"scale": 3})
            sizes = [size for name, count in wanted.items() for size in _numbers(shape, name, [1] * count)]
            colour = None
            if material is not None:
                own = material.find("color")
                colour = colours.get(material.get("name")) if own is None else _numbers(own, "rgba", [0] * 4)[:3]
            file = shape.get("filename", "")
            visuals.append(Visual(link.get("name", ""), _origin(visual), shape.tag, sizes, file, colour))
    return visuals
