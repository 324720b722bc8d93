"""`episode-browser serve`."""

import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..formatting import printable
from ..loaders.sources import Policy
from ..settings import Settings
from .common import LOOPBACK, SOURCE_HELP, Command, fail, layout_option, memory_option, opening, predictions_option

if TYPE_CHECKING:
    from ..server.state import Workspace


def _setting(flag: str, text: str, metavar: str | None = None, **more: Any) -> Callable[[Command], Command]:
    """Makes an option of `serve` that the environment can set too. With a `metavar` it repeats; else it is a switch."""
    variable = f"EPISODE_BROWSER_{flag.removeprefix('--').replace('-', '_').upper()}"
    kind: dict[str, Any] = {"multiple": True, "metavar": metavar} if metavar else {"is_flag": True}
    return click.option(flag, help=text, envvar=variable, **kind, **more)


@click.command(short_help="Start the app.", epilog=SOURCE_HELP)
@click.argument("source", required=False)
@click.option("--host", default=LOOPBACK, help="The address to listen on. Any but loopback implies --shared.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Default: the first free one from 8501.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option("--base-path", metavar="PATH", help="Serve under this path.")
@_setting("--shared", "Open only SOURCE, roots, allowed places and the public Hub.")
@_setting("--root", "Serve this folder, which links call root://NAME.", "[NAME=]DIR", type=click.Path())
@_setting("--allow", "Let visitors open this host, address or bucket.", "PLACE")
@_setting("--server-name", "A host name by which visitors reach this server.", "NAME")
@_setting("--allow-embed", "A site that may put /embed in a frame.", "SITE")
@_setting("--use-hub-token", "Read the Hub with your token, for all visitors.")
@_setting("--use-cloud-credentials", "Read S3 and Google buckets with your credentials, for all visitors.")
@_setting("--allow-reviews", "Let visitors review episodes.")
@click.option(
    "--author-header",
    metavar="NAME",
    envvar="EPISODE_BROWSER_AUTHOR_HEADER",
    help="Sign reviews with the name that your proxy puts in this header.",
)
@click.option("--urdf", metavar="FILE", envvar="EPISODE_BROWSER_URDF", help="The robot to draw in the 3D tile.")
@click.option("--columns", metavar="FILE", multiple=True, help="Add and remember your own columns for SOURCE.")
@predictions_option
@layout_option
@memory_option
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
    allow_embed: tuple[str, ...],
    use_hub_token: bool,
    use_cloud_credentials: bool,
    allow_reviews: bool,
    author_header: str | None,
    urdf: str | None,
    columns: tuple[str, ...],
    predictions: tuple[str, ...],
    layout: str | None,
) -> "Workspace":
    """Start the app, on SOURCE if one is given. That may be a link from anyone's app, in quotes."""
    from ..server import app, launch  # Streamlit is slow to import, and the other commands do without it
    from ..server.access import is_loopback

    under_streamlit = context.obj is not None
    if under_streamlit and (host != LOOPBACK or port is not None or base_path is not None):
        fail("With `streamlit run`, use its --server.address, --server.port and --server.baseUrlPath.")
    shared = shared or not is_loopback(context.obj if under_streamlit else host)
    with opening():
        roots = launch.read_roots(list(root))
        policy = Policy(
            restricted=shared,
            roots=roots,
            allowed=allow,
            hub_token=use_hub_token or not shared,
            cloud_credentials=use_cloud_credentials or not shared,
        )
        settings = Settings(
            policy=policy,
            server_names=server_name,
            embedders=allow_embed,
            may_review=allow_reviews or not shared,
            author_header=author_header,
            urdf=launch.given_urdf(urdf, is_shared=shared) if urdf else None,
        )
        workspace = launch.prepare(source, settings, layout, predictions)
        reports = launch.add_columns(workspace, columns)
    for sentence in (sentence for report in reports for sentence in report.sentences):
        print(printable(sentence), file=sys.stderr)
    if under_streamlit:
        return workspace
    try:
        socket.create_server((host, port or 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        fail(f"Cannot listen on {host}, port {port or 'any'}: {error.strerror}. Choose another --host or --port.")
    with suppress(KeyboardInterrupt):
        app.serve(workspace, host, port, base_path, open_browser=not no_browser)
    return workspace


def workspace_for_streamlit(address: str | None) -> "Workspace":
    """Reads the options that follow `streamlit run app.py --`, and those in the environment."""
    arguments = sys.argv[1:] if Path(sys.argv[0]).name == "app.py" else []
    try:
        with serve.make_context("streamlit run app.py --", arguments, obj=address or "") as context:
            workspace: Workspace = serve.invoke(context)
    except click.ClickException as error:
        fail(error.format_message())
    except click.exceptions.Exit as ended:  # after --help
        sys.exit(ended.exit_code)
    return workspace
