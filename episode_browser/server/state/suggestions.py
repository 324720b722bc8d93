"""Lists of suggested reviews. Each is made in the background and never changes, so a page accepts what it has shown."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from uuid import uuid4

from ...analysis.scan import Snapshot
from ...curation.columns import own_columns_of
from ...curation.reviews import Review, Reviews, Span
from ...curation.reviews.losses import Activity
from ...curation.suggestions import Suggestion, suggest
from ...jobs import CancelledError, Job
from ...loaders.errors import UnavailableError
from ...loaders.sources import ByteCache, Pinned
from ...player.landmarks import activity_in, grasp_spans
from .scans import DatasetScan, Scans

BYTES_PER_ROW = 3000

_ONE_AT_A_TIME = threading.Lock()  # It bounds the processor time that all viewers together can take.


@dataclass(frozen=True, slots=True)
class Row:
    suggestion: Suggestion
    grasps: list[Span]
    cautions: list[str]


def basis_of(scan: DatasetScan) -> tuple[object, ...]:
    """It changes with all that suggestions rest on, except the reviews."""
    return scan.results.version, own_columns_of(scan).current().version


@dataclass(eq=False, kw_only=True)
class SuggestionList(Job):
    """Its rows are there once the job is done. It does not hold the scan, which would then stay in memory."""

    edition: str
    """The name of the scan."""
    basis: tuple[object, ...]
    reviews: Reviews
    """The reviews to which the suggestions add."""
    id: str = field(default_factory=lambda: uuid4().hex)
    remarks: list[str] = field(default_factory=list)
    lacks_pictures: bool = False
    rows: list[Row] = field(default_factory=list)
    """Within each kind, those with a caution come first."""
    by_episode: dict[int, list[int]] = field(default_factory=dict)
    """Each episode's rows, as indexes."""
    files: dict[int, Pinned | None] = field(default_factory=dict)
    """The files that each episode was read from. Remote ones are left out, since each would cost a request."""

    def before(self, episode: int) -> Review:
        return self.reviews.of(episode)

    def rows_for(self, suggestions: list[Suggestion], before: Review) -> list[Row] | None:
        """Returns its rows for these suggestions of one episode, if reading that again would give the same."""
        episode = before.episode
        known = {self.rows[index].suggestion: self.rows[index] for index in self.by_episode.get(episode, ())}
        if known.keys() >= set(suggestions) and self.before(episode) == before and not self.has_edited_files([episode]):
            return [known[each] for each in suggestions]
        return None

    def has_edited_files(self, episodes: Iterable[int]) -> bool:
        """An episode's file may be replaced without the metadata, which the dataset as a whole does not notice."""
        return any(files.changed() for files in map(self.files.get, episodes) if files)


class SuggestionLists:
    """The lists of all viewers. Those who ask while nothing has changed share one."""

    def __init__(self, scans: Scans) -> None:
        self._scans = scans
        self._lists = ByteCache[SuggestionList]("lists of suggestions", _size_of)
        self._lock = threading.Lock()

    def named(self, scan: DatasetScan, name: object) -> SuggestionList | None:
        """Returns None if it has been forgotten, or if the dataset has changed since."""
        found = self._lists.get(str(name))
        return found if found and found.edition == scan.name else None

    def newest(self, scan: DatasetScan) -> SuggestionList:
        """Starts a list, unless the last one is up to date or is still being made."""
        basis, reviews = basis_of(scan), scan.review_store.current()
        with self._lock:
            names = scan.cached("names of lists of suggestions", None, dict[str, str])
            last = self.named(scan, names.get("last"))
            is_current = last and last.state == "done" and (last.basis, last.reviews) == (basis, reviews)
            if last and (is_current or last.state == "running"):
                return last
            made = SuggestionList("suggesting of reviews", edition=scan.name, basis=basis, reviews=reviews)
            names["last"] = self._lists.put(made.id, made).id
        made.start(partial(self._make, made, scan, last if last and last.basis == basis else None))
        return made

    def _make(self, made: SuggestionList, scan: DatasetScan, earlier: SuggestionList | None) -> None:
        with _ONE_AT_A_TIME:
            snapshot = scan.snapshot()
            scan.surveys.update(snapshot.statistics, scan.surveys.give_way)
            found = suggest(scan)
        by_episode, rows = defaultdict[int, list[Suggestion]](list), list[Row]()
        for each in found.items:
            by_episode[each.episode].append(each)
        made.begin("Reading", len(by_episode))
        # A remote job mostly waits from here on, so it must not hold up the others.
        with threading.Lock() if scan.dataset.files.is_remote else _ONE_AT_A_TIME:
            for episode, own in by_episode.items():
                if earlier and (known := earlier.rows_for(own, made.before(episode))):
                    made.files[episode] = earlier.files.get(episode)
                    rows += known
                else:
                    activity = self._read(made, scan, snapshot, own)
                    rows += [_row(each, made.before(episode), activity) for each in own]
                    scan.surveys.give_way()
                made.advance()
        kinds = list(dict.fromkeys(each.kind for each in found.items))
        rows.sort(key=lambda row: (kinds.index(row.suggestion.kind), not row.cautions, row.suggestion.episode))
        for index, row in enumerate(rows):
            made.by_episode.setdefault(row.suggestion.episode, []).append(index)
        made.rows, made.remarks, made.lacks_pictures = rows, found.remarks, found.lacks_pictures
        self._lists.put(made.id, made)

    def _read(self, made: SuggestionList, scan: DatasetScan, snapshot: Snapshot, own: list[Suggestion]) -> Activity:
        """Reads the episode of these suggestions. If it is not the one that was scanned, the scan starts anew."""
        number, dataset = own[0].episode, scan.dataset
        if not self._scans.holds(scan):
            raise CancelledError
        is_dropped = all(each.drop for each in own)
        if is_dropped and dataset.files.is_remote:
            return Activity(own[0].length)
        episode, error = dataset.try_read(dataset.position_of(number))
        if isinstance(error, UnavailableError):
            raise error
        if not dataset.files.is_remote:
            made.files[number] = episode.files
        if error:
            return Activity(own[0].length)
        if scan.review_store.catalogue.content(number) not in (0, episode.digest):
            self._scans.of(scan.address, dataset, anew=True)
            raise CancelledError
        return Activity(len(episode)) if is_dropped else activity_in(scan, snapshot, episode)


def _row(suggestion: Suggestion, before: Review, activity: Activity) -> Row:
    whole = 0, suggestion.length - 1
    after = suggestion.applied_to(before)
    cautions = activity.cautions_for(before.trim or whole, after.trim or whole) if suggestion.trim else []
    return Row(suggestion, grasp_spans(activity), cautions)


def _size_of(made: SuggestionList) -> int:
    return BYTES_PER_ROW * (1 + len(made.rows)) + 500 * len(made.reviews.by_episode)
