"""All that this server has learnt of one dataset, shared by its viewers, and the scan that learns it."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import TypeVar, cast
from uuid import uuid4
from weakref import WeakValueDictionary

from .. import library
from ..checks import Report, Tally, Verdict, examine, judge, spread_out
from ..checks.tally import FRAMES, PROFILED_EPISODES, ROWS
from ..links import Address
from ..loaders import MB, Activity, ByteCache, Dataset, DatasetError, EditedError, Episode
from ..reviews import Ledger

Value = TypeVar("Value")
HUGE_EPISODES, HUGE_STEPS = 5000, 5_000_000
REMOTE_SAMPLE, REMOTE_SAMPLE_BYTES, LEAST_SAMPLE = 24, 100 * MB, 3
REMOTE_THREADS = 3
WAITING_PER_WORK = 4  # while someone watches frames, and between two verdicts


@dataclass(eq=False)
class Run:
    """One stretch of scanning, from a start to a stop."""

    positions: Iterator[int]
    depth: int
    is_sample: bool
    starter: str | None
    """The tab that asked for it, if one did."""
    stopped: threading.Event = field(default_factory=threading.Event)
    threads: list[threading.Thread] = field(default_factory=list)


class Survey:
    def __init__(self, address: Address, dataset: Dataset) -> None:
        self.address, self.dataset, self.name = address, dataset, uuid4().hex
        self.tally = Tally(dataset)
        self.ledger = Ledger(dataset, self.tally.contents)
        self.lock = threading.RLock()
        """Held by whoever reads or changes the tally."""
        self.run: Run | None = None
        self.failure: str | None = None
        self._traffic, self._fetched_episodes = Activity(is_urgent=False), 0
        self._verdict: tuple[int, Verdict, float] | None = None
        self._remembered: dict[str, tuple[object, object]] = {}

    @property
    def is_running(self) -> bool:
        run = self.run
        return bool(run and not run.stopped.is_set() and any(thread.is_alive() for thread in run.threads))

    @property
    def delay(self) -> str:
        """Why the scan is waiting for a server, if it is."""
        return self._traffic.delay if self.is_running else ""

    @property
    def starts_with_sample(self) -> bool:
        dataset = self.dataset
        is_huge = len(dataset) > HUGE_EPISODES or (dataset.total_steps or 0) > HUGE_STEPS
        return dataset.files.is_remote or is_huge or (dataset.stored_bytes or 0) > 10_000 * MB

    def begin(self) -> None:
        """What a first visit starts. Later visits leave the scan as it is, even stopped."""
        with self.lock:
            if self.run is None:
                self.start(sample=self.starts_with_sample)

    def start(self, *, sample: bool = False, frames: bool = False, starter: str | None = None) -> None:
        """Also resumes: what has been scanned is passed over."""
        is_remote, count = self.dataset.files.is_remote, len(self.dataset)
        first = spread_out(count, REMOTE_SAMPLE if sample and is_remote else PROFILED_EPISODES)
        with self.lock:
            self.stop()
            positions = chain(first, range(0 if sample else count))
            self.run = run = Run(positions, FRAMES if frames else ROWS, sample, starter)
            self.failure = None
            for _ in range(REMOTE_THREADS if is_remote else 1):
                work = self._traffic.run
                run.threads.append(
                    threading.Thread(target=work, args=[lambda: self._scan(run)], name="scan", daemon=True)
                )
                run.threads[-1].start()

    def stop(self) -> None:
        if self.run:
            self.run.stopped.set()

    def _scan(self, run: Run) -> None:
        try:
            while (position := self._next(run)) is not None:
                started = time.perf_counter()
                self.add(examine(self.dataset, position, frames=run.depth == FRAMES, cutoff=self.tally.cutoff))
                self._fetched_episodes += run.depth == ROWS
                if library.is_being_watched() and not self.dataset.files.is_remote:
                    run.stopped.wait(min(WAITING_PER_WORK * (time.perf_counter() - started), 5))
        except DatasetError as error:
            self.failure = None if isinstance(error, EditedError) else str(error)  # an edit starts a new survey
            run.stopped.set()
        self.ledger.learn_contents()

    def _next(self, run: Run) -> int | None:
        with self.lock:
            has_cost_enough = self._traffic.received > REMOTE_SAMPLE_BYTES and self.tally.scanned >= LEAST_SAMPLE
            if run.stopped.is_set() or (run.is_sample and has_cost_enough) or _SURVEYS.get(self.address) is not self:
                return None
            return next((position for position in run.positions if self.tally.seen[position] < run.depth), None)

    def add(self, report: Report) -> None:
        with self.lock:
            self.tally.add(report)

    def look_at(self, position: int, read: Episode | None = None, *, frames: bool = False) -> None:
        """Examine one episode now, unless that has been done."""
        if self.tally.seen[position] < (FRAMES if frames else ROWS):
            self.add(examine(self.dataset, position, frames=frames, read=read))

    def verdict(self) -> tuple[int, Verdict]:
        """With the tally's version that it is of. During a scan it may lag a little, so as not to slow the scan."""
        with self.lock:
            known = self._verdict
            if known is None or (
                known[0] != self.tally.version and not (self.is_running and time.monotonic() < known[2])
            ):
                started, verdict = time.monotonic(), judge(self.dataset, self.tally)
                fresh_until = time.monotonic() + WAITING_PER_WORK * (time.monotonic() - started)
                self._verdict = known = self.tally.version, verdict, fresh_until
            return known[0], known[1]

    def remembered(self, name: str, version: object, work_out: Callable[[], Value]) -> Value:
        """The last result of that name, while its `version` holds."""
        known = self._remembered.get(name)
        if known is None or known[0] != version:
            self._remembered[name] = known = version, work_out()
        return cast(Value, known[1])

    def bytes_to_read(self, episodes: int) -> float | None:
        """What reading so many episodes of a remote dataset would transfer, going by those so far."""
        if not self.dataset.files.is_remote:
            return None
        if self.dataset.stored_bytes:
            return self.dataset.stored_bytes * episodes / len(self.dataset)
        each = (self._traffic.received or self._traffic.used) / self._fetched_episodes if self._fetched_episodes else 0
        return each * episodes or None


_SURVEYS: ByteCache[Survey] = ByteCache(1024 * MB, lambda survey: 48 * MB + 800 * len(survey.dataset))
_MAKING: WeakValueDictionary[Address, threading.Lock] = WeakValueDictionary()


def survey_of(address: Address, dataset: Dataset, *, anew: bool = False) -> Survey:
    """A dataset that has changed is surveyed anew, since any of its episodes may now be another."""
    with _MAKING.setdefault(address, threading.Lock()):
        before = _SURVEYS.get(address)
        if before and not anew and (before.dataset is dataset or not before.dataset.files.changed()):
            return before
        survey = _SURVEYS.put(address, Survey(address, dataset))
    if before and before.run:
        survey.begin()
    return survey
