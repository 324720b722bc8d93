"""The table of the reviews' routes."""

from contextlib import suppress

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from ....curation.reviews import database as store
from ....loaders.errors import DatasetError
from ...state import Workspace
from ..endpoint import Handler, routes_for
from ..serving import NO_STORE
from . import changes as changing
from . import results as handing_on


def review_routes(workspace: Workspace) -> list[BaseRoute]:
    reading: dict[str, Handler] = {
        "datasets/{token}/keep-list": handing_on.summary,
        "datasets/{token}/reviews.{kind}": handing_on.file,
    }
    posted: dict[str, Handler] = {
        "datasets/{token}/review": changing.review,
        "datasets/{token}/locate": changing.locate,
        "datasets/{token}/undo": changing.undo,
        "datasets/{token}/settle": changing.settle,
        "datasets/{token}/preview-cut": changing.preview_cut,
        "datasets/{token}/preview-import": changing.preview_import,
        "datasets/{token}/import": changing.import_reviews,
    }
    return [*routes_for(workspace, reading, posted), Route("/last-review", last_review)]


def last_review(_: Request) -> Response:
    """Changes when anyone reviews anything. It asks nothing of a dataset's server, so pages can ask it often."""
    with suppress(DatasetError):
        return JSONResponse(store.last_change(), headers=NO_STORE)
    return JSONResponse(None, headers=NO_STORE)
