import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from ..support.browser import PATIENCE_S, PLAIN_HOST, episode_url, launch_chromium
from ..support.server import EAGER_APP, running

expect.set_options(timeout=1000 * PATIENCE_S)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="package")
def browser():
    """Playwright runs an event loop in this thread for as long as it lives, so it ends before any other test begins."""
    with sync_playwright() as playwright:
        try:
            chromium = launch_chromium(playwright)
        except Error as error:
            advice = "No Chromium: install it on PATH, or run `.venv/bin/playwright install chromium`."
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{advice} ({error.message.splitlines()[0]})")
        yield chromium
        chromium.close()


@pytest.fixture(scope="package")
def app(browser):
    with running(command=EAGER_APP, env={"STREAMLIT_SERVER_ALLOWED_HOSTS": f"127.0.0.1 {PLAIN_HOST}"}) as url:
        yield url


@pytest.fixture
def page(browser):
    """A fresh profile. The test fails if a script throws or the page asks another host for anything."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error.stack or error.message))
    own_hosts = (None, "127.0.0.1", PLAIN_HOST)
    page.on("request", lambda request: urlsplit(request.url).hostname in own_hosts or faults.append(request.url))
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def visit(app, page):
    return lambda source, **parameters: page.goto(episode_url(app, source, **parameters))


@pytest.fixture
def start_streamlit(page):
    """Holds Streamlit's script back until this is called."""
    held = []
    page.route("**/static/js/index.*.js", lambda route: held.append(route))

    def start():
        for route in held:
            route.continue_()
        page.unroute_all()

    return start
