"""The `episode-browser` command."""

import io
import json
import socket
import sys
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Annotated, NoReturn

import typer
from rich.console import Console

from .links import Address
from .loaders import DatasetError, SeveralDatasetsError
from .opening import open_dataset
from .settings import LAUNCH
from .summary import print_summary, printable, summarise

CANNOT_OPEN = 2
SOURCE_HELP = "A dataset's folder, a file in it, or a folder of datasets."

commands = typer.Typer(
    help="Play, inspect and share recorded episodes. With no command, `episode-browser [SOURCE]` runs `serve`.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@commands.command()
def serve(
    source: Annotated[str | None, typer.Argument(help=SOURCE_HELP)] = None,
    *,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: the first free one from 8501.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
) -> None:
    """Start the app: [SOURCE] [--host H] [--port N] [--no-browser]."""
    if source is not None:
        try:
            dataset = open_dataset(source)
        except SeveralDatasetsError as several:
            LAUNCH.source, LAUNCH.holds_several = several.file, True
        except DatasetError as error:
            _fail(error)
        else:
            from .library import canonical  # imports Streamlit

            start = canonical(Address(source), dataset)
            LAUNCH.source, LAUNCH.subset, LAUNCH.split = start.source, start.subset, start.split
    try:
        socket.create_server((host, port or 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        _fail(f"Cannot listen on {host}, port {port or 'any'}: {error.strerror}. Choose another --host or --port.")
    from .server import serve as run_server  # Streamlit is slow to import, and `info` does without it

    with suppress(KeyboardInterrupt):
        run_server(host, port, open_browser=not no_browser)


@commands.command()
def info(
    source: Annotated[str, typer.Argument(help=SOURCE_HELP)],
    *,
    subset: Annotated[str | None, typer.Option(help="Describe this subset.")] = None,
    split: Annotated[str | None, typer.Option(help="Describe this split.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Describe a dataset from its metadata: SOURCE [--json]."""
    try:
        dataset = open_dataset(source, subset, split)
    except DatasetError as error:
        _fail(error)
    if as_json:
        print(json.dumps(summarise(dataset), indent=2))
    else:
        print_summary(dataset, Console(markup=False, highlight=False, emoji=False))


def _fail(message: object) -> NoReturn:
    print(f"episode-browser: {printable(message)}", file=sys.stderr)
    raise typer.Exit(CANNOT_OPEN)


def main() -> None:
    arguments = sys.argv[1:]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a task's text may not fit the terminal's encoding
    if arguments == ["--version"]:
        try:
            print(version("episode-browser"))
        except PackageNotFoundError:
            print("unknown (run from a checkout that is not installed)")
        return
    if not arguments or arguments[0] not in ("serve", "info", "-h", "--help"):
        arguments.insert(0, "serve")
    commands(arguments, prog_name="episode-browser")
