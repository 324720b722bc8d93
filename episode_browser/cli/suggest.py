"""`episode-browser suggest`."""

import shlex
import sys
from contextlib import ExitStack
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

import click

from ..analysis.scan import workers
from ..formatting import printable
from ..links import USUAL_APP
from ..loaders.errors import counted
from ..opening import open_dataset
from .common import SOURCE_HELP, errors_as_failure, memory_option, name_neighbours, opening, reads_a_dataset
from .scanning import scan_reviewed

if TYPE_CHECKING:
    from ..curation.suggestions.listing import Suggested

PRINTED_OF_A_KIND = 20


@click.command(epilog=SOURCE_HELP)
@reads_a_dataset
@click.option("--frames", is_flag=True, help="Decode every frame too, for the resets that only cameras show.")
@click.option("--pictures/--no-pictures", default=None, help="Sample the pictures. Default: if the dataset is local.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@memory_option
def suggest(
    *, source: str, as_json: bool, frames: bool, pictures: bool | None, scheduler: str | None, **choice: str | None
) -> None:
    """Propose what to drop, trim and cut before training. It changes nothing.

    With --json, it prints the stored reviews and the proposed ones as one file, for `export --reviews`.
    """
    with ExitStack() as stack:
        with errors_as_failure():
            pool = stack.enter_context(workers.cluster(scheduler) if scheduler else workers.forked())
        from ..curation.suggestions.listing import scan_and_suggest  # The other commands start sooner without.

        with opening():
            dataset = open_dataset(source, **choice)
        name_neighbours(dataset)
        scan = partial(scan_reviewed, pool if scheduler or not dataset.files.is_remote else None)
        with errors_as_failure():
            found = scan_and_suggest(dataset, scan, USUAL_APP, frames=frames, pictures=pictures)
            file = found.as_json() if as_json else None
    for remark in filter(None, [found.warning, *found.remarks]):
        print(f"Note: {printable(remark)}", file=sys.stderr)
    if file:
        sys.stdout.write(file)
        return
    _print_list(found, len(dataset))
    if found:
        same = [source, *(word for name, value in choice.items() if value for word in (f"--{name}", value))]
        depth = ["--frames"] if frames else [] if pictures is None else ["--pictures" if pictures else "--no-pictures"]
        _print_next_steps(same, depth)


def _print_list(found: "Suggested", episodes: int) -> None:
    width = len(str(max((each.episode for each in found), default=0)))
    for title, group in groupby(found, lambda each: each.title):
        items = list(group)
        print(f"{title}: {counted(len(items), 'episode')}")
        for each in items[:PRINTED_OF_A_KIND]:
            print(f"  {each.episode:>{width}}  {printable(each.reason)}")
        if len(items) > PRINTED_OF_A_KIND:
            print(f"  and {len(items) - PRINTED_OF_A_KIND:,} more, which --json lists")
        print()
    dropped, shortened = (len({each.episode for each in found if each.drop == drop}) for drop in (True, False))
    effect = f"This would drop {dropped:,} and shorten {shortened:,} of" if found else "There is nothing to suggest for"
    print(f"{effect} {counted(episodes, 'episode')}.")


def _print_next_steps(same: list[str], depth: list[str]) -> None:
    """`same` are the arguments that name the dataset, and `depth` those that say how closely it was looked at."""
    lines = [
        "Nothing has been changed. To see the pictures and choose, open it in the app:",
        f"  episode-browser {shlex.quote(same[0])}",
        "To export with all of it, and with your own reviews:",
        f"  episode-browser suggest {shlex.join(same + depth)} --json > suggested.json",
        f"  episode-browser export {shlex.join(same)} OUT --reviews suggested.json",
    ]
    print(printable("\n".join(lines)))
