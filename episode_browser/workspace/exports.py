"""The exports that a server plans and writes in the background. They outlive the page that asked for them."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from uuid import uuid4

from ..export.lerobot import CancelledError, Options, Plan, Runner, check_destination, plan_export, write_export
from ..links import Address
from ..loaders import Activity, failure_text
from ..reviews import Reviews
from ..reviews.recognising import confirm
from .exporting import on_threads, stored_choice
from .scans import DatasetScan

Stage = Literal["planning", "planned", "writing", "done", "failed", "cancelled"]


@dataclass(eq=False)
class Export:
    scan: DatasetScan
    options: Options
    only_kept: bool
    name: str = field(default_factory=lambda: uuid4().hex)
    stage: Stage = "planning"
    progress: tuple[int, int] = (0, 0)
    reviews: Reviews | None = None
    """Those that the plan was made from."""
    plan: Plan | None = None
    folder: Path | None = None
    failure: str | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)

    def is_current(self, scan: DatasetScan) -> bool:
        """Whether its plan is of the dataset and the reviews as they are now."""
        now = scan.ledger.current()
        return (
            scan is self.scan
            and self.reviews is not None
            and (now.by_episode, now.in_doubt) == (self.reviews.by_episode, self.reviews.in_doubt)
        )


class Exports:
    """One for each dataset."""

    def __init__(self) -> None:
        self._latest: dict[Address, Export] = {}
        self._lock = threading.Lock()

    def of(self, address: Address) -> Export | None:
        return self._latest.get(address)

    def plan(self, scan: DatasetScan, options: Options, *, only_kept: bool) -> None:
        """Replaces any earlier plan, but not an export that is being written."""
        with self._lock:
            if (before := self.of(scan.address)) and before.stage == "writing":
                return
            if before:
                before.cancelled.set()
            self._latest = {
                address: each for address, each in self._latest.items() if each.stage in ("planning", "writing")
            }
            self._latest[scan.address] = export = Export(scan, options, only_kept)

        def work(runner: Runner) -> None:
            confirm(scan.ledger, len(scan.dataset))
            export.reviews = scan.ledger.current()
            export.plan = plan_export([stored_choice(scan.ledger, only_kept=only_kept)], options, runner)

        _in_background(export, work, "planned")

    def write(self, export: Export, folder: Path) -> None:
        """Raises DatasetError at once for a folder that will not do. A second call does nothing."""
        with self._lock:
            if export.stage != "planned" or (plan := export.plan) is None:
                return
            check_destination(folder, [export.scan.dataset])
            export.stage, export.folder, export.progress = "writing", folder, (0, len(plan.episodes))
        _in_background(export, lambda runner: write_export(plan, folder, runner), "done")


def _in_background(export: Export, work: Callable[[Runner], None], afterwards: Stage) -> None:
    def note_progress(_: str, done: int, total: int) -> None:
        export.progress = done, total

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
