"""What each trainer needs of an export."""

from dataclasses import replace

from ...loaders.errors import DatasetError
from .layout import Layout
from .plan import Plan
from .recipe import FORMATS, Recipe

FORMAT_OF = {"act": FORMATS[0], "openpi": FORMATS[1], "gr00t": FORMATS[1]}


def with_preset(recipe: Recipe, layout: Layout) -> Recipe:
    """Sets what the recipe's trainer needs, where the recipe leaves it open."""
    return replace(recipe, format=recipe.format or FORMAT_OF[recipe.trainer or "act"])


def require_suitable(plan: Plan) -> None:
    trainer = plan.recipe.trainer
    if trainer and plan.recipe.format != FORMAT_OF[trainer]:
        raise DatasetError("The recipe", f"{trainer} reads only {FORMAT_OF[trainer]}", "Leave the format out.")
