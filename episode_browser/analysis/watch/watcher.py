"""Notices new episodes, waits until each is complete, and has it judged against those before it."""

import itertools
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from ...links import Address
from ...loaders.errors import (
    DatasetError,
    EditedError,
    RemoteError,
    SeveralDatasetsError,
    UnavailableError,
    UnclearEpisodesError,
    UnknownChoiceError,
    short_list,
)
from ...loaders.formats import searched_folder
from ...loaders.model import Dataset
from ...loaders.readers import DECODERS
from ...loaders.sources import Pinned, Policy, Source, open_for_writing
from ...opening import open_under
from ..checks import Depth
from ..meaning import Meanings
from ..scan.records import Versions, file_version
from ..scan.sampling import SAMPLED_EPISODES, Sampling
from .verdict import Measured, Verdict, judge

COMPARED = 20  # An episode is compared with so many before it.
TRACKED = 200  # The files of so many episodes are watched for changes.
LISTED = 12  # A status has so many verdicts.
GRACE_S = 10  # An incomplete episode is judged once a later one has come, and its files have rested this long,
PATIENCE_S = 120  # or once nothing at all has changed for this long.


@dataclass(frozen=True)
class Pace:
    poll_s: float
    settle_s: float  # An episode's files must rest this long.
    reopen_s: float  # The dataset is opened again this often, even if it shows no change.
    looks: int  # Each poll looks at the files of the latest so many judged episodes, and of as many others in turn.


LOCAL, BUCKET, HUB = Pace(0.25, 2, 15, 2), Pace(5, 10, 5, 1), Pace(30, 0, 30, 1)
UNLISTED = Pace(5, 10, 30, 1)  # Opening it asks for every file by which a format could be known.

Key = tuple[str | None, int]
"""An episode's main file and its place in it. Numbers may be mere positions, which shift as episodes come and go."""


@dataclass(frozen=True)
class Status:
    state: Literal["waiting", "writing", "checking"]
    episode: int | None = None
    """This one is being written or checked."""
    remark: str = ""
    newest: int | None = None
    """It is the last episode that can be shown."""
    verdicts: tuple[Verdict, ...] = ()
    """The newest comes first, unless the last one to be announced has problems."""


@dataclass(eq=False)
class Arrival:
    key: Key
    id: int
    changed_at: float
    is_old: bool = False  # It was complete before the watch began, and is not announced unless it changes.
    is_pending: bool = True
    is_whole: bool = False
    files: Versions = field(default_factory=dict)
    measured: Measured | None = None
    measured_at: float = -math.inf
    metadata: str = ""
    verdict: Verdict | None = None
    told: tuple[int, str] | None = None  # It is the digest and the headline that were last announced.


class Watcher:
    """Call `poll` again and again, `rest_s` apart. It holds no file open in between."""

    def __init__(self, address: Address, policy: Policy, clock: Callable[[], float] = time.monotonic) -> None:
        """Raises DatasetError if there is no such location, or if waiting could not make it open."""
        self._address, self._policy, self._clock = address, policy, clock
        self._dataset: Dataset | None = None
        self._known: set[Key] = set()
        self._arrivals: dict[Key, Arrival] = {}  # They are in the order in which they came.
        self._meanings, self._inferred_from = Meanings(), 0
        self._alarm: Verdict | None = None
        self._turns, self._is_busy, self._is_stale = itertools.count(), False, False
        self._problem = ""  # It says what is wrong with the metadata, or why the dataset does not open.
        self._problem_at = self._opened_at = self._changed_at = clock()
        self._held, self._held_at = set[str](), -math.inf
        try:
            self._adopt(dataset := open_under(policy, address), is_first=True)
            self._folder: Source = dataset.files
            self._problem = _faults_of(dataset)
        except (SeveralDatasetsError, UnclearEpisodesError, UnknownChoiceError):
            raise
        except DatasetError as error:
            self._folder, self._problem = searched_folder(address.source, address.revision, policy), str(error)
            if isinstance(error, RemoteError):
                raise
        self._pace = _pace_of(self._folder)

    @property
    def rest_s(self) -> float:
        return 0 if self._is_busy else self._pace.poll_s

    def poll(self) -> Iterator[Status | Verdict]:
        """Measures or judges at most one episode. It yields any verdict that is news, and last the status."""
        self._is_busy, remark = False, ""
        try:
            self._refresh()
            if self._dataset and not self._is_stale:
                self._notice_changes(self._dataset)
                yield from self._advance(self._dataset)
        except EditedError:
            self._is_stale = True
        except UnavailableError as error:
            remark = str(error)
        finally:
            DECODERS.clear()
        yield self._resting_status(remark)

    def _refresh(self) -> None:
        dataset, pace, age = self._dataset, self._pace, self._clock() - self._opened_at
        if self._folder.is_remote and age < pace.poll_s:
            return
        if dataset and age < pace.reopen_s and not (self._is_stale or dataset.files.changed()):
            return
        self._opened_at, self._is_stale = self._clock(), True
        try:
            dataset = open_under(self._policy, self._address)
        except UnavailableError:
            raise
        except DatasetError as error:  # The recorder may be rewriting the metadata, or have written none yet.
            self._note_problem(str(error))
            return
        self._note_problem(_faults_of(dataset))
        # Metadata that is half rewritten may open too, without some episodes, which would then come back as new ones.
        if not self._problem or self._clock() - self._problem_at >= pace.settle_s:
            self._adopt(dataset)

    def _note_problem(self, problem: str) -> None:
        if problem != self._problem:
            self._problem_at = self._problem_at if self._problem else self._clock()
            self._problem, self._changed_at = problem, self._clock()

    def _adopt(self, dataset: Dataset, *, is_first: bool = False) -> None:
        places, ids, now = Counter[str | None](), dict[Key, int](), self._clock()
        for number, file in zip(dataset.episode_ids, dataset.listed_files() or itertools.repeat(None), strict=False):
            ids[file, places[file] if file else number] = number
            places[file] += 1
        # If all of them have other files now, the dataset is only read in another way.
        if len(ids) >= len(self._known) > 1 and self._known.isdisjoint(ids):
            is_first = not any(each.is_pending for each in self._arrivals.values())
        # An episode of long ago may be recorded again, in a file of its own.
        before, after = (each.files.versions() or {} if each else {} for each in (self._dataset, dataset))
        replaced = {
            path for path, version in after.items() if places[path] == 1 and before.get(path, version) != version
        }
        waiting = {key for key, each in self._arrivals.items() if each.is_pending and not each.is_old}
        self._arrivals = {key: each for key, each in self._arrivals.items() if key in ids}
        for key in list(ids)[-COMPARED - 1 :] if is_first else ids:
            is_known = key in self._known or (not key[0] and self._dataset and self._dataset.has_episode(ids[key]))
            if key not in self._arrivals and (not is_known or key[0] in replaced):
                is_last = not is_first or ids[key] == dataset.episode_ids[-1]
                self._arrivals[key] = Arrival(key, ids[key], now, is_first, is_pending=is_last, is_whole=not is_last)
        for key, each in self._arrivals.items():
            each.is_pending |= bool(each.verdict and each.id != ids[key])
            each.id = ids[key]
        if before != after or not self._known.issuperset(ids):
            self._changed_at = now
        self._known = {*ids, *(self._known - waiting if self._problem else ())}
        self._dataset, self._is_stale = dataset, False

    def _notice_changes(self, dataset: Dataset) -> None:
        """Makes the episodes whose files have changed wait anew."""
        looks, turn = self._pace.looks, next(self._turns)
        settled = [each for each in self._arrivals.values() if each.files and not each.is_pending]
        pending = [each for each in self._arrivals.values() if each.is_pending and each.files]
        in_turn = [settled[(turn * looks + at) % len(settled)] for at in range(looks) if settled]
        for each in dict.fromkeys([*pending, *settled[-looks:], *in_turn]):
            files = Pinned(dataset.files)
            files.look_up([path for path in each.files if not path.endswith("/")])
            versions = {path: file_version(files, path) for path in each.files}
            if changed := {path for path in versions if versions[path] != each.files[path]}:
                if each.is_pending or not self._has_only_gained_neighbours(dataset, each, changed):
                    each.is_old = each.is_whole = False
                    each.is_pending, each.measured, each.verdict = True, None, None
                    each.changed_at = self._changed_at = self._clock()
                each.files = versions
            elif each.verdict and not each.is_whole and each.metadata != _metadata_of(dataset, each):
                each.is_pending = True

    def _has_only_gained_neighbours(self, dataset: Dataset, arrival: Arrival, changed: set[str]) -> bool:
        """A file that episodes share changes with each new one, which must not have all the others decoded again."""
        shared = {path for each in self._arrivals.values() if each is not arrival for path in each.files}
        if not (arrival.is_whole and arrival.told and changed <= shared):
            return False
        episode, error = dataset.try_read(dataset.position_of(arrival.id))
        return bool(error) or episode.digest == arrival.told[0]

    def _advance(self, dataset: Dataset) -> Iterator[Status | Verdict]:
        arrivals = list(self._arrivals.values())
        for at, each in enumerate(arrivals):
            if not each.is_pending:
                continue
            earlier = [other for other in arrivals[max(at - 2 * COMPARED, 0) : at] if other.is_whole][-COMPARED:]
            later, is_first_look = arrivals[at + 1 : at + 1 + COMPARED], each.measured is None
            if self._is_due(dataset, each):
                if is_first_look:
                    yield self._status("checking", each.id)
                self._infer_meanings(dataset, earlier, each)
                self._measure(dataset, each, earlier, Depth.FRAMES)
                if is_first_look:
                    return
            if each.measured and self._is_complete(dataset, each, later):
                yield self._status("checking", each.id)
                yield from self._judge(dataset, each, [other for other in earlier if not other.is_pending])
                return
        self._prepare(dataset, arrivals)

    def _is_due(self, dataset: Dataset, arrival: Arrival) -> bool:
        """Tells whether to measure it now. One that keeps growing is read only once, to learn which files it has."""
        now, measured, settle_s = self._clock(), arrival.measured, self._pace.settle_s
        if measured is None:
            return not arrival.files or (now - arrival.changed_at >= settle_s and not self._is_held(dataset, arrival))
        may_differ = not measured.files or arrival.metadata != _metadata_of(dataset, arrival)
        return may_differ and now - arrival.measured_at >= LOCAL.settle_s

    def _is_complete(self, dataset: Dataset, arrival: Arrival, later: list[Arrival]) -> bool:
        """Tells whether the recorder has finished with the episode, for better or worse."""
        rested = self._clock() - arrival.changed_at
        if any(each.is_whole and each.key[0] == arrival.key[0] for each in later) and arrival.key[0]:
            return True
        if rested < self._pace.settle_s:
            return False
        if arrival.is_whole:
            return any(each.is_whole for each in later) or not self._is_held(dataset, arrival)
        # While the list of episodes is unfinished, or they share the file, later ones may be no further than this.
        has_moved_on = not self._problem and any(each.is_whole or each.key[0] != arrival.key[0] for each in later)
        is_overdue = rested >= GRACE_S + self._pace.settle_s if has_moved_on else self._has_stalled
        return is_overdue and not self._is_held(dataset, arrival)

    @property
    def _has_stalled(self) -> bool:
        return self._clock() - self._changed_at >= PATIENCE_S

    def _is_held(self, dataset: Dataset, arrival: Arrival) -> bool:
        held = self._held_files(dataset.files)
        metadata = (dataset.files.versions() or ()) if self._problem and not arrival.is_whole else ()
        # A list of all episodes may stay open throughout, and did not keep the earlier ones from being complete.
        earlier = [each.files for each in self._arrivals.values() if each.is_whole and not each.is_pending]
        own = (path for path in held & arrival.files.keys() if not any(path in files for files in earlier))
        is_held = any(own) or not held.isdisjoint([arrival.key[0], *metadata])
        arrival.is_old &= not is_held
        return is_held

    def _held_files(self, folder: Source) -> set[str]:
        """Going through all processes takes a while, so a file that is held counts as that for a second."""
        if not self._held or self._clock() - self._held_at >= 1:
            self._held, self._held_at = open_for_writing(folder), self._clock()
        return self._held

    def _infer_meanings(self, dataset: Dataset, earlier: list[Arrival], own: Arrival | None = None) -> None:
        """Infers them again whenever the episodes have doubled. Only the first episode has a say in its own."""
        sample = earlier[-SAMPLED_EPISODES:]
        if len(sample) >= min(2 * self._inferred_from, SAMPLED_EPISODES) and self._inferred_from < SAMPLED_EPISODES:
            sampling = Sampling(dataset, [dataset.position_of(each.id) for each in sample or filter(None, [own])])
            list(sampling.read())
            if sampling.is_complete:
                self._meanings, self._inferred_from = sampling.meanings(), len(sample)

    def _measure(self, dataset: Dataset, arrival: Arrival, earlier: list[Arrival], depth: Depth) -> Measured:
        started, main_file = self._clock(), arrival.key[0]
        arrival.measured = measured = Measured.of(dataset, arrival.id, self._meanings, depth)
        files = measured.files or ({main_file: file_version(Pinned(dataset.files), main_file)} if main_file else {})
        if not files.items() <= arrival.files.items():
            arrival.files, arrival.changed_at = files, started
        lacking = measured.lacks([each.measured for each in earlier if each.measured])
        arrival.is_whole = measured.is_readable and measured.steps > 0 and not (measured.cut_off or lacking)
        arrival.metadata, arrival.measured_at = _metadata_of(dataset, arrival), self._clock()
        if arrival.is_pending:
            arrival.is_old &= arrival.is_whole
        else:
            arrival.told = arrival.told or (measured.digest, "")
        self._is_busy = True
        return measured

    def _is_current(self, arrival: Arrival, depth: Depth) -> bool:
        measured = arrival.measured
        return bool(measured and measured.depth >= depth and measured.meanings_digest == self._meanings.digest)

    def _judge(self, dataset: Dataset, arrival: Arrival, earlier: list[Arrival]) -> Iterator[Verdict]:
        """If anything must be measured first, the verdict waits for the next poll, which looks at the files again."""
        self._is_busy = True
        if outdated := [each for each in earlier if not self._is_current(each, Depth.SAMPLES)]:
            for each in outdated:
                self._measure(dataset, each, [], Depth.SAMPLES)
            return
        known, own = {each.id: each.measured for each in earlier if each.measured}, arrival.measured
        if not (own and self._is_current(arrival, Depth.FRAMES)) or (arrival.is_whole and own.lacks([*known.values()])):
            self._measure(dataset, arrival, earlier, Depth.FRAMES)
            return
        arrival.verdict = verdict = judge(dataset, self._meanings, known | {arrival.id: own})
        before, told = arrival.told, (own.digest, verdict.headline if verdict.problems else "")
        arrival.told, arrival.is_pending = told, False
        if before and before[0] != own.digest and arrival.is_whole:  # It was recorded again, and so is the newest.
            self._arrivals[arrival.key] = self._arrivals.pop(arrival.key)
        if told != before and not arrival.is_old:
            self._alarm = verdict if verdict.problems else None
            yield verdict

    def _prepare(self, dataset: Dataset, arrivals: list[Arrival]) -> None:
        """Uses a pause to get ready for the next episode, and to forget what no verdict will need."""
        recent = [each for each in arrivals if each.is_whole and not each.is_pending][-COMPARED:]
        for age, each in enumerate(reversed(arrivals)):
            if age >= 2 * COMPARED and not each.is_pending and each not in recent:
                each.measured = None
                if age >= TRACKED:
                    del self._arrivals[each.key]
        if recent and not any(each.is_pending and each.is_whole for each in arrivals):
            self._infer_meanings(dataset, recent)
            # Downloading every frame of the earlier episodes would not be polite.
            for depth in (Depth.SAMPLES,) if dataset.files.is_remote else (Depth.SAMPLES, Depth.FRAMES):
                if due := next((each for each in reversed(recent) if not self._is_current(each, depth)), None):
                    self._measure(dataset, due, [], depth)
                    return

    def _resting_status(self, remark: str) -> Status:
        pending = [each for each in self._arrivals.values() if each.is_pending]
        if self._folder.revision and self._folder.revision == self._address.revision:
            remark = "This revision is one commit, which gets no new episodes."
        if self._problem and not remark:
            folder = Pinned(self._dataset.files if self._dataset else self._folder)
            # A shared server may allow only one file of the folder, and must not name the others.
            if held := sorted(path for path in self._held_files(folder) if file_version(folder, path)):
                return self._status("writing", remark=f"The recorder has not yet closed {short_list(held, 3)}.")
            remark = f"Nothing has changed for two minutes. {self._problem}" if self._has_stalled else ""
        if not pending:
            return self._status("waiting", remark=remark)
        due = next((each for each in pending if not each.files or (each.is_whole and not self._held)), None)
        return self._status("checking" if due else "writing", (due or pending[-1]).id, remark)

    def _status(
        self, state: Literal["waiting", "writing", "checking"], episode: int | None = None, remark: str = ""
    ) -> Status:
        latest = list(reversed(self._arrivals.values()))
        shown = (each.id for each in latest if each.verdict or (each.is_old and each.is_whole))
        verdicts = sorted((each.verdict for each in latest if each.verdict), key=lambda each: each is not self._alarm)
        return Status(state, episode, remark, next(shown, None), tuple(verdicts[:LISTED]))


def _metadata_of(dataset: Dataset, arrival: Arrival) -> str:
    return dataset.episode_version(dataset.position_of(arrival.id))


def _faults_of(dataset: Dataset) -> str:
    return " ".join(each.text for each in dataset.read_warnings if each.kind in dataset.verifies)


def _pace_of(folder: Source) -> Pace:
    if not folder.is_remote:
        return LOCAL
    if folder.revision:
        return HUB
    return BUCKET if folder.can_list else UNLISTED
