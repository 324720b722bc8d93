"""`episode-browser check`."""

import json
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import click

from ..analysis.scan import Scanner, Snapshot, depth_of_check, workers
from ..formatting import printable
from ..links import USUAL_APP, Address
from ..loaders.errors import DatasetError
from ..loaders.model import Dataset
from ..opening import open_dataset
from . import findings
from .common import (
    SOURCE_HELP,
    errors_as_failure,
    fail,
    memory_option,
    name_neighbours,
    opening,
    reads_a_dataset,
    saving,
)
from .scanning import scan_all


@click.command(epilog=SOURCE_HELP)
@reads_a_dataset
@click.option("--frames", is_flag=True, help="Decode every frame too.")
@click.option("--watch", is_flag=True, help="Print a line for each new episode, frames included, until Ctrl-C.")
@click.option("--reviewed", is_flag=True, help="Leave out the findings that the stored reviews drop, fix or dismiss.")
@click.option("--reviews", "reviews_file", metavar="FILE", help="Do so for this file of reviews instead.")
@click.option("--report", metavar="FILE", help="Also write the findings and their pictures as one HTML file.")
@click.option("--again", is_flag=True, help="Ignore the results of earlier scans, and read every episode.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--app", default=USUAL_APP, metavar="URL", help="The address of the app, for the links that are printed.")
@memory_option
def check(
    *,
    source: str,
    as_json: bool,
    frames: bool,
    watch: bool,
    reviewed: bool,
    reviews_file: str | None,
    report: str | None,
    again: bool,
    scheduler: str | None,
    app: str,
    **choice: str | None,
) -> None:
    """Find bad episodes. Exits with 1 if it finds errors, and with 2 if it cannot read the dataset."""
    if watch:
        if reviewed or reviews_file is not None or report or scheduler or again:
            raise click.UsageError(
                "--watch cannot be used with --reviewed, --reviews, --report, --scheduler or --again."
            )
        from .watching import print_verdicts

        print_verdicts(source, choice, app, as_json=as_json)
    with ExitStack() as stack:
        with errors_as_failure():
            page = _writable(Path(report)) if report else None
            pool = stack.enter_context(workers.cluster(scheduler) if scheduler else workers.forked())
        with opening():
            scanner = Scanner(dataset := open_dataset(source, **choice))
        name_neighbours(dataset)
        follow = _following(dataset, reviews_file) if reviewed or reviews_file is not None else None
        depth = depth_of_check(dataset, frames=frames)
        if again:
            scanner.store.forget()
        # A remote dataset gets its own number of processes, which mostly wait for the server.
        stopped = scan_all(scanner, pool if scheduler or not dataset.files.is_remote else None, depth)
    if stopped and not scanner.results.scanned:
        fail(stopped)
    snapshot = scanner.results.snapshot()
    if follow:
        snapshot = follow(snapshot)
    if as_json:
        print(json.dumps(findings.as_json(dataset, snapshot, app), indent=2))
    else:
        from .terminal import print_findings

        print_findings(Address.of(dataset), snapshot, app)
    if page:
        from ..export.report.page import report_page

        with saving(page) as file:
            file.write(report_page(dataset, snapshot, app).encode(errors="replace"))
    if stopped:
        fail(stopped)
    sys.exit(int(any(finding.severity == "error" for finding in snapshot.assessment.open_findings)))


def _following(dataset: Dataset, file: str | None) -> Callable[[Snapshot], Snapshot]:
    """Reads the reviews before the scan, so that a bad file is refused at once."""
    from ..curation.dataset import as_reviewed  # a plain check starts sooner without
    from ..curation.stored import reviews_to_follow

    with errors_as_failure():
        reviews, doubt = reviews_to_follow(dataset, file)
    if doubt:
        print(f"Warning: {printable(doubt)}", file=sys.stderr)
    return lambda snapshot: as_reviewed(dataset, snapshot, reviews)


def _writable(path: Path) -> Path:
    """Refuses a bad path before the scan, which may take hours."""
    if not path.absolute().parent.is_dir():
        raise DatasetError(str(path), "its folder does not exist", "Make the folder, or name another.")
    if path.exists() and path.suffix.lower() not in (".html", ".htm"):
        raise DatasetError(
            str(path), "it exists, and is not an HTML file", "Give the report a name that ends in .html."
        )
    return path
