"""The exports that a server plans and writes in the background. They outlive the page that asked for them."""

import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal, Self
from uuid import uuid4

from ...curation.columns import own_columns_of
from ...curation.reviews import Reviews, database
from ...curation.reviews.on_demand import match_reviews
from ...export.dataset import on_threads, stored_choices
from ...export.lerobot import (
    Plan,
    Recipe,
    Sources,
    check_destination,
    check_episodes,
    lay_out,
    read_sources,
    write_export,
)
from ...formatting import size_text
from ...jobs import Job
from ...links import Address
from ...loaders.errors import DatasetError
from ...loaders.sources import Policy
from . import previews
from .recipes import RememberedRecipe
from .scans import DatasetScan

Stage = Literal["planning", "planned", "writing", "done", "failed", "cancelled"]
MOST_IDLE = 16
WAITING_S = 0.05


@dataclass(eq=False)
class Reading:
    """The slow first pass, which serves every recipe that chooses the same episodes."""

    scan: DatasetScan
    recipe: Recipe
    job: Job = field(default_factory=lambda: Job("export"))
    reviews: Reviews | None = None
    """The episodes were chosen by these."""
    sources: Sources | None = None
    last_change: int | None = None
    """It stands for the reviews of other splits, which the scan does not follow."""
    outcome: Future[Sources] = field(init=False)

    def start(self, policy: Policy) -> Self:
        self.outcome = self.job.start(partial(self._read, policy))
        return self

    def _read(self, policy: Policy) -> Sources:
        store = self.scan.review_store
        match_reviews(store, len(self.scan.dataset))
        self.reviews = store.current()
        choices = stored_choices(store, self.recipe, policy)
        self.last_change = database.last_change() if self.recipe.splits else None
        with on_threads(self.job) as runner:
            self.sources = read_sources(choices, self.recipe, runner)
        return self.sources

    def is_current(self, scan: DatasetScan) -> bool:
        """Whether the dataset's metadata and its reviews are still as they were."""
        if self.reviews is None:
            return True
        if scan.review_store.catalogue.revision != self.scan.review_store.catalogue.revision:
            return False
        if self.last_change is not None and self.last_change != database.last_change():
            return False
        now = scan.review_store.current()
        return (now.by_episode, now.pending) == (self.reviews.by_episode, self.reviews.pending)

    def serves(self, scan: DatasetScan, recipe: Recipe) -> bool:
        ours, theirs = ((each.only_kept, each.splits, each.by_segment) for each in (self.recipe, recipe))
        is_sound = self.job.state == "done" or (self.job.state == "running" and not self.job.cancelled.is_set())
        return scan is self.scan and ours == theirs and is_sound and self.is_current(scan)


@dataclass(eq=False)
class Export:
    reading: Reading
    recipe: Recipe
    tab: str
    """It names the browser tab that asked for the plan."""
    earlier: Reading | None = None
    """The table shows the fields of this one for as long as `reading` has none."""
    columns: object = None
    """If the recipe has scores, this is the version of the user's columns from which they were taken."""
    name: str = field(default_factory=lambda: uuid4().hex)
    planning: Job = field(default_factory=lambda: Job("export"))
    writing: Job | None = None
    previewing: Job | None = None
    plan: Plan | None = None
    """It is set once every episode has been checked."""
    folder: Path | None = None
    """It is set when the writing begins."""

    @property
    def scan(self) -> DatasetScan:
        return self.reading.scan

    @property
    def tabled(self) -> Reading | None:
        return self.reading if self.reading.sources else self.earlier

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
        # A file may be replaced without the metadata, which only a new scan shows. That is reason enough to plan
        # again, but not to cast doubt on a finished export, since a scan is also renewed after its eviction.
        if self.stage == "planned" and (scan is not self.scan or self.columns != self._columns_now()):
            return False
        return self.reading.is_current(scan)

    def _columns_now(self) -> object:
        return own_columns_of(self.scan).current().version if self.recipe.scores else None

    def make_plan(self) -> None:
        while not self.reading.job.ended.wait(WAITING_S):
            self.planning.raise_if_cancelled()
        plan, self.earlier = lay_out(self.reading.outcome.result(), self.recipe), None
        # If this shows that they have moved, the remembered recipe no longer equals this one, and is planned anew.
        RememberedRecipe(self.scan.review_store.catalogue).read().find_recordings()
        self.columns = self._columns_now()
        with on_threads(self.planning) as runner:
            check_episodes(plan, runner)
        self.plan = plan

    def preview(self, plan: Plan) -> Path:
        """Writes a plan of one episode into a new folder of the cache. It cancels the preview before it."""
        if (needed := plan.estimated_bytes) > (most := previews.most_bytes()):
            cause = f"the episode takes about {size_text(needed)}, and the cache has {size_text(most)} for previews"
            raise DatasetError("The preview", cause, "Choose a shorter one, or raise EPISODE_BROWSER_CACHE_SIZE.")
        earlier, self.previewing = self.previewing, (job := Job("preview"))
        if earlier:
            earlier.cancelled.set()
        previews.make_room(most - needed)
        folder = previews.previews_folder() / f"preview-{uuid4().hex[:12]}"
        with on_threads(job) as runner:
            write_export(plan, folder, runner)
        return folder


class Exports:
    """Each tab has its own plan for each dataset. Of the exports that are not at work, the latest few are kept."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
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

    def plan(self, scan: DatasetScan, recipe: Recipe, tab: str) -> Export:
        """Replaces that tab's earlier plan for the dataset, unless its writing has begun."""
        with self._lock:
            replaced = [
                each
                for each in self._exports
                if (each.scan.address, each.tab) == (scan.address, tab) and not each.folder
            ]
            kept = next((each.reading for each in replaced if each.reading.serves(scan, recipe)), None)
            reading = kept or Reading(scan, recipe).start(self._policy)
            export = Export(reading, recipe, tab, replaced[-1].tabled if replaced else None)
            idle = [
                each for each in self._exports if each.stage not in ("planning", "writing") and each not in replaced
            ]
            forgotten = replaced + idle[:-MOST_IDLE]
            self._exports = [*(each for each in self._exports if each not in forgotten), export]
        for each in replaced:
            each.job.cancelled.set()
            if each.reading is not kept:
                each.reading.job.cancelled.set()
        export.planning.start(export.make_plan)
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
