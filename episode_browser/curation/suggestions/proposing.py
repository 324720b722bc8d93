"""Gathers the suggestions of every kind, and leaves out what the reviews have decided."""

import numpy as np

from ...loaders.errors import counted
from ..dataset import ReviewedDataset
from ..table import table_of
from . import findings, waiting
from .detours import detours
from .episodes import Episodes
from .outcomes import Outcomes
from .suggestion import TITLES, Suggestion, Suggestions


def suggest(reviewed: ReviewedDataset) -> Suggestions:
    """Goes by what has been scanned so far. It starts no scan, reads no episode and stores nothing."""
    episodes, position_of = Episodes(table_of(reviewed)), reviewed.dataset.position_of
    reviews, outcomes = episodes.table.reviews, Outcomes(episodes)
    dropped = {position_of(episode) for episode, review in reviews.by_episode.items() if not review.is_kept()}
    items: list[Suggestion] = []

    def add(suggestions: list[Suggestion]) -> None:
        """An episode that is to be dropped needs nothing more."""
        for each in suggestions:
            if position_of(each.episode) not in dropped and each.edits(reviews.of(each.episode)):
                items.append(each)
                if each.drop:
                    dropped.add(position_of(each.episode))

    add([*outcomes.failures, *findings.broken(episodes)])
    has_failed = np.isin(episodes.statistics.ids, [each.episode for each in outcomes.failures])
    add(list(detours(episodes, outcomes.is_settled & ~has_failed)))
    add(list(findings.copies(episodes, dropped)))
    pauses, needed = waiting.pauses(episodes, ~np.isin(np.arange(len(episodes)), list(dropped)))
    add([*findings.trims(episodes), *waiting.idle_ends(episodes), *pauses])

    remarks = list(outcomes.remarks)
    if needed:
        why = "most episodes wait at that point, or the pictures change meanwhile"
        remarks.append(f"The task may need {counted(needed, 'pause')}, which would stay: {why}.")
    if unscanned := len(episodes) - episodes.statistics.scanned:
        remarks.append(f"The scan has yet to reach {counted(unscanned, 'episode')}, so this list may change.")
    order = list(TITLES)
    items.sort(key=lambda each: (order.index(each.kind), each.episode))
    return Suggestions(items, remarks, outcomes.lacks_pictures)
