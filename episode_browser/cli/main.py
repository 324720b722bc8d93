"""The `episode-browser` command."""

import io
import json
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import click

from . import check_output
from .checks import Tally, judge
from .checks.scanning import scan
from .checks.workers import Workers, cluster, forked
from .links import Address
from .loaders import Dataset, DatasetError, Policy, cached_files
from .opening import open_dataset
from .settings import LAUNCH
from .summary import printable, size_text, summarise

CANNOT_OPEN = 2
LOOPBACK = "127.0.0.1"
SOURCE_HELP = (
    "SOURCE is a folder or file, a Hub dataset (org/name or its address), or an https://, gs:// or s3:// folder."
)
Command = TypeVar("Command", bound=Callable[..., None])


@click.group(context_settings={"help_option_names": ["-h", "--help"]}, epilog=SOURCE_HELP)
def commands() -> None:
    """Play, inspect and share recorded episodes. With no command, `episode-browser [SOURCE]` runs `serve`.

    `episode-browser --version` prints the version.
    """


def _setting(flag: str, text: str, metavar: str | None = None, **more: Any) -> Callable[[Command], Command]:
    """An option of `serve` that the environment can set too. With a `metavar` it repeats; else it is a switch."""
    variable = f"EPISODE_BROWSER_{flag.removeprefix('--').replace('-', '_').upper()}"
    kind: dict[str, Any] = {"multiple": True, "metavar": metavar} if metavar else {"is_flag": True}
    return click.option(flag, help=text, envvar=variable, **kind, **more)


def _reads_a_dataset(command: Command) -> Command:
    for parameter in (
        click.option("--revision", help="A branch, tag or commit on the Hub."),
        click.option("--split", help="A split other than the default."),
        click.option("--subset", help="A subset other than the default."),
        click.option("--json", "as_json", is_flag=True, help="Print JSON."),
        click.argument("source"),
    ):
        command = parameter(command)
    return command


@commands.command(short_help="Start the app.", epilog=SOURCE_HELP)
@click.argument("source", required=False)
@click.option("--host", default=LOOPBACK, help="The address to listen on. Any but loopback implies --shared.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Default: the first free one from 8501.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option("--base-path", metavar="PATH", help="Serve under this path.")
@_setting("--shared", "Open only SOURCE, roots, allowed places and the public Hub.")
@_setting("--root", "A folder that links call root://NAME.", "[NAME=]DIR", type=click.Path())
@_setting("--allow", "A host, address or bucket to read from.", "PLACE")
@_setting("--server-name", "A name to answer to.", "NAME")
@_setting("--use-hub-token", "Lend your Hub token to visitors.")
@_setting("--use-cloud-credentials", "Lend your S3 and Google credentials to visitors.")
@_setting("--allow-reviews", "Let visitors keep and drop episodes.")
@click.pass_context
def serve(
    context: click.Context,
    *,
    source: str | None,
    host: str,
    port: int | None,
    no_browser: bool,
    base_path: str | None,
    shared: bool,
    root: tuple[str, ...],
    allow: tuple[str, ...],
    server_name: tuple[str, ...],
    use_hub_token: bool,
    use_cloud_credentials: bool,
    allow_reviews: bool,
) -> None:
    """Start the app, on SOURCE if one is given."""
    from . import launch, server  # Streamlit is slow to import, and the other commands do without it
    from .access import is_loopback

    under_streamlit = context.obj is not None
    if under_streamlit and (host != LOOPBACK or port is not None or base_path is not None):
        _fail("With `streamlit run`, use its --server.address, --server.port and --server.baseUrlPath.")
    shared = shared or not is_loopback(context.obj if under_streamlit else host)
    LAUNCH.server_names, LAUNCH.may_review = server_name, allow_reviews or not shared
    with _opening():
        roots = launch.read_roots(list(root))
        policy = Policy(
            restricted=shared,
            roots=roots,
            allowed=allow,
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


@commands.command(epilog=SOURCE_HELP)
@_reads_a_dataset
@click.option("--frames", is_flag=True, help="Decode every frame too.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--app", default=f"http://{LOOPBACK}:8501", metavar="URL", help="Where the links lead.")
def check(*, source: str, as_json: bool, frames: bool, scheduler: str | None, app: str, **choice: str | None) -> None:
    """Find bad episodes. Exits with 1 if there are errors, and with 2 if it cannot look."""
    with ExitStack() as stack:
        with _errors_as_failure():
            workers = stack.enter_context(cluster(scheduler) if scheduler else forked())
        with _opening():
            dataset = open_dataset(source, **choice)
        address, tally = Address.of(dataset), Tally(dataset)
        # Waiting for a server wants its own number of processes.
        stopped = _scan(dataset, tally, workers if scheduler or not dataset.files.is_remote else None, frames=frames)
    if stopped and not tally.scanned:
        _fail(stopped)
    verdict = judge(dataset, tally)
    if as_json:
        print(json.dumps(check_output.as_json(dataset, address, tally, verdict, app), indent=2))
    else:
        from .terminal import print_findings

        print_findings(address, tally, verdict, app)
    if stopped:
        _fail(stopped)
    sys.exit(int(any(finding.severity == "error" for finding in verdict.findings)))


def _scan(dataset: Dataset, tally: Tally, workers: Workers | None, *, frames: bool) -> str | None:
    """Returns why it stopped early, if it did."""
    scanning = scan(dataset, tally, frames=frames, workers=workers)
    try:
        if sys.stderr.isatty():
            from .terminal import show_progress

            show_progress(scanning, tally)
        else:
            list(scanning)
    except DatasetError as error:
        return f"The scan stopped after {tally.scanned:,} of {len(dataset):,} episodes. {error}"
    return None


@commands.command()
@click.option("--clear", is_flag=True, help="Empty it.")
def cache(*, clear: bool) -> None:
    """Show what is cached of remote datasets."""
    with _errors_as_failure():
        path, limit, sizes = cached_files(clear=clear)
    for origin, size in sizes.items():
        print(f"{size_text(size):>8}  {printable(origin)}")
    print(f"{size_text(sum(sizes.values()))} of at most {size_text(limit)} in {path}")


@commands.command(epilog=SOURCE_HELP)
@_reads_a_dataset
def info(*, source: str, as_json: bool, **choice: str | None) -> None:
    """Describe a dataset from its metadata."""
    with _opening():
        dataset = open_dataset(source, **choice)
    if as_json:
        print(json.dumps(summarise(dataset), indent=2))
    else:
        from .terminal import print_summary

        print_summary(dataset)


@contextmanager
def _opening() -> Iterator[None]:
    with _errors_as_failure(), ExitStack() as stack:
        if sys.stderr.isatty():
            from .terminal import spinner

            stack.enter_context(spinner("Reading the metadata…"))
        yield


@contextmanager
def _errors_as_failure() -> Iterator[None]:
    try:
        yield
    except DatasetError as error:
        _fail(error)


def _fail(message: object) -> NoReturn:
    print(f"episode-browser: {printable(message)}", file=sys.stderr)
    sys.exit(CANNOT_OPEN)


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
