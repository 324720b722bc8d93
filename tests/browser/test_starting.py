"""The player that is shown while Streamlit starts, and how its page takes it over."""

import io
import re
from urllib.parse import urlencode, urlsplit

import pytest
from PIL import Image
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from ..support.browser import button, episode_url, eventually, expect_frame, link_of, press, slider, stored
from ..support.server import free_port, running


def in_the_page(page):
    return page.get_by_test_id("stMain").locator(".eb")


def test_the_player_works_before_streamlit_has_started_and_no_key_is_lost(page, app, originals, start_streamlit):
    page.goto(episode_url(app, originals / "v3", episode=2, step=7), wait_until="commit")
    expect_frame(page, 2, 7)
    press(page, "ArrowRight")
    expect_frame(page, 2, 8)
    press(page, "] ArrowRight")
    expect_frame(page, 3, 1)
    expect(in_the_page(page)).to_have_count(0)
    start_streamlit()
    expect_frame(page, 3, 1)
    expect(page.get_by_role("combobox", name="Episode")).to_have_value("3")


@pytest.mark.parametrize("held_from", ["new_session", "navigation", "delta"])
def test_episodes_turn_at_any_stage_of_streamlits_start_and_it_follows(page, app, v3, held_from):
    """Streamlit has asked for the link's first episode by then, and has had only so much of the answer."""
    held, sockets = [], []

    def hold(socket):
        def pass_on(message):
            if socket in sockets and (held or ForwardMsg.FromString(message).WhichOneof("type") == held_from):
                held.append(message)
            else:
                socket.send(message)

        sockets.append(socket)
        socket.connect_to_server().on_message(pass_on)

    page.route_web_socket("**/_stcore/stream", hold)
    page.goto(episode_url(app, v3, episode=0, step=4))
    expect_frame(page, 0, 4)
    eventually(page, lambda: bool(held), expected=True)
    press(page, "] k ] ] d")
    expect_frame(page, 3, 0)
    page.go_back()
    expect_frame(page, 2, 0)
    press(page, "ArrowRight")
    expect_frame(page, 2, 1)
    socket = sockets.pop()
    for message in held:
        socket.send(message)
    expect(page.get_by_role("combobox", name="Episode")).to_have_value("2")
    expect(page.locator(".eb-side a[aria-current]")).to_have_attribute("data-id", "2")
    expect(in_the_page(page)).to_have_count(1)
    expect(page).to_have_title(re.compile("^Episode 2 "))
    expect_frame(page, 2, 1)
    eventually(page, lambda: link_of(page), {"source": str(v3), "episode": "2", "step": "1"})
    assert stored(v3, "verdict") == {1: "keep", 3: "drop"}
    page.evaluate("history.go(-2)")
    expect_frame(page, 0, 4)
    expect(page.get_by_role("combobox", name="Episode")).to_have_value("0")


@pytest.mark.parametrize(("scheme", "background"), [("light", (255, 255, 255)), ("dark", (17, 21, 27))])
def test_the_sidebars_place_has_the_themes_background_from_the_start(
    page, app, originals, start_streamlit, scheme, background
):
    page.emulate_media(color_scheme=scheme)
    page.goto(episode_url(app, originals / "v3", episode=2), wait_until="commit")
    expect_frame(page, 2, 0)
    assert Image.open(io.BytesIO(page.screenshot())).convert("RGB").getpixel((5, 400)) == background
    start_streamlit()


@pytest.mark.parametrize("address", ["episode", "embed"])
def test_the_player_is_shown_though_its_styles_are_the_last_to_arrive(page, app, originals, start_streamlit, address):
    """A browser may stop reading the page at a style sheet that it waits for, and the page then has no body yet."""
    held, arrived = [], set()
    page.route("**/app.css", lambda route: held.append(route))
    page.on("requestfinished", lambda request: arrived.add(urlsplit(request.url).path.rpartition("/")[2]))
    page.goto(
        f"{app}/{address}?{urlencode({'source': originals / 'v3', 'episode': 2, 'step': 7})}", wait_until="commit"
    )
    eventually(page, lambda: (len(held), "app.js" in arrived), (1, True))
    page.wait_for_timeout(1000)  # for a script that does not wait for the page to run, and get its answer
    held[0].continue_()
    expect_frame(page, 2, 7)
    start_streamlit()


@pytest.mark.parametrize("gesture", ["click", "drag"])
def test_a_held_button_outlasts_the_start(page, app, originals, start_streamlit, gesture):
    page.goto(episode_url(app, originals / "v3", episode=2, step=0), wait_until="commit")
    expect_frame(page, 2, 0)
    (button(page, "Next step") if gesture == "click" else slider(page)).hover()
    page.mouse.down()
    start_streamlit()
    expect(page.get_by_role("combobox", name="Episode")).to_have_value("2")
    page.wait_for_timeout(1500)  # for the page's player, which comes after its sidebar
    if gesture == "drag":
        page.mouse.move(1439, 5, steps=3)
    page.mouse.up()
    expect_frame(page, 2, 1 if gesture == "click" else 30)
    expect(in_the_page(page)).to_have_count(1)


def test_a_restart_before_the_first_page_keeps_the_page_and_the_review(page, v3, tmp_path, monkeypatch):
    monkeypatch.setenv("EPISODE_BROWSER_DATA", str(tmp_path / "data"))
    port, passed, is_first_server = free_port(), [], True

    def pass_only_the_greeting(socket):
        def pass_on(message):
            if not (is_first_server and passed):
                passed.append(socket.send(message))

        socket.connect_to_server().on_message(pass_on)

    page.route_web_socket("**/_stcore/stream", pass_only_the_greeting)
    with running(port=port) as app:
        page.goto(episode_url(app, v3, episode=1, step=4))
        expect_frame(page, 1, 4)
        eventually(page, lambda: len(passed), 1)
    is_first_server = False
    press(page, "d")
    expect(page.get_by_text("1 change not saved yet")).to_be_visible()
    with running(port=port):
        eventually(page, lambda: stored(v3, "verdict"), {1: "drop"})
        expect(in_the_page(page)).to_have_count(1)
        assert link_of(page)["source"] == str(v3)
        expect_frame(page, 1, 4)


def test_a_link_of_the_sidebar_leads_away_before_the_page_has_its_player(page, app, originals):
    page.route("**/static/js/BidiComponent*.js", lambda route: None)
    page.goto(episode_url(app, originals / "v3", episode=2, step=7))
    expect_frame(page, 2, 7)
    page.get_by_test_id("stSidebar").get_by_role("link", name="Open").click()
    expect(page.locator(".eb-early")).to_have_count(0)
    expect(page.get_by_role("textbox", name="Location")).to_be_visible()


def test_streamlits_script_is_fetched_at_once_but_left_for_the_player_to_start(page, app, originals):
    page.goto(episode_url(app, originals / "v3", episode=2))
    expect(page.locator("link[rel=modulepreload][href*='static/js/index.']")).to_have_count(1)
    expect(page.locator("script[src*='static/js/index.']")).to_have_count(0)
    expect(in_the_page(page)).to_have_count(1)


@pytest.mark.parametrize("held", ["**/api/open?*", "**/frames/*"])
def test_streamlit_starts_though_the_player_gets_no_answer(page, app, originals, held):
    page.route(held, lambda route: None)
    page.goto(episode_url(app, originals / "v3", episode=2), wait_until="commit")
    expect(page.get_by_role("combobox", name="Episode")).to_have_value("2")


@pytest.mark.parametrize("missing", ["cameras", "warnings"])
def test_the_app_starts_without_an_early_player_that_throws(page, app, v3, missing):
    """It fails on the cameras before it has any parts, and on the warnings when it already listens for keys."""
    warnings = []
    page.on("console", lambda message: warnings.append(message.text))
    page.route("**/api/open?*", lambda route: route.fulfill(json=route.fetch().json() | {missing: None}), times=1)
    page.goto(episode_url(app, v3, episode=2, step=7))
    expect(in_the_page(page)).to_have_count(1)
    assert any("could not start before Streamlit" in text for text in warnings)
    expect(page.locator(".eb-early")).to_have_count(0)
    expect_frame(page, 2, 7)
    press(page, "ArrowRight")
    expect_frame(page, 2, 8)
    press(page, "] d")
    expect_frame(page, 3, 0)
    eventually(page, lambda: stored(v3, "verdict"), {3: "drop"})


def test_the_tabs_icon_is_a_png_that_needs_no_request(page, app, originals):
    page.goto(episode_url(app, originals / "v3", episode=2))
    expect(page.locator("link[rel~=icon]")).to_have_attribute("href", re.compile("^data:image/png;base64,iVBORw0KGgo"))
