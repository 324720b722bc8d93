"""Writes chosen episodes of any datasets as one LeRobot dataset.

`plan_export` reads every episode and says what would be written, and `write_export` carries a plan out.
"""

from .choices import FORMATS, Choice, Options, Piece
from .commands import commands_for
from .plan import Plan
from .planning import plan_export
from .running import Runner
from .writing import check_destination, write_export

__all__ = [
    "FORMATS",
    "Choice",
    "Options",
    "Piece",
    "Plan",
    "Runner",
    "check_destination",
    "commands_for",
    "plan_export",
    "write_export",
]
