"""The HTTP routes that the pages ask, by page. Once a link is open, they name its episode by a token."""

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from ...diagnostics import report_failure
from ..state import Workspace
from .assets import asset_routes
from .columns import column_routes
from .dataset import dataset_routes
from .following import following_routes
from .looking import looking_routes
from .opening import opening_routes
from .player import player_routes
from .predictions import prediction_routes
from .reviews.routes import review_routes
from .serving import NO_STORE
from .shares import share_routes
from .space import space_routes
from .training import training_routes


def api_app(workspace: Workspace) -> Starlette:
    routes = [
        *asset_routes(),
        *opening_routes(workspace),
        *following_routes(workspace),
        *share_routes(workspace),
        *player_routes(workspace),
        *dataset_routes(workspace),
        *looking_routes(workspace),
        *review_routes(workspace),
        *column_routes(workspace),
        *prediction_routes(workspace),
        *space_routes(workspace),
        *training_routes(workspace),
    ]
    return Starlette(routes=routes, exception_handlers={Exception: _report})


def _report(request: Request, error: Exception) -> Response:
    return PlainTextResponse(report_failure("The request", error).encode(errors="replace"), 500, NO_STORE)
