"""The scan that `check`, `insights` and `find` run."""

from functools import partial

from ..analysis.scan import Depth, Scanner, workers
from ..diagnostics import report_failure
from ..jobs import Job
from ..loaders.errors import DatasetError, counted
from .common import showing_progress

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
