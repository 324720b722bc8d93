"""The player: a browser component that owns the playhead, and the routes that feed it."""

from .component import follow_link, show_overview, show_player
from .manifest import NEIGHBOURS, manifest
from .pictures import frame_file
from .routes import NO_STORE, api_path, base_path, player_routes, run_briskly

__all__ = [
    "NEIGHBOURS",
    "NO_STORE",
    "api_path",
    "base_path",
    "follow_link",
    "frame_file",
    "manifest",
    "player_routes",
    "run_briskly",
    "show_overview",
    "show_player",
]
