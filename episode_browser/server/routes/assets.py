"""The player's scripts and styles. Their addresses carry a version, so browsers may keep them for good."""

import hashlib
from functools import cache
from importlib.metadata import version
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from ...player.bundle import bundle, style_sheet
from .serving import UNCOMPRESSED

PLOTLY_PATH = f"/plotly-{version('plotly')}.js"
IMMUTABLE = {"Cache-Control": "public, max-age=31536000, immutable"}
ENTRIES = (
    "hosts/streamlit/player.js",
    "hosts/streamlit/early.js",
    "hosts/streamlit/compare.js",
    "hosts/streamlit/dataset.js",
    "hosts/streamlit/judge.js",
    "hosts/streamlit/episode-list.js",
    "hosts/streamlit/follow.js",
    "hosts/streamlit/navigate.js",
    "hosts/embed.js",
)


@cache
def _script() -> bytes:
    return f"export const load = {bundle(*ENTRIES)};".encode()


@cache
def web_path() -> str:
    """The folder of `app.js` and `app.css`."""
    return f"/web-{hashlib.sha256(_script() + style_sheet().encode()).hexdigest()[:12]}"


def _lasting(request: Request, content: bytes | str, kind: str) -> Response:
    # Compressing it costs more than sending it to a browser on this machine.
    is_local = request.url.hostname in ("localhost", "127.0.0.1", "::1")
    return Response(content, media_type=kind, headers=IMMUTABLE | (UNCOMPRESSED if is_local else {}))


async def script(request: Request) -> Response:
    return _lasting(request, _script(), "text/javascript")


async def styles(request: Request) -> Response:
    return _lasting(request, style_sheet(), "text/css")


def plotly_script(request: Request) -> Response:
    """Plotly's own copy from its Python package, so that no other host is asked."""
    return _lasting(request, files("plotly").joinpath("package_data/plotly.min.js").read_bytes(), "text/javascript")


def asset_routes() -> list[BaseRoute]:
    return [
        Route(PLOTLY_PATH, plotly_script),
        Route("/web-{version}/app.js", script),
        Route("/web-{version}/app.css", styles),
    ]
