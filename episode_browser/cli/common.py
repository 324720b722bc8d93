"""What the commands share: their options, and how they fail."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO, NoReturn, TypeVar

import click

from ..atomic import drafting
from ..diagnostics import report_failure
from ..formatting import printable
from ..jobs import Job
from ..loaders.errors import DatasetError, error_summary, short_list
from ..loaders.model import Dataset
from ..loaders.sources import memory_budget, set_memory_budget

CANNOT_OPEN, CANCELLED = 2, 130  # exit statuses
LOOPBACK = "127.0.0.1"
SOURCE_HELP = (
    "SOURCE is a folder or file, a Hub dataset (org/name or its address), or an https://, gs:// or s3:// folder."
)
Command = TypeVar("Command", bound=Callable[..., object])


layout_option = click.option(
    "--layout",
    metavar="FILE",
    help="A JSON file that gives what the data lacks, such as its rate or its fields' roles.",
)
predictions_option = click.option(
    "--predictions",
    metavar="[NAME=]PATH",
    multiple=True,
    help="A folder of a policy's predicted actions, with episode_000003.npy and so on.",
)
revision_option = click.option("--revision", help="A branch, tag or commit on the Hub.")
subset_option = click.option("--subset", help="A subset other than the default.")


def dataset_options(command: Command) -> Command:
    split_option = click.option("--split", help="A split other than the default.")
    for option in layout_option, revision_option, split_option, subset_option:
        command = option(command)
    return command


def reads_a_dataset(command: Command) -> Command:
    json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
    return click.argument("source")(json_option(dataset_options(command)))


@contextmanager
def opening() -> Iterator[None]:
    with errors_as_failure(), ExitStack() as stack:
        if sys.stderr.isatty():
            from .terminal import spinner

            stack.enter_context(spinner("Reading the metadata…"))
        yield


def showing_progress(job: Job) -> AbstractContextManager[None]:
    if not sys.stderr.isatty():
        return nullcontext()
    from .terminal import progress_bar

    return progress_bar(job)


def exit_cancelled() -> NoReturn:
    print("episode-browser: Cancelled. Nothing has been written.", file=sys.stderr)
    sys.exit(CANCELLED)


def name_neighbours(dataset: Dataset) -> None:
    """Lists the folder's other datasets, so that the result is not taken for the whole folder's."""
    if dataset.neighbours:
        others = short_list(list(dataset.neighbours.values()), 4)
        print(printable(f"Note: other datasets lie within this folder, and are not read: {others}"), file=sys.stderr)


def name_other_readings(dataset: Dataset) -> None:
    from ..curation.stored import notes_on_other_readings  # the other commands start sooner without

    for note in notes_on_other_readings(dataset):
        print(printable(f"Note: {note}"), file=sys.stderr)


@contextmanager
def errors_as_failure() -> Iterator[None]:
    try:
        yield
    except DatasetError as error:
        fail(report_failure("The command", error))


@contextmanager
def saving(path: Path) -> Iterator[BinaryIO]:
    """The file appears whole. Otherwise the command fails, and an earlier file of that name stays as it was."""
    try:
        with errors_as_failure(), drafting(path) as draft, draft.open("wb") as file:
            yield file
    except OSError as error:
        fail(
            f"{path}: it cannot be written ({error_summary(error)}). "
            "Check its folder and free space, or name another place."
        )


def fail(message: object) -> NoReturn:
    print(f"episode-browser: {printable(message)}", file=sys.stderr)
    sys.exit(CANNOT_OPEN)


def _set_memory(_context: click.Context, _option: click.Parameter, size: str | None) -> None:
    with errors_as_failure():
        if size:
            set_memory_budget(size)
        memory_budget()  # refuses a bad one in the environment now, rather than in the middle of a read


memory_option = click.option(
    "--memory", metavar="SIZE", callback=_set_memory, expose_value=False, help="Memory for caches. Default: 3GB."
)
