"""Lets the Episode page show its player while Streamlit is still starting."""

import json
import os
import re

from starlette.datastructures import MutableHeaders, QueryParams
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..routes.assets import web_path
from .config import api_path, base_path

ASKING = """<script>
const opening = fetch({api} + "/open" + location.search, {{ headers: {{ "X-Episode-Browser": "1" }} }});
</script>"""
# The script is not `async`, or it could run while the browser waits for the style sheet and the page has no body yet.
STARTING = """<link rel="stylesheet" href="{web}/app.css">
<script type="module">import {{ load }} from "{web}/app.js"; load("{entry}").start(opening, {api});</script>"""

STREAMLIT_SCRIPT = re.compile(r'<script type="module" crossorigin src="(?P<source>[^"]+)"></script>')
# Running it takes the browser half a second, in which no frame could be decoded and painted.
HELD_BACK = r"""<link rel="modulepreload" crossorigin href="\g<source>">
<script>
const streamlitsTurn = new Promise((start) => {
  addEventListener("episode-browser:start-streamlit", start);
  setTimeout(start, 1000);
});
</script>
<script type="module">streamlitsTurn.then(() => import("\g<source>"));</script>"""


def head_for(entry: str) -> str:
    """Asks for the link's episode at once, and hands the answer to that module."""
    return (ASKING + STARTING).format(api=json.dumps(api_path()), web=api_path() + web_path(), entry=entry)


def _is_local_episode(scope: Scope) -> bool:
    """A remote one is left to the page, which shows how its downloads are going."""
    source = QueryParams(scope["query_string"]).get("source", "")
    is_local = os.path.isabs(source) or source.startswith(("root://", "sample://"))
    return is_local and scope["path"] == f"{base_path()}/episode"


def _with_player(page: str) -> str:
    """If Streamlit comes to write its script otherwise, the two simply start side by side."""
    return STREAMLIT_SCRIPT.sub(HELD_BACK, page, 1).replace(
        "</title>", "</title>" + head_for("hosts/streamlit/early.js"), 1
    )


class EarlyPlayer:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "GET" or not _is_local_episode(scope):
            await self.app(scope, receive, send)
            return
        start, body = dict[str, object](), bytearray()

        async def collect(message: Message) -> None:
            start.update(message if message["type"] == "http.response.start" else {})
            body.extend(message.get("body", b""))

        # The page is wanted whole, plain, and as bytes.
        headers = [pair for pair in scope["headers"] if not pair[0].startswith((b"if-", b"range", b"accept-encoding"))]
        await self.app({**scope, "headers": headers, "extensions": {}}, receive, collect)
        page = _with_player(body.decode()).encode()
        answer = MutableHeaders(scope=start)
        answer["content-length"], answer["cache-control"] = str(len(page)), "no-store"
        await send(start)
        await send({"type": "http.response.body", "body": page})
