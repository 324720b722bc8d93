"""Finds the dimensions of the states that describe things in the scene, and their goals, rather than the robot."""

import numpy as np

from ...loaders.model import Role, naming
from ...loaders.readers import Array
from .links import Kinds
from .meanings import Dimension, Link
from .movement import LEAST_RANGE, is_continuous, reference_span
from .sample import Sample

SCENE_WORDS = {"environment", "env", "scene", "object", "objects", "obj", "goal", "target"}
THING_WORDS = {"block", "cube", "box", "ball", "puck", "peg", "door", "drawer", "lid", "button"}
MOST_DIMENSIONS = 64
# A thing moves by less than this share of its range until the robot has gone this share of its farthest.
AT_REST, UNDER_WAY = 0.02, 0.25


def scene_dimensions(
    sample: Sample, kinds: Kinds, links: list[Link], objects: tuple[str, ...]
) -> tuple[Dimension, ...]:
    """A name tells. Where there is none, a thing gives itself away by lying still until the robot gets to it."""
    followers = [link.state for link in links if not kinds[link.state[0]][link.state[1]].is_gripper]
    # A joint that no action is seen to move could be taken for a thing.
    arm = {(name, at) for name, each in kinds.items() for at, meaning in enumerate(each) if not meaning.is_gripper}
    is_robot_known = {each for each in arm if sample.signals[each[0]].role is Role.ACTION} <= {
        each.action for each in links
    }
    found: list[Dimension] = []
    for name, signal in sample.signals.items():
        if signal.role is not Role.STATE or not is_continuous(signal) or naming.names_the_robot(name):
            continue
        is_named = np.array([_names_a_thing(f"{name} {label}") for label in signal.labels]) | (name in objects)
        if not is_named.any() and is_robot_known and _says_nothing(signal.labels):
            is_named = _rests_at_first(sample, name, followers)
            is_named[[column for field, column in followers if field == name]] = False
        for column in np.flatnonzero(is_named).tolist():
            meaning = kinds[name][column]
            if meaning.kind in ("position", "unknown") and not meaning.is_gripper:
                found.append((name, column))
    return tuple(found[:MOST_DIMENSIONS])


def _names_a_thing(name: str) -> bool:
    return bool((SCENE_WORDS | THING_WORDS) & set(naming.split_words(name))) and not naming.names_the_robot(name)


def _says_nothing(labels: list[str]) -> bool:
    return len({label.rstrip("0123456789") for label in labels}) == 1 and not naming.names_the_robot(labels[0])


def _rests_at_first(sample: Sample, name: str, followers: list[Dimension]) -> Array:
    early = []
    for episode in sample.episodes:
        robot = [episode[field][:, column] for field, column in followers if field in episode]
        if robot and name in episode:
            distances = np.linalg.norm([values - values[0] for values in robot], axis=0)
            early.append(np.ptp(episode[name][: (distances > UNDER_WAY * distances.max()).argmax() + 1], axis=0))
    spans = sample.spans[name]
    if not early:
        return np.zeros(len(spans), bool)
    return np.asarray(np.median(early, axis=0) <= AT_REST * np.maximum(spans, LEAST_RANGE * reference_span(spans)))
