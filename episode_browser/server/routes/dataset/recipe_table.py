"""A recipe as a table, with a row for each feature and for each field that could become one."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple, TypeVar

from ....export.lerobot import Plan, Recipe, Sources, lay_out
from ....export.lerobot.layout import CAMERA_PREFIX, RESERVED, Feature, dimension_name, safe_name
from ....export.lerobot.selectors import select, spell, spell_one
from ....export.lerobot.vectors import VECTORS
from ....loaders.errors import DatasetError

Item = TypeVar("Item")
Fields = Mapping[str, tuple[str, ...]]

SECTIONS = ("vectors", "cameras", "others", "rest")
ANY_RATE = 30  # The fields that are proposed do not depend on the rate, but none are without one.


class Pick(NamedTuple):
    """A dimension of the source. A camera, a text and a selector that names nothing have no column."""

    field: str
    column: int | None = None


@dataclass
class Cell:
    pick: Pick
    is_chosen: bool = True
    name: str | None = None
    """It is set if the recipe names the feature's dimensions."""


@dataclass
class Row:
    """It is a feature of the export if any of its cells is chosen."""

    key: str
    """It does not change with the row's name."""
    name: str
    cells: list[Cell] = field(default_factory=list)

    @property
    def chosen(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.is_chosen]

    @property
    def fields(self) -> list[str]:
        return list(dict.fromkeys(cell.pick.field for cell in self.chosen))


class Table:
    """It can be made of any recipe, so that one which does not fit the source can still be edited."""

    def __init__(self, sources: Sources, recipe: Recipe) -> None:
        self._sources, self.recipe = sources, recipe
        self.offered = {each.name: each for each in sources.offered()}
        self.labels = {name: each.labels for name, each in self.offered.items()}
        self.plan: Plan | None = None
        self.misfit: str | None = None
        try:
            self.plan = lay_out(sources, recipe)
        except DatasetError as error:
            self.misfit = str(error)
        self.proposal = self.proposal_without(())
        self._usual = {row.key: row for row in self.rows_of(_fields_of(self.proposal))}
        fields = recipe.fields
        if fields is None:
            fields = _fields_of(self.plan or self.proposal_without(self._known(recipe.leave_out)))
        self.rows = self._completed(self.rows_of(fields, recipe.leave_out))
        for row in self.rows:
            for cell, name in zip(row.chosen, recipe.names.get(row.name, ()), strict=False):
                cell.name = name
        self.shifts, self.flips, self.swaps = self._mends()

    def laid_out(self, recipe: Recipe) -> Plan | None:
        with suppress(DatasetError):
            return lay_out(self._sources, replace(recipe, fps=recipe.fps or ANY_RATE))
        return None

    def proposal_without(self, leave_out: Iterable[str]) -> Plan | None:
        """Where the trainer cannot take the proposal, its preset is ignored."""
        own = self.recipe
        plain = Recipe(leave_out=tuple(leave_out), format=own.format, size=own.size, by_segment=own.by_segment)
        return (self.laid_out(replace(plain, trainer=own.trainer)) if own.trainer else None) or self.laid_out(plain)

    def _known(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name in self.offered]

    def picks(self, selector: str) -> list[Pick]:
        try:
            name, columns = select(selector, self.labels)
        except DatasetError:
            return [Pick(selector)]
        return [Pick(name, column) for column in columns or range(len(self.labels[name]))] or [Pick(name)]

    def selector(self, pick: Pick) -> str:
        if pick.column is None or len(self.labels[pick.field]) == 1:
            return pick.field
        return spell_one(pick.field, self.labels[pick.field], pick.column)

    def selectors(self, picks: Iterable[Pick]) -> list[str]:
        found: list[str] = []
        for name, run in groupby(picks, lambda pick: pick.field):
            columns = [pick.column for pick in run if pick.column is not None]
            found += spell(name, self.labels[name], columns) if columns else [name]
        return found

    def kind(self, row: Row) -> str:
        offered = self.offered.get(row.cells[0].pick.field) if row.cells else None
        return "numbers" if row.key in VECTORS.values() else offered.kind if offered else "unknown"

    def section(self, row: Row) -> str:
        if row.key in VECTORS.values():
            return "vectors"
        if self.kind(row) == "camera":
            return "cameras"
        return "others" if row.key in self._usual or self.kind(row) == "unknown" else "rest"

    def feature(self, row: Row) -> Feature | None:
        return self.plan.layout.feature(row.name) if self.plan and row.chosen else None

    def usual_picks(self, row: Row) -> list[Pick]:
        return [cell.pick for cell in self._usual.get(row.key, row).cells]

    def names(self, row: Row) -> list[str]:
        """Returns a name for each of the cells. Those that the recipe does not name have what they would get."""
        feature, is_joined = self.feature(row), len(row.fields) > 1
        laid_out = feature.names if feature and feature.names and len(feature.names) == len(row.chosen) else ()
        written = iter(laid_out)
        found = []
        for cell in row.cells:
            labels = self.labels.get(cell.pick.field, ())
            label = labels[cell.pick.column] if cell.pick.column is not None else cell.pick.field
            if is_joined or cell.pick.field not in row.fields:
                label = dimension_name(cell.pick.field, label if len(labels) > 1 else None)
            default = next(written, label) if cell.is_chosen else label
            found.append(cell.name or default)
        return found

    def rows_of(self, fields: Fields, leave_out: Sequence[str] = ()) -> list[Row]:
        rows: dict[str, Row] = {}
        for name, selectors in fields.items():
            picks = [pick for selector in selectors for pick in self.picks(selector)]
            key = name if name in VECTORS.values() else _key_of(min(picks).field if picks else name)
            while key in rows:
                key += "+"
            rows[key] = Row(key, name, [Cell(pick, pick.field not in leave_out) for pick in picks])
        return list(rows.values())

    def _completed(self, chosen: list[Row]) -> list[Row]:
        """Adds what is not chosen, each where it would be if it were, so that nothing moves when it is ticked."""
        usual = [*(Row(name, name) for name in VECTORS.values()), *self._usual.values()]
        rows = _merged(chosen, [Row(row.key, row.name) for row in usual], lambda row: row.key)
        for row in rows:
            proposed = self._usual[row.key].cells if row.key in self._usual else []
            fields = dict.fromkeys(cell.pick.field for cell in (*proposed, *row.cells))
            others = [Cell(pick, is_chosen=False) for name in fields for pick in self.picks(name)]
            row.cells = _merged(row.cells, others, lambda cell: cell.pick)
        listed = {cell.pick.field for row in rows for cell in row.cells}
        order = {_key_of(name): at for at, name in enumerate(self.offered)}
        for name in (name for name in self.offered if name not in listed):
            cells = [Cell(pick, is_chosen=False) for pick in self.picks(name)]
            row = Row(_key_of(name), _first_name(name, self.offered[name].kind), cells)
            alike = ((at, other) for at, other in enumerate(rows) if self.section(other) == self.section(row))
            rows.insert(next((at for at, other in alike if order.get(other.key, -1) > order[row.key]), len(rows)), row)
        return sorted(rows, key=lambda row: SECTIONS.index(self.section(row)))

    def _mends(self) -> tuple[dict[Pick, int], dict[str, str], list[str]]:
        """A recipe may also name what it mends by the exported name, which only its layout can resolve."""
        if self.plan is None:
            by_width = sorted(self.recipe.shift.items(), key=lambda item: -len(self.picks(item[0])))
            shifts = {pick: steps for selector, steps in by_width for pick in self.picks(selector)}
            return shifts, dict(self.recipe.flip), list(self.recipe.swap_red_blue)
        features, cameras = self.plan.layout.features, self.plan.layout.cameras
        shifts = {
            Pick(part.field, each.column if self.labels[part.field] else None): each.shift
            for feature in features
            for part in feature.parts
            for each in part.dimensions
            if each.shift
        }
        flips = {each.field: each.flip for each in cameras if each.flip}
        return shifts, flips, [each.field for each in cameras if each.swaps_red_blue]

    def as_recipe(self) -> Recipe:
        """Returns the recipe with the table's edits. It holds only what sets the table apart from the proposal."""
        rows = [row for row in self.rows if row.chosen]
        if len({row.name for row in rows}) < len(rows):
            names = [row.name for row in rows]
            cause = f"two features would be named {max(names, key=names.count)}"
            raise DatasetError("The recipe", cause, "Give one of them another name first.")
        used = {name for row in rows for name in row.fields}
        # A field that only a few episodes have is not proposed, and yet stops the export until it is left out.
        wanted = [*(name for row in self._usual.values() for name in row.fields), *self._known(self.recipe.leave_out)]
        omitted = tuple(dict.fromkeys(name for name in wanted if name not in used))
        recipe = replace(self.recipe, fields=None, leave_out=omitted, names={}, shift={}, flip={}, swap_red_blue=())
        if self._outline(self.rows_of(_fields_of(self.proposal_without(omitted)))) != self._outline(rows):
            fields = {row.name: tuple(self.selectors(cell.pick for cell in row.chosen)) for row in rows}
            recipe = replace(recipe, fields=fields, leave_out=())
        return self._with_mends(replace(recipe, names=self._new_names(rows, recipe)), rows)

    def _outline(self, rows: list[Row]) -> list[tuple[str, list[Pick]]]:
        in_order = sorted(rows, key=lambda row: SECTIONS.index(self.section(row)))
        return [(row.name, [cell.pick for cell in row.chosen]) for row in in_order]

    def _new_names(self, rows: list[Row], unnamed: Recipe) -> dict[str, tuple[str, ...]]:
        named = [row for row in rows if any(cell.name for cell in row.chosen)]
        if not named:
            return {}
        self.plan = self.laid_out(replace(unnamed, for_episodes=()))
        found = {}
        for row in named:
            names = tuple(name for cell, name in zip(row.cells, self.names(row), strict=True) if cell.is_chosen)
            if (feature := self.feature(row)) is None or feature.names != names:
                found[row.name] = names
        return found

    def _with_mends(self, recipe: Recipe, rows: list[Row]) -> Recipe:
        """What is not exported keeps no mend, which a feature of its name would take for its own."""
        picks = {cell.pick for row in rows for cell in row.chosen}
        shifted = sorted((pick.field, steps, pick) for pick, steps in self.shifts.items() if steps and pick in picks)
        shift = {
            selector: steps
            for (_, steps), run in groupby(shifted, lambda each: each[:2])
            for selector in self.selectors(pick for _, _, pick in run)
        }
        flip = {name: way for name, way in self.flips.items() if way and Pick(name) in picks}
        return replace(recipe, shift=shift, flip=flip, swap_red_blue=tuple(n for n in self.swaps if Pick(n) in picks))


def _fields_of(plan: Plan | None) -> Fields:
    return (plan.recipe.fields if plan else None) or {}


def _key_of(field_name: str) -> str:
    return f"from {field_name}"


def _first_name(field_name: str, kind: str) -> str:
    """Returns the name that a field gets when it is ticked. That of the action or the state is not given by chance."""
    name = safe_name(field_name)
    if kind == "camera":
        return CAMERA_PREFIX + name.removeprefix(CAMERA_PREFIX)
    return f"source.{name}" if name in (*RESERVED, *VECTORS.values()) or kind == "text" else name


def _merged(chosen: list[Item], others: list[Item], key: Callable[[Item], Hashable]) -> list[Item]:
    """Puts each of the others that is not among the chosen after the item that precedes it among the others."""
    known, followers = set(map(key, chosen)), dict[Hashable, list[Item]]()
    leader: Hashable = None
    for item in {key(each): each for each in others}.values():
        if key(item) in known:
            leader = key(item)
        else:
            followers.setdefault(leader, []).append(item)
    return followers.pop(None, []) + [each for item in chosen for each in (item, *followers.pop(key(item), []))]
