"""Runs the app's routes inside the kernel, with no port."""

import asyncio
import threading
from collections.abc import Callable
from functools import cache

import httpx2

from ..diagnostics import report_failure
from ..server.routes import api_app
from ..server.routes.endpoint import OWN_PAGE
from ..server.state import Workspace
from ..settings import Settings


class KernelServer:
    def __init__(self) -> None:
        self.workspace = Workspace(Settings(may_review=False))
        transport = httpx2.ASGITransport(api_app(self.workspace), raise_app_exceptions=False)
        self._client = httpx2.AsyncClient(
            transport=transport, base_url="http://kernel", headers={OWN_PAGE: "1"}, trust_env=False
        )
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="episode-browser", daemon=True).start()

    def ask(self, method: str, path: str, body: str | None, reply: Callable[[int, bytes], None]) -> None:
        """Returns at once, so that the kernel stays free."""

        async def answer() -> None:
            try:
                response = await self._client.request(method, path, content=body)
            except Exception as error:  # noqa: BLE001 (the player would wait for ever)
                reply(500, report_failure("The request", error).encode(errors="replace"))
            else:
                reply(response.status_code, response.content)

        asyncio.run_coroutine_threadsafe(answer(), self._loop)


@cache
def kernel_server() -> KernelServer:
    """All cells use the same one, so that they share the caches."""
    return KernelServer()
