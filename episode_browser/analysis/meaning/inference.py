"""Infers a dataset's meanings from a sample of its episodes, and applies the user's corrections."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...loaders.errors import short_list
from ...loaders.model import CLOSING_KINDS, MEANINGS, Role, keys_naming, naming
from .closing import MIRRORED, Hand, closed_sides, is_unused
from .grippers import hands_in, named_grippers, unnamed_grippers
from .kinds import declared_kinds, measured_kinds
from .links import Kinds, find_links
from .meanings import Dimension, FieldMeanings, Gripper, Link, Meaning, Meanings
from .pairing import subject
from .relations import Relations
from .sample import Excerpt, Sample
from .scene import scene_dimensions


def infer_meanings(excerpts: Sequence[Excerpt], corrections: Mapping[str, str]) -> Meanings:
    """`corrections` are a layout's meanings. They also decide what is inferred from the dimensions that they name."""
    if not excerpts:
        return Meanings()
    with np.errstate(all="ignore"):
        sample = Sample(excerpts)
        given, warnings = _given(corrections, sample)
        relations = Relations(sample, _used_dimensions(sample))
        kinds = _kinds(sample, relations, given)
        links = find_links(sample, kinds, relations)
        _share_along(links, kinds, given)
        objects = _object_states(sample, links)
        pose = _best_pose(sample, kinds, links, objects)
        open_sided = Meanings(_as_fields(sample, kinds), tuple(links), (), pose, objects, sample.count, warnings)
        found = [each for name, signal in sample.signals.items() for each in hands_in(name, signal, kinds[name])]
        hands = [Hand(gripper, open_sided, sample) for gripper in found]
        for hand, side in closed_sides(hands).items():
            for column, meaning in zip(hand.gripper.columns, hand.with_side(side), strict=True):
                kinds[hand.gripper.field][column] = meaning
        scene = scene_dimensions(sample, kinds, links, objects)
        return replace(open_sided, fields=_as_fields(sample, kinds), grippers=_clearest(hands, kinds), scene=scene)


def _as_fields(sample: Sample, kinds: Kinds) -> dict[str, FieldMeanings]:
    return {
        name: FieldMeanings(tuple(each.names or ()), tuple(kinds[name]), sample.always_zero(name))
        for name, each in sample.signals.items()
    }


def _given(corrections: Mapping[str, str], sample: Sample) -> tuple[dict[Dimension, Meaning], tuple[str, ...]]:
    """Returns the user's meanings, and a warning if some name nothing. A dimension's own overrides its field's."""
    given, unused = {}, dict.fromkeys(corrections)
    for name, signal in sample.signals.items():
        for column, label in enumerate(signal.labels):
            for key in keys_naming(corrections, name, column, label):
                kind, closed = MEANINGS[corrections[key]]
                is_gripper = kind in CLOSING_KINDS or closed is not None
                meaning = Meaning(kind, "set by the user", "The layout says so.", is_gripper)
                given[name, column] = replace(meaning, closed=closed, closed_basis=meaning.basis) if closed else meaning
                unused.pop(key, None)
    warning = f"The layout gives a meaning to {short_list(list(unused))}, but no action or state has such a dimension."
    return given, (warning,) if unused else ()


def _used_dimensions(sample: Sample) -> list[Dimension]:
    """Only so many are compared, so the actions come first, and then the narrowest states."""
    order = sorted(sample.signals.items(), key=lambda item: (item[1].role is not Role.ACTION, item[1].width))
    return [(name, column) for name, _ in order for column in np.flatnonzero(sample.spans[name]).tolist()]


def _kinds(sample: Sample, relations: Relations, given: dict[Dimension, Meaning]) -> Kinds:
    signals = sample.signals
    grippers = {name: named_grippers(name, signal, sample) for name, signal in signals.items()}
    for role in Role.ACTION, Role.STATE:
        own = [name for name, signal in signals.items() if signal.role is role]
        actions = [name for name, signal in signals.items() if signal.role is Role.ACTION]
        # A state that switches is no gripper if nothing commands one.
        is_possible = role is Role.ACTION or not actions or any(grippers[name] for name in actions)
        if is_possible and not any(grippers[name] for name in own):
            grippers |= {name: unnamed_grippers(name, signals[name], sample) for name in own}
    kinds = {}
    for name, signal in signals.items():
        known = declared_kinds(name, signal) | grippers[name]
        known |= measured_kinds(name, [at for at in range(signal.width) if at not in known], sample, relations)
        kinds[name] = [given.get((name, column), known[column]) for column in range(signal.width)]
    return kinds


def _share_along(links: list[Link], kinds: Kinds, given: dict[Dimension, Meaning]) -> None:
    """An action and the state that it is a target for are the same thing, so what one shows holds for the other."""
    for link in (link for link in links if link.is_target):
        for (name, column), (other, other_column) in (link.action, link.state), (link.state, link.action):
            own, known = kinds[name][column], kinds[other][other_column]
            is_better = own.kind == "unknown" or (other, other_column) in given
            is_better |= known.is_gripper and own.kind == "position"
            if is_better and (name, column) not in given and known.kind not in (own.kind, "unknown"):
                basis = "measured" if known.basis == "declared" and link.is_inferred else known.basis
                reason = f"It goes with a dimension of {other} that is one."
                kinds[name][column] = Meaning(known.kind, basis, reason, known.is_gripper)


def _object_states(sample: Sample, links: list[Link]) -> tuple[str, ...]:
    """Objects in the scene can only be told from the robot where the robot's own states are named."""
    states = [name for name, signal in sample.signals.items() if signal.role is Role.STATE]
    if not any(map(naming.is_joints, states)):
        return ()
    named_pairs = {link.state[0] for link in links if not link.is_inferred}
    return tuple(
        name for name in states if name not in named_pairs and subject(name) and not naming.names_the_robot(name)
    )


def _best_pose(sample: Sample, kinds: Kinds, links: list[Link], objects: tuple[str, ...]) -> str | None:
    followers = {link.state[0] for link in links if link.is_target}

    def rank(name: str) -> tuple[bool, ...]:
        signal, has_positions = sample.signals[name], any(each.kind == "position" for each in kinds[name])
        is_hand = naming.starts_with_hand_position(name, signal.width)
        is_state = signal.role is Role.STATE
        return is_state, has_positions, signal.width > 1, name in followers, naming.is_joints(name), is_hand

    usable = [name for name in kinds if name not in objects and any(each.is_arm for each in kinds[name])]
    return max(usable, key=rank, default=None)


def _clearest(hands: list[Hand], kinds: Kinds) -> tuple[Gripper, ...]:
    """Returns each hand once. A command is clearer than a reading, and a level than its changes."""

    def is_command(hand: Hand) -> bool:
        return hand.sample.signals[hand.gripper.field].role is Role.ACTION

    def rank(hand: Hand) -> tuple[bool, bool, bool, int]:
        # One flag that says when to close and another that says when to open are changes too.
        flags = [
            each for each in hands if is_command(each) and each.sample.signals[each.gripper.field].values.dtype == bool
        ]
        is_pulsed = hand in flags and sum(each.gripper.side == hand.gripper.side for each in flags) > 1
        is_still = not any(each.span for each in hands if each.gripper.field == hand.gripper.field)
        is_change = is_pulsed or hand.own[0].kind == "change per step"
        # Commanded changes go on while an object stops the fingers, so only measured ones add up to a level.
        return is_still, is_change, is_command(hand) == is_change, len(hand.own)

    best = {hand.gripper.side: hand.gripper.field for hand in sorted(hands, key=rank, reverse=True)}
    if len(best) > 1:
        best.pop("", None)  # A field that joins both arms repeats them.
    chosen: list[Hand] = []
    for hand in (hand for hand in hands if best.get(hand.gripper.side) == hand.gripper.field):
        has_side = any(kinds[hand.gripper.field][column].closed for column in hand.gripper.columns)
        is_other_jaw = any(abs(hand.correlation(each)) >= MIRRORED for each in chosen)
        if (has_side or not is_unused(hand, hands)) and not is_other_jaw:
            chosen.append(hand)
    return tuple(hand.gripper for hand in chosen)
