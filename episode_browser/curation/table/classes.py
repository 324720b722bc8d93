"""Divides the episodes by a column's values: into groups, into colours, and into conditions to click on."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...loaders.readers import Array
from ..query import quoted_name, quoted_value
from .column import Column

FEW_NUMBERS = 12
RANGES = 5
LONGEST_LABEL = 300


@dataclass(frozen=True, eq=False)
class Classes:
    indexes: Array
    """By position: the episode's class."""
    labels: list[str]
    conditions: list[str | None]
    """Each picks the episodes of one class. The class of the rare values has none."""
    named: int
    """So many classes stand for values. Any after them hold the rare values together, and the unknown."""


def classes_of(column: Column, most: int, most_numbers: int = FEW_NUMBERS) -> Classes:
    """Returns classes for the `most` commonest values, in order. More than `most_numbers` numbers form ranges."""
    ranges: list[str] = []
    if column.kind == "number":
        labels, ranges, indexes = _of_numbers(column, min(most, most_numbers))
    else:
        labels, indexes = column.words
    counts = np.bincount(indexes[indexes >= 0], minlength=len(labels))
    kept = np.sort(np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))]).tolist()
    classes: list[tuple[str, str | None]] = [
        (labels[at][:LONGEST_LABEL] or "none", ranges[at] if ranges else _equal_to(column, labels[at])) for at in kept
    ]
    places = np.full(len(labels) + 1, len(kept))
    places[kept] = np.arange(len(kept))
    if rare := np.count_nonzero(counts) - len(kept):
        classes.append((f"{rare:,} more", None))
    if (indexes < 0).any():
        places[-1] = len(classes)
        classes.append(("no value", f"{quoted_name(column.name)} is null"))
    return Classes(places[indexes], [label for label, _ in classes], [each for _, each in classes], len(kept))


def _equal_to(column: Column, word: str) -> str:
    name = quoted_name(column.name)
    if column.kind == "boolean":
        return name if word == "true" else f"not {name}"
    if column.kind == "list":
        return f"list_aggr({name}, 'string_agg', ', ') = {quoted_value(word)}" if word else f"len({name}) = 0"
    return f"{name}{'::date' if column.kind == 'date' else ''} = {quoted_value(word)}"


def _of_numbers(column: Column, most: int) -> tuple[list[str], list[str], Array]:
    name, values = quoted_name(column.name), column.as_floats()
    if len(distinct := column.values.drop_null().unique().sort()) <= most:
        exact = distinct.to_pylist()
        indexes = np.where(np.isnan(values), -1, np.searchsorted(np.array(exact, np.float64), values))
        labels = [f"{value:.6g}" if value % 1 else quoted_value(value) for value in exact]
        if len(set(labels)) < len(labels):
            labels = list(map(quoted_value, exact))
        return labels, [f"{name} = {quoted_value(value)}" for value in exact], indexes
    edges = round_edges(values)
    words = list(map(quoted_value, edges))
    labels = [f"below {words[0]}", *(f"{low} to {high}" for low, high in pairwise(words)), f"from {words[-1]}"]
    between = (f"{name} >= {low} and {name} < {high}" for low, high in pairwise(words))
    conditions = [f"{name} < {words[0]}", *between, f"{name} >= {words[-1]}"]
    return labels, conditions, np.where(np.isnan(values), -1, np.searchsorted(edges, values, "right"))


def round_edges(values: Array) -> list[float]:
    """Returns round numbers that divide the finite values into ranges of about equal counts."""
    finite = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    edges = np.unique(np.quantile(finite, np.arange(1, RANGES) / RANGES, method="higher"))
    if not (gaps := np.diff(np.unique([finite.min(), *edges, finite.max()]))).size:
        return [float(edges[0])]
    digits = -int(np.floor(np.log10(np.median(gaps) / 2)))
    is_whole = bool((finite == np.round(finite)).all())
    return sorted({round(float(edge), min(digits, 0) if is_whole else digits) for edge in edges})


def offered_conditions(column: Column, most: int) -> list[tuple[str, int]]:
    """Returns conditions on the column that some episodes meet, each with their number."""
    name = quoted_name(column.name)
    if column.kind == "list":
        offered = [(f"{quoted_value(word)} in {name}", count) for word, count in column.commonest_items(most).items()]
        empty = column.ranks.to_pylist().count(0)
        return [*offered, (f"len({name}) = 0", empty)] if empty else offered
    if column.kind != "number" or len(column.values.drop_null().unique()) <= FEW_NUMBERS:
        return _counted(classes_of(column, most))
    values = column.as_floats()
    edges = round_edges(values)
    offered = [(f"{name} < {quoted_value(edge)}", int((values < edge).sum())) for edge in edges[:2]]
    offered += [(f"{name} >= {quoted_value(edge)}", int((values >= edge).sum())) for edge in edges[-2:]]
    offered.append((f"{name} is null", column.values.null_count))
    return [(condition, count) for condition, count in offered if count]


def _counted(classes: Classes) -> list[tuple[str, int]]:
    counts = np.bincount(classes.indexes, minlength=len(classes.labels)).tolist()
    return [(condition, count) for condition, count in zip(classes.conditions, counts, strict=True) if condition]
