"""Decides which dimension of a state responds to which dimension of an action."""

import numpy as np

from ...loaders.model import Role
from .meanings import POSE_KINDS, Dimension, Link, Meaning
from .pairing import TRACKING_ERROR, find_pairings
from .relations import Relations
from .sample import Sample

Kinds = dict[str, list[Meaning]]


def find_links(sample: Sample, kinds: Kinds, relations: Relations) -> list[Link]:
    """Names come first. Each action that they leave alone gets the free state that responds to it best."""
    links = []
    for pairing in find_pairings(sample.joined()):
        for ours, theirs in pairing.columns.items():
            action, state = (pairing.action, ours), (pairing.state, theirs)
            is_target = _may_be_alike(kinds[pairing.action][ours], kinds[pairing.state][theirs])
            links.append(Link(action, state, is_target, pairing.inferred))
    linked = {end for link in links for end in (link.action, link.state)}
    free = [dimension for dimension in relations.dimensions if dimension not in linked]
    actions = [(name, column) for name, column in free if sample.signals[name].role is Role.ACTION]
    states = {(name, column) for name, column in set(free) - set(actions) if kinds[name][column].kind != "force"}
    matches = [(match, action) for action in actions if (match := relations.follower_of(action, states))]
    for match, action in sorted(matches, key=lambda each: -each[0].correlation):
        if match.other in states:
            states.remove(match.other)
            command, reading = (kinds[name][column] for name, column in (action, match.other))
            is_target = _may_be_alike(command, reading) and _are_close(action, match.other, sample)
            links.append(Link(action, match.other, is_target, is_inferred=True))
    return sorted(links, key=lambda link: (link.action[0], link.state[0], link.action[1]))


def _may_be_alike(action: Meaning, state: Meaning) -> bool:
    kinds = {action.kind, state.kind} - {"unknown"}
    return len(kinds) < 2 or kinds <= set(POSE_KINDS)


def _are_close(action: Dimension, state: Dimension, sample: Sample) -> bool:
    """Tells whether the two are in one unit, and have one origin."""
    both = [episode for episode in sample.episodes if action[0] in episode and state[0] in episode]
    gaps = [np.median(np.abs(each[action[0]][:, action[1]] - each[state[0]][:, state[1]])) for each in both]
    return bool(np.median(gaps) <= TRACKING_ERROR * sample.spans[action[0]][action[1]])
