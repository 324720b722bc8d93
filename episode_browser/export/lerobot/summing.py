"""Marks the dimensions that are summed when an export is resampled: changes per step, and rewards."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...analysis.meaning import NOT_SEEN, Meaning
from ...loaders.errors import DatasetError, short_list
from ...loaders.model import Role, naming
from .layout import Feature
from .meanings import meanings_of
from .notes import source_name
from .plan import Plan
from .schema import Schema
from .selectors import spell

CHANGE = "change per step"
SAY_WHICH = "Only changes per step are summed for a new rate, so set its meaning in the layout."


class _Column(NamedTuple):
    """A dimension of an exported feature."""

    meaning: Meaning
    role: Role
    source_name: str

    @property
    def is_change(self) -> bool:
        """Values alone do not make a state one: a pendulum's sine also swings about zero, and must not be summed."""
        is_stated = self.meaning.basis in ("declared", "set by the user")
        return self.meaning.kind == CHANGE and (self.role is Role.ACTION or is_stated)


def sum_changes(plan: Plan, schema: Schema) -> list[str]:
    """Changes the plan's layouts, and returns notes. `schema` is that of the first layout."""
    notes, changed = list[str](), [list(layout.features) for layout in plan.layouts]
    for number, feature in enumerate(plan.layout.features):
        if feature.kind != "numbers":
            continue
        columns = _columns_of(feature, plan, schema)
        _require_certainty(plan, number, columns)
        is_summed = [each.is_change or each.role is Role.REWARD for each in columns]
        for features in changed:
            features[number] = _with_sums(features[number], is_summed)
        notes += _notes(feature, columns)
    for layout, features in zip(plan.layouts, changed, strict=True):
        layout.features = features
    return notes


def _columns_of(feature: Feature, plan: Plan, schema: Schema) -> list[_Column]:
    known, columns = plan.meanings.fields.get(feature.name), list[_Column]()
    for part in feature.parts:
        signal = schema.signals[part.field]
        role, labels = Role.ACTION if feature.name == "action" else signal.role, signal.form.labels
        for each in part.dimensions:
            meaning = known.meanings[len(columns)] if known else NOT_SEEN
            columns.append(_Column(meaning, role, f"{part.field}[{labels[each.column]}]"))
    return columns


def _with_sums(feature: Feature, is_summed: Sequence[bool]) -> Feature:
    pairs = zip(feature.dimensions, is_summed, strict=True)
    feature = feature.with_dimensions([replace(dimension, is_summed=own) for dimension, own in pairs])
    # Sums of small whole numbers would overflow their type.
    return replace(feature, dtype="int64") if any(is_summed) and np.dtype(feature.dtype).kind != "f" else feature


def _require_certainty(plan: Plan, number: int, columns: Sequence[_Column]) -> None:
    """Refuses where the evidence is at odds, since a summed position is as wrong as a change that is not summed."""
    for each in columns:
        if each.is_change and each.meaning.basis == "guessed" and naming.is_position(each.source_name):
            cause = (
                f"{each.source_name} is named like a position, but looks like a change in the few episodes there are"
            )
            raise DatasetError("The export", cause, SAY_WHICH)
    for source, (layout, own) in enumerate(zip(plan.layouts, plan.sources.meanings, strict=True)):
        for meaning, used in zip(meanings_of(layout.features[number], own), columns, strict=True):
            is_known = meaning.basis != "guessed" and meaning.kind != "unknown"
            differs = used._replace(meaning=meaning).is_change != used.is_change and meaning.kind != used.meaning.kind
            if is_known and differs and used.meaning.basis != "set by the user":
                title = source_name(plan.choices, source)
                cause = f"{used.source_name} means {used.meaning.kind!r}, but its match in {title} {meaning.kind!r}"
                raise DatasetError("The export", cause, SAY_WHICH)


def _notes(feature: Feature, columns: Sequence[_Column]) -> Iterator[str]:
    def named(places: list[int]) -> str:
        return short_list(spell(feature.name, feature.labels, places), 6)

    if changes := [at for at, each in enumerate(columns) if each.is_change]:
        basis = " or ".join(dict.fromkeys(columns[at].meaning.basis for at in changes))
        yield (
            f"Each row has the sum of its steps in {named(changes)}, as a change per step ({basis}). "
            "If it is a velocity or a position, say so in the layout."
        )
    doubtful = [
        at
        for at, each in enumerate(columns)
        if (each.meaning.kind == CHANGE and not each.is_change)
        or (each.meaning.kind, each.role) == ("unknown", Role.ACTION)
    ]
    if doubtful:
        yield (
            f"Each row has its nearest step's value in {named(doubtful)}, whose meaning is not certain. "
            "If it is a change per step, say so in the layout, and it will be summed."
        )
