"""The requests that edit, save and load a dataset's recipe."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from ....curation.columns import own_columns_of
from ....export.lerobot import Recipe, parse_recipe, scores
from ....loaders.errors import DatasetError, counted
from ...state.exports import Export
from ...state.recipes import Draft, Json, Line, RememberedRecipe
from ..endpoint import Call, as_object
from ..serving import NO_STORE
from .mends import id_of, in_words, offers_of
from .payloads import LineSpec, MendSpec, TableSpec
from .recipe_table import Table
from .table_edits import EDITS, table_spec

MENDS_LISTED = 20
NOT_SHARED = (
    "A shared server writes no export to its own disk. Save the reviews as JSON, and export on your own machine."
)


def remembered(call: Call) -> RememberedRecipe:
    if call.workspace.settings.is_shared:
        raise HTTPException(403, NOT_SHARED)
    return RememberedRecipe(call.scan.review_store.catalogue)


def recipe_of(draft: Draft, **of_the_page: object) -> Recipe:
    return Recipe.from_json(draft.as_json() | of_the_page)


def _table(call: Call, name: object, recipe: Recipe) -> Table | None:
    export = call.workspace.exports.named(call.scan.address, name)
    return Table(export.tabled.sources, recipe) if export and export.tabled and export.tabled.sources else None


def shown_table(call: Call, export: Export | None, recipe: Recipe) -> TableSpec | None:
    if not (export and (reading := export.tabled) and (sources := reading.sources)):
        return None
    scan = call.scan
    offered = scan.cached("scores", own_columns_of(scan).current().version, lambda: scores.offered(scan.dataset))
    return scan.cached("recipe", (reading, repr(recipe), offered), lambda: table_spec(Table(sources, recipe), offered))


def shown_lines(draft: Draft) -> list[LineSpec]:
    return [_line_spec(draft, line) for line in draft.lines]


def _line_spec(draft: Draft, line: Line) -> LineSpec:
    episodes = draft.episodes_of(line)
    lost = len(line.recordings) - len(episodes)
    caution = f"It is not applied to {counted(lost, 'episode')} that cannot be found since the dataset changed."
    text = in_words(line.changes, episodes) + ("" if episodes else " in no episode")
    return {"id": id_of(line), "text": text, "caution": caution if lost else ""}


def shown_mends(call: Call, draft: Draft, table: TableSpec | None) -> list[MendSpec]:
    """A camera is also left out if the recipe's `fields` do not name it."""
    unticked = [row["origin"] for row in table["features"] if not row["chosen"]] if table else []
    draft = replace(draft, keys=draft.keys | {"leave_out": list({*draft.keys.get("leave_out", ()), *unticked})})
    snapshot = call.scan.snapshot()
    offers = call.scan.cached("mends", snapshot, lambda: offers_of(snapshot, snapshot.assessment.findings))
    return [offer.spec | {"isApplied": offer.is_in(draft)} for offer in offers[:MENDS_LISTED]]


def edit(call: Call) -> dict[str, object]:
    """An edit names only what it changes, so that two tabs do not undo each other."""
    given, store = call.json(), remembered(call)
    if given.get("do") == "reset":
        return {"before": _as_text(store.replace(store.draft_of({})))}
    if given.get("do") == "restore":
        store.replace(store.draft_of(as_object(str(given.get("before")).encode())))
    else:
        store.edit(lambda draft: _apply(call, given, draft))
    return {}


def _as_text(stored: Json) -> str:
    """A page hands it back to undo the change. As JavaScript's numbers, the digests would lose their last digits."""
    return json.dumps(stored) if stored else ""


def _apply(call: Call, given: Mapping[str, Any], draft: Draft) -> None:
    action = str(given.get("do"))
    if action == "set" and isinstance(given.get("keys"), dict):
        draft.keys |= given["keys"]
    elif action == "set-item" and given.get("key") in ("splits", "scores"):
        _set_item(call, draft, given["key"], str(given.get("item")), given.get("value"))
    elif action == "remove-line":
        draft.lines = [line for line in draft.lines if id_of(line) != given.get("id")]
    elif action == "mend":
        snapshot = call.scan.snapshot()
        offers = (each for each in offers_of(snapshot, snapshot.assessment.findings) if id_of(each) == given.get("id"))
        if (offer := next(offers, None)) is None:
            raise HTTPException(409, "The findings have changed. Look at them again.")
        offer.add_to(draft)
    elif action in EDITS:
        if (table := _table(call, given.get("name"), recipe_of(draft))) is None:
            raise HTTPException(409, "The server has yet to read the episodes, as after a restart. Try again then.")
        EDITS[action](table, given)
        draft.keys = replace(table.as_recipe(), for_episodes=()).as_json()
    else:
        raise HTTPException(400, "That is no edit of a recipe.")


def _set_item(call: Call, draft: Draft, key: str, item: str, value: object) -> None:
    split = call.scan.dataset.split
    unset = {split: "train"} if key == "splits" and split else {}
    items = {name: own for name, own in ((draft.keys.get(key) or unset) | {item: value}).items() if own}
    if unset and not items:
        raise DatasetError("The recipe", "it would have no split", "Choose another one first.")
    draft.keys[key] = None if items == unset else items


def saved(call: Call) -> Response:
    """The file has the whole recipe where that is known, so that a later release cannot propose another."""
    recipe = recipe_of(remembered(call).read(), only_kept=call.query.get("only") == "kept")
    table = _table(call, call.query.get("name"), recipe)
    whole = table.plan.recipe if table and table.plan else recipe
    return Response(json.dumps(whole.as_json(), indent=1, ensure_ascii=False) + "\n", 200, NO_STORE, "application/json")


def load(call: Call) -> dict[str, object]:
    """Replaces the remembered recipe. The numbers of episodes are taken as those that the dataset has now."""
    store, name = remembered(call), call.query.get("name", "The file")
    recipe = parse_recipe(call.body, name)
    if len(recipe.sources) > 1:
        raise DatasetError(name, "it merges several sources", "Give it to `episode-browser export` with them.")
    recipe = recipe.of_source(0)
    draft = store.draft_of(replace(recipe, for_episodes=()).as_json())
    for line in recipe.for_episodes:
        draft.add_line(list(line.episodes), replace(line, episodes=()).as_json())
    return {"onlyKept": recipe.only_kept, "before": _as_text(store.replace(draft))}
