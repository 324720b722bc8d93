"""Who may reach the app. What they may open is the `Policy` that launch.py sets."""

import ipaddress
import socket
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ..settings import Settings
from .streamlit.config import allowed_hosts, is_foreign_origin, listening_address

PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


def _as_ip(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_loopback(host: str) -> bool:
    address = _as_ip(host)
    return address.is_loopback if address else host == "localhost" or host.endswith(".localhost")


class HostCheck:
    """Refuses requests addressed to a foreign name, so that a web page cannot rebind its name to this server."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app, self.settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or (objection := _objection(scope, self.settings)) is None:
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse(objection, 403)(scope, receive, send)


def _objection(scope: Scope, settings: Settings) -> str | None:
    headers, client = Headers(scope=scope), (scope.get("client") or ["localhost"])[0]
    if not settings.is_shared and (not is_loopback(client) or any(name in headers for name in PROXY_HEADERS)):
        return "This server can open any of its user's files, so it refuses other machines. Start it with --shared."
    if not _answers_to(headers.get("host", ""), settings):
        return "This server does not answer to that name. Use its address, or start it with --server-name NAME."
    if scope["type"] == "websocket" and is_foreign_origin(headers.get("origin"), headers.get("host", "")):
        return "This page is not the app's own."
    return None


def _answers_to(header: str, settings: Settings) -> bool:
    try:
        host = urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return False
    names = [*settings.server_names, *allowed_hosts()]
    if settings.is_shared:
        names += [socket.gethostname(), f"{socket.gethostname()}.local", listening_address()]
    is_address = settings.is_shared and _as_ip(host) is not None  # only a name can be rebound
    return is_loopback(host) or is_address or any(fnmatchcase(host, name.lower()) for name in names)
