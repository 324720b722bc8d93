"""Who may reach the app, and what they may open."""

import ipaddress
import os
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from .loaders import DatasetError
from .settings import LAUNCH, SAMPLE_SOURCE


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def is_shared() -> bool:
    """Whether other machines can reach this server."""
    return not is_loopback(st.get_option("server.address") or "")


def check_may_open(source: str) -> None:
    """A shared server opens only what it was started with. Decided before any file is read."""
    if not is_shared() or source in (SAMPLE_SOURCE, LAUNCH.source):
        return
    if LAUNCH.source and LAUNCH.holds_several and "\0" not in source and os.path.isdir(source):
        path = Path(os.path.abspath(source))
        if path.is_relative_to(LAUNCH.source) and path.resolve().is_relative_to(Path(LAUNCH.source).resolve()):
            return
    cause = "this server can be reached from other machines, so it opens only the source it was started with"
    raise DatasetError(source, cause, "Ask whoever runs it, or run episode-browser on your own machine.")


class HostCheck:
    """Refuses requests addressed to a foreign name, so that a web page cannot rebind its name to this server."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _host_is_allowed(Headers(scope=scope).get("host", "")):
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            text = (
                "This server does not answer to that name. Use localhost, or list it in STREAMLIT_SERVER_ALLOWED_HOSTS."
            )
            await PlainTextResponse(text, 403)(scope, receive, send)


def _host_is_allowed(header: str) -> bool:
    try:
        host = urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return False
    allowed = st.get_option("server.allowedHosts")
    if is_loopback(host) or any(fnmatchcase(host, pattern.lower()) for pattern in allowed):
        return True
    return is_shared() and not allowed
