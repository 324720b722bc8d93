"""Finds the command that was meant, and runs it."""

import io
import sys
from pathlib import Path

import click

from .cache import cache
from .check import check
from .clip import clip
from .common import SOURCE_HELP
from .export import export
from .info import info
from .insights import insights
from .reviews import reviews
from .serve import serve


@click.group(
    commands=[serve, check, insights, info, reviews, export, clip, cache],
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=SOURCE_HELP,
)
def commands() -> None:
    """Play, inspect and share recorded episodes. With no command, `episode-browser [SOURCE]` runs `serve`.

    `episode-browser --version` prints the version.
    """


def run() -> None:
    arguments = sys.argv[1:]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a task's text may not fit the terminal's encoding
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
