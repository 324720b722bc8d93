"""The `episode-browser` command."""

import io
import json
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from . import check_output
from .checks import Tally, judge
from .checks.workers import scan
from .links import Address
from .loaders import DatasetError, Policy, cached_files
from .opening import open_dataset
from .settings import LAUNCH
from .summary import print_summary, printable, size_text, summarise

CANNOT_OPEN = 2
LOOPBACK = "127.0.0.1"
SOURCE_HELP = "A folder or file, a Hub dataset (org/name or its address), or an https://, gs:// or s3:// folder."
Subset = Annotated[str | None, typer.Option(help="A subset other than the default.")]
Split = Annotated[str | None, typer.Option(help="A split other than the default.")]
Revision = Annotated[str | None, typer.Option(help="A branch, tag or commit on the Hub.")]

commands = typer.Typer(
    help="Play, inspect and share recorded episodes. With no command, `episode-browser [SOURCE]` runs `serve`.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _option(flag: str, text: str, metavar: str | None = None) -> Any:
    """An option of `serve` that the environment can set too."""
    variable = f"EPISODE_BROWSER_{flag.removeprefix('--').replace('-', '_').upper()}"
    return typer.Option(flag, help=text, metavar=metavar, envvar=variable, show_envvar=False, show_default=False)


@commands.command()
def serve(
    context: typer.Context,
    source: Annotated[str | None, typer.Argument(help=SOURCE_HELP)] = None,
    *,
    host: Annotated[str, typer.Option(help="The address to listen on. Any but loopback implies --shared.")] = LOOPBACK,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: the first free one from 8501.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
    base_path: Annotated[str | None, typer.Option(metavar="PATH", help="Serve under this path.")] = None,
    shared: Annotated[bool, _option("--shared", "Open only SOURCE, roots, allowed places and the public Hub.")] = False,
    root: Annotated[list[Path] | None, _option("--root", "A folder that links call root://NAME.", "[NAME=]DIR")] = None,
    allow: Annotated[list[str] | None, _option("--allow", "A host, address or bucket to read from.", "PLACE")] = None,
    server_name: Annotated[list[str] | None, _option("--server-name", "A name to answer to.", "NAME")] = None,
    use_hub_token: Annotated[bool, _option("--use-hub-token", "Lend your Hub token to visitors.")] = False,
    allow_reviews: Annotated[bool, _option("--allow-reviews", "Let visitors keep and drop episodes.")] = False,
    use_cloud_credentials: Annotated[
        bool, _option("--use-cloud-credentials", "Lend your S3 and Google credentials to visitors.")
    ] = False,
) -> None:
    """Start the app: [SOURCE] [--host H] [--port N] [--no-browser]."""
    from . import launch, server  # Streamlit is slow to import, and the other commands do without it
    from .access import is_loopback

    under_streamlit = context.obj is not None
    if under_streamlit and (host != LOOPBACK or port is not None or base_path is not None):
        _fail("With `streamlit run`, use its --server.address, --server.port and --server.baseUrlPath.")
    shared = shared or not is_loopback(context.obj if under_streamlit else host)
    LAUNCH.server_names, LAUNCH.may_review = tuple(server_name or ()), allow_reviews or not shared
    with _opening():
        roots = launch.read_roots(list(map(str, root or ())))
        policy = Policy(
            restricted=shared,
            roots=roots,
            allowed=tuple(allow or ()),
            hub_token=use_hub_token or not shared,
            cloud_credentials=use_cloud_credentials or not shared,
        )
        launch.prepare(source, policy)
    if under_streamlit:
        return
    try:
        socket.create_server((host, port or 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        _fail(f"Cannot listen on {host}, port {port or 'any'}: {error.strerror}. Choose another --host or --port.")
    with suppress(KeyboardInterrupt):
        server.serve(host, port, base_path, open_browser=not no_browser)


def configure_for_streamlit(address: str | None) -> None:
    """Apply the options that follow `streamlit run app.py --`, and those in the environment."""
    arguments = sys.argv[1:] if Path(sys.argv[0]).name == "app.py" else []
    try:
        commands(["serve", *arguments], prog_name="streamlit run app.py --", obj=address or "")
    except SystemExit as ended:
        if ended.code:
            raise


@commands.command()
def check(
    source: Annotated[str, typer.Argument(help=SOURCE_HELP)],
    *,
    frames: Annotated[bool, typer.Option("--frames", help="Decode every frame too.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    subset: Subset = None,
    split: Split = None,
    revision: Revision = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    app: Annotated[str, typer.Option(metavar="URL", help="Where the links lead.")] = f"http://{LOOPBACK}:8501",
) -> None:
    """Find bad episodes: SOURCE [--frames] [--json]. Exits with 1 if there are errors."""
    with _opening():
        dataset = open_dataset(source, subset, split, revision)
    address, tally, stopped = Address.of(dataset), Tally(dataset), None
    errors = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as progress:
        bar = progress.add_task("Checking", total=len(dataset))
        try:
            for _ in scan(dataset, address, tally, frames=frames, scheduler=scheduler):
                progress.update(bar, completed=tally.version)
        except DatasetError as error:
            stopped = f"The scan stopped after {tally.scanned:,} of {len(dataset):,} episodes. {error}"
    if stopped and not tally.scanned:
        _fail(stopped)
    verdict = judge(dataset, tally)
    if as_json:
        print(json.dumps(check_output.as_json(dataset, address, tally, verdict, app), indent=2))
    else:
        check_output.print_findings(address, tally, verdict, app, _plain_console())
    if stopped:
        _fail(stopped)
    raise typer.Exit(int(any(finding.severity == "error" for finding in verdict.findings)))


@commands.command()
def cache(*, clear: Annotated[bool, typer.Option("--clear", help="Empty it.")] = False) -> None:
    """Show what is cached of remote datasets: [--clear]."""
    try:
        path, limit, sizes = cached_files(clear=clear)
    except DatasetError as error:
        _fail(error)
    for origin, size in sizes.items():
        print(f"{size_text(size):>8}  {printable(origin)}")
    print(f"{size_text(sum(sizes.values()))} of at most {size_text(limit)} in {path}")


@commands.command()
def info(
    source: Annotated[str, typer.Argument(help=SOURCE_HELP)],
    *,
    subset: Subset = None,
    split: Split = None,
    revision: Revision = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Describe a dataset from its metadata: SOURCE [--json]."""
    with _opening():
        dataset = open_dataset(source, subset, split, revision)
    if as_json:
        print(json.dumps(summarise(dataset), indent=2))
    else:
        print_summary(dataset, _plain_console())


@contextmanager
def _opening() -> Iterator[None]:
    errors = Console(stderr=True)
    try:
        with errors.status("Reading the metadata…") if errors.is_terminal else nullcontext():
            yield
    except DatasetError as error:
        _fail(error)


def _plain_console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)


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
    if not arguments or arguments[0] not in ("serve", "info", "check", "cache", "-h", "--help"):
        arguments.insert(0, "serve")
    commands(arguments, prog_name="episode-browser")
