"""The player's scripts and styles. Their addresses carry a version, so browsers may keep them for good."""

import hashlib
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

WEB = Path(__file__).parents[1] / "web"
PLOTLY_PATH = f"/plotly-{version('plotly')}.js"
IMMUTABLE = {"Cache-Control": "public, max-age=31536000, immutable"}


@cache
def _modules() -> dict[str, bytes]:
    return {path.relative_to(WEB).as_posix(): path.read_bytes() for path in sorted(WEB.rglob("*.js"))}


@cache
def web_path() -> str:
    return f"/web-{hashlib.sha256(b''.join(_modules().values())).hexdigest()[:12]}"


@cache
def style_sheet() -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in sorted(WEB.rglob("*.css")))


async def module(request: Request) -> Response:
    if (code := _modules().get(request.path_params["name"])) is None:
        raise HTTPException(404)
    return Response(code, media_type="text/javascript", headers=IMMUTABLE)


def plotly_script(request: Request) -> Response:
    """Plotly's own copy from its Python package, so that no other host is asked."""
    code = files("plotly").joinpath("package_data/plotly.min.js").read_bytes()
    # Compressing 5 MB costs more than sending it to a browser on this machine.
    is_local = request.url.hostname in ("localhost", "127.0.0.1", "::1")
    headers = IMMUTABLE | ({"Content-Encoding": "identity"} if is_local else {})
    return Response(code, media_type="text/javascript", headers=headers)


def asset_routes() -> list[BaseRoute]:
    return [Route(PLOTLY_PATH, plotly_script), Route("/web-{version}/{name:path}", module)]
