"""Writes chosen episodes of any datasets as one LeRobot dataset, in the shape that a recipe gives.

`plan_export` says what would be written, and `write_export` carries a plan out. A plan is made in three stages, which a
page can repeat separately: `read_sources`, `lay_out` and `check_episodes`.
"""

from .choices import Choice, Piece
from .commands import commands_for
from .laying_out import lay_out
from .plan import Plan
from .planning import check_episodes, plan_export
from .recipe import FORMATS, Recipe, one_for_all, parse_recipe, read_recipe
from .running import Runner
from .sources import Offered, Sources, read_sources
from .writing import check_destination, write_export

__all__ = [
    "FORMATS",
    "Choice",
    "Offered",
    "Piece",
    "Plan",
    "Recipe",
    "Runner",
    "Sources",
    "check_destination",
    "check_episodes",
    "commands_for",
    "lay_out",
    "one_for_all",
    "parse_recipe",
    "plan_export",
    "read_recipe",
    "read_sources",
    "write_export",
]
