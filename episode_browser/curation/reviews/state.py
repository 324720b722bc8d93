"""Works out which review belongs to which episode now."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from .catalogue import Catalogue, Fingerprint
from .history import History
from .matching import REASONS, Match, Status, match_any
from .review import Review

MOST_CANDIDATES = 8


@dataclass(frozen=True)
class Unsettled:
    """A review that is not applied, because its recording was not found for certain."""

    recording: int
    review: Review
    """Its `episode` is the number that the recording had when it was last seen."""
    seen: Fingerprint
    status: Status
    candidates: tuple[int, ...]

    @property
    def reason(self) -> str:
        return REASONS[self.status]


@dataclass(frozen=True, eq=False)
class Reviews:
    """Holds all of a dataset's reviews at one moment. It never changes, so it is read without a lock."""

    version: int = 0
    by_episode: Mapping[int, Review] = field(default_factory=dict)
    """Only the episodes that have a review are in it."""
    unsettled: tuple[Unsettled, ...] = ()
    last_change: int = 0

    def of(self, episode: int) -> Review:
        return self.by_episode.get(episode) or Review(episode, change=self.last_change)

    @property
    def pending(self) -> list[Unsettled]:
        """Returns the unsettled reviews whose episode may still be in the dataset."""
        return [each for each in self.unsettled if each.status != "gone"]


class Assignment:
    """Keeps `reviews` up to date, recomputing only what has changed. It is not safe across threads."""

    def __init__(self, history: History, catalogue: Catalogue) -> None:
        self._history, self._catalogue = history, catalogue
        self.reviews = Reviews()
        self.matches: dict[int, Match] = {}
        self.recordings_at: dict[int, set[int]] = defaultdict(set)
        self._provisional: set[int] = set()
        self._unfound: set[int] = set()
        self._measured = -1
        self._stale: set[int] = set()

    def update(self, edited: set[int]) -> None:
        self._stale |= edited  # kept until they are done, in case of an error on the way
        measured = self._catalogue.measured.version
        rematched = self._stale | (self._provisional if measured != self._measured else set())
        found = {recording: self._match(recording) for recording in rematched}
        episodes: set[int | None] = set()
        for recording, after in found.items():
            before = self.matches.get(recording)
            if recording in self._stale or before != after:
                episodes |= {each.episode for each in (before, after) if each}
            self._enter(recording, before, after)
        self._stale, self._measured = set(), measured
        if episodes:
            self._publish({episode for episode in episodes if episode is not None})

    def same_as(self, recording: int) -> frozenset[int]:
        """Returns the recording, and any others that have turned out to be the same episode."""
        episode = self.matches[recording].episode
        return frozenset([recording] if episode is None else self.recordings_at[episode])

    def _match(self, recording: int) -> Match | None:
        fingerprints = self._history.fingerprints(recording)
        return match_any(fingerprints, self._catalogue) if fingerprints else None

    def _enter(self, recording: int, before: Match | None, after: Match | None) -> None:
        if before and before.episode is not None:
            self.recordings_at[before.episode].discard(recording)
        self.matches.pop(recording, None)
        self._provisional.discard(recording)
        self._unfound.discard(recording)
        if after is None:
            return
        self.matches[recording] = after
        if not after.is_final:
            self._provisional.add(recording)
        (self._unfound if after.episode is None else self.recordings_at[after.episode]).add(recording)

    def _publish(self, episodes: set[int]) -> None:
        by_episode = dict(self.reviews.by_episode)
        for episode in episodes:
            by_episode[episode] = self._history.review(episode, self.recordings_at[episode])
            if by_episode[episode].is_blank:
                del by_episode[episode]
        known = sorted(episode for episode, each in self.recordings_at.items() if each) if self._unfound else []
        found = filter(None, (self._unsettled(recording, known) for recording in self._unfound))
        unsettled = tuple(sorted(found, key=lambda each: each.review.episode))
        self.reviews = Reviews(self.reviews.version + 1, by_episode, unsettled, self._history.last)

    def _unsettled(self, recording: int, known: list[int]) -> Unsettled | None:
        seen, found = self._history.fingerprints(recording)[-1], self.matches[recording]
        review = self._history.review(seen.episode, [recording])
        if review.is_blank or (self._catalogue.is_part and not found.candidates):
            return None
        if found.status == "changed" and self._was_deleted(recording, known):
            found = Match("gone")
        return Unsettled(recording, review, seen, found.status, found.candidates[:MOST_CANDIDATES])

    def _was_deleted(self, recording: int, known: list[int]) -> bool:
        """Whether it was deleted: another recording has moved to its number, or a later one to a lower number.

        `known` are the episodes whose recordings have been found, in order.
        """
        since, seen = self._history.dated_fingerprints(recording)[-1]
        if not (below := bisect_right(known, seen.episode)):
            return False
        nearest = known[below - 1]
        for other in self.recordings_at[nearest]:
            dated = self._history.dated_fingerprints(other)
            then = next((each for change, each in reversed(dated) if change <= since), dated[0][1])
            if nearest == seen.episode and then.episode != seen.episode:
                return True
            is_same_numbering = then.revision == seen.revision or any(change == since for change, _ in dated)
            if is_same_numbering and then.episode > seen.episode:
                return True
        return False
