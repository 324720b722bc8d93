"""Turns a dataset's reviews into the episodes to train on."""

from dataclasses import dataclass

from ..loaders import DatasetError
from ..reviews import Review
from .scans import DatasetScan

READ_ON_DEMAND = {"local": 2000, "remote": 24}


@dataclass(frozen=True)
class KeepList:
    keep: list[int]
    drop: list[int]
    reviews: list[tuple[Review, bool]]
    """Each with whether it still applies."""


def keep_list(scan: DatasetScan, *, only_kept: bool) -> KeepList:
    """All that were not dropped, or just those that were kept."""
    dataset, ledger = scan.dataset, scan.ledger
    reviews = [review for _, review in sorted(ledger.current().items()) if not review.is_blank]
    if dataset.splits_are_optional and dataset.split:
        reviews = [review for review in reviews if dataset.has_episode(review.episode)]
    applying = {review.episode for review in applying_now(scan, reviews)}
    judged = [(review, review.episode in applying) for review in reviews]
    verdicts = {review.episode: review.verdict for review, applies in judged if applies}
    wanted = ("keep",) if only_kept else ("keep", None)
    keep = [episode for episode in dataset.episode_ids if verdicts.get(episode) in wanted]
    drop = [episode for episode in dataset.episode_ids if verdicts.get(episode) not in wanted]
    return KeepList(sorted(keep), sorted(drop), judged)


def applying_now(scan: DatasetScan, reviews: list[Review]) -> list[Review]:
    """Those that are of the episodes which now have their numbers. Reads the episodes that may have changed."""
    dataset, ledger = scan.dataset, scan.ledger
    unread = [review for review in reviews if ledger.standing(review) == "unread"]
    most = READ_ON_DEMAND["remote" if dataset.files.is_remote else "local"]
    if not dataset.files.is_remote and len(reviews) <= most:  # a file may be replaced without its metadata
        unread = [review for review in reviews if review.content and dataset.has_episode(review.episode)]
    if len(unread) > most:
        cause = f"{len(unread):,} reviews were made of another copy or revision of it, and their episodes are unread"
        raise DatasetError(dataset.location, cause, "Scan all episodes, which tells whether the reviews still apply.")
    for review in unread:
        scan.scanner.scan_one(dataset.position_of(review.episode))
    return [review for review in reviews if ledger.standing(review) == "valid"]
