"""`episode-browser find`."""

import csv
import io
import json
import math
import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

from ..analysis.scan import workers
from ..formatting import printable
from ..links import USUAL_APP
from ..loaders.errors import counted
from ..opening import open_dataset
from ..spreadsheet import as_cell
from .common import (
    SOURCE_HELP,
    errors_as_failure,
    memory_option,
    name_neighbours,
    opening,
    predictions_option,
    reads_a_dataset,
)
from .scanning import scan_reviewed

if TYPE_CHECKING:
    from ..curation.dataset import ReviewedDataset
    from ..curation.find import Found

PRINTED_ROWS = 50


@click.command(epilog=SOURCE_HELP)
@reads_a_dataset
@click.option("--where", metavar="EXPR", default="", help="SQL over the columns, such as: loss > 0.3 and steps > 74")
@click.option("--when", metavar="EXPR", default="", help='SQL over steps, such as: "action[gripper]" > 0.5')
@click.option("--sort", metavar="EXPR", default="", help="Such as: loss desc. Default: what needs a look first.")
@click.option("--like", metavar="EPISODE[:FIRST-LAST]", default="", help="List what is most like it, such as: 6:26-37")
@click.option("--by", type=click.Choice(["both", "pictures", "motion"]), default="both", help="What --like compares.")
@click.option("--columns", "files", metavar="FILE", multiple=True, help="Add and remember a file of your own columns.")
@predictions_option
@click.option("--frames", is_flag=True, help="Decode every frame too, for the findings of cameras.")
@click.option(
    "--pictures/--no-pictures",
    default=None,
    help="Sample the pictures. Default: if the dataset is local, and the question needs them.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--csv", "as_table", is_flag=True, help="Print CSV.")
@click.option("--app", default=USUAL_APP, metavar="URL", help="The address of the app, for the rows' links.")
@memory_option
def find(
    *,
    source: str,
    as_json: bool,
    as_table: bool,
    where: str,
    when: str,
    sort: str,
    like: str,
    by: str,
    files: tuple[str, ...],
    predictions: tuple[str, ...],
    frames: bool,
    pictures: bool | None,
    scheduler: str | None,
    app: str,
    **choice: str | None,
) -> None:
    """List the episodes that need a look, meet a condition, or are like an example."""
    if as_json and as_table:
        raise click.UsageError("Choose one of --json and --csv.")
    with ExitStack() as stack:
        with errors_as_failure():
            pool = stack.enter_context(workers.cluster(scheduler) if scheduler else workers.forked())
        from ..curation import find as finding  # The other commands start sooner without.
        from ..curation.selection import Selection

        selection = Selection(where, when, sort, like=like, by=by)

        def scan(reviewed: "ReviewedDataset") -> None:
            depth = finding.depth_for(dataset, selection, frames=frames, pictures=pictures)
            scan_reviewed(pool if scheduler or not dataset.files.is_remote else None, reviewed, depth)

        with opening():
            dataset = open_dataset(source, predictions=predictions, **choice)
        name_neighbours(dataset)
        with errors_as_failure():
            found = finding.find(dataset, selection, files, scan, app)
    for note in found.notes:
        print(f"Note: {printable(note)}", file=sys.stderr)
    if as_json:
        rows = [{name: _finite(value) for name, value in row.items()} for row in found]
        print(json.dumps({"episodes": rows, "notes": found.notes}, indent=2, default=str))
    elif as_table:
        sys.stdout.buffer.write(_as_csv(found).encode())
    else:
        _print(found)


def _finite(value: Any) -> Any:
    """JSON has no infinite number."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _as_csv(found: "Found") -> str:
    def cell(value: Any) -> Any:
        if isinstance(value, bool | list):
            return json.dumps(value, ensure_ascii=False)
        return as_cell(value) if isinstance(value, str) else value

    text = io.StringIO()
    csv.writer(text).writerows([map(cell, found.columns), *(map(cell, row.values()) for row in found)])
    return text.getvalue()


def _print(found: "Found") -> None:
    from rich.table import Table

    from .terminal import plain_console

    def cell(value: Any) -> str:
        if isinstance(value, list):
            return printable(", ".join(map(str, value)))
        return "" if value is None else f"{value:.4g}" if isinstance(value, float) else printable(value)

    rows, console = found[:PRINTED_ROWS], plain_console()
    names = [name for name in found.main_columns if any(row[name] is not None for row in rows)]
    if rows:
        table = Table(*map(printable, names), box=None, pad_edge=False)
        for row in rows:
            table.add_row(*(cell(row[name]) for name in names))
        console.print(table)
    count = counted(len({row["episode"] for row in found}), "episode")
    if found.are_moments:
        count = f"{counted(len(found), 'moment')} in {count}"
    rest = f", of which these are the first {PRINTED_ROWS}" if len(found) > PRINTED_ROWS else ""
    console.print(f"{count}{rest}. --json and --csv give every row and column.")
