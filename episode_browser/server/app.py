"""Puts the app together and runs it."""

import threading
import time
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import streamlit as st
from starlette.datastructures import URL
from starlette.middleware import Middleware
from starlette.responses import RedirectResponse
from starlette.routing import BaseRoute, Mount
from starlette.types import ASGIApp, Receive, Scope, Send

from ..settings import Settings
from .access import HostCheck
from .embed import embed_route
from .routes import api_app
from .state import Workspace
from .streamlit.config import api_path, base_path, configure
from .streamlit.early import EarlyPlayer
from .streamlit.navigation import show_page


def entry(workspace: Workspace) -> Callable[[], None]:
    """Returns the function that Streamlit runs for every page."""

    def main() -> None:
        show_page(workspace)

    return main


def routes(workspace: Workspace) -> list[BaseRoute]:
    return [Mount(api_path(), api_app(workspace)), embed_route(workspace.settings)]


def middleware(settings: Settings) -> list[Middleware]:
    return [Middleware(HostCheck, settings), Middleware(StartAtSource, settings), Middleware(EarlyPlayer)]


class StartAtSource:
    """Sends the bare root address to the SOURCE of the command line. A redirect, so that Back is not trapped."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app, self.settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        settings = self.settings
        at_root = scope["type"] == "http" and scope["path"].rstrip("/") == base_path() and not scope["query_string"]
        if at_root and settings.start and not settings.holds_several:
            start, pasted = settings.start, settings.start_link
            link = pasted.leading_to(start) if pasted else start.episode_link(settings.start_episode)
            await RedirectResponse(f"{base_path()}/{link}")(scope, receive, send)
        else:
            await self.app(scope, receive, send)


def serve(workspace: Workspace, host: str, port: int | None, base: str | None, *, open_browser: bool) -> None:
    """Run until interrupted. With no port, take the first free one from 8501."""
    settings = workspace.settings

    @asynccontextmanager
    async def announce(_: object) -> AsyncIterator[None]:
        name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        url = URL(scheme="http", netloc=f"{name}:{st.get_option('server.port')}", path=f"{base_path()}/")
        print(f"episode-browser is at {url}  (Ctrl+C stops it)", flush=True)
        if settings.is_shared:
            roots = [f"root://{root.name} ({root.path})" for root in settings.policy.roots]
            hub = "every Hub dataset that your token can read" if settings.policy.hub_token else "public Hub datasets"
            print(
                f"Shared, with no login. Visitors may open: {', '.join([*roots, *settings.policy.allowed, hub])}.",
                flush=True,
            )
        if open_browser:
            threading.Thread(target=_open_browser, args=[str(url)], daemon=True).start()
        yield

    config = configure(host, port, base)
    app = st.App(entry(workspace), routes=routes(workspace), middleware=middleware(settings), lifespan=announce)
    app.run(config=config)


def _open_browser(url: str) -> None:
    time.sleep(0.3)  # the server starts to listen just after it has announced itself
    webbrowser.open(url)
