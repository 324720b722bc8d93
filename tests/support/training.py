"""The command that an export prints."""

from pathlib import Path

from episode_browser import open_dataset
from episode_browser.export.dataset import choices_of, on_threads
from episode_browser.export.lerobot import Recipe, commands_for, plan_export
from episode_browser.jobs import Job


def printed_command(source, recipe, out=Path("/data/out")):
    dataset, recipe = open_dataset(source) if isinstance(source, Path) else source, Recipe.from_json(recipe)
    with on_threads(Job("export")) as runner:
        return commands_for(out, plan_export(choices_of([dataset], [], recipe), recipe, runner))[0]
