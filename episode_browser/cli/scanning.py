"""The scan that `check`, `insights`, `find` and `suggest` run."""

import sys
from functools import partial
from typing import TYPE_CHECKING

from ..analysis.scan import Depth, Scanner, workers
from ..diagnostics import report_failure
from ..formatting import size_text
from ..jobs import Job
from ..loaders.errors import DatasetError, counted
from .common import fail, showing_progress

if TYPE_CHECKING:
    from ..curation.dataset import ReviewedDataset

REMOTE_PROCESSES = 4  # more would only meet a server's rate limit


def scan_all(scanner: Scanner, pool: workers.Workers | None, depth: Depth) -> str | None:
    """Returns why it stopped early, if it did."""
    dataset = scanner.dataset
    start = partial(workers.spawned, REMOTE_PROCESSES if dataset.files.is_remote else workers.core_count())
    job = Job("scan", phase="Scanning", total=len(dataset))
    try:
        with showing_progress(job):
            for _ in scanner.scan_all(depth, workers=pool, start=start):
                job.advance(scanner.results.scanned_to(depth) - job.done)
    except DatasetError as error:
        reached = f"{scanner.results.scanned_to(depth):,} of {counted(len(dataset), 'episode')}"
        return f"The scan stopped after {reached}. {report_failure('The scan', error)}"
    return None


def scan_reviewed(pool: workers.Workers | None, reviewed: "ReviewedDataset", depth: Depth) -> None:
    """Says first what the pictures would download. The command fails if the scan stops early."""
    if depth > Depth.ROWS and reviewed.dataset.files.is_remote and len(reviewed.dataset):
        reviewed.scanner.scan_one(0)
        if size := reviewed.bytes_to_sample():
            print(f"Looking at the pictures downloads about {size_text(size)}.", file=sys.stderr)
    if stopped := scan_all(reviewed.scanner, pool, depth):
        fail(stopped)
