"""`episode-browser check`."""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

import click

from ..links import Address
from ..loaders import DatasetError
from ..opening import open_dataset
from ..scan import Scanner, workers
from . import findings
from .common import LOOPBACK, SOURCE_HELP, errors_as_failure, fail, memory_option, opening, reads_a_dataset

REMOTE_PROCESSES = 4  # more would only meet a server's rate limit


@click.command(epilog=SOURCE_HELP)
@reads_a_dataset
@click.option("--frames", is_flag=True, help="Decode every frame too.")
@click.option("--again", is_flag=True, help="Read every episode, also those that an earlier scan measured.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--app", default=f"http://{LOOPBACK}:8501", metavar="URL", help="Where the links lead.")
@memory_option
def check(
    *, source: str, as_json: bool, frames: bool, again: bool, scheduler: str | None, app: str, **choice: str | None
) -> None:
    """Find bad episodes. Exits with 1 if there are errors, and with 2 if it cannot look."""
    with ExitStack() as stack:
        with errors_as_failure():
            pool = stack.enter_context(workers.cluster(scheduler) if scheduler else workers.forked())
        with opening():
            scanner = Scanner(dataset := open_dataset(source, **choice))
        if again:
            scanner.store.forget()
        # Waiting for a server wants its own number of processes.
        stopped = _scan(scanner, pool if scheduler or not dataset.files.is_remote else None, frames=frames)
    if stopped and not scanner.results.scanned:
        fail(stopped)
    snapshot = scanner.results.snapshot()
    if as_json:
        print(json.dumps(findings.as_json(dataset, snapshot, app), indent=2))
    else:
        from .terminal import print_findings

        print_findings(Address.of(dataset), snapshot, app)
    if stopped:
        fail(stopped)
    sys.exit(int(any(finding.severity == "error" for finding in snapshot.assessment.findings)))


def _scan(scanner: Scanner, pool: workers.Workers | None, *, frames: bool) -> str | None:
    """Returns why it stopped early, if it did."""
    dataset = scanner.dataset

    def advance() -> Iterator[None]:
        yield from scanner.restore(frames=frames)
        waiting = scanner.pending(range(len(dataset)), frames=frames)
        start = partial(workers.spawned, REMOTE_PROCESSES if dataset.files.is_remote else workers.core_count())
        yield from scanner.scan(waiting, frames=frames, workers=pool, start=start)

    try:
        if sys.stderr.isatty():
            from .terminal import show_progress

            show_progress(advance(), scanner.results)
        else:
            list(advance())
    except DatasetError as error:
        return f"The scan stopped after {scanner.results.scanned:,} of {len(dataset):,} episodes. {error}"
    return None
