"""Tells positions from changes per step and velocities: by their names, by each other, and by how they behave."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ...loaders.model import Kind, Role, Signal, naming
from .meanings import Basis, Dimension, Meaning
from .movement import dimension_name, is_continuous
from .pairing import has_real_names
from .relations import Relations
from .sample import Sample

FEWEST_TO_MEASURE = 3  # What fewer episodes show is only a guess.
CENTRED, OFF_CENTRE = 0.25, 0.6  # These are shares of a dimension's mean square that its mean accounts for.
ROUGH = 0.025  # A position's steps have less than this share of its variance, at 10 to 60 steps a second.
NEAR_ZERO = 0.8  # A rate is often near zero, so its median size is below this share of its root mean square.
SURE_ALONE = 0.9  # With this correlation, an unnamed dimension is a rate even if its neighbours are not.

BEHAVIOURS: dict[Kind, str] = {
    "position": "Its values change smoothly, or stay away from zero, as positions do.",
    "change per step": "Its values swing quickly about zero and rest there, as changes do.",
}


def full_names(name: str, signal: Signal) -> list[str]:
    """Returns all that is said of each dimension: the names of its field, of its group, and of itself."""
    groups = {column: group for group, columns in signal.groups.items() for column in columns}
    labels = signal.names or [""] * signal.width
    return [f"{name} {groups.get(column, '')} {label}" for column, label in enumerate(labels)]


def measured_basis(sample: Sample) -> Basis:
    return "measured" if sample.count >= FEWEST_TO_MEASURE else "guessed"


def declared_kinds(name: str, signal: Signal) -> dict[int, Meaning]:
    """A name that states a rate or a force is believed. One that states a position is often only inherited."""
    kinds = {column: naming.rate_kind(words) for column, words in enumerate(full_names(name, signal))}
    return {column: Meaning(kind, "declared", "Its name says so.") for column, kind in kinds.items() if kind}


def measured_kinds(name: str, columns: list[int], sample: Sample, relations: Relations) -> dict[int, Meaning]:
    """The columns are those of one part of a robot, which are nearly always stored in the same way."""
    signal = sample.signals[name]
    if not is_continuous(signal):
        return dict.fromkeys(columns, Meaning("unknown", "guessed", "Its values are whole numbers or flags."))
    own = {column: _own_kind((name, column), sample, relations) for column in sample.used_among(name, columns)}
    if is_unnamed := not has_real_names(signal):
        # An unnamed vector may well join positions and their velocities.
        matches = {column: relations.rate_of((name, column)) for column in own}
        sure = {column for column, match in matches.items() if match and match.correlation >= SURE_ALONE}
    else:
        sure = set()
    usual = _usual_kind([each for column, each in own.items() if column not in sure] or list(own.values()))
    found = {}
    for column in columns:
        meaning, words = own.get(column), full_names(name, signal)[column]
        if is_unnamed and sample.rows(name) and not any(values.any() for values in sample.values((name, column))):
            meaning = Meaning("unknown", measured_basis(sample), "It is always zero, as padding is.")
        elif meaning is None or column not in sure:
            meaning = _among_neighbours(meaning, usual, words, signal)
        found[column] = meaning
    return found


def _usual_kind(meanings: list[Meaning | None]) -> Meaning | None:
    """Returns an example of the kind that most of those have whose kind shows. A tie goes to positions."""
    known = [meaning for meaning in meanings if meaning]
    rates = [meaning for meaning in known if meaning.kind != "position"]
    winners = rates if 2 * len(rates) > len(known) else [each for each in known if each.kind == "position"]
    if 3 * len(winners) < len(meanings) or not winners:
        return None
    # How a rate behaves does not tell a velocity from a change, where its scale beside a position does.
    counts = Counter(
        each.kind for each in [each for each in winners if each.reason not in BEHAVIOURS.values()] or winners
    )
    return next(meaning for meaning in winners if meaning.kind == counts.most_common(1)[0][0])


def _among_neighbours(own: Meaning | None, usual: Meaning | None, words: str, signal: Signal) -> Meaning:
    if naming.is_position(words) and (usual is None or usual.kind == "position"):
        return Meaning("position", "declared", "Its name says so.")
    if usual is None:
        if signal.role is Role.STATE and (has_real_names(signal) or naming.is_joints(words)):
            return Meaning("position", "guessed", "Its values do not tell, and a named state is usually a position.")
        return Meaning("unknown", "guessed", "No name says, and its values are not clearly positions or changes.")
    if own and own.kind == usual.kind:
        return own
    if own and own.kind != "position" == usual.kind and not has_real_names(signal):
        return Meaning("unknown", "guessed", "It behaves like a change, but the dimensions beside it are positions.")
    return replace(usual, reason="Most of the dimensions that move beside it are.")


def _own_kind(dimension: Dimension, sample: Sample, relations: Relations) -> Meaning | None:
    basis, behaviour = measured_basis(sample), behaviour_of(dimension, sample)
    # In one or two episodes, a smooth position may match another's changes by chance.
    if (match := relations.rate_of(dimension)) and (basis == "measured" or behaviour != "position"):
        other = dimension_name(match.other[0], sample.signals[match.other[0]], match.other[1])
        if behaviour_of(match.other, sample) == "change per step":
            return None  # It is an acceleration, or a force.
        kind = _kind_of_rate(dimension, match.other, sample)
        return Meaning(kind, basis, f"Its values match the changes of {other}.")
    return Meaning(behaviour, basis, BEHAVIOURS[behaviour]) if behaviour else None


def _kind_of_rate(rate: Dimension, position: Dimension, sample: Sample) -> Kind:
    """A velocity is as many times its position's step as there are steps in a second."""
    size = np.median([np.abs(values).mean() for values in sample.values(rate)])
    step = np.median([np.abs(np.diff(values)).mean() for values in sample.values(position)]) / sample.stride
    return (
        "velocity" if sample.fps and sample.fps > 2 and 2 / 3 < size / step / sample.fps < 3 / 2 else "change per step"
    )


def behaviour_of(dimension: Dimension, sample: Sample) -> Kind | None:
    """Returns what the dimension looks like by itself in the median episode that moves it, if that is clear."""
    span = sample.spans[dimension[0]][dimension[1]]
    episodes = [values for values in sample.values(dimension) if np.ptp(values) > span / 10]
    if not episodes:
        return None
    offset, roughness, typical_size, has_both_signs = np.median(
        [
            (
                values.mean() ** 2 / np.square(values).mean(),
                np.square(np.diff(values)).mean() / values.var(),
                np.median(np.abs(values)) / np.sqrt(np.square(values).mean()),
                min(values.max(), -values.min()) > np.ptp(values) / 20,
            )
            for values in episodes
        ],
        axis=0,
    )
    if offset < CENTRED and roughness > ROUGH and typical_size < NEAR_ZERO and has_both_signs:
        return "change per step"
    return "position" if roughness < ROUGH or offset > OFF_CENTRE else None
