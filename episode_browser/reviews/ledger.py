"""One dataset's reviews, and every way to change them."""

import sqlite3
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from ..loaders import Dataset, DatasetError, UnavailableError
from ..settings import SAMPLE_SOURCE
from . import store
from .catalogue import Catalogue, Sighting
from .history import Change, History, Outcome, Request
from .review import Edit, Review, note_edit
from .state import Assignment, Reviews, Unsettled

EditsFor = Callable[[Review], Iterable[Edit]]
"""Is given the review as it stands inside the transaction."""
Plan = Callable[[sqlite3.Connection], tuple[Change, Outcome]]


def dataset_key(dataset: Dataset) -> str:
    """Frozen: stored reviews are found by it."""
    place = SAMPLE_SOURCE if dataset.location == SAMPLE_SOURCE else dataset.files.identity
    subset = dataset.subset if dataset.reviews_subset is None else dataset.reviews_subset or None
    return _key(dataset, place, subset)


def _key(dataset: Dataset, place: str, subset: str | None) -> str:
    # An optional split only picks among the same episodes.
    key = place, subset, None if dataset.splits_are_optional else dataset.split
    # Where we cut the episodes or their steps, another cut makes other episodes, which have reviews of their own.
    cut = dataset.inference.episodes, dataset.inference.clock
    return ascii((*key, *cut) if any(cut) else key)


class Ledger:
    """Safe across threads and processes. Its methods raise DatasetError if the store cannot be used."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        former = [_key(catalogue.dataset, *each) for each in catalogue.dataset.former_places]
        self._history = History(dataset_key(catalogue.dataset), former)
        self._assignment = Assignment(self._history, catalogue)
        self._lock = threading.RLock()

    def current(self) -> Reviews:
        """With everyone's changes up to now."""
        with self._lock:
            with store.reading() as database:
                edited = self._history.catch_up(database)
            self._assignment.update(edited)
            return self._assignment.reviews

    def change(self, request: Request, episodes: Iterable[int], edits_for: EditsFor) -> Outcome:
        """Edits that would change nothing are not stored, so an undo always has something to take back."""
        sightings = list(map(self._sight, episodes))

        def plan(_: sqlite3.Connection) -> tuple[Change, Outcome]:
            change, changed, unused = Change(), 0, self._history.last_recording + 1
            for seen in sightings:
                review = self._assignment.reviews.of(seen.episode)
                if edits := review.effective(edits_for(review)):
                    recordings = self._assignment.recordings_at.get(seen.episode) or [unused := unused + 1]
                    change.edits += [(min(recordings), edit) for edit in edits]
                    change.sightings += [(each, seen) for each in recordings if self._is_news(each, seen)]
                    changed += 1
            return change, Outcome(changed)

        return self._commit(request, plan)

    def undo(self, request: Request, undone: str) -> Outcome:
        """Takes back the request with that id. Whatever anyone has changed since then stays."""

        def plan(database: sqlite3.Connection) -> tuple[Change, Outcome]:
            number = self._history.number_of(database, undone)
            if number is None or number in self._history.undone:
                return Change(), Outcome(0)
            return Change(undoes=number), self._outcome_of_undoing(number)

        return self._commit(request, plan)

    def _outcome_of_undoing(self, number: int) -> Outcome:
        history, changed, authors = self._history, 0, set[str]()
        if number in history.settling:
            return Outcome(len(history.touched[number]))
        for recordings in set(map(self._assignment.same_as, history.touched[number])):
            changed += history.review(0, recordings) != history.review(0, recordings, without=number)
            edits = history.live_edits(recordings)
            fields = {(edit.part, edit.item) for change, edit in edits if change == number}
            later = (change for change, edit in edits if change > number and (edit.part, edit.item) in fields)
            authors |= {history.stamps[change].author for change in later}
        return Outcome(changed, tuple(sorted(authors)))

    def settle(self, request: Request, choices: Mapping[int, int | None]) -> Outcome:
        """Says of unsettled recordings which episode each is; None discards its review."""
        sightings = {episode: self._sight(episode) for episode in choices.values() if episode is not None}

        def plan(_: sqlite3.Connection) -> tuple[Change, Outcome]:
            change = Change(settles=True)
            chosen = [each for each in self._assignment.reviews.unsettled if each.recording in choices]
            for each in chosen:
                if (episode := choices[each.recording]) is None:
                    edits = each.review.erasing()
                else:
                    change.sightings.append((each.recording, sightings[episode]))
                    edits = _without_lost_steps(each, sightings[episode].length)
                change.edits += [(each.recording, edit) for edit in each.review.effective(edits)]
            return change, Outcome(len(chosen))

        return self._commit(request, plan)

    def remember_recordings(self) -> None:
        """Stores what has become known of reviewed episodes, so that their reviews outlive an edit of the dataset."""

        def plan(_: sqlite3.Connection) -> tuple[Change, Outcome]:
            at = self._assignment.recordings_at
            news = [(each, seen) for seen in sightings for each in at[seen.episode] if self._adds(each, seen)]
            return Change(sightings=news), Outcome(0)

        with suppress(DatasetError):  # said wherever reviews are shown
            sightings = [
                self._sight(episode) for episode in self.current().by_episode if self.catalogue.is_read(episode)
            ]
            with self._lock:
                at = self._assignment.recordings_at
                sightings = [seen for seen in sightings if any(self._adds(each, seen) for each in at[seen.episode])]
            if sightings:
                self._commit(Request(""), plan)

    def outcome_of(self, request: Request) -> Outcome | None:
        """If it has been carried out already."""
        with store.reading() as database:
            return self._history.earlier_outcome(database, request) if database else None

    def seen_elsewhere(self) -> list[int]:
        """The reviewed episodes that were last seen at another revision."""
        with self._lock:
            at, revision = self._assignment.recordings_at, self.catalogue.revision
            return [
                episode
                for episode in self.current().by_episode
                if not any(seen.revision == revision for each in at[episode] for seen in self._history.sightings(each))
            ]

    def best_sighting(self, episode: int) -> Sighting:
        """For a file: what was known of the episode earlier, if it has not been read now."""
        seen = self._sight(episode)
        with self._lock:
            latest = (self._history.sightings(each)[-1] for each in self._assignment.recordings_at.get(episode, ()))
            known = next((each for each in latest if each.content and each.episode == episode), None)
        return seen if seen.content or not known else replace(known, revision=seen.revision, listing=seen.listing)

    def _sight(self, episode: int) -> Sighting:
        catalogue = self.catalogue
        try:
            return catalogue.sight(episode)
        except UnavailableError:  # a review must not fail for want of frames
            return Sighting(
                episode, catalogue.revision, catalogue.listing, catalogue.content(episode), catalogue.length(episode)
            )

    def _is_news(self, recording: int, seen: Sighting) -> bool:
        return not self._history.sightings(recording) or self._adds(recording, seen)

    def _adds(self, recording: int, seen: Sighting) -> bool:
        last = self._history.sightings(recording)[-1]
        if not seen.content or (last.places and not seen.places):
            return False
        # A mere change of revision is not worth a row: while a dataset is recorded, each episode brings one.
        return not last.listing or replace(seen, revision=last.revision, listing=last.listing) != last

    def _commit(self, request: Request, plan: Plan) -> Outcome:
        with self._lock:
            self.current()  # any frames are decoded now, rather than while other writers wait
            with store.writing() as database:
                if earlier := self._history.earlier_outcome(database, request):
                    return earlier
                self._assignment.update(self._history.catch_up(database))
                change, outcome = plan(database)
                if change.edits or change.sightings or change.undoes:
                    self._history.append(database, request, change, outcome)
            return outcome


def _without_lost_steps(unsettled: Unsettled, length: int | None) -> list[Edit]:
    """In an episode of another length, its steps would mean other moments."""
    review, before = unsettled.review, unsettled.seen.length
    lost_notes = [note for note in review.notes if note.step is not None and length is not None and note.step >= length]
    edits = [note_edit(replace(note, step=None)) for note in lost_notes]
    if None not in (before, length) and before != length:
        edits += [Edit("trim", None), *(Edit("segment", None, segment.id) for segment in review.segments)]
    return edits
