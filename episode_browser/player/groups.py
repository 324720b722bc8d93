"""Arranges an episode's signals into titled groups that are small enough to read in one plot."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from ..analysis.meaning import ROLE_WORDS, Meanings, Pairing, dimension_name, subject
from ..analysis.meanings_json import label_stem
from ..loaders.errors import short_list
from ..loaders.model import MEASURED_ROLES, Kind, Role, Signal, known_labels, naming
from ..loaders.readers import name_words

GROUP_SIZE = 8  # the palette's colours
MIN_NAMED_RUN = 3
MAX_PLOTTED_WIDTH = 1024
MAX_DEFAULT_WIDTH = 128
HIDDEN_AT_FIRST = {Role.TIME, Role.COUNTER, Role.EMBEDDING, Role.CALIBRATION, Role.ENCODED_TEXT}
POSITION_WORDS = {"pos", "position", "positions"}
RATE_PLURALS = {"change per step": "changes per step", "velocity": "velocities"}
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
    inferred: bool = False
    """If set, only their values say that the action and the state belong together."""
    rate: str = ""
    """It is "change per step" or "velocity", if the values are that."""


@dataclass(frozen=True)
class Group:
    title: str
    """It names the signals that the group draws on."""
    part: str
    """It says which of their dimensions, if not all."""
    dimensions: list[Dimension]
    rates: str = ""
    """It says which of the dimensions are changes per step or velocities, if any are."""
    is_padding: bool = False
    """If set, the dimensions are always zero, and are not drawn."""


def is_plottable(signal: Signal) -> bool:
    return 0 < signal.width <= MAX_PLOTTED_WIDTH


def is_shown_at_first(name: str, signal: Signal, meanings: Meanings) -> bool:
    used = signal.width - len(_padding(name, signal, meanings))
    return signal.role not in HIDDEN_AT_FIRST and used <= MAX_DEFAULT_WIDTH


def _padding(name: str, signal: Signal, meanings: Meanings) -> set[Series]:
    """Returns the columns that are zero here and in the dataset's sample, if they would fill more than one plot."""
    known = meanings.fields.get(name)
    # A signal that is zero in every dimension is a fault to be seen.
    if known is None or not GROUP_SIZE < len(known.zeros) < len(known.meanings):
        return set()
    columns = known.columns_in(signal)
    own = [columns[at] for at in known.zeros if at in columns]
    return {Series(name, column) for column in own if not signal.rows[:, column].any()}


def plot_groups(signals: Mapping[str, Signal], meanings: Meanings) -> list[Group]:
    """Lists each plottable dimension once: pairs first, then by role. Velocities follow their positions."""
    signals = {name: signal for name, signal in signals.items() if is_plottable(signal)}
    taken: set[Series] = set()
    padding = {series for name, signal in signals.items() for series in _padding(name, signal, meanings)}
    kinds = {
        Series(name, column): meaning.kind
        for name, signal in signals.items()
        if name in meanings.fields
        for column, meaning in enumerate(meanings.of(name, signal))
    }
    groups = []
    for pairing in meanings.pairings(signals):
        paired = _paired_dimensions(pairing, signals, meanings)
        dimensions = {column: each for column, each in paired.items() if not padding.issuperset(each.series)}
        taken |= {series for dimension in dimensions.values() for series in dimension.series}
        parts = _parts(signals[pairing.action]) or _translated(signals[pairing.state].groups, pairing)
        groups += _divide(Group(f"{pairing.action} · {pairing.state}", "", []), dimensions, parts)
    padding -= taken
    taken |= padding
    velocities = _velocities(signals, taken, kinds)
    taken |= {dimension.series[0] for dimension in velocities.values()}
    for name, signal in sorted(signals.items(), key=lambda item: _rank(item[1])):
        alone = [Dimension(label, (Series(name, column),)) for column, label in enumerate(_labels(name, signal))]
        dimensions = {column: each for column, each in enumerate(alone) if each.series[0] not in taken}
        groups += _divide(Group(name, "", []), dimensions, _parts(signal))
        if zeros := [each for each in alone if each.series[0] in padding]:
            groups.append(Group(name, "always zero", zeros, is_padding=True))
    return [_with_rates(each, kinds) for group in groups for each in (group, *_velocities_of(group, velocities))]


def _with_rates(group: Group, kinds: Mapping[Series, Kind]) -> Group:
    def rate_of(dimension: Dimension) -> str:
        return next((kinds[series] for series in dimension.series if kinds.get(series) in RATE_PLURALS), "")

    dimensions = [replace(each, rate=rate_of(each)) for each in group.dimensions]
    phrases = []
    for kind, plural in RATE_PLURALS.items():
        own = [each.label for each in dimensions if each.rate == kind]
        others = [each.label for each in dimensions if each.rate != kind]
        if not others:
            phrases.append(plural)
        elif len(others) < len(own):
            phrases.append(f"{plural}, except {short_list(others)}")
        elif own:
            phrases.append(f"{plural}: {short_list(own)}")
    return replace(group, dimensions=dimensions, rates="; ".join(phrases))


def _parts(signal: Signal) -> Mapping[str, range]:
    """Returns the signal's named parts, or else the runs of a wide one whose labels differ only in an index."""
    if signal.groups or signal.width <= GROUP_SIZE:
        return signal.groups
    stems = list(map(label_stem, signal.labels))
    runs = [(stem, list(run)) for stem, run in groupby(range(signal.width), stems.__getitem__)]
    return {stem: range(run[0], run[-1] + 1) for stem, run in runs if stem and len(run) >= MIN_NAMED_RUN}


def _velocities(
    signals: Mapping[str, Signal], taken: set[Series], kinds: Mapping[Series, Kind]
) -> dict[Series, Dimension]:
    """Maps positions to velocities with the same name but for a word, as `joint_0` to `joint_0_vel`."""
    alike = defaultdict[object, tuple[list[Series], list[Dimension]]](lambda: ([], []))
    for name, signal in signals.items():
        is_numbered = signal.width > 1 and not known_labels(name, signal)
        for column, label in enumerate(_labels(name, signal) if signal.role in (Role.STATE, Role.OTHER) else ()):
            words = naming.split_words(name if label == name else f"{name} {label}")
            stem = [
                word.removesuffix("s")
                for word in words
                if word not in ROLE_WORDS | naming.VELOCITY_WORDS | POSITION_WORDS
            ]
            positions, rates = alike[*stem, signal.width if is_numbered else None]
            series = Series(name, column)
            # Only actions and states have meanings, so for the others the name decides.
            is_velocity = kinds[series] == "velocity" if series in kinds else bool(naming.VELOCITY_WORDS & set(words))
            if not is_velocity:
                positions.append(series)
            elif series not in taken:
                rates.append(Dimension(label, (series,)))
    pairs = ((positions[0], rates[0]) for positions, rates in alike.values() if len(positions) == len(rates) == 1)
    return {position: replace(rate, velocity_of=position) for position, rate in pairs}


def _velocities_of(group: Group, velocities: Mapping[Series, Dimension]) -> list[Group]:
    found = [velocities[series] for each in group.dimensions for series in each.series if series in velocities]
    groups = []
    for name, run in groupby(found, lambda dimension: dimension.series[0].signal):
        dimensions = list(run)
        is_own_field = bool(naming.VELOCITY_WORDS & set(naming.split_words(name)))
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


def _paired_dimensions(pairing: Pairing, signals: Mapping[str, Signal], meanings: Meanings) -> dict[int, Dimension]:
    action, state = signals[pairing.action], signals[pairing.state]
    ours, theirs = _labels(pairing.action, action), _labels(pairing.state, state)
    if ours == [pairing.action]:
        ours = ["_".join(word for word in name_words(pairing.action) if word not in ROLE_WORDS) or pairing.action]
    is_action_named, is_state_named = known_labels(pairing.action, action), known_labels(pairing.state, state)
    columns = meanings.fields[pairing.action].columns_in(action)
    actions = (link.action for link in meanings.links if link.is_inferred)
    inferred = {columns.get(column) for name, column in actions if name == pairing.action}

    def label(column: int, other: int) -> str:
        """Where only their values pair two dimensions that are named differently, it gives both names."""
        if is_state_named and not is_action_named:
            return theirs[other]
        if column in inferred and is_state_named and subject(ours[column]) != subject(theirs[other]):
            return f"{ours[column]} → {theirs[other]}"
        if column in inferred and not is_state_named and column != other:
            return f"{dimension_name(pairing.action, action, column)} → {dimension_name(pairing.state, state, other)}"
        return ours[column]

    return {
        column: Dimension(
            label(column, other),
            (Series(pairing.action, column), Series(pairing.state, other)),
            inferred=column in inferred,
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
