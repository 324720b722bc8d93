"""The HTTP routes that the pages ask, by page. They name what a page has opened by a token, never by a path."""

from starlette.routing import BaseRoute

from ..workspace import Workspace
from .assets import asset_routes
from .dataset import dataset_routes
from .player import player_routes
from .reviews.routes import review_routes
from .space import space_routes


def api_routes(workspace: Workspace) -> list[BaseRoute]:
    return [
        *asset_routes(),
        *player_routes(workspace),
        *dataset_routes(workspace),
        *review_routes(workspace),
        *space_routes(workspace),
    ]
