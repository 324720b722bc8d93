"""The one scan, for the app, the command and Dask: first what is stored, then the rest, here or on workers."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import lru_cache
from uuid import uuid4

from ...links import Address
from ...loaders.errors import DatasetError, EditedError
from ...loaders.limits import MB
from ...loaders.model import Dataset, Episode
from ...loaders.sources import Policy
from ...opening import open_under
from ..checks import Depth
from ..meaning import Excerpt, Meanings
from .records import Record, contents, measure, metadata_version, unchanged_records
from .results import ScanResults
from .sampling import Sampling, meanings_of
from .store import MeasurementStore, serving
from .workers import Workers, has_died

WORTH_SPAWNING_S = 1.5  # each process takes about half a second to start
BATCH_S, LARGEST_BATCH = 0.25, 128
SAVING_INTERVAL_S = 1
HUGE_EPISODES, HUGE_STEPS, HUGE_BYTES = 5000, 5_000_000, 10_000 * MB

Batch = tuple[list[Record], float]
"""With the seconds that they took."""
StartWorkers = Callable[[], AbstractContextManager[Workers | None]]
"""Gives None while there are none to be had."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WorkerSetup:
    """All that another process needs to measure the same episodes."""

    address: Address
    policy: Policy
    episodes: int
    version: str | None
    """It is the metadata's version, or None on a cluster, whose machines number their files differently."""
    run: str
    """A cluster's workers outlive a scan, and the next must not use the dataset as it was."""


@lru_cache(1)
def _opened(setup: WorkerSetup) -> tuple[Dataset, str]:
    dataset = open_under(setup.policy, setup.address)
    return dataset, metadata_version(dataset)


def _measure_elsewhere(
    setup: WorkerSetup, episodes: dict[int, int], meanings: Meanings, cutoff: float, depth: Depth
) -> Batch:
    """`episodes` maps positions to numbers."""
    dataset, version = _opened(setup)
    is_same = len(dataset) == setup.episodes and setup.version in (None, version)
    if not is_same or any(dataset.episode_ids[position] != number for position, number in episodes.items()):
        raise EditedError(dataset.location, "a worker finds other episodes here", "Check it again once it is complete.")
    return _measure_batch(dataset, version, episodes, meanings, cutoff, depth)


def _measure_batch(
    dataset: Dataset, version: str, positions: Iterable[int], meanings: Meanings, cutoff: float, depth: Depth
) -> Batch:
    started = time.perf_counter()
    _, records = measure(dataset, list(positions), version, meanings, depth=depth, cutoff=cutoff)
    return records, time.perf_counter() - started


def is_costly(dataset: Dataset) -> bool:
    """Tells whether reading all of it takes so long that the app does not do so unasked."""
    is_huge = len(dataset) > HUGE_EPISODES or (dataset.total_steps or 0) > HUGE_STEPS
    return dataset.files.is_remote or is_huge or (dataset.stored_bytes or 0) > HUGE_BYTES


def depth_of_check(dataset: Dataset, *, frames: bool) -> Depth:
    """The insights are left for a page to measure, unless reading the dataset again would be costly."""
    return Depth.FRAMES if frames else Depth.ROWS if is_costly(dataset) else Depth.CHECKS


class Scanner:
    """Fills `results`. Its iterators yield as they advance, and raise DatasetError if episodes cannot be looked at."""

    def __init__(self, dataset: Dataset, policy: Policy | None = None) -> None:
        self.dataset, self._policy = dataset, policy or Policy()
        self.results, self.store = ScanResults(dataset), MeasurementStore(dataset)
        self.episodes_read = 0
        self._version: str | None = None
        self.has_settled_meanings = False
        """Until then, the meanings are an earlier scan's, or rest on the first episode that was looked at."""
        self._adopting = threading.Lock()

    @property
    def version(self) -> str:
        self._version = self._version or metadata_version(self.dataset)
        return self._version

    def meanings_for(self, episode: Episode) -> Meanings:
        """Returns the best meanings that are known. It reads no other episode, so showing one never waits for them."""
        self._recall_meanings()
        if not self.results.meanings.episodes and episode.signals:
            self._adopt(meanings_of(self.dataset, [Excerpt.of(episode)]))
        return self.results.meanings

    def _recall_meanings(self) -> None:
        if not self.results.meanings.episodes and (record := self.store.meanings()):
            self._adopt(next(contents([record])))

    def _adopt(self, meanings: Meanings, *, is_settled: bool = False) -> None:
        with self._adopting:
            if not self.has_settled_meanings and (is_settled or meanings.episodes > self.results.meanings.episodes):
                self.results.adopt(meanings)
                self.has_settled_meanings = is_settled

    def settle_meanings(self) -> Iterator[None]:
        """Infers them from a sample of the episodes, unless those are unchanged since an earlier scan did."""
        if self.has_settled_meanings:
            return
        if (record := self.store.meanings()) and list(unchanged_records(self.dataset, self.version, [record])):
            self._adopt(next(contents([record])), is_settled=True)
            return
        sampling = Sampling(self.dataset)
        yield from sampling.read()
        meanings, record = sampling.result(self.version)
        self._adopt(meanings, is_settled=sampling.is_complete)
        if sampling.is_complete:
            self.store.save([record])

    def restore(self, depth: Depth) -> Iterator[None]:
        """Takes in what an earlier scan to this depth measured of the episodes that are unchanged."""
        self._recall_meanings()
        for stored in serving(depth):
            for records in self._unchanged(stored, lacking=depth):
                self._add(records, depth)
                _log.info("Restored the measurements of %d episodes", len(records))
                self.store.confirm(records, self.version)
                yield

    def recall_recordings(self) -> Iterator[None]:
        """Takes in which recording each episode is, from a check that measured too little for the pages."""
        for records in self._unchanged(Depth.CHECKS, lacking=Depth.CHECKS):
            self._add(records, Depth.NONE)
            yield

    def _unchanged(self, stored: Depth, *, lacking: Depth) -> Iterator[list[Record]]:
        """Yields the stored records that still hold, of the episodes that are not yet scanned as deep as `lacking`."""
        for page in self.store.pages(stored):
            wanted = [record for record in page if self._lacks(record.episode, lacking)]
            yield list(unchanged_records(self.dataset, self.version, wanted))

    def _lacks(self, episode: int, depth: Depth) -> bool:
        return self.dataset.has_episode(episode) and self.results.depths.item(self.dataset.position_of(episode)) < depth

    def pending(self, positions: Iterable[int], depth: Depth) -> deque[int]:
        depths = self.results.depths
        return deque(position for position in dict.fromkeys(positions) if depths.item(position) < depth)

    def scan_one(self, position: int, depth: Depth = Depth.ROWS, *, read: Episode | None = None) -> None:
        """Now, unless that has been done."""
        if not self.results.meanings.episodes and self.pending([position], depth):
            self._recall_meanings()
            read = read if self.results.meanings.episodes else self._adopt_own(position, read)
        while self.pending([position], depth):  # A scan may settle the meanings meanwhile.
            self.store.save(self._measure_here([position], depth, read=read))

    def _adopt_own(self, position: int, read: Episode | None) -> Episode | None:
        """Infers meanings from this one episode, and returns it. Its faults are left for the checks to report."""
        with suppress(Exception):
            episode, error = self.dataset.try_read(position) if read is None else (read, None)
            if not error:
                self.meanings_for(episode)
                return episode
        return read

    def scan_all(
        self, depth: Depth, *, workers: Workers | None = None, start: StartWorkers | None = None
    ) -> Iterator[None]:
        """Restores what is stored, and then scans the rest."""
        yield from self.settle_meanings()
        yield from self.restore(depth)
        waiting = self.pending(range(len(self.dataset)), depth)
        yield from self.scan(waiting, depth, workers=workers, start=start)

    def scan(
        self, waiting: deque[int], depth: Depth, *, workers: Workers | None = None, start: StartWorkers | None = None
    ) -> Iterator[None]:
        """Settle the meanings before asking what is pending. Emptying `waiting` ends the scan.

        Without `workers`, it calls `start` once the work proves worth them.
        """
        unsaved: list[Record] = []
        saved_at = time.monotonic()
        batches = self._on(workers, waiting, depth) if workers else self._from_here(waiting, start, depth)
        try:
            for records in batches:
                unsaved += records
                if time.monotonic() - saved_at > SAVING_INTERVAL_S:
                    self.store.save(unsaved)
                    unsaved, saved_at = [], time.monotonic()
                yield
        finally:
            self.store.save(unsaved)

    def _from_here(self, waiting: deque[int], start: StartWorkers | None, depth: Depth) -> Iterator[list[Record]]:
        size, is_warm = 1, False
        while waiting:
            started = time.perf_counter()
            records = self._measure_here([waiting.popleft() for _ in range(min(size, len(waiting)))], depth)
            seconds = time.perf_counter() - started
            size = _next_size(len(records), seconds) if is_warm else 1
            yield records
            is_long = seconds / len(records) * len(waiting) >= WORTH_SPAWNING_S
            if start and is_warm and is_long and not self.dataset.is_in_memory:
                with start() as workers:
                    if workers:
                        yield from self._on(workers, waiting, depth, may_fall_back=True)
                        start = None
            is_warm = True  # The first episode also pays for warming up.

    def _measure_here(self, positions: list[int], depth: Depth, *, read: Episode | None = None) -> list[Record]:
        meanings, cutoff = self.results.meanings, self.results.cutoff
        measured, records = measure(
            self.dataset, positions, self.version, meanings, depth=depth, cutoff=cutoff, read=read
        )
        self.results.add(dict(zip(positions, measured, strict=True)))
        self.episodes_read += len(positions)
        return records

    def _on(
        self, workers: Workers, waiting: deque[int], depth: Depth, *, may_fall_back: bool = False
    ) -> Iterator[list[Record]]:
        """With `may_fall_back`, what workers cannot read is left waiting: they lack formats that a program adds."""
        version = None if workers.kind == "cluster" else self.version
        setup = WorkerSetup(Address.of(self.dataset), self._policy, len(self.dataset), version, uuid4().hex)
        running: dict[Future[Batch], list[int]] = {}
        size, has_given_up = 1, False
        while running or (waiting and not has_given_up):
            while waiting and not has_given_up and len(running) < workers.most_running:
                # Batches shrink towards the end, so that all workers finish together, but not until they are wasteful.
                count = min(max(min(size, len(waiting) // workers.most_running), size // 4, 1), len(waiting))
                batch = [waiting.popleft() for _ in range(count)]
                running[self._submit(workers, setup, batch, depth)] = batch
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                batch, error = running.pop(future), future.exception()
                if may_fall_back and isinstance(error, DatasetError):
                    waiting.extendleft(batch)
                    has_given_up = True
                    continue
                if has_died(error):
                    remedy = "It may have run out of memory. Scan again, without the frames if it happens twice."
                    raise DatasetError(self.dataset.location, "a worker process died during the scan", remedy)
                records, seconds = future.result()
                if workers.kind != "threads":  # those wait for a server, and each episode should show at once
                    size = _next_size(len(records), seconds)
                self._add(records, depth)
                self.episodes_read += len(records)
                yield records

    def _submit(self, workers: Workers, setup: WorkerSetup, batch: list[int], depth: Depth) -> Future[Batch]:
        known = self.results.meanings, self.results.cutoff
        if workers.kind == "threads":
            return workers.executor.submit(_measure_batch, self.dataset, self.version, batch, *known, depth)
        episodes = {position: self.dataset.episode_ids[position] for position in batch}
        return workers.executor.submit(_measure_elsewhere, setup, episodes, *known, depth)

    def _add(self, records: list[Record], depth: Depth) -> None:
        """A scan of the rows leaves a record's samples aside, so that its findings never depend on the cache."""
        positions = [self.dataset.position_of(record.episode) for record in records]
        measured = dict(zip(positions, contents(records), strict=True))
        for each in measured.values():
            each.depth = depth
        self.results.add(measured)


def _next_size(episodes: int, seconds: float) -> int:
    """A batch is as large as lets its episodes show soon, and lets a scan stop soon."""
    return max(min(round(BATCH_S * episodes / seconds), LARGEST_BATCH), 1)
