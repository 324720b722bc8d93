"""The exports that a server plans and writes in the background. They outlive the page that asked for them."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from uuid import uuid4

from ...curation.reviews import Reviews
from ...curation.reviews.recognising import confirm
from ...export.dataset import on_threads, stored_choice
from ...export.lerobot import CancelledError, Options, Plan, Runner, check_destination, plan_export, write_export
from ...links import Address
from ...loaders.errors import DatasetError, failure_text
from ...loaders.sources import Activity
from .scans import DatasetScan

Stage = Literal["planning", "planned", "writing", "done", "failed", "cancelled"]
MOST_IDLE = 16


@dataclass(eq=False)
class Export:
    scan: DatasetScan
    options: Options
    only_kept: bool
    tab: str
    """The one that planned it."""
    name: str = field(default_factory=lambda: uuid4().hex)
    stage: Stage = "planning"
    work: str = "Reading"
    progress: tuple[int, int] = (0, 0)
    reviews: Reviews | None = None
    """Those that the plan was made from."""
    plan: Plan | None = None
    folder: Path | None = None
    """Set when the writing begins."""
    failure: str | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)

    def is_current(self, scan: DatasetScan) -> bool:
        """Whether the dataset and the reviews are still as they were when its plan was made."""
        if self.reviews is None:
            return True
        # A file may be replaced without the metadata, which only a new scan shows. That is reason enough to plan
        # again, but not to cast doubt on a finished export, since a scan is also renewed after its eviction.
        is_rescanned = scan is not self.scan and self.stage == "planned"
        if is_rescanned or scan.ledger.catalogue.revision != self.scan.ledger.catalogue.revision:
            return False
        now = scan.ledger.current()
        return (now.by_episode, now.in_doubt) == (self.reviews.by_episode, self.reviews.in_doubt)


class Exports:
    """Each tab has its own plan for each dataset. Of the exports that are not at work, the latest few are kept."""

    def __init__(self) -> None:
        self._exports: list[Export] = []
        self._lock = threading.Lock()

    def named(self, address: Address, name: object) -> Export | None:
        return next((each for each in self._exports if (each.scan.address, each.name) == (address, name)), None)

    def last_begun(self, address: Address) -> Export | None:
        """For a tab with no export of its own: one that is being written, or else the last that was."""
        begun = [each for each in self._exports if each.scan.address == address and each.folder]
        writing = [each for each in begun if each.stage == "writing"]
        return next(reversed(writing or begun), None)

    def is_writing_to(self, folder: Path) -> bool:
        return any(each.folder == folder and each.stage == "writing" for each in self._exports)

    def plan(self, scan: DatasetScan, options: Options, *, only_kept: bool, tab: str) -> Export:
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
            each.cancelled.set()

        def work(runner: Runner) -> None:
            confirm(scan.ledger, len(scan.dataset))
            export.reviews = scan.ledger.current()
            export.plan = plan_export([stored_choice(scan.ledger, only_kept=only_kept)], options, runner)

        _in_background(export, work, "planned")
        return export

    def write(self, export: Export, folder: Path) -> None:
        """Raises DatasetError at once for a folder that will not do. A second call does nothing."""
        with self._lock:
            if export.stage != "planned" or (plan := export.plan) is None:
                return
            if self.is_writing_to(folder):
                raise DatasetError(str(folder), "another export is being written there", "Name another folder.")
            check_destination(folder, [export.scan.dataset])
            export.stage, export.folder = "writing", folder
            export.work, export.progress = "Writing", (0, len(plan.episodes))
            self._exports = [*(each for each in self._exports if each is not export), export]
        _in_background(export, lambda runner: write_export(plan, folder, runner), "done")


def _in_background(export: Export, work: Callable[[Runner], None], afterwards: Stage) -> None:
    def note_progress(title: str, done: int, total: int) -> None:
        export.work, export.progress = title, (done, total)

    def run() -> None:
        try:
            with on_threads() as runner:
                runner.on_progress, runner.cancelled = note_progress, export.cancelled
                work(runner)
            export.stage = afterwards
        except CancelledError:
            export.stage = "cancelled"
        except Exception as error:  # noqa: BLE001 (an export must not end in silence)
            export.failure = failure_text(error)
            export.stage = "failed"

    threading.Thread(target=Activity(is_urgent=False).run, args=[run], name="export", daemon=True).start()
