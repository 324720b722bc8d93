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
MOST_DIMENSIONS, MOST_OF_THE_ARM = 64, 0.7
# A thing moves by less than this share of its range until the robot has gone this share of its farthest.
AT_REST, UNDER_WAY = 0.02, 0.25


def scene_dimensions(
    sample: Sample, kinds: Kinds, links: list[Link], objects: tuple[str, ...]
) -> tuple[Dimension, ...]:
    """A name tells. Where there is none, a thing gives itself away by lying still until the robot gets to it."""
    followers = _robot_states(sample, kinds, links)
    found: list[Dimension] = []
    for name, signal in sample.signals.items():
        if signal.role is not Role.STATE or not is_continuous(signal) or naming.names_the_robot(name):
            continue
        is_named = np.array([_names_a_thing(f"{name} {label}") for label in signal.labels]) | (name in objects)
        if not is_named.any() and followers and _says_nothing(signal.labels):
            is_named = _rests_at_first(sample, name, followers)
            is_named[[column for field, column in followers if field == name]] = False
        for column in np.flatnonzero(is_named).tolist():
            meaning = kinds[name][column]
            if meaning.kind in ("position", "unknown") and not meaning.is_gripper:
                found.append((name, column))
    return tuple(found[:MOST_DIMENSIONS])


def _robot_states(sample: Sample, kinds: Kinds, links: list[Link]) -> list[Dimension]:
    """It is empty unless most of the arm is seen to follow its actions, since a joint could then pass for a thing."""
    actions = [each for name in kinds if sample.signals[name].role is Role.ACTION for each in kinds[name]]
    arm = [link.state for link in links if not kinds[link.action[0]][link.action[1]].is_gripper]
    if not arm or len(arm) < MOST_OF_THE_ARM * sum(not each.is_gripper for each in actions):
        return []
    # A gripper also rests at first. Where its reading has not been found, that usually comes right after the arm.
    name, last = max(arm)
    is_unseen = len(arm) == len(links) < len(actions) and last + 1 < sample.signals[name].width
    return [*arm, (name, last + 1)] if is_unseen else arm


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
