"""Who may reach the app. What they may open is the `Policy` that launch.py sets."""

import ipaddress
import socket
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ..settings import Settings

STREAMLITS_OWN = ("localhost", "0.0.0.0", "127.0.0.1")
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
        return "This server opens whatever its user can read, so it serves no other machine. Start it with --shared."
    if not _answers_to(headers.get("host", ""), settings):
        return "This server does not answer to that name. Use its address, or start it with --server-name NAME."
    if scope["type"] == "websocket" and _is_foreign(headers.get("origin"), headers.get("host", "")):
        return "This page is not the app's own."
    return None


def _is_foreign(origin: str | None, host: str) -> bool:
    """By Streamlit's own rules, up to the point where it would ask an outside host for this machine's address."""
    if origin is None or not st.get_option("server.enableCORS"):
        return False
    allowed = [*STREAMLITS_OWN, st.get_option("browser.serverAddress"), *st.get_option("server.corsAllowedOrigins")]
    try:
        names = {urlsplit(place if "://" in place else f"//{place}").hostname for place in map(str.strip, allowed)}
        return urlsplit(origin).netloc != host and (urlsplit(origin).hostname or "") not in names
    except ValueError:
        return True


def _answers_to(header: str, settings: Settings) -> bool:
    try:
        host = urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return False
    names = [*settings.server_names, *st.get_option("server.allowedHosts")]
    if settings.is_shared:
        names += [socket.gethostname(), f"{socket.gethostname()}.local", st.get_option("server.address") or "localhost"]
    is_address = settings.is_shared and _as_ip(host) is not None  # only a name can be rebound
    return is_loopback(host) or is_address or any(fnmatchcase(host, name.lower()) for name in names)
