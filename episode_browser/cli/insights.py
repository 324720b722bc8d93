"""`episode-browser insights`."""

import json
from collections.abc import Sequence
from typing import Any

import click

from ..analysis.insights_json import episodes_of, insights_of, subset_of
from ..analysis.scan import Depth, Scanner, workers
from ..loaders.errors import DatasetError
from ..loaders.model import Dataset
from ..opening import open_dataset
from .common import SOURCE_HELP, fail, memory_option, name_neighbours, opening, reads_a_dataset
from .scanning import scan_all


@click.command(epilog=SOURCE_HELP)
@reads_a_dataset
@click.option("--all-subsets", is_flag=True, help="Scan the other subsets too, to compare actions and returns.")
@memory_option
def insights(*, source: str, as_json: bool, all_subsets: bool, **choice: str | None) -> None:
    """Measure how the robot moves: lag, chunk length, idle ends, grasps and smoothness."""
    with workers.forked() as pool:
        with opening():
            dataset = open_dataset(source, **choice)
        name_neighbours(dataset)
        scanner, stopped = _scanned(dataset, pool)
        if stopped and not scanner.results.scanned:
            fail(stopped)
        snapshot = scanner.results.snapshot()
        names: Sequence[str | None] = dataset.subsets if all_subsets else []
        subsets = [
            subset_of(dataset, snapshot.statistics) if name == dataset.subset else _other(source, name, choice, pool)
            for name in names or [dataset.subset]
        ]
    found = insights_of(dataset, snapshot) | {"subsets": subsets, "episodes": episodes_of(snapshot)}
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        from .insights_text import print_insights

        print_insights(found)
    if stopped:
        fail(stopped)


def _scanned(dataset: Dataset, pool: workers.Workers | None) -> tuple[Scanner, str | None]:
    scanner = Scanner(dataset)
    return scanner, scan_all(scanner, None if dataset.files.is_remote else pool, Depth.ROWS)


def _other(
    source: str, name: str | None, choice: dict[str, str | None], pool: workers.Workers | None
) -> dict[str, Any]:
    """Scans another subset. It returns a failure, so that one subset does not hide the rest."""
    try:
        dataset = open_dataset(source, **choice | {"subset": name})
    except DatasetError as error:
        return {"subset": name, "failure": str(error)}
    scanner, stopped = _scanned(dataset, pool)
    return subset_of(dataset, scanner.results.snapshot().statistics) | ({"failure": stopped} if stopped else {})
