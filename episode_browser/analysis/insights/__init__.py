"""How the robot moves: `measure_insights` looks at one episode, and an `InsightTable` gathers many."""

from .episode import EpisodeInsights, measure_insights
from .measures import COUNTS, TITLES, Measure, measures_of
from .table import InsightTable
from .trajectory import Trajectory

__all__ = [
    "COUNTS",
    "TITLES",
    "EpisodeInsights",
    "InsightTable",
    "Measure",
    "Trajectory",
    "measure_insights",
    "measures_of",
]
