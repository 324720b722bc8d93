"""Marks the dimensions that are summed when an export is resampled: changes per step, and rewards."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...analysis.meaning import NOT_SEEN, Meaning
from ...loaders.errors import DatasetError, short_list
from ...loaders.model import Role
from .layout import Feature
from .meanings import meanings_of
from .notes import source_name
from .plan import Plan
from .schema import Schema
from .selectors import spell

CHANGE = "change per step"
TO_CORRECT = "If that is wrong, correct its meaning in the layout."


def sum_changes(plan: Plan, schemas: Sequence[Schema]) -> list[str]:
    """Changes the plan's layouts, and returns notes. `schemas` has one for each of them."""
    notes, changed = list[str](), [list(layout.features) for layout in plan.layouts]
    for number, feature in enumerate(plan.layout.features):
        if feature.kind != "numbers":
            continue
        known = plan.meanings.fields.get(feature.name)
        meanings = known.meanings if known else (NOT_SEEN,) * len(feature.dimensions)
        _require_agreement(plan, number, meanings)
        is_summed = [each.kind == CHANGE for each in meanings]
        for features, schema in zip(changed, schemas, strict=True):
            roles = (schema.signals[part.field].role for part in features[number].parts for _ in part.dimensions)
            is_summed = [was or role is Role.REWARD for was, role in zip(is_summed, roles, strict=True)]
        for features in changed:
            features[number] = _with_sums(features[number], is_summed)
        notes += _notes(feature, meanings)
    for layout, features in zip(plan.layouts, changed, strict=True):
        layout.features = features
    return notes


def _with_sums(feature: Feature, is_summed: Sequence[bool]) -> Feature:
    pairs = zip(feature.dimensions, is_summed, strict=True)
    feature = feature.with_dimensions([replace(dimension, is_summed=own) for dimension, own in pairs])
    # Sums of small whole numbers would overflow their type.
    return replace(feature, dtype="int64") if any(is_summed) and np.dtype(feature.dtype).kind != "f" else feature


def _require_agreement(plan: Plan, number: int, meanings: Sequence[Meaning]) -> None:
    for source, (layout, own) in enumerate(zip(plan.layouts, plan.sources.meanings, strict=True)):
        for theirs, used in zip(meanings_of(layout.features[number], own), meanings, strict=True):
            is_known = theirs.basis != "guessed" and theirs.kind != "unknown" and used.basis != "set by the user"
            if is_known and (theirs.kind == CHANGE) != (used.kind == CHANGE):
                name, title = layout.features[number].name, source_name(plan.choices, source)
                cause = f"a dimension of {name} is a {theirs.kind} in {title}, but not in the first source"
                remedy = "Only changes per step are summed for a new rate, so set its meaning in the layout."
                raise DatasetError("The export", cause, remedy)


def _notes(feature: Feature, meanings: Sequence[Meaning]) -> Iterator[str]:
    labels = feature.names or [str(at) for at in range(len(meanings))]

    def named(columns: list[int]) -> str:
        return short_list(spell(feature.name, labels, columns), 6)

    changes = [at for at, each in enumerate(meanings) if each.kind == CHANGE]
    if changes:
        basis = " or ".join(dict.fromkeys(meanings[at].basis for at in changes))
        yield f"Each row has the sum of its steps in {named(changes)}, as a change per step ({basis}). {TO_CORRECT}"
    if feature.name == "action" and (unknown := [at for at, each in enumerate(meanings) if each.kind == "unknown"]):
        yield (
            f"What {named(unknown)} means is not known, so each row has its nearest step's value. "
            "If it is a change per step, say so in the layout, and it will be summed."
        )
