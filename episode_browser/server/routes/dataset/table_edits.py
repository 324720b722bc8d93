"""What the page is told of a recipe's table, and the edits that it can ask for."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from starlette.exceptions import HTTPException

from ....export.lerobot import recipe_values
from ....export.lerobot.trainers import TRAINERS
from ....export.lerobot.vectors import VECTORS
from ....loaders.errors import DatasetError, counted, short_list
from .payloads import DimensionSpec, FeatureSpec, TableSpec
from .recipe_table import Cell, Pick, Row, Table

Item = TypeVar("Item")
Edit = Mapping[str, Any]

MOST_DIMENSIONS = 512  # A wider feature, such as an embedding, is ticked and shifted as a whole.
GONE = "The recipe no longer has that row, as after a change in another tab. Look at it again."


def table_spec(table: Table, scores: list[str]) -> TableSpec:
    plan, trainer = table.plan, table.recipe.trainer
    preset = {"format": TRAINERS[trainer].format} if trainer else {}
    return {
        "features": [_feature_spec(table, row) for row in table.rows],
        "signals": [name for name, each in table.offered.items() if each.kind == "numbers" and not each.why_not],
        "scores": scores,
        "used": preset | (plan.recipe if plan else table.recipe).as_json(),
        "fps": plan.layout.fps if plan else None,
        "misfit": table.misfit,
    }


def _feature_spec(table: Table, row: Row) -> FeatureSpec:
    shifts = {table.shifts.get(cell.pick, 0) for cell in row.chosen} or {0}
    first = row.cells[0].pick.field if row.cells else ""
    is_listed = table.kind(row) == "numbers" and len(row.cells) <= MOST_DIMENSIONS
    dimensions: list[DimensionSpec] = [
        {
            "selector": table.selector(cell.pick),
            "name": name,
            "isChosen": cell.is_chosen,
            "shift": table.shifts.get(cell.pick, 0),
        }
        for cell, name in (zip(row.cells, table.names(row), strict=True) if is_listed else ())
    ]
    return {
        "key": row.key,
        "section": table.section(row),
        "name": row.name,
        "kind": table.kind(row),
        "fields": row.fields,
        "origin": short_list(table.selectors(cell.pick for cell in row.chosen or row.cells), 3) if row.cells else "",
        "chosen": len(row.chosen),
        "width": len(row.cells),
        "dimensions": dimensions,
        "mayJoin": row.key in VECTORS.values() or len(row.fields) > 1,
        "shift": shifts.pop() if len(shifts) == 1 else None,
        "flip": table.flips.get(first),
        "swapsRedBlue": first in table.swaps,
        "remark": _remark(table, row, first),
    }


def _remark(table: Table, row: Row, first: str) -> str:
    if feature := table.feature(row):
        return feature.describe()
    if not row.cells:
        return "No field was recognised for it."
    if (offered := table.offered.get(first)) is None:
        return "The source has no such field."
    if row.chosen:
        return offered.why_not or (counted(len(row.chosen), "dimension") if offered.kind == "numbers" else "")
    return offered.why_not or (table.proposal.layout.left_out.get(first, "") if table.proposal else "")


def _row(table: Table, edit: Edit) -> Row:
    if (row := next((row for row in table.rows if row.key == edit.get("row")), None)) is None:
        raise HTTPException(409, GONE)
    return row


def _cell(table: Table, edit: Edit) -> Cell:
    cells = (cell for cell in _row(table, edit).cells if table.selector(cell.pick) == edit["dimension"])
    if (cell := next(cells, None)) is None:
        raise HTTPException(409, GONE)
    return cell


def _tick(table: Table, edit: Edit) -> None:
    row, is_on = _row(table, edit), bool(edit.get("value"))
    if "dimension" in edit:
        _cell(table, edit).is_chosen = is_on
        return
    # A feature comes back as it was proposed, and one that has some of its dimensions gets them all.
    wanted = {cell.pick for cell in row.cells} if row.chosen else set(table.usual_picks(row))
    for cell in row.cells:
        cell.is_chosen = is_on and cell.pick in wanted


def _rename(table: Table, edit: Edit) -> None:
    name = str(edit.get("value") or "").strip()
    if "dimension" in edit:
        _cell(table, edit).name = name or None
    elif name:
        _row(table, edit).name = name


def _move(table: Table, edit: Edit) -> None:
    row, by = _row(table, edit), -1 if edit.get("value") == -1 else 1
    if "dimension" in edit:
        _pass_neighbour(row.cells, _cell(table, edit), by, lambda cell: cell.is_chosen)
    else:
        _pass_neighbour(
            table.rows, row, by, lambda each: bool(each.chosen) and table.section(each) == table.section(row)
        )


def _pass_neighbour(items: list[Item], moved: Item, by: int, counts: Callable[[Item], bool]) -> None:
    at = next(at for at, item in enumerate(items) if item is moved)
    places = range(at + by, len(items) if by > 0 else -1, by)
    items.insert(next((place for place in places if counts(items[place])), at), items.pop(at))


def _join(table: Table, edit: Edit) -> None:
    row, name = _row(table, edit), str(edit.get("field"))
    row.cells = [cell for cell in row.cells if cell.pick.field != name]
    if edit.get("value"):
        row.cells += map(Cell, table.picks(name))


def _leave_out(table: Table, edit: Edit) -> None:
    name = str(edit.get("field"))
    table.recipe = replace(table.recipe, leave_out=(*table.recipe.leave_out, name))
    for row in table.rows:
        row.cells = [cell for cell in row.cells if cell.pick.field != name]


def _shift(table: Table, edit: Edit) -> None:
    try:
        steps = recipe_values.shift(edit.get("value") or 0)
    except ValueError as error:
        raise DatasetError("The shift", f"it {error}", "Give another.") from None
    cells = [_cell(table, edit)] if "dimension" in edit else _row(table, edit).cells
    table.shifts |= {cell.pick: steps for cell in cells}


def _camera(table: Table, edit: Edit) -> Pick:
    if table.kind(row := _row(table, edit)) != "camera":
        raise HTTPException(409, GONE)
    return row.cells[0].pick


def _flip(table: Table, edit: Edit) -> None:
    table.flips[_camera(table, edit).field] = str(edit.get("value") or "")


def _swap(table: Table, edit: Edit) -> None:
    name = _camera(table, edit).field
    table.swaps = [each for each in table.swaps if each != name] + ([name] if edit.get("value") else [])


EDITS: dict[str, Callable[[Table, Edit], None]] = {
    "tick": _tick,
    "rename": _rename,
    "move": _move,
    "join": _join,
    "leave-out": _leave_out,
    "shift": _shift,
    "flip": _flip,
    "swap": _swap,
}
