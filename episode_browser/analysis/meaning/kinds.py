"""Tells positions from changes per step and velocities: by their names, by each other, and by how they behave."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ...loaders.model import Kind, Role, Signal, naming
from ...loaders.readers import Array
from .meanings import Basis, Dimension, Meaning
from .movement import dimension_name, is_continuous, reference_span
from .pairing import has_real_names
from .relations import Relations
from .sample import Sample

FEWEST_TO_MEASURE = 3  # What fewer episodes show is only a guess.
CENTRED, OFF_CENTRE = 0.25, 0.6  # These are shares of a dimension's mean square that its mean accounts for.
ROUGH = 0.025  # A position's steps have less than this share of its variance, at 10 to 60 steps a second.
NEAR_ZERO = 0.8  # A rate is often near zero, so its median size is below this share of its root mean square.
MOSTLY_ZERO = 0.3  # Below this share, it is a rate even if it is smooth.
STOPPED = 0.3  # Or it is exactly zero for this share of the time between its first and last move, as keys give it.
LEAP = 0.8  # A step of this share of the range, to the opposite value, is a wrap.
SURE_ALONE = 0.9  # With this correlation, an unnamed dimension is a rate even if its neighbours are not.

BEHAVIOURS: dict[Kind, str] = {
    "position": "Its values change smoothly, or stay away from zero, as positions do.",
    "change per step": "Its values swing quickly about zero and rest there, as changes and velocities do.",
}


def full_names(name: str, signal: Signal) -> list[str]:
    """Returns all that is said of each dimension: the names of its field, of its group, and of itself."""
    groups = {column: group for group, columns in signal.groups.items() for column in columns}
    labels = signal.names or [""] * signal.width
    return [f"{name}/{groups.get(column, '')}/{label}" for column, label in enumerate(labels)]


def measured_basis(sample: Sample) -> Basis:
    return "measured" if sample.count >= FEWEST_TO_MEASURE else "guessed"


def declared_kinds(name: str, signal: Signal) -> dict[int, Meaning]:
    """A name that states a rate or a force is believed. One that states a position is often only inherited."""
    found = {}
    for column, words in enumerate(full_names(name, signal)):
        if kind := naming.rate_kind(words):
            found[column] = Meaning(kind, "declared", "Its name says so.")
        elif naming.is_drive(words):
            found[column] = Meaning("velocity", "guessed", "Wheels and throttles are usually given as speeds.")
    return found


def measured_kinds(name: str, columns: list[int], sample: Sample, relations: Relations) -> dict[int, Meaning]:
    """The columns are those of one part of a robot, which are nearly always stored in the same way."""
    signal = sample.signals[name]
    if not is_continuous(signal):
        return dict.fromkeys(columns, Meaning("unknown", "guessed", "Its values are whole numbers or flags."))
    own = {column: _own_kind((name, column), sample, relations) for column in sample.used_among(name, columns)}
    # An unnamed vector may well join positions and their velocities.
    matches = {} if has_real_names(signal) else {column: relations.rate_of((name, column)) for column in own}
    sure = {column for column, match in matches.items() if own[column] and match and match.correlation >= SURE_ALONE}
    # A dimension that rests far from zero, as a quaternion's w does, shows that its neighbours are positions.
    rows, names = sample.rows(name), full_names(name, signal)
    sizes = np.median([np.abs(each).mean(axis=0) for each in rows], axis=0) if rows else np.zeros(signal.width)
    resting = [at for at in columns if at not in own and sizes[at] > reference_span(sample.spans[name][columns])]
    votes = [meaning for column, meaning in own.items() if column not in sure] or list(own.values())
    usual = _usual_kind(votes + [Meaning("position", measured_basis(sample), BEHAVIOURS["position"])] * len(resting))
    padding = sample.always_zero(name)
    found = {}
    for column in columns:
        meaning = own.get(column)
        if column in padding:
            meaning = Meaning("unknown", measured_basis(sample), "It is always zero, as padding is.")
        elif meaning is None or column not in sure:
            meaning = _among_neighbours(meaning, usual, names[column], signal)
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
    offset, roughness, typical_size, at_zero = np.median([_shape_of(values) for values in episodes], axis=0)
    has_both_signs = min(max(each.max() for each in episodes), -min(each.min() for each in episodes)) > span / 20
    swings_about_zero = offset < CENTRED and typical_size < (NEAR_ZERO if roughness > ROUGH else MOSTLY_ZERO)
    if has_both_signs and (swings_about_zero or at_zero > STOPPED):
        return "change per step"
    return "position" if roughness < ROUGH or offset > OFF_CENTRE else None


def _shape_of(stored: Array) -> tuple[float, float, float, float]:
    # The waits at the ends are left out, since an arm's home may well be at zero.
    least = (stored.max() - stored.min()) / 20
    start, from_end = (int((np.abs(each - each[0]) > least).argmax()) for each in (stored, stored[::-1]))
    values = stored[start - 1 : len(stored) - from_end + 1]
    count, moves, moving, sizes = len(values), values[1:] - values[:-1], values.nonzero()[0], np.sort(np.abs(values))
    mean, mean_square = values.sum() / count, values @ values / count
    # An angle that wraps, or a quaternion that changes sign, leaps across most of its range without being rough.
    is_leap = (np.abs(moves) > LEAP * np.ptp(values)) & (np.abs(values[1:] + values[:-1]) < np.abs(moves) / 5)
    return (
        mean**2 / mean_square,
        np.square(moves[~is_leap]).sum() / len(moves) / (np.square(values - mean).sum() / count),
        (sizes[(count - 1) // 2] + sizes[count // 2]) / 2 / np.sqrt(mean_square),
        1 - len(moving) / (moving[-1] - moving[0] + 1),
    )
