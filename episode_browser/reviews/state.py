"""Which review belongs to which episode now."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from .catalogue import Catalogue, Sighting
from .history import History
from .matching import REASONS, Match, Standing, match_any
from .review import Review

MOST_CANDIDATES = 8


@dataclass(frozen=True)
class Unsettled:
    """A review that is not applied, because its recording was not found for certain."""

    recording: int
    review: Review
    """Its episode has the number that it had then."""
    seen: Sighting
    standing: Standing
    candidates: tuple[int, ...]

    @property
    def reason(self) -> str:
        return REASONS[self.standing]


@dataclass(frozen=True, eq=False)
class Reviews:
    """All of a dataset's at one moment. It never changes, so it is read without a lock."""

    version: int = 0
    by_episode: Mapping[int, Review] = field(default_factory=dict)
    """None is blank."""
    unsettled: tuple[Unsettled, ...] = ()

    def of(self, episode: int) -> Review:
        return self.by_episode.get(episode) or Review(episode)

    @property
    def in_doubt(self) -> list[Unsettled]:
        """Those that may be of an episode that is still there."""
        return [each for each in self.unsettled if each.standing != "gone"]


class Assignment:
    """Keeps `reviews` up to date, working again only on what has changed. Not safe across threads."""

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
            if recording in self._stale or _place(before) != _place(after):
                episodes |= {each.episode for each in (before, after) if each}
            self._enter(recording, before, after)
        self._stale, self._measured = set(), measured
        if episodes:
            self._publish({episode for episode in episodes if episode is not None})

    def same_as(self, recording: int) -> frozenset[int]:
        """It, and any others that have turned out to be the same episode."""
        episode = self.matches[recording].episode
        return frozenset([recording] if episode is None else self.recordings_at[episode])

    def _match(self, recording: int) -> Match | None:
        sightings = self._history.sightings(recording)
        return match_any(sightings, self._catalogue) if sightings else None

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
        unsettled = sorted(filter(None, map(self._unsettled, self._unfound)), key=lambda each: each.review.episode)
        self.reviews = Reviews(self.reviews.version + 1, by_episode, tuple(unsettled))

    def _unsettled(self, recording: int) -> Unsettled | None:
        seen, found = self._history.sightings(recording)[-1], self.matches[recording]
        review = self._history.review(seen.episode, [recording])
        if review.is_blank or (self._catalogue.is_part and not found.candidates):
            return None
        if found.standing == "changed" and self._has_moved_here(found.candidates[0]):
            found = Match("gone")
        return Unsettled(recording, review, seen, found.standing, found.candidates[:MOST_CANDIDATES])

    def _has_moved_here(self, episode: int) -> bool:
        """Whether the episode is known to be a recording that had another number."""
        recordings = self.recordings_at.get(episode, ())
        return any(self._history.sightings(recording)[0].episode != episode for recording in recordings)


def _place(found: Match | None) -> object:
    return found and (found.standing, found.candidates)
