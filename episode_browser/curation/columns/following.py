"""Keeps the rows of one file with their recordings, by the matching that reviews use."""

import time

import numpy as np
import pyarrow as pa

from ...loaders.readers import Array
from ..reviews.catalogue import Catalogue, Fingerprint
from ..reviews.matching import match
from .keys import NONE
from .store import About, Recordings


class FollowedFile:
    """Its arrays have an item for each episode that the file names. It is not safe across threads."""

    def __init__(self, about: About, table: pa.Table, recordings: Recordings, edition: int | None) -> None:
        """`edition` is None for a file that is not remembered."""
        self.about, self.table, self.edition = about, table, edition
        key_count = 2 if about.is_per_step else 1
        self.names: list[str] = table.column_names[key_count:]
        self.numbers, starts = np.unique(table["episode"].to_numpy(), return_index=True)
        self.edges = np.append(starts, len(table))
        """The rows of an episode run from its edge to the next."""
        self.steps: Array = table.column(1).to_numpy() if about.is_per_step else np.empty(0, np.int64)
        self.last_steps = self.steps[self.edges[1:] - 1] if about.is_per_step else np.full(len(self.numbers), NONE)
        self.positions: Array = np.full(len(self.numbers), NONE)
        """Where each recording is now. The array is replaced and never changed, so others may keep it."""
        self.lengths = np.full(len(self.numbers), NONE)
        self.is_awaited = np.zeros(len(self.numbers), bool)
        """Whether reading more episodes may still find the recording."""
        self.is_elsewhere = np.zeros(len(self.numbers), bool)
        """Whether the recording may simply belong to another split."""
        self._found = self.positions.copy()
        self._was_read: Array | None = None
        self.adopt(recordings)

    def adopt(self, recordings: Recordings, *, is_matched: bool = False) -> None:
        """`is_matched` says that they were taken from the episodes at which the rows are now."""
        self.recordings = recordings
        self._had_episode = np.array([bool(seen and seen.listing) for seen in recordings], bool)
        self._last_numbers = np.array([seen.episode if seen else NONE for seen in recordings], np.int64)
        self._contents = np.array([seen.content if seen else 0 for seen in recordings], np.int64)
        if not is_matched:
            self._was_read = None

    def update(self, now: Catalogue) -> None:
        """Matches again only the recordings on which the newly read episodes bear. `now` must not change meanwhile."""
        dataset, measured = now.dataset, now.measured
        if self._was_read is None:
            stale = self._last_numbers != NONE
        elif len(newly := np.flatnonzero(measured.is_read & ~self._was_read)):
            numbers = [dataset.episode_ids[position] for position in newly.tolist()]
            stale = np.isin(self._last_numbers, numbers) | np.isin(self._contents, measured.digests[newly])
            stale = (self._last_numbers != NONE) & (stale | (self.is_awaited & measured.is_read.all()))
        else:
            return
        for at in np.flatnonzero(stale).tolist():
            seen = self.recordings[at]
            assert seen is not None
            found = match(seen, now)
            episode = found.episode
            length = None if episode is None else now.length(episode)
            self._found[at] = NONE if episode is None else dataset.position_of(episode)
            self.lengths[at] = length or NONE  # A broken episode has a length of zero, which says nothing.
            self.is_awaited[at] = found.status == "unread"
            self.is_elsewhere[at] = now.is_part and not found.candidates
        self._was_read = measured.is_read
        # Where two recordings lead to one episode, at most one of them is right.
        claims = np.bincount(self._found + 1)[self._found + 1]
        self.positions = np.where(claims == 1, self._found, NONE)

    def better_recordings(self, now: Catalogue, deadline: float) -> Recordings | None:
        """Returns the recordings with what has become known of them, or None if that is nothing.

        Telling apart episodes with the same signals takes their pictures, which are decoded only until `deadline`.
        """
        recordings, is_whole = list(self.recordings), now.is_all_read and not now.is_part
        for at in np.flatnonzero((self.positions != NONE) & now.measured.is_read[self.positions]).tolist():
            old, episode = recordings[at], now.dataset.episode_ids[self.positions[at]]
            assert old is not None
            is_current = old.content and (old.episode, old.revision) == (episode, now.revision)
            if is_current and (old.places or not is_whole):
                continue
            is_plain = now.moves(episode) and len(now.with_content(now.content(episode))) == 1
            if is_plain or time.monotonic() < deadline:
                new = now.fingerprint(episode)
                if new.content and (new.places or not old.places):
                    recordings[at] = new
        return None if recordings == self.recordings else recordings

    @property
    def is_unmatched(self) -> Array:
        return np.asarray(~self._had_episode & (self.positions == NONE))

    @property
    def is_lost(self) -> Array:
        return np.asarray(self._had_episode & (self.positions == NONE) & ~self.is_elsewhere)

    @property
    def awaited_numbers(self) -> list[int]:
        """Returns the numbers that the recordings which are still sought had when they were last seen."""
        return list(self._last_numbers[self.is_awaited & self.is_lost].tolist())

    @property
    def is_too_long(self) -> Array:
        """Tells which episodes have rows beyond their last step."""
        return np.asarray((self.lengths != NONE) & (self.last_steps >= self.lengths))

    def unread_positions(self, now: Catalogue) -> list[int]:
        is_unread = (self.positions != NONE) & (self._contents == 0) & ~now.measured.is_read[self.positions]
        return list(self.positions[is_unread].tolist())

    def is_where_it_was(self, now: Catalogue) -> bool:
        """Whether each episode that the file names is still the recording that had that number when it was added."""
        numbers = np.array(now.dataset.episode_ids)[self.positions]
        return not self.is_lost.any() and bool((numbers == self.numbers)[self.positions != NONE].all())


def recordings_by_number(numbers: Array, now: Catalogue) -> list[Fingerprint | None]:
    """Returns what is known of these episodes without reading any."""

    def recording(episode: int) -> Fingerprint | None:
        if now.dataset.has_episode(episode):
            return Fingerprint(episode, now.revision, listing, length=now.length(episode))
        # It may be in another split. Without a listing, it is found only while the dataset stays as it is.
        return Fingerprint(episode, now.revision) if now.is_part else None

    listing = now.listing
    return list(map(recording, numbers.tolist()))
