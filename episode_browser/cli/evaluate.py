"""`episode-browser evaluate`."""

import json
import sys
from typing import TYPE_CHECKING, Any

import click

from ..analysis.scan import Depth, workers
from ..formatting import printable
from ..loaders.errors import counted, short_list
from ..opening import open_dataset
from .common import (
    CANNOT_OPEN,
    SOURCE_HELP,
    dataset_options,
    errors_as_failure,
    memory_option,
    name_neighbours,
    opening,
    predictions_option,
)
from .scanning import scan_reviewed

if TYPE_CHECKING:
    from rich.console import Console

    from ..curation.dataset import ReviewedDataset

PRINTED_HORIZONS, PRINTED_MOMENTS = 6, 3


@click.command(epilog=SOURCE_HELP)
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--by", metavar="COLUMN", default="", help="Group by this column, such as task. Default: by SOURCE.")
@click.option("--where", metavar="EXPR", default="", help="Count only these episodes, such as: task = 'Stack'")
@click.option("--columns", "files", metavar="FILE", multiple=True, help="Add and remember a file of your own columns.")
@predictions_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@dataset_options
@memory_option
def evaluate(
    *,
    sources: tuple[str, ...],
    by: str,
    where: str,
    files: tuple[str, ...],
    predictions: tuple[str, ...],
    as_json: bool,
    **choice: str | None,
) -> None:
    """Compare success rates, and measure how far policies' predictions are from the actions."""
    with errors_as_failure(), workers.forked() as pool:
        from ..curation import evaluation  # The other commands start sooner without.

        def scan(reviewed: "ReviewedDataset") -> None:
            scan_reviewed(None if reviewed.dataset.files.is_remote else pool, reviewed, Depth.ROWS)

        with opening():
            datasets = [open_dataset(source, predictions=predictions, **choice) for source in sources]
        for dataset in datasets:
            name_neighbours(dataset)
        found = evaluation.evaluate(datasets, by, where, files, scan)
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        _print(found, wants_rates=bool(by or where or not predictions))
    sys.stdout.flush()
    for refusal in found["refused"]:
        print(f"episode-browser: {printable(refusal)}", file=sys.stderr)
    if found["refused"]:
        sys.exit(CANNOT_OPEN)


def _print(found: dict[str, Any], *, wants_rates: bool) -> None:
    from .terminal import plain_console

    console = plain_console()
    if wants_rates or any(group["trials"] for group in found["groups"]):
        _print_rates(console, found)
    for policy in found["predictions"]:
        _print_errors(console, policy)
    _print_remarks(console, found)
    if found["predictions"]:
        console.print("A low error does not mean that the robot succeeds. Only rollouts show that.", soft_wrap=True)


def _print_remarks(console: "Console", part: dict[str, Any]) -> None:
    for warning in part["warnings"]:
        console.print(f"Warning: {printable(warning)}", style="yellow", soft_wrap=True)
    for note in part["notes"]:
        console.print(f"Note: {printable(note)}", soft_wrap=True)


def _print_table(console: "Console", headings: list[str], rows: list[list[str]]) -> None:
    from rich.table import Column, Table

    figures = (Column(heading, justify="right", no_wrap=True) for heading in headings[1:])
    table = Table(Column(printable(headings[0]), overflow="fold"), *figures, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    console.print(table)


def _print_rates(console: "Console", found: dict[str, Any]) -> None:
    from ..curation.evaluation.rates import percent

    rows = [
        [group["name"], f"{group['successes']:,}", f"{group['trials']:,}"]
        + ([percent(group["rate"]), " to ".join(map(percent, group["interval"]))] if group["trials"] else [])
        for group in found["groups"]
    ]
    if any(group["trials"] for group in found["groups"]):
        _print_table(console, [found["by"] or "Dataset", "Successes", "Trials", "Rate", "95% interval"], rows)
        console.print()
    for sentence in found["sentences"]:
        console.print(printable(sentence), soft_wrap=True)
    if found["predictions"]:
        console.print()


def _print_errors(console: "Console", policy: dict[str, Any]) -> None:
    last = policy["horizon"] - 1
    places = sorted({round(last * at / (PRINTED_HORIZONS - 1)) for at in range(PRINTED_HORIZONS)})

    def row(name: str, figures: dict[str, Any]) -> list[str]:
        errors = [*(figures["mean_by_horizon"][at] for at in places), figures["error"]]
        return [name, *("" if error is None else f"{error:.3f}" for error in errors)]

    extent = f"{policy['field']} in {counted(policy['episodes'], 'episode')}"
    console.print(printable(f"{policy['name']}: the mean error of {extent}, in {policy['unit']}"), style="bold")
    rows = [row(policy["name"], policy), row("Repeating the last action", policy["repeating"])]
    _print_table(console, ["Steps ahead", *map(str, places), "All"], rows)
    console.print(policy["sentence"], soft_wrap=True)
    if worst := [f"episode {each['episode']} at step {each['step']}" for each in policy["worst"][:PRINTED_MOMENTS]]:
        console.print(f"Its worst moments: {short_list(worst)}.", soft_wrap=True)
    _print_remarks(console, policy)
    console.print()
