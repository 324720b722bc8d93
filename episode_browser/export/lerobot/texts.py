"""The task and the subtask of each exported step."""

from collections.abc import Sequence

from ...loaders.model import Episode
from .choices import Piece
from .layout import Feature
from .recipe import Recipe


def tasks_of(episode: Episode, piece: Piece, steps: Sequence[int], recipe: Recipe) -> list[str]:
    """A step with no task gets an empty text, since LeRobot needs one."""
    if piece.task or (episode.task is None and recipe.task) or not episode.task_text:
        return [piece.task or episode.task or recipe.task or ""] * len(steps)
    stored = episode.texts[episode.task_text]
    return [stored[step] or recipe.task or "" for step in steps]


def numbered_texts(episode: Episode, feature: Feature, piece: Piece, steps: Sequence[int]) -> list[str]:
    """Returns the texts of another column of task indices. Where it repeats the task, an edit applies to it too."""
    stored = episode.texts[feature.field]
    return [piece.task if piece.task and stored[step] == episode.task else stored[step] for step in steps]


def subtasks_of(episode: Episode, piece: Piece, steps: Sequence[int]) -> list[str | None]:
    """The review's segments lie over the dataset's own, and each over those that begin before it."""
    labels: list[str | None] = [None] * len(episode)
    for segment in (*episode.segments, *sorted(piece.segments, key=lambda each: (each.first, -each.last))):
        covered = range(len(episode))[segment.first : segment.last + 1]
        labels[covered.start : covered.stop] = [segment.label] * len(covered)
    return [labels[step] for step in steps]
