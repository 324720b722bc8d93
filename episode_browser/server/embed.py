"""/embed: the player alone, with no Streamlit around it."""

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Route

from ..settings import Settings
from .routes.serving import NO_STORE
from .streamlit.config import base_path
from .streamlit.early import head_for

PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>episode-browser</title><link rel="icon" href="data:,">
{head}
<body class="eb-page"><p>Reading the episode…</p>
"""


def embed_route(settings: Settings) -> BaseRoute:
    sites = " ".join(settings.embedders) or ("'none'" if settings.is_shared else "")
    if sites and not settings.is_shared:
        sites += " 'self'"  # The Export tab frames its preview.
    headers = NO_STORE | ({"Content-Security-Policy": f"frame-ancestors {sites}"} if sites else {})

    async def embed(_: Request) -> Response:
        return HTMLResponse(PAGE.format(head=head_for("hosts/embed.js")), headers=headers)

    return Route(f"{base_path()}/embed", embed)
