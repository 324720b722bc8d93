"""One dataset's reviews, and whether each still belongs to the episode that now has its number."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Literal

from ..loaders import Array, Dataset, DatasetError
from ..settings import SAMPLE_SOURCE
from . import store
from .store import Review

Standing = Literal["valid", "changed", "unread"]
"""`unread`: the dataset has changed, and reading the episode will tell whether that one has."""


class Ledger:
    def __init__(self, dataset: Dataset, contents: Array) -> None:
        """`contents` gives, by position, the digest of each episode that has been read, and zero for the others."""
        self._dataset, self._contents = dataset, contents
        place = SAMPLE_SOURCE if dataset.location == SAMPLE_SOURCE else dataset.files.identity
        # An optional split only picks among the same episodes.
        subset = dataset.subset if dataset.reviews_subset is None else dataset.reviews_subset or None
        self._key = ascii((place, subset, None if dataset.splits_are_optional else dataset.split))
        self.revision = dataset.revision or f"files-{dataset.files.fingerprint()[:16]}"
        self._latest: dict[int, Review] = {}
        self._reach = (0, 0)
        self._lock = threading.RLock()

    def current(self) -> dict[int, Review]:
        """By episode: its last review at this revision, else its last at any other. Includes other tabs' changes."""
        with self._lock:
            reach, reviews, adds = store.read(self._key, self._reach)
            if reviews or not adds:
                latest = self._latest.copy() if adds else {}
                for review in reviews:
                    before = latest.get(review.episode)
                    if before is None or before.revision != self.revision or self._is_about_this(review):
                        latest[review.episode] = review
                self._latest = latest
            self._reach = reach
            return self._latest

    @property
    def version(self) -> tuple[int, int]:
        self.current()
        return self._reach

    def _is_about_this(self, review: Review) -> bool:
        return review.revision == self.revision or self.standing(review) == "valid"

    def _content(self, episode_id: int) -> int | None:
        """None if there is no such episode."""
        dataset = self._dataset
        return int(self._contents[dataset.position_of(episode_id)]) if dataset.has_episode(episode_id) else None

    def standing(self, review: Review, content: int | None = None) -> Standing:
        """`content` is the episode's digest, if it has just been read."""
        content = content or self._content(review.episode)
        if content is None:
            return "changed"
        if content and review.content:
            return "valid" if content == review.content else "changed"
        if review.revision == self.revision:
            return "valid"
        return "unread" if review.content else "changed"

    def record(self, episodes: Iterable[int], changes: dict[str, object], content: int | None = None) -> int:
        """Sets `verdict`, or `note` and `step`, and leaves the rest of each review. Returns what `undo` takes."""
        with self._lock:
            current, time = self.current(), datetime.now(UTC).isoformat(timespec="seconds")

            def changed(episode: int) -> Review:
                digest, before = content or self._content(episode) or None, current.get(episode)
                if before is None or self.standing(before, content) != "valid":
                    before = Review(episode, None, "", None, time, self.revision, digest)
                return replace(before, time=time, revision=self.revision, content=digest or before.content, **changes)  # type: ignore[arg-type]

            return self.add(map(changed, episodes))

    def add(self, reviews: Iterable[Review]) -> int:
        return store.add(self._key, reviews)

    def undo(self, change: int) -> None:
        store.undo(self._key, change)

    def learn_contents(self) -> None:
        """So that reviews of episodes which were unread at the time can outlive a change elsewhere in the dataset."""
        with self._lock, suppress(DatasetError):
            lacking = (r for r in self.current().values() if r.content is None and r.revision == self.revision)
            if known := {review.episode: digest for review in lacking if (digest := self._content(review.episode))}:
                store.learn_contents(self._key, self.revision, known)
                self._latest = self._latest | {at: replace(self._latest[at], content=known[at]) for at in known}
