"""Lists, adds and removes a dataset's files of columns. Changing them takes the right to review."""

from typing import TypedDict

from starlette.exceptions import HTTPException
from starlette.routing import BaseRoute

from ...curation.columns import LARGEST_FILE, FileReport, own_columns_of
from ..state import Workspace
from .endpoint import Call, Handler, routes_for
from .reviews.serialisers import why_not_review


class ColumnFile(TypedDict):
    name: str
    summary: str
    warnings: list[str]


class ColumnFiles(TypedDict):
    """web/dataset/columns-dialog.js describes the same shape."""

    files: list[ColumnFile]
    added: str | None
    problem: str | None
    cannotChange: str | None
    largest: int


def column_routes(workspace: Workspace) -> list[BaseRoute]:
    posted: dict[str, Handler] = {"datasets/{token}/add-columns": add, "datasets/{token}/remove-columns": remove}
    return routes_for(workspace, {"datasets/{token}/column-files": listing}, posted)


def listing(call: Call, added: FileReport | None = None) -> ColumnFiles:
    """The report of a file that has just been `added` also says what it has replaced."""
    own = own_columns_of(call.scan).current()
    reports = [added if added and added.name == each.name else each for each in own.files]
    return {
        "files": [{"name": each.name, "summary": each.summary, "warnings": each.warnings} for each in reports],
        "added": added.name if added else None,
        "problem": own.problem,
        "cannotChange": why_not_review(call),
        "largest": LARGEST_FILE,
    }


def add(call: Call) -> ColumnFiles:
    """The body is the file. Its `?name=` is only a label, and never a path."""
    _require_permission(call)
    return listing(call, call.scan.add_columns(call.query.get("name", ""), call.body))


def remove(call: Call) -> ColumnFiles:
    _require_permission(call)
    own_columns_of(call.scan).remove(str(call.json().get("name")))
    return listing(call)


def _require_permission(call: Call) -> None:
    if objection := why_not_review(call):
        raise HTTPException(403, objection)
