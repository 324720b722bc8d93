"""`episode-browser info`."""

import json

import click

from ..opening import open_dataset
from ..summary import summarise
from .common import SOURCE_HELP, opening, reads_a_dataset


@click.command(epilog=SOURCE_HELP)
@reads_a_dataset
def info(*, source: str, as_json: bool, **choice: str | None) -> None:
    """Describe a dataset from its metadata."""
    with opening():
        dataset = open_dataset(source, **choice)
    if as_json:
        print(json.dumps(summarise(dataset), indent=2))
    else:
        from .terminal import print_summary

        print_summary(dataset)
