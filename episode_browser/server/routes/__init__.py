"""The HTTP routes that the pages ask, by page. Once a link is open, they name its episode by a token."""

from starlette.routing import BaseRoute

from ..state import Workspace
from .assets import asset_routes
from .dataset import dataset_routes
from .opening import opening_routes
from .player import player_routes
from .reviews.routes import review_routes
from .shares import share_routes
from .space import space_routes


def api_routes(workspace: Workspace) -> list[BaseRoute]:
    return [
        *asset_routes(),
        *opening_routes(workspace),
        *share_routes(workspace),
        *player_routes(workspace),
        *dataset_routes(workspace),
        *review_routes(workspace),
        *space_routes(workspace),
    ]
