"""What a dataset's reviews leave to train on."""

from dataclasses import dataclass

from ...summary import counted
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
        """To be shown wherever the list is used."""
        if not (doubtful := self.reviews.pending):
            return None
        drops = sum(each.review.verdict == "drop" for each in doubtful)
        subject = f"{counted(len(doubtful), 'review')} {'is' if len(doubtful) == 1 else 'are'} not applied"
        effect = f" The keep list may hold {counted(drops, 'episode')} that you dropped." * (
            drops > 0 and not self.only_kept
        )
        return f"{subject}, because the dataset has changed.{effect}"


def keep_list(store: ReviewStore, *, only_kept: bool = False) -> KeepList:
    """All that were not dropped, or just those that were kept."""
    reviews, keep, drop = store.current(), list[int](), list[int]()
    for episode in sorted(store.catalogue.dataset.episode_ids):
        review = reviews.by_episode.get(episode)
        (keep if (review.is_kept(only_kept=only_kept) if review else not only_kept) else drop).append(episode)
    return KeepList(reviews, only_kept, keep, drop)
