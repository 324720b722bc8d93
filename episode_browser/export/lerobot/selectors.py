"""How a recipe names what it takes from a source: `field`, `field[name]`, `field[3]` or `field[0:3]`."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from ...loaders.errors import DatasetError, counted
from .recipe_values import suggestion

SHORTEST_RUN = 3  # Fewer dimensions are named one by one, which is easier to read.
NUMBER = r"\s*(-?[0-9]{1,9})?\s*"
RUN = re.compile(f"{NUMBER}:{NUMBER}")
POSITION = re.compile(r"\s*-?[0-9]{1,9}\s*")

Labels = Mapping[str, Sequence[str]]
"""It has the labels of each field's dimensions. A camera or a text has none."""


class Selection(NamedTuple):
    field: str
    columns: tuple[int, ...] | None = None
    """They are counted as most episodes have them. None is the whole field."""


def select(selector: str, labels: Labels) -> Selection:
    """Raises DatasetError, with the nearest name."""
    for whole in selector, selector.strip():
        if whole in labels:
            return Selection(whole)
    typed = selector.strip()
    # A field's name and a dimension's may both hold brackets, so the longest field that fits is taken.
    fitting = [name for name in labels if typed.startswith(f"{name}[") and typed.endswith("]")]
    if not fitting:
        name = typed.partition("[")[0]
        if name in labels:
            raise DatasetError("The recipe", f"{selector!r} lacks its closing bracket", "Add it.")
        raise DatasetError("The recipe", f"the source has no field {name!r}", suggestion(name, list(labels)))
    name = max(fitting, key=len)
    return Selection(name, _columns(name, typed[len(name) + 1 : -1], labels[name]))


def _columns(field: str, inside: str, labels: Sequence[str]) -> tuple[int, ...]:
    if not labels:
        raise DatasetError("The recipe", f"{field} has no dimensions to choose from", "Name it without brackets.")
    width, named = len(labels), inside if inside in labels else inside.strip()
    if labels.count(named) == 1:
        return (labels.index(named),)
    if named in labels and not POSITION.fullmatch(named):
        raise DatasetError("The recipe", f"{field} has several dimensions named {named!r}", "Give its number.")
    if run := RUN.fullmatch(inside):
        start, stop = int(run[1] or 0), int(run[2] or width)
        # Python would cut a run that is too long, and so hide a mistake.
        columns = tuple(range(width)[start:stop]) if -width <= start and stop <= width else ()
    elif POSITION.fullmatch(inside):
        columns = (int(inside) % width,) if -width <= int(inside) < width else ()
    else:
        raise DatasetError("The recipe", f"{field} has no dimension {named!r}", suggestion(named, labels))
    if not columns:
        cause = f"{field}[{inside}] does not lie within its {counted(width, 'dimension')}"
        raise DatasetError("The recipe", cause, "They count from 0, and a run stops before its second number.")
    return columns


def spell_one(field: str, labels: Sequence[str], column: int) -> str:
    label = labels[column]
    return f"{field}[{label}]" if labels.count(label) == 1 else f"{field}[{column}:{column + 1}]"


def spell(field: str, labels: Sequence[str], columns: Sequence[int]) -> list[str]:
    """Returns few selectors that give these columns in this order."""
    if list(columns) == list(range(len(labels))):
        return [field]
    selectors = []
    for _, group in groupby(enumerate(columns), lambda each: each[1] - each[0]):
        run = [column for _, column in group]
        span = f"{run[0]}:{run[-1] + 1}"
        if len(run) >= SHORTEST_RUN and span not in labels:
            selectors.append(f"{field}[{span}]")
        else:
            selectors += [spell_one(field, labels, column) for column in run]
    return selectors
