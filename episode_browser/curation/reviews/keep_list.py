"""The episodes that a dataset's reviews leave to train on."""

from dataclasses import dataclass

from ...loaders.errors import counted
from .state import Reviews
from .store import ReviewStore


@dataclass(frozen=True)
class KeepList:
    reviews: Reviews
    only_kept: bool
    keep: list[int]
    drop: list[int]

    @property
    def warning(self) -> str | None:
        """Returns what must be shown wherever the list is used."""
        if not (pending := self.reviews.pending):
            return None
        verb = "is" if len(pending) == 1 else "are"
        text = f"{counted(len(pending), 'review')} {verb} not applied, because the dataset has changed."
        drops = sum(each.review.verdict == "drop" for each in pending)
        if drops and not self.only_kept:
            text += f" The keep list may hold {counted(drops, 'episode')} that you dropped."
        return text


def keep_list(store: ReviewStore, *, only_kept: bool = False) -> KeepList:
    """Keeps every episode that was not dropped, or with `only_kept` those marked Keep."""
    reviews, keep, drop = store.current(), list[int](), list[int]()
    for episode in sorted(store.catalogue.dataset.episode_ids):
        review = reviews.by_episode.get(episode)
        is_kept = review.is_kept(only_kept=only_kept) if review else not only_kept
        (keep if is_kept else drop).append(episode)
    return KeepList(reviews, only_kept, keep, drop)
