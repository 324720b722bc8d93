"""The exports that a server plans and writes in the background. They outlive the page that asked for them."""

import threading
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal
from uuid import uuid4

from ...curation.reviews import Reviews
from ...curation.reviews.on_demand import match_reviews
from ...export.dataset import on_threads, stored_choices
from ...export.lerobot import Plan, Recipe, check_destination, plan_export, write_export
from ...jobs import Job
from ...links import Address
from ...loaders.errors import DatasetError
from .scans import DatasetScan

Stage = Literal["planning", "planned", "writing", "done", "failed", "cancelled"]
MOST_IDLE = 16


@dataclass(eq=False)
class Export:
    scan: DatasetScan
    options: Recipe
    only_kept: bool
    tab: str
    """It names the browser tab that asked for the plan."""
    name: str = field(default_factory=lambda: uuid4().hex)
    planning: Job = field(default_factory=lambda: Job("export"))
    writing: Job | None = None
    reviews: Reviews | None = None
    """The plan was made from these."""
    plan: Plan | None = None
    folder: Path | None = None
    """It is set when the writing begins."""

    @property
    def job(self) -> Job:
        return self.writing or self.planning

    @property
    def stage(self) -> Stage:
        job = self.job
        if job.state == "running":
            return "planning" if job is self.planning else "writing"
        return "planned" if job.state == "done" and job is self.planning else job.state

    def is_current(self, scan: DatasetScan) -> bool:
        """Whether the dataset and the reviews are still as they were when its plan was made."""
        if self.reviews is None:
            return True
        # A file may be replaced without the metadata, which only a new scan shows. That is reason enough to plan
        # again, but not to cast doubt on a finished export, since a scan is also renewed after its eviction.
        is_rescanned = scan is not self.scan and self.stage == "planned"
        if is_rescanned or scan.review_store.catalogue.revision != self.scan.review_store.catalogue.revision:
            return False
        now = scan.review_store.current()
        return (now.by_episode, now.pending) == (self.reviews.by_episode, self.reviews.pending)


class Exports:
    """Each tab has its own plan for each dataset. Of the exports that are not at work, the latest few are kept."""

    def __init__(self) -> None:
        self._exports: list[Export] = []
        self._lock = threading.Lock()

    def named(self, address: Address, name: object) -> Export | None:
        return next((each for each in self._exports if (each.scan.address, each.name) == (address, name)), None)

    def last_begun(self, address: Address) -> Export | None:
        """Returns an export that is being written, or else the last that was, for a tab with none of its own."""
        begun = [each for each in self._exports if each.scan.address == address and each.folder]
        writing = [each for each in begun if each.stage == "writing"]
        return next(reversed(writing or begun), None)

    def is_writing_to(self, folder: Path) -> bool:
        return any(each.folder == folder and each.stage == "writing" for each in self._exports)

    def plan(self, scan: DatasetScan, options: Recipe, *, only_kept: bool, tab: str) -> Export:
        """Replaces that tab's earlier plan for the dataset, unless its writing has begun."""
        export = Export(scan, options, only_kept, tab)
        with self._lock:
            replaced = [
                each
                for each in self._exports
                if (each.scan.address, each.tab) == (scan.address, tab) and not each.folder
            ]
            idle = [
                each for each in self._exports if each.stage not in ("planning", "writing") and each not in replaced
            ]
            forgotten = replaced + idle[:-MOST_IDLE]
            self._exports = [*(each for each in self._exports if each not in forgotten), export]
        for each in replaced:
            each.job.cancelled.set()

        def make_plan() -> None:
            match_reviews(scan.review_store, len(scan.dataset))
            export.reviews = scan.review_store.current()
            with on_threads(export.planning) as runner:
                recipe = replace(options, only_kept=only_kept)
                export.plan = plan_export(stored_choices(scan.review_store, recipe, runner.policy), recipe, runner)

        export.planning.start(make_plan)
        return export

    def write(self, export: Export, folder: Path) -> None:
        """Raises DatasetError at once for a folder that will not do. A second call does nothing."""
        with self._lock:
            if export.stage != "planned" or (plan := export.plan) is None:
                return
            if self.is_writing_to(folder):
                raise DatasetError(str(folder), "another export is being written there", "Name another folder.")
            check_destination(folder, [export.scan.dataset])
            # The two jobs share one event, so that a Cancel which overtakes this request still counts.
            job = Job("export", cancelled=export.planning.cancelled, phase="Writing", total=len(plan.episodes))
            export.folder, export.writing = folder, job
            self._exports = [*(each for each in self._exports if each is not export), export]

        def write_files() -> None:
            with on_threads(job) as runner:
                write_export(plan, folder, runner)

        job.start(write_files)
