"""/embed: the player alone, with no Streamlit around it."""

import json

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Route

from ..api.assets import web_path
from ..api.serving import NO_STORE, api_path, base_path
from ..settings import Settings

PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>episode-browser</title><link rel="icon" href="data:,">
<script>
const opening = fetch({api} + "/open" + location.search, {{ headers: {{ "X-Episode-Browser": "1" }} }});
</script>
<link rel="modulepreload" href="{web}/app.js"><link rel="stylesheet" href="{web}/app.css">
<body class="eb-page"><p>Reading the episode…</p>
<script type="module">import {{ load }} from "{web}/app.js"; load("alone/embed.js").start({api}, opening);</script>
"""


def embed_route(settings: Settings) -> BaseRoute:
    sites = " ".join(settings.embedders) or ("'none'" if settings.is_shared else "")
    headers = NO_STORE | ({"Content-Security-Policy": f"frame-ancestors {sites}"} if sites else {})

    async def embed(_: Request) -> Response:
        return HTMLResponse(PAGE.format(api=json.dumps(api_path()), web=api_path() + web_path()), headers=headers)

    return Route(f"{base_path()}/embed", embed)
