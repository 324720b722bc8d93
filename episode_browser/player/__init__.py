"""The player: a browser component that owns the playhead, and the routes that feed it."""

from .component import show_player
from .manifest import manifest
from .routes import api_path, base_path, player_routes

__all__ = ["api_path", "base_path", "manifest", "player_routes", "show_player"]
