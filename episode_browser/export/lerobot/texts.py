"""The task and the subtask of each exported step."""

from ...loaders.model import Episode
from .choices import Options, Piece
from .layout import Feature


def tasks_of(episode: Episode, piece: Piece, steps: range, options: Options) -> list[str]:
    """Empty where there is none, since LeRobot needs some text."""
    if piece.task or (episode.task is None and options.task) or not episode.task_text:
        return [piece.task or episode.task or options.task or ""] * len(steps)
    stored = episode.texts[episode.task_text]
    return [stored[step] or options.task or "" for step in steps]


def numbered_texts(episode: Episode, feature: Feature, piece: Piece, steps: range) -> list[str]:
    """Of another column that points into the table of tasks. Where it repeats the task, it takes the edit too."""
    stored = episode.texts[feature.origin[0]]
    return [piece.task if piece.task and stored[step] == episode.task else stored[step] for step in steps]


def subtasks_of(episode: Episode, piece: Piece, steps: range) -> list[str | None]:
    """The review's segments lie over the dataset's own, and each over those that begin before it."""
    labels: list[str | None] = [None] * len(episode)
    for segment in (*episode.segments, *sorted(piece.segments, key=lambda each: (each.first, -each.last))):
        covered = range(len(episode))[segment.first : segment.last + 1]
        labels[covered.start : covered.stop] = [segment.label] * len(covered)
    return labels[steps.start : steps.stop]
