"""Arranges an episode's signals into titled groups that are small enough to read in one plot."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from ..analysis.meaning import ROLE_WORDS, Pairing, find_pairings
from ..loaders.model import MEASURED_ROLES, Role, Signal, known_labels, naming
from ..loaders.readers import name_words

GROUP_SIZE = 8  # the palette's colours
MIN_NAMED_RUN = 3
MAX_PLOTTED_WIDTH = 1024
MAX_DEFAULT_WIDTH = 128
HIDDEN_AT_FIRST = {Role.TIME, Role.COUNTER, Role.EMBEDDING, Role.CALIBRATION, Role.ENCODED_TEXT}
VELOCITY_WORDS = {"vel", "qvel", "velocity", "velocities"}
POSITION_WORDS = {"pos", "position", "positions"}
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


@dataclass(frozen=True)
class Series:
    signal: str
    column: int


@dataclass(frozen=True)
class Dimension:
    """One joint or other dimension: a single series, or an action and its state."""

    label: str
    series: tuple[Series, ...]
    velocity_of: Series | None = None


@dataclass(frozen=True)
class Group:
    title: str
    """It names the signals that the group draws on."""
    part: str
    """It says which of their dimensions, if not all."""
    dimensions: list[Dimension]
    inferred: bool = False


def is_plottable(signal: Signal) -> bool:
    return 0 < signal.width <= MAX_PLOTTED_WIDTH


def is_shown_at_first(signal: Signal) -> bool:
    return signal.role not in HIDDEN_AT_FIRST and signal.width <= MAX_DEFAULT_WIDTH


def plot_groups(signals: Mapping[str, Signal]) -> list[Group]:
    """Lists each plottable dimension once: pairs first, then by role. Velocities follow their positions."""
    signals = {name: signal for name, signal in signals.items() if is_plottable(signal)}
    taken: set[Series] = set()
    groups = []
    for pairing in find_pairings(signals):
        dimensions = _paired_dimensions(pairing, signals)
        taken |= {series for dimension in dimensions.values() for series in dimension.series}
        parts = signals[pairing.action].groups or _translated(signals[pairing.state].groups, pairing)
        groups += _divide(Group(f"{pairing.action} · {pairing.state}", "", [], pairing.inferred), dimensions, parts)
    velocities = _velocities(signals, taken)
    taken |= {dimension.series[0] for dimension in velocities.values()}
    for name, signal in sorted(signals.items(), key=lambda item: _rank(item[1])):
        labels = _labels(name, signal)
        alone = {column: Series(name, column) for column in range(signal.width)}
        dimensions = {
            column: Dimension(labels[column], (series,)) for column, series in alone.items() if series not in taken
        }
        groups += _divide(Group(name, "", []), dimensions, signal.groups)
    return [each for group in groups for each in (group, *_velocities_of(group, velocities))]


def _velocities(signals: Mapping[str, Signal], paired: set[Series]) -> dict[Series, Dimension]:
    """Maps positions to velocities with the same name but for a word, as `joint_0` to `joint_0_vel`."""
    alike = defaultdict[object, tuple[list[Series], list[Dimension]]](lambda: ([], []))
    for name, signal in signals.items():
        is_numbered = signal.width > 1 and not known_labels(name, signal)
        for column, label in enumerate(_labels(name, signal) if signal.role in (Role.STATE, Role.OTHER) else ()):
            words = naming.split_words(name if label == name else f"{name} {label}")
            subject = [
                word.removesuffix("s") for word in words if word not in ROLE_WORDS | VELOCITY_WORDS | POSITION_WORDS
            ]
            positions, rates = alike[*subject, signal.width if is_numbered else None]
            if not VELOCITY_WORDS & set(words):
                positions.append(Series(name, column))
            elif Series(name, column) not in paired:
                rates.append(Dimension(label, (Series(name, column),)))
    pairs = ((positions[0], rates[0]) for positions, rates in alike.values() if len(positions) == len(rates) == 1)
    return {position: replace(rate, velocity_of=position) for position, rate in pairs}


def _velocities_of(group: Group, velocities: Mapping[Series, Dimension]) -> list[Group]:
    found = [velocities[series] for each in group.dimensions for series in each.series if series in velocities]
    groups = []
    for name, run in groupby(found, lambda dimension: dimension.series[0].signal):
        dimensions = list(run)
        is_own_field = bool(VELOCITY_WORDS & set(naming.split_words(name)))
        if group.part and dimensions[0].label.isdigit():
            part = f"{name} {dimensions[0].label} – {dimensions[-1].label}"
        else:
            part = "" if is_own_field and not group.part else f"{group.part} velocities".strip()
        groups.append(Group(name, part, dimensions))
    return groups


def _rank(signal: Signal) -> int:
    return MEASURED_ROLES.index(signal.role) if signal.role in MEASURED_ROLES else len(MEASURED_ROLES)


def _labels(name: str, signal: Signal) -> list[str]:
    return [name] if signal.width == 1 and not signal.names else known_labels(name, signal) or signal.labels


def _paired_dimensions(pairing: Pairing, signals: Mapping[str, Signal]) -> dict[int, Dimension]:
    action, state = signals[pairing.action], signals[pairing.state]
    ours, theirs = _labels(pairing.action, action), _labels(pairing.state, state)
    if ours == [pairing.action]:
        ours = ["_".join(word for word in name_words(pairing.action) if word not in ROLE_WORDS) or pairing.action]
    return {
        column: Dimension(
            theirs[other]
            if known_labels(pairing.state, state) and not known_labels(pairing.action, action)
            else ours[column],
            (Series(pairing.action, column), Series(pairing.state, other)),
        )
        for column, other in sorted(pairing.columns.items())
    }


def _translated(parts: Mapping[str, range], pairing: Pairing) -> Mapping[str, range]:
    """Returns the state's parts, if they hold for the action's columns too."""
    return parts if all(ours == theirs for ours, theirs in pairing.columns.items()) else {}


def _divide(whole: Group, dimensions: dict[int, Dimension], parts: Mapping[str, range]) -> list[Group]:
    left, pieces = dict(dimensions), []
    for name, span in parts.items():
        if members := [left.pop(column) for column in span if column in left]:
            pieces += _small_pieces(members, name)
    pieces += _small_pieces(list(left.values()), "")
    # Positions alone, such as 0 to 5, would not say of what.
    name = whole.title.partition(" · ")[0]
    titled = (
        (f"{name} {part}" if part[:1].isdigit() or part.startswith("(") else part, members) for part, members in pieces
    )
    return [replace(whole, part=part, dimensions=members) for part, members in titled]


def _small_pieces(dimensions: list[Dimension], part: str) -> list[tuple[str, list[Dimension]]]:
    if len(dimensions) <= GROUP_SIZE:
        return [(part, dimensions)] if dimensions else []
    if runs := _runs_by_name(dimensions):
        return [piece for run in runs for piece in _small_pieces(run, f"{part} {_common_start(run)}".strip())]
    size = math.ceil(len(dimensions) / math.ceil(len(dimensions) / GROUP_SIZE))
    chunks = [dimensions[start : start + size] for start in range(0, len(dimensions), size)]
    if all(dimension.label[:1].isdigit() for dimension in dimensions):
        return [(f"{part} {chunk[0].label} – {chunk[-1].label}".strip(), chunk) for chunk in chunks]
    return [(f"{part} ({at} of {len(chunks)})".strip(), chunk) for at, chunk in enumerate(chunks, 1)]


def _runs_by_name(dimensions: list[Dimension]) -> list[list[Dimension]] | None:
    """Splits where the first word that differs changes, as from `left_wrist` to `right_shoulder`."""
    words = {dimension.label: WORD.findall(dimension.label) for dimension in dimensions}
    shared = _shared_words(dimensions)
    runs = [list(run) for _, run in groupby(dimensions, lambda dimension: words[dimension.label][shared : shared + 1])]
    return runs if len(runs) > 1 and min(map(len, runs)) >= MIN_NAMED_RUN else None


def _shared_words(dimensions: list[Dimension]) -> int:
    """Counts the words that all labels start with."""
    positions = zip(*(WORD.findall(dimension.label) for dimension in dimensions), strict=False)
    return len(list(takewhile(lambda words: len(set(words)) == 1, positions)))


def _common_start(dimensions: list[Dimension]) -> str:
    """Returns plain words: `kLeftHandThumb` and `kLeftHandIndex` give "left hand"."""
    words = WORD.findall(dimensions[0].label)[: _shared_words(dimensions)]
    if words and words[0].isdigit():  # of a matrix
        return f"(row {words[0]})"
    has_prefix = len(words) > 1 and len(words[0]) == 1 and words[1][0].isupper()
    return " ".join(words[1:] if has_prefix else words).lower()
