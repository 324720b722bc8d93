"""What the Episodes tab offers of the table: its names, conditions to click on, and a plot of any two columns."""

import numpy as np

from ....analysis.meaning import Meaning
from ....curation.query import quoted_name, quoted_value, warm_up
from ....curation.selection import Selection
from ....curation.table import Column, ask, table_of
from ....curation.table.classes import classes_of, offered_conditions, round_edges
from ....loaders.readers import Array
from ..endpoint import Call
from .charts import drawable
from .listing import SEARCH_S, colours_of
from .payloads import Axis, Names, Offers, Plot

MOST_DIMENSIONS, MOST_OFFERS, MOST_TICKS, MOST_USED = 2000, 200, 24, 12
FEW_VALUES = 20
PREFERRED_AXES = ("path_length", "smoothness", "episode", "return", "steps")


def names(call: Call) -> Names:
    """Leaves out the columns that hold nothing."""
    warm_up()
    table = table_of(call.scan)
    return {
        "columns": [
            {"name": name, "sql": quoted_name(name), "family": each.family, "kind": each.kind, "about": each.about}
            for name, each in table.columns.items()
            if not each.is_blank
        ],
        "dimensions": [
            {"name": name, "sql": quoted_name(name), "about": _about(table.dimensions.meaning(name))}
            for name in table.dimensions.names[:MOST_DIMENSIONS]
        ],
        "used": {name: list(table.columns[name].commonest_items(MOST_USED)) for name in ("tags", "segments")},
    }


def _about(meaning: Meaning | None) -> str:
    if meaning is None or meaning.kind == "unknown":
        return ""
    kind = f"gripper's {meaning.kind}" if meaning.is_gripper and meaning.kind != "gripper" else meaning.kind
    return kind + (", by a guess" if meaning.basis == "guessed" else "")


def offers(call: Call) -> Offers:
    """Returns conditions on the column or dimension `name`."""
    table, name = table_of(call.scan), call.query.get("name", "")
    if name in table.columns:
        return {"conditions": [*offered_conditions(table.columns[name], MOST_OFFERS)]}
    tests = _tests_of_steps(table.dimensions.sample(name), table.dimensions.meaning(name))
    return {"conditions": [(f"{quoted_name(name)} {test}", hint) for test, hint in tests]}


def _tests_of_steps(sample: Array, meaning: Meaning | None) -> list[tuple[str, str]]:
    distinct = np.unique(sample)
    if len(distinct) > 1 and meaning and meaning.closed and meaning.kind in ("gripper", "finger"):
        low, high = np.quantile(sample, [0.01, 0.99])
        low, high = (low, high) if low < high else (distinct[0], distinct[-1])
        middle = quoted_value(round(float(low + high) / 2, 1 - int(np.floor(np.log10(high - low)))))
        closed, opened = "<>" if meaning.closed == "low" else "><"
        doubt = ", by a guess" if meaning.closed_basis == "guessed" else ""
        return [(f"{closed} {middle}", f"over half closed{doubt}"), (f"{opened} {middle}", f"over half open{doubt}")]
    if len(distinct) <= FEW_VALUES:
        shortest = (str(np.float32(value) if np.float32(value) == value else value) for value in distinct)
        return [(f"= {word.removesuffix('.0')}", "") for word in shortest]
    edges = round_edges(sample)
    below = [(f"< {quoted_value(edge)}", float((sample < edge).mean())) for edge in edges[:2]]
    above = [(f"> {quoted_value(edge)}", float((sample > edge).mean())) for edge in edges[-2:]]
    return [(test, f"about {share:.0%} of steps") for test, share in below + above if share]


def plot(call: Call) -> Plot:
    """`x` and `y` name the axes. One that is left out, or that the data lacks, is replaced."""
    selection, remarks = Selection.from_query(call.query), list[str]()
    table = table_of(call.scan, ranking=selection.ranking)
    answer = ask(call.scan, table, selection, SEARCH_S)
    usable = [name for name in PREFERRED_AXES if not table.columns[name].is_blank]
    chosen: list[str] = []
    for asked in call.query.get("x", ""), call.query.get("y", ""):
        name = table.resolve(asked)
        if name not in table.columns or table.columns[name].is_blank:
            name = next((each for each in usable if each not in chosen), usable[0])
            if asked:
                remarks.append(f"No episode has a value for {asked[:100]}, so the plot shows {name}.")
        chosen.append(name)
    (x, x_axis), (y, y_axis) = (_axis(table.columns[name]) for name in chosen)
    known = np.sort(answer.episodes[np.isfinite(x[answer.episodes]) & np.isfinite(y[answer.episodes])])
    levels, colours = table.snapshot.assessment.worst, colours_of(table, call.query.get("colour", ""), [])
    shown = drawable(known, levels, [x, y])
    return {
        "ids": table.snapshot.statistics.ids[shown].tolist(),
        "x": x_axis | {"values": x[shown].tolist()},
        "y": y_axis | {"values": y[shown].tolist()},
        "levels": levels[shown].tolist(),
        "colours": colours[1].indexes[shown].tolist() if colours else None,
        "known": len(known),
        "remarks": remarks,
    }


def _axis(column: Column) -> tuple[Array, Axis]:
    """A column of words has a tick for each."""
    if column.kind == "number":
        return column.as_floats(), {"name": column.name, "ticks": None, "values": []}
    classes = classes_of(column, MOST_TICKS)
    return classes.indexes.astype(np.float64), {"name": column.name, "ticks": classes.labels, "values": []}
