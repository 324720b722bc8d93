"""The table of the reviews' routes."""

from contextlib import suppress

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from ....curation.reviews import database
from ....loaders.errors import DatasetError
from ...state import Workspace
from ..endpoint import Handler, routes_for
from ..serving import NO_STORE
from . import changes, judging, results, suggestions


def review_routes(workspace: Workspace) -> list[BaseRoute]:
    reading: dict[str, Handler] = {
        "datasets/{token}/keep-list": results.summary,
        "datasets/{token}/reviews.{kind}": results.file,
        "datasets/{token}/rollouts": judging.rollouts,
        "datasets/{token}/tags": results.tags,
        "datasets/{token}/suggestions": suggestions.status,
        "datasets/{token}/suggestion-rows": suggestions.rows,
    }
    posted: dict[str, Handler] = {
        "datasets/{token}/review": changes.review,
        "datasets/{token}/locate": changes.locate,
        "datasets/{token}/undo": changes.undo,
        "datasets/{token}/settle": changes.settle,
        "datasets/{token}/preview-trim": changes.preview_trim,
        "datasets/{token}/preview-fix": changes.preview_fix,
        "datasets/{token}/preview-import": changes.preview_import,
        "datasets/{token}/import": changes.import_reviews,
        "datasets/{token}/suggestions": suggestions.start,
    }
    return [*routes_for(workspace, reading, posted), Route("/last-review", last_review)]


def last_review(_: Request) -> Response:
    """The answer changes whenever anyone reviews. It reads no dataset, so pages can ask for it often."""
    with suppress(DatasetError):
        return JSONResponse(database.last_change(), headers=NO_STORE)
    return JSONResponse(None, headers=NO_STORE)
