"""Reads just the episodes that are needed to match reviews to their recordings."""

from collections.abc import Callable, Iterable
from itertools import islice

from .catalogue import Catalogue
from .matching import Status
from .store import ReviewStore

ON_DEMAND = {"local": 2000, "remote": 24}
BATCH = 16
Statuses = Callable[[], Iterable[Status]]


def read_limit(catalogue: Catalogue) -> int:
    """Returns how many episodes a page may read without being told to scan."""
    return ON_DEMAND["remote" if catalogue.dataset.files.is_remote else "local"]


def read_all(catalogue: Catalogue, episodes: Iterable[int], most: int) -> None:
    """Reads the unread episodes, or none if there are more than `most`."""
    unread = [each for each in episodes if catalogue.dataset.has_episode(each) and not catalogue.is_read(each)]
    if len(unread) <= most:
        for episode in unread:
            catalogue.read(episode)


def read_until_matched(catalogue: Catalogue, numbers: Iterable[int], statuses: Statuses, most: int) -> None:
    """Reads the episodes that have the old numbers, and then others until no recording's status is "unread"."""
    read_all(catalogue, numbers, most)
    if len(catalogue.dataset) - catalogue.read_count > most:
        return
    unread = (episode for episode in catalogue.dataset.episode_ids if not catalogue.is_read(episode))
    while "unread" in statuses() and (batch := list(islice(unread, BATCH))):
        read_all(catalogue, batch, BATCH)


def match_reviews(store: ReviewStore, most: int) -> None:
    """Reads up to `most` episodes to check that each review is of its episode. Call it before using the reviews."""
    reviews = store.current()
    numbers = [each.seen.episode for each in reviews.pending]
    # A local file may have been replaced without its metadata. Fetching a remote episode for that costs too much.
    others = store.seen_at_other_revisions() if store.catalogue.dataset.files.is_remote else list(reviews.by_episode)
    if len(numbers) + len(others) <= most:
        numbers += others
    read_until_matched(store.catalogue, numbers, lambda: (each.status for each in store.current().unsettled), most)
    store.remember_recordings()
