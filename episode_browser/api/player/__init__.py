"""What the player is told of an episode, and the routes that feed it."""

from .manifest import NEIGHBOURS, manifest
from .pictures import frame_file
from .routes import player_routes

__all__ = ["NEIGHBOURS", "frame_file", "manifest", "player_routes"]
