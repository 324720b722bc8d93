"""Suggestions for a program or the command: as a list, and as a file of reviews."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...analysis.checks import Depth
from ...links import USUAL_APP
from ...loaders.model import Dataset
from ...results import ResultTable, link_to
from ..dataset import ReviewedDataset
from ..find import depth_for
from ..reviews import KeepList, Note, ReviewStore, as_json, keep_list
from ..reviews.on_demand import match_reviews
from ..reviews.review import note_edit
from ..selection import Selection
from ..stored import SETTLE
from .proposing import suggest
from .suggestion import Suggestion, Suggestions

AUTHOR = "episode-browser suggest"


class Suggested(list[Suggestion], ResultTable):
    title = "Suggestions"

    def __init__(self, store: ReviewStore, found: Suggestions, app: str) -> None:
        dataset = store.catalogue.dataset
        super().__init__(replace(each, link=link_to(dataset, app, each.episode, each.step)) for each in found.items)
        self._store, self._stored = store, keep_list(store)
        self.remarks = list(found.remarks)
        """They say what the outcomes rest on, and what could not be judged."""
        self.warning = self._stored.warning and f"{self._stored.warning} {SETTLE}"
        if found.lacks_pictures and dataset.files.is_remote:
            self.remarks.append("Sampling them downloads most of the videos. Add --pictures, or pictures=True, for it.")

    @property
    def columns(self) -> list[str]:
        return ["episode", "kind", "drop", "trim", "cuts", "reason", "step", "link"]

    def _rows(self) -> list[list[Any]]:
        return [[getattr(each, name) for name in self.columns] for each in self]

    def as_json(self) -> str:
        """Returns a file of reviews, with each reason as a note.

        An export follows such a file in place of the stored reviews, so it holds all of those too.
        """
        reviews = dict(self._stored.reviews.by_episode)
        for each in self:
            review = each.applied_to(reviews.get(each.episode) or self._stored.reviews.of(each.episode))
            note = Note(f"suggested {each.kind} {each.step}", each.reason, each.step, AUTHOR)
            reviews[each.episode] = review.edited([note_edit(note)])
        dropped = {episode for episode, review in reviews.items() if not review.is_kept()}
        keep = [episode for episode in self._stored.keep if episode not in dropped]
        followed = replace(self._stored.reviews, by_episode=reviews)
        return as_json(self._store, KeepList(followed, only_kept=False, keep=keep, drop=sorted(dropped)))


def suggest_reviews(
    dataset: Dataset, *, frames: bool = False, pictures: bool | None = None, app: str = USUAL_APP
) -> Suggested:
    """Returns what to drop, trim and cut, with reasons and links to `app`. It stores no review. Raises DatasetError.

    `frames` decodes all frames. Unless `pictures` says otherwise, they are sampled if the dataset is local.
    """
    found = scan_and_suggest(
        dataset, lambda each, depth: list(each.scanner.scan_all(depth)), app, frames=frames, pictures=pictures
    )
    if found.warning:
        warnings.warn(found.warning, stacklevel=2)
    return found


def scan_and_suggest(
    dataset: Dataset, scan: Callable[[ReviewedDataset, Depth], object], app: str, *, frames: bool, pictures: bool | None
) -> Suggested:
    reviewed = ReviewedDataset(dataset)
    reviewed.restore()  # An earlier scan may have seen more than this one asks for.
    scan(reviewed, depth_for(dataset, Selection(), frames=frames, pictures=pictures))
    match_reviews(reviewed.review_store, len(dataset))
    return Suggested(reviewed.review_store, suggest(reviewed), app)
