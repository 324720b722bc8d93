"""Infers a dataset's meanings from a sample of its episodes, and applies the user's corrections."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...loaders.errors import short_list
from ...loaders.model import CLOSING_KINDS, MEANINGS, Role, keys_naming, naming
from .closing import Hand, closed_side
from .grippers import clearest, hands_in, named_grippers, unnamed_grippers
from .kinds import declared_kinds, measured_kinds
from .links import Kinds, find_links
from .meanings import Dimension, FieldMeanings, Link, Meaning, Meanings
from .pairing import subject
from .relations import Relations
from .sample import Excerpt, Sample

NO_SIDE = "Nothing shows clearly at which end it is closed."
TAKES_NO_PART = "It takes little part in closing the hand."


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
        hands = [hand for name, signal in sample.signals.items() for hand in hands_in(name, signal, kinds[name])]
        # The commands come first, since their states close on the same side.
        for hand in sorted(hands, key=lambda hand: sample.signals[hand.field].role is not Role.ACTION):
            _add_closed_side(Hand(hand, open_sided, sample), kinds)
            _share_sides(links, kinds)
        return replace(open_sided, fields=_as_fields(sample, kinds), grippers=tuple(clearest(hands, kinds, sample)))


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
    if not any(grippers.values()):
        grippers = {name: unnamed_grippers(name, signal, sample) for name, signal in signals.items()}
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
            is_better = own.kind == "unknown" != known.kind or (known.is_gripper and own.kind == "position")
            if (name, column) not in given and (is_better or (other, other_column) in given):
                basis = "measured" if known.basis == "declared" and link.is_inferred else known.basis
                kinds[name][column] = replace(
                    known, basis=basis, reason=f"It goes with a dimension of {other} that is."
                )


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


def _add_closed_side(hand: Hand, kinds: Kinds) -> None:
    own, columns = kinds[hand.gripper.field], hand.gripper.columns
    if any(own[column].closed for column in columns):
        return
    side = closed_side(hand)
    for column, closed in zip(columns, hand.closed_ends(side) if side else [None] * len(columns), strict=True):
        if side and closed:
            own[column] = replace(own[column], closed=closed, closed_basis=side.basis, closed_reason=side.reason)
        else:
            own[column] = replace(own[column], closed_reason=TAKES_NO_PART if side else NO_SIDE)


def _share_sides(links: list[Link], kinds: Kinds) -> None:
    for link in (link for link in links if link.is_target):
        action, state = kinds[link.action[0]][link.action[1]], kinds[link.state[0]][link.state[1]]
        if action.closed and state.is_gripper and not state.closed:
            kinds[link.state[0]][link.state[1]] = replace(
                state, closed=action.closed, closed_basis=action.closed_basis, closed_reason=action.closed_reason
            )
