"""A whole dataset in the app: its background scan, its table of episodes, and the routes that the pages ask."""

from .routes import overview_routes
from .selection import Selection, neighbourhood
from .survey import survey_of

__all__ = ["Selection", "neighbourhood", "overview_routes", "survey_of"]
