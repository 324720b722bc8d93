"""Decides whether the two sides of a cut are joined. Joining them across a motion would teach a policy to leap."""

from itertools import pairwise

from ...analysis.insights.pauses import can_join
from ...analysis.meaning import Meanings, Motion
from ...loaders.model import Episode
from .steps import Steps


def split_where_moving(episode: Episode, meanings: Meanings, steps: Steps) -> list[Steps]:
    """Returns the steps of each episode to export. Where it is not known that nothing moved, they are split."""
    if steps.unbroken:
        return [steps]
    motion, parts = Motion.of(episode.without_late_starts(), meanings), [[steps.runs[0]]]
    for before, after in pairwise(steps.runs):
        # The steps on both sides count, or a cut that is meant to remove a leap could be joined across it.
        if can_join(motion, before[-1], after[0]):
            parts[-1].append(after)
        else:
            parts.append([after])
    return [Steps(tuple(runs), is_interrupted=runs is not parts[-1]) for runs in parts]
