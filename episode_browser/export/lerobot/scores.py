"""LeRobot's scores/ files, by which training is weighted."""

from pathlib import Path

from ...loaders.errors import DatasetError
from .plan import Plan


def check_scores(plan: Plan) -> None:
    if plan.recipe.scores:
        raise DatasetError("The recipe", "scores cannot be written yet", "Leave them out.")


def write_scores(root: Path, plan: Plan) -> None:
    check_scores(plan)
