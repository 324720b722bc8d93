"""The task and the subtask of each exported row."""

from .layout import Feature
from .shaped import Shaped


def tasks_of(shaped: Shaped) -> list[str]:
    """A step with no task gets an empty text, since LeRobot needs one."""
    episode, edited, default = shaped.episode, shaped.piece.task, shaped.recipe.task
    if edited or (episode.task is None and default) or not episode.task_text:
        return [edited or episode.task or default or ""] * len(shaped)
    stored = episode.texts[episode.task_text]
    return [stored[step] or default or "" for step in shaped.steps()]


def numbered_texts(shaped: Shaped, feature: Feature) -> list[str]:
    """Returns the texts of another column of task indices. Where it repeats the task, an edit applies to it too."""
    stored, task, edited = shaped.episode.texts[feature.field], shaped.episode.task, shaped.piece.task
    return [edited if edited and stored[step] == task else stored[step] for step in shaped.steps(feature)]


def subtasks_of(shaped: Shaped) -> list[str | None]:
    """The review's segments lie over the dataset's own, and each over those that begin before it."""
    episode = shaped.episode
    labels: list[str | None] = [None] * len(episode)
    for segment in (*episode.segments, *sorted(shaped.piece.segments, key=lambda each: (each.first, -each.last))):
        covered = range(len(episode))[segment.first : segment.last + 1]
        labels[covered.start : covered.stop] = [segment.label] * len(covered)
    return [labels[step] for step in shaped.steps()]
