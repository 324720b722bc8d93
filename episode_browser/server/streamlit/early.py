"""Lets the Episode page show its player while Streamlit is still starting."""

import json
import re
from http import HTTPStatus

from starlette.datastructures import MutableHeaders, QueryParams
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..routes.assets import web_path
from ..routes.endpoint import OWN_PAGE
from ..routes.opening import ONLY_CACHED
from .config import api_path, base_path

ENTRY = "hosts/streamlit/early.js"
FETCH_EPISODE = """<script>
const opening = fetch({api} + "/open" + location.search, {{ headers: {headers} }});
</script>"""
# The script is not `async`, or it could run while the browser waits for the style sheet and the page has no body yet.
START_PLAYER = """<link rel="stylesheet" href="{web}/app.css">
<script type="module">import {{ load }} from "{web}/app.js"; load("{entry}").start(opening, {api});</script>"""

STREAMLIT_SCRIPT = re.compile(r'<script type="module" crossorigin src="(?P<source>[^"]+)"></script>')
# Running that script takes the browser half a second, in which no frame could be decoded and painted.
HELD_BACK = r"""<link rel="modulepreload" crossorigin href="\g<source>">
<script>
const streamlitsTurn = new Promise((start) => {
  addEventListener("episode-browser:start-streamlit", start);
  setTimeout(() => document.querySelector(".eb-early") || start(), 1000);
});
</script>
<script type="module">streamlitsTurn.then(() => import("\g<source>"));</script>"""


def head_for(entry: str, *headers: str) -> str:
    """Returns HTML that fetches the link's episode at once, and hands the response to the module `entry`."""
    api, sent = json.dumps(api_path()), json.dumps(dict.fromkeys([OWN_PAGE, *headers], "1"))
    return (FETCH_EPISODE + START_PLAYER).format(api=api, headers=sent, web=api_path() + web_path(), entry=entry)


def _is_episode_link(scope: Scope) -> bool:
    """A recording that is followed is left to the page, since only the watcher knows which episode is complete."""
    link = QueryParams(scope["query_string"])
    return bool(link.get("source")) and "follow" not in link and scope["path"] == f"{base_path()}/episode"


def _with_player(page: bytes) -> bytes:
    """Returns the page unchanged if it lacks the title or the script that Streamlit is known to write."""
    text = page.decode(errors="surrogateescape")
    if "</title>" not in text or not STREAMLIT_SCRIPT.search(text):
        return page
    text = STREAMLIT_SCRIPT.sub(HELD_BACK, text, count=1)
    # An episode that must be downloaded is left to the page, which shows how that is going.
    return text.replace("</title>", "</title>" + head_for(ENTRY, ONLY_CACHED), 1).encode(errors="surrogateescape")


class EarlyPlayer:
    """Adds the player to Streamlit's page. Any response that is not the expected page passes unchanged."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "GET" or not _is_episode_link(scope):
            await self.app(scope, receive, send)
            return
        start, body = dict[str, object](), bytearray()

        async def collect(message: Message) -> None:
            start.update(message if message["type"] == "http.response.start" else {})
            body.extend(message.get("body", b""))

        # Without these headers and extensions, Streamlit sends the whole page, uncompressed and as bytes.
        headers = [pair for pair in scope["headers"] if not pair[0].startswith((b"if-", b"range", b"accept-encoding"))]
        await self.app({**scope, "headers": headers, "extensions": {}}, receive, collect)
        page, answer = bytes(body), MutableHeaders(scope=start)
        if start["status"] == HTTPStatus.OK and answer.get("content-type", "").startswith("text/html"):
            page = _with_player(page)
        if page != body:
            answer["content-length"], answer["cache-control"] = str(len(page)), "no-store"
        await send(start)
        await send({"type": "http.response.body", "body": page})
