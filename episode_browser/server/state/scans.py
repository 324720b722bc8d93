"""A dataset's scan in the background, shared by its viewers."""

import math
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from uuid import uuid4

from ...analysis.checks import PROFILED_EPISODES, evenly_spaced
from ...analysis.scan import Depth, Snapshot, is_costly, workers
from ...curation.columns import FileReport, OwnColumns, own_columns_of
from ...curation.dataset import ReviewedDataset
from ...curation.ranking import Ranking
from ...curation.reviews.on_demand import read_all, read_limit
from ...curation.table import table_of
from ...jobs import CancelledError, Job
from ...links import Address
from ...loaders.errors import DatasetError, EditedError, RemoteError
from ...loaders.limits import MB
from ...loaders.model import Dataset
from ...loaders.sources import Activity, ByteCache, OnePerKey
from ...settings import Settings
from .datasets import OpenDatasets, OpenEpisode
from .policies import BackgroundPolicies
from .surveys import BackgroundSurveys

REMOTE_SAMPLE, REMOTE_SAMPLE_BYTES, LEAST_SAMPLE = 24, 100 * MB, 3
REMOTE_THREADS, MOST_PROCESSES = 3, 8
WATCHING_S, READING_FOR_REVIEW_S = 0.5, 2
LAG_WHILE_WATCHING_S = 3  # or each of the requests that follow `]` would make a snapshot of its own
REST_PER_WORK = 4  # while someone watches frames, and between two snapshots


@dataclass(eq=False, kw_only=True)
class ScanJob(Job):
    """One stretch of scanning, from a start to a stop."""

    depth: Depth
    stage: Depth
    """The rows of all episodes come before any pictures, since they are quick."""
    is_sample: bool
    starter: str | None
    """It names the browser tab that asked for the scan, if one did."""
    was_stopped_by_user: bool = False


class DatasetScan(ReviewedDataset):
    def __init__(self, address: Address, dataset: Dataset, scans: "Scans") -> None:
        super().__init__(dataset, scans.settings.policy)
        self.address, self.name = address, uuid4().hex
        self.may_review = scans.settings.may_review
        self.job: ScanJob | None = None
        self.surveys: BackgroundSurveys = BackgroundSurveys(
            len(dataset), lambda: self.is_running, scans.is_being_watched
        )
        self.policies: BackgroundPolicies = BackgroundPolicies(
            dataset, scans.is_being_watched, lambda: scans.holds(self)
        )
        self._scans, self._traffic = scans, Activity(is_urgent=False)
        self._snapshot: Snapshot | None = None
        self._snapshot_fresh_until = 0.0
        self._starting = threading.RLock()
        self._bytes_each = 0.0

    @property
    def is_running(self) -> bool:
        job = self.job
        return bool(job and not job.cancelled.is_set() and not job.ended.is_set())

    @property
    def is_ranking(self) -> bool:
        return self.surveys.is_running

    def ranking(self, name: str | None = None) -> Ranking:
        """Returns the newest if there is none of that name. It never waits for a survey."""
        return table_of(self, ranking=name).ranking

    @property
    def failure(self) -> str | None:
        return self.job.failure if self.job else None

    @property
    def delay(self) -> str:
        """It says why the scan is waiting for a server, if it is."""
        return self._traffic.delay if self.is_running else ""

    @property
    def starts_with_sample(self) -> bool:
        return is_costly(self.dataset)

    def begin(self) -> None:
        """Starts the scan at the first visit. Later visits leave the scan as it is, even stopped."""
        with self._starting:
            if self.job is None:
                self.start(sample=self.starts_with_sample)

    def start(self, *, sample: bool = False, depth: Depth = Depth.ROWS, starter: str | None = None) -> None:
        """Starts or resumes the scan. Episodes that have been scanned are skipped.

        It samples the pictures unasked only where that costs neither a download nor hours.
        """
        if self.results.has_cameras and not self.starts_with_sample:
            depth = max(depth, Depth.SAMPLES)
        with self._starting:
            self.stop()
            self.job = job = ScanJob(
                "scan", self._traffic, depth=depth, stage=Depth.ROWS, is_sample=sample, starter=starter
            )
        job.start(partial(self._work, job))

    def stop(self) -> None:
        if self.job:
            self.job.was_stopped_by_user = True
            self.job.cancelled.set()

    def take_over(self, earlier: "DatasetScan") -> None:
        """Does for the dataset as it is now what was asked of the earlier scan, unless that was stopped."""
        if (job := earlier.job) is None:
            return
        job.cancelled.set()
        if job.was_stopped_by_user or not (job.depth is Depth.FRAMES or job.starter):
            self.begin()
        else:
            self.start(depth=job.depth, starter=job.starter)

    def _work(self, job: ScanJob) -> None:
        try:
            for _ in self.scanner.settle_meanings():
                if self._is_over(job):
                    return
            self.restore(job.cancelled)
            # A remote episode is opened only once.
            has_two_stages = job.depth is Depth.SAMPLES and not self.dataset.files.is_remote
            for stage in (Depth.ROWS, Depth.SAMPLES) if has_two_stages else (job.depth,):
                job.stage = stage
                self._scan(job)
                # The next stage is long, and an edit during it would keep these from being stored.
                self._remember_recordings()
            self._survey(job)
        except EditedError:
            if not self._scans.renew(self):
                raise
        finally:
            self._remember_recordings()

    def _remember_recordings(self) -> None:
        self.review_store.remember_recordings()
        own_columns_of(self).remember_recordings()

    def _scan(self, job: ScanJob) -> None:
        is_remote, count = self.dataset.files.is_remote, len(self.dataset)
        first = evenly_spaced(count, REMOTE_SAMPLE if job.is_sample and is_remote else PROFILED_EPISODES)
        waiting = self.scanner.pending(chain(first, range(0 if job.is_sample else count)), job.stage)
        if job.cancelled.is_set():
            return
        threads = workers.threads(REMOTE_THREADS) if is_remote else None
        processor_time = time.thread_time()
        for _ in self.scanner.scan(waiting, job.stage, workers=threads, start=self._scans.processes):
            if self._scans.is_being_watched() and not is_remote:
                job.cancelled.wait(min(REST_PER_WORK * (time.thread_time() - processor_time), 5))
            processor_time = time.thread_time()
            if self._is_over(job):
                waiting.clear()

    def _survey(self, job: ScanJob) -> None:
        """The scan ends only after this, so that a page whose scan is over has the final ranking."""

        def pause() -> None:
            job.raise_if_cancelled()
            self.surveys.give_way()

        self._snapshot_fresh_until = 0
        with suppress(CancelledError):
            self.surveys.update(self.snapshot().statistics, pause)

    def _is_over(self, job: ScanJob) -> bool:
        has_cost_enough = self._traffic.received > REMOTE_SAMPLE_BYTES and self.results.scanned >= LEAST_SAMPLE
        return job.cancelled.is_set() or (job.is_sample and has_cost_enough) or not self._scans.holds(self)

    def read_for_review(self, episodes: Sequence[int]) -> None:
        """Reads the episodes, so that their reviews can follow them. After a moment it goes on in the background."""
        catalogue, until = self.review_store.catalogue, time.monotonic() + READING_FOR_REVIEW_S
        unread = deque(episode for episode in episodes if not catalogue.is_read(episode))

        def read(deadline: float) -> None:
            with suppress(DatasetError):  # the reviews then rest on the metadata alone
                while unread and time.monotonic() < deadline:
                    catalogue.read(unread.popleft())

        def finish() -> None:
            read(math.inf)
            self.review_store.remember_recordings()

        if len(unread) <= read_limit(catalogue):
            read(until)
            if unread:
                Job("reading of reviewed episodes", self._traffic).start(finish)

    def add_columns(self, name: str, data: bytes) -> FileReport:
        """Adds the file, and reads its episodes in the background, so that its rows can follow them."""
        own, most = own_columns_of(self), read_limit(self.review_store.catalogue)
        report = own.add(name, data)
        if not report.is_remembered:
            self._scans.hold_columns(self)
        unread = own.unread_episodes()
        is_being_read = self.is_running and not (self.job and self.job.is_sample)
        if is_being_read or not unread:
            return report
        if len(unread) > most:
            advice = "Scan all episodes, so that its rows can follow them if some are deleted or renumbered."
            return replace(report, remarks=(*report.remarks, advice))

        def read() -> None:
            with suppress(DatasetError):  # The rows then rest on the metadata alone.
                self.restore()
                read_all(self.review_store.catalogue, unread, most)
            own.remember_recordings()

        Job("reading of episodes with columns", self._traffic).start(read)
        return report

    def _measured(self, including: int | None) -> Snapshot:
        """During a scan the snapshot may lag a little, so as not to slow it, but never for `including`."""
        known, started = self._snapshot, time.monotonic()
        longer = LAG_WHILE_WATCHING_S if self._scans.is_being_watched() else 0
        may_lag = self.is_running and started < self._snapshot_fresh_until + longer
        if known is not None and including is not None:
            may_lag &= bool(known.depths[including] == self.results.depths[including])
        if known is not None and (known.version == self.results.version or may_lag):
            return known
        self._snapshot_fresh_until = float("inf")  # other viewers take the last one meanwhile
        try:
            self._snapshot = made = self.results.snapshot()
        finally:
            self._snapshot_fresh_until = time.monotonic() + REST_PER_WORK * (time.monotonic() - started)
        return made

    def bytes_to_read(self, episodes: int) -> float | None:
        """Estimates the bytes that reading so many episodes of a remote dataset would transfer."""
        if not self.dataset.files.is_remote:
            return None
        if self.dataset.stored_bytes:
            return self.dataset.stored_bytes * episodes / len(self.dataset)
        if self.scanner.episodes_read and not (self.job and self.job.depth > Depth.ROWS):
            self._bytes_each = (self._traffic.received or self._traffic.used) / self.scanner.episodes_read
        return self._bytes_each * episodes or None


class Scans:
    """All of a server's scans, and what they share: its processor."""

    def __init__(self, settings: Settings, datasets: OpenDatasets | None = None) -> None:
        self.settings, self._datasets = settings, datasets or OpenDatasets(settings.policy)
        self._scans = ByteCache[DatasetScan]("scans", lambda scan: 24 * MB + 6000 * len(scan.dataset))
        self._subsets = ByteCache[Address]("scanned subsets", lambda address: 600 + len(address.source))
        self._making = OnePerKey(threading.Lock)
        self._held_columns: dict[Address, OwnColumns] = {}
        self._has_processes = threading.Lock()
        self._watched_at = -WATCHING_S

    def of(self, address: Address, dataset: Dataset, *, anew: bool = False) -> DatasetScan:
        """A dataset that has changed gets a new one, since any of its episodes may now be another."""
        with self._making[address]:
            before = self._scans.get(address)
            if before and not anew and (before.dataset is dataset or not before.dataset.files.changed()):
                return before
            scan = self._scans.put(address, DatasetScan(address, dataset, self))
            self._subsets.put((address.source, address.revision, dataset.subset), address)
            if address in self._held_columns:
                own_columns_of(scan).take_over(self._held_columns[address])
                self.hold_columns(scan)
            if before:
                scan.take_over(before)
        return scan

    def hold_columns(self, scan: DatasetScan) -> None:
        """Files of columns that could not be saved last as long as the server, and not only as long as the scan."""
        self._held_columns[scan.address] = own_columns_of(scan)

    def renew(self, scan: DatasetScan) -> bool:
        """Replaces a scan that has met an edit, even with no page open. Returns whether another took over."""
        try:
            return not self.holds(scan) or self.of(scan.address, self._datasets.at(scan.address)) is not scan
        except DatasetError:  # it may be half written; the next request tries again
            return False

    def showing(self, address: Address, dataset: Dataset, opened: OpenEpisode) -> DatasetScan:
        """Returns a scan that has measured the episode as it is now. Its file may have been replaced."""
        scan = self.of(address, dataset)
        position = scan.dataset.position_of(opened.episode.id)
        if opened.has_arrived and scan.results.digests[position] not in (0, opened.episode.digest):
            scan = self.of(address, scan.dataset, anew=True)
        with suppress(RemoteError):  # the player says so itself
            scan.scanner.scan_one(position, read=opened.as_read)
        return scan

    def of_subset(self, address: Address, subset: str | None) -> DatasetScan | None:
        """Returns the scan of another subset of the same source, if there is one already."""
        return self._scans.get(self._subsets.get((address.source, address.revision, subset)))

    def holds(self, scan: DatasetScan) -> bool:
        return self._scans.get(scan.address) is scan

    def note_watching(self) -> None:
        self._watched_at = time.monotonic()

    def is_being_watched(self) -> bool:
        """Whether a player has just asked for something, so that background work should give way."""
        return time.monotonic() - self._watched_at < WATCHING_S

    @contextmanager
    def processes(self) -> Iterator[workers.Workers | None]:
        """Gives workers to one scan at a time, which bounds their memory. The others go on in their own threads."""
        if workers.core_count() == 1 or not self._has_processes.acquire(blocking=False):
            yield None
            return
        try:
            # A core is left to the browser, since Linux heeds a low priority only among one session's processes.
            with workers.spawned(min(workers.core_count() - 1, MOST_PROCESSES), in_background=True) as started:
                yield started
        finally:
            self._has_processes.release()
