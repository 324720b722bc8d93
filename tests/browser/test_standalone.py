"""The player in a page of its own, on a server that has only our routes."""

import json
import threading

import pytest
import uvicorn
from playwright.sync_api import expect
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route

from episode_browser.api import api_routes
from episode_browser.api.assets import PLOTLY_PATH, style_sheet, web_path
from episode_browser.api.player import manifest
from episode_browser.links import Address
from episode_browser.settings import Settings
from episode_browser.workspace import Workspace

from ..support.browser import eventually, expect_frame
from ..support.lerobot import LENGTHS
from ..support.server import free_port


@pytest.fixture
def plain_page(originals):
    workspace, address = Workspace(Settings()), Address(str(originals / "v3"))
    opened = workspace.datasets.open_episode(address, dataset := workspace.datasets.at(address), 3)
    urls = {"episode": f"/episodes/{opened.token}", "plotly": PLOTLY_PATH}
    described = json.dumps(manifest(address, dataset, opened, is_shared=False) | {"urls": urls})
    html = f"""<!doctype html><style>{style_sheet()}</style><body><script type="module">
        import {{ startPlayer }} from "{web_path()}/player/standalone.js";
        window.player = startPlayer({described}, document.body);
    </script>"""
    routes = [Route("/", lambda _: HTMLResponse(html)), *api_routes(workspace)]
    server = uvicorn.Server(uvicorn.Config(Starlette(routes=routes), port=free_port(), log_level="error"))
    (thread := threading.Thread(target=server.run)).start()
    yield server
    server.should_exit = server.force_exit = True
    thread.join()


def test_it_shows_the_linked_frame_and_plays_to_the_end(page, plain_page):
    eventually(page, lambda: plain_page.started, expected=True)
    page.goto(f"http://127.0.0.1:{plain_page.config.port}/#step=7")
    expect_frame(page, 3, 7)
    page.keyboard.press("ArrowRight")
    expect_frame(page, 3, 8)
    assert page.evaluate("player.host.link()").endswith("/#step=8")
    expect(page.locator(".scatterlayer .trace").first).to_be_attached()
    page.keyboard.press("Space")
    expect_frame(page, 3, LENGTHS[3] - 1)
