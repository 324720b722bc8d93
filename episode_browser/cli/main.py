"""Finds the command that was meant, and runs it."""

import signal
import sys
from pathlib import Path

import click

from ..atomic import discard_drafts
from ..diagnostics import print_log
from .cache import cache
from .check import check
from .clip import clip
from .common import SOURCE_HELP
from .evaluate import evaluate
from .export import export
from .find import find
from .info import info
from .insights import insights
from .reviews import reviews
from .serve import serve
from .streams import guarded_streams
from .suggest import suggest


@click.group(
    commands=[serve, check, find, suggest, evaluate, insights, info, reviews, export, clip, cache],
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=SOURCE_HELP,
)
def commands() -> None:
    """Play, inspect and share recorded episodes. With no command, `episode-browser [SOURCE]` runs `serve`.

    `episode-browser --version` prints the version.
    """


def _set_verbose(_context: click.Context, _option: click.Parameter, is_verbose: object) -> None:
    if is_verbose:
        print_log()


verbose_option = click.option(
    "--verbose", is_flag=True, callback=_set_verbose, expose_value=False, help="Print the log on standard error."
)
for command in commands.commands.values():
    verbose_option(command)


def run() -> None:
    for name in "SIGTERM", "SIGHUP":
        number = getattr(signal, name, None)  # Windows has no SIGHUP.
        if number and signal.getsignal(number) == signal.SIG_DFL:  # `nohup` has it ignored.
            signal.signal(number, _end_without_drafts)
    with guarded_streams():
        _run(sys.argv[1:])


def _end_without_drafts(number: int, _frame: object) -> None:
    discard_drafts()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def _run(arguments: list[str]) -> None:
    if arguments == ["--version"]:
        from importlib.metadata import PackageNotFoundError, version

        try:
            print(version("episode-browser"))
        except PackageNotFoundError:
            print("unknown (run from a checkout that is not installed)")
        return
    if not arguments or not _is_meant_as_command(arguments[0]):
        arguments.insert(0, "serve")
    commands(arguments, prog_name="episode-browser")


def _is_meant_as_command(word: str) -> bool:
    if word in (*commands.commands, "-h", "--help"):
        return True
    from difflib import get_close_matches

    return word.isalpha() and not Path(word).exists() and bool(get_close_matches(word, commands.commands, cutoff=0.7))
