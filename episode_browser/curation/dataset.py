"""A dataset together with what has been measured of it, and what people have decided about it."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import chain
from typing import TypeVar, cast

from ..analysis.checks import Finding
from ..analysis.scan import Depth, Scanner, Snapshot
from ..loaders.errors import DatasetError
from ..loaders.model import Dataset
from ..loaders.sources import ByteCache, Policy
from .policies import Policies
from .ranking import Ranking
from .reviews import Catalogue, Review, Reviews, ReviewStore
from .reviews.fixes import is_mended
from .surveys import Surveys

Value = TypeVar("Value")


class ReviewedDataset:
    def __init__(self, dataset: Dataset, policy: Policy | None = None) -> None:
        self.dataset, self.scanner = dataset, Scanner(dataset, policy)
        self.results = self.scanner.results
        self.review_store = ReviewStore(Catalogue(dataset, self.results, self.scanner.scan_one))
        self.surveys = Surveys(len(dataset))
        self.policies = Policies(dataset)
        self.rankings = ByteCache[Ranking]("rankings", lambda ranking: ranking.nbytes)
        """It has those that were used last, by their names."""
        self._cache: dict[str, tuple[object, object]] = {}
        self._has_restored = False

    def restore(self, cancelled: threading.Event | None = None) -> None:
        """Loads the measurements that earlier scans stored, unless that has been done."""
        if self._has_restored:
            return
        stored = map(self.scanner.restore, (Depth.FRAMES, Depth.SAMPLES, Depth.ROWS))
        for _ in chain(*stored, self.scanner.recall_recordings()):
            if cancelled and cancelled.is_set():
                return
        self._has_restored = True

    def readable_reviews(self) -> Reviews:
        """Returns no reviews if the store cannot be read. The pages that show reviews report that error."""
        try:
            return self.review_store.current()
        except DatasetError:
            return Reviews(-1)

    def snapshot(self, including: int | None = None) -> Snapshot:
        """Returns the scan's results with the reviews applied. It is up to date for the position `including`."""
        measured, reviews = self._measured(including), self.readable_reviews()
        return self.cached(
            "reviewed", (measured, reviews), lambda: as_reviewed(self.dataset, measured, reviews.by_episode)
        )

    def bytes_to_sample(self) -> float | None:
        """Estimates what looking at the remaining pictures would fetch. It is None if that is not known, or local."""
        dataset, statistics = self.dataset, self.snapshot().statistics
        if not dataset.files.is_remote:
            return None
        share = 1 - statistics.pictures.is_sampled.mean()
        return (share * dataset.stored_bytes if dataset.stored_bytes else statistics.bytes_to_sample) or None

    def _measured(self, including: int | None) -> Snapshot:
        return self.cached("measured", self.results.version, self.results.snapshot)

    def cached(self, name: str, version: object, compute: Callable[[], Value]) -> Value:
        """Returns the last result of that name, and computes it again if `version` has changed."""
        known = self._cache.get(name)
        if known is None or known[0] != version:
            known = version, compute()
            self._cache[name] = known
        return cast(Value, known[1])


def as_reviewed(dataset: Dataset, snapshot: Snapshot, reviews: Mapping[int, Review]) -> Snapshot:
    """Edited tasks replace the stored ones, and findings that are dismissed, fixed or dropped are no longer open."""
    edited = {
        dataset.position_of(episode): review
        for episode, review in reviews.items()
        if review.task or review.dismissed or review.trim or review.cuts or not review.is_kept()
    }
    if not edited:
        return snapshot
    statistics = snapshot.statistics.with_tasks({at: review.task for at, review in edited.items() if review.task})

    def is_fixed(finding: Finding) -> bool:
        episode = finding.episode or 0
        return is_mended(finding, reviews[episode], int(statistics.lengths[dataset.position_of(episode)]))

    assessment = snapshot.assessment.reviewed(
        {at: review.dismissed for at, review in edited.items()},
        {at for at, review in edited.items() if not review.is_kept()},
        is_fixed,
    )
    return replace(snapshot, statistics=statistics, assessment=assessment)
