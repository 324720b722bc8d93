"""Remote datasets and shared servers, as a viewer meets them."""

import shutil
import threading
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from loaders.sources.remote.catalogue import FRESH_S

from ..support import lerobot as make
from ..support.browser import PLAIN_HOST, button, episode_url, eventually, expect_frame, link_of
from ..support.hub import TOKEN, Hub
from ..support.lerobot import FRONT
from ..support.proxy import nginx_before
from ..support.server import running
from ..support.stamps import write_grainy_video
from ..support.web import Reply


@pytest.fixture(scope="module")
def online(browser, originals, tmp_path_factory):
    """An app whose user is logged in to the stand-in, and that stand-in."""
    with Hub() as hub:
        folder = tmp_path_factory.mktemp("online")
        environment = {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": "0", "HF_TOKEN": TOKEN}
        with running(env=environment | {"EPISODE_BROWSER_DATA": str(folder)}) as url:
            yield url, hub


def open_location(page, app, text):
    page.goto(app)
    page.get_by_label("Location").fill(text)
    button(page, "Open").click()


def test_a_visualizer_link_opens_its_moment_and_the_copied_link_stays_at_the_commit(online, page, v3, tmp_path):
    app, hub = online
    commit = hub.push("org/cubes", v3, access="private")
    open_location(page, app, "https://huggingface.co/spaces/lerobot/visualize_dataset?path=/org/cubes/episode_2?t=1")
    expect_frame(page, 2, 30)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(page, "Copy link").click()
    expect(page.get_by_text("This link works only on this machine")).to_be_visible()
    link = page.evaluate("navigator.clipboard.readText()")
    expected = {"source": "hf://datasets/org/cubes", "revision": commit, "episode": "2", "step": "30"}
    assert dict(parse_qsl(urlsplit(link).query)) == expected
    button(page, "How to share").click()
    expect(page.get_by_role("dialog")).to_contain_text("--host 0.0.0.0")
    assert TOKEN not in page.content()

    latest = hub.push("org/cubes", make.write_v3(tmp_path / "edited", [4, 4]))
    open_location(page, app, link.replace(app, "http://a-colleague.test:8501"))
    expect_frame(page, 2, 30)
    page.wait_for_timeout(1000 * FRESH_S)
    page.goto(app)
    page.get_by_role("link", name="hf://datasets/org/cubes").click()
    expect(page.get_by_role("heading", name="Episode 0 of 2")).to_be_visible()
    eventually(page, lambda: link_of(page).get("revision"), latest)


def test_a_stalled_dataset_shows_progress_and_holds_up_nobody(online, page, originals):
    app, hub = online
    hub.push("org/slow", originals / "v2")
    release = threading.Event()
    hub.storage.fail("v2/data/", lambda _, reply: (release.wait(60), reply)[1])
    page.goto(episode_url(app, "org/slow", episode=1))
    expect(page.get_by_text("Reading episode 1… 0 kB of")).to_be_visible()
    other = page.context.new_page()
    other.goto(episode_url(app, originals / "v3", episode=3))
    expect_frame(other, 3, 0)
    release.set()
    page.bring_to_front()
    expect_frame(page, 1, 0)
    eventually(page, lambda: len(hub.storage.asked("episode_000002")), 3)  # the next one, ahead of time


def test_a_cached_episode_shows_before_streamlit_and_another_waits_for_the_page(online, page, v2, start_streamlit):
    app, hub = online
    commit = hub.push("org/cached", v2)
    earlier = page.context.new_page()
    earlier.goto(episode_url(app, "org/cached", episode=1).replace("/episode?", "/embed?"))
    expect_frame(earlier, 1, 0)
    earlier.close()
    hub.forget()
    page.goto(episode_url(app, "hf://datasets/org/cached", revision=commit, episode=1, step=3), wait_until="commit")
    expect_frame(page, 1, 3)
    with page.expect_response("**/open?*episode=2*") as answer:
        page.keyboard.press("]")
    assert (answer.value.status, hub.storage.asked("episode_000002")) == (204, [])
    start_streamlit()
    expect_frame(page, 2, 0)
    expect(page.get_by_role("combobox", name="Episode")).to_have_value("2")


def test_a_silent_hub_does_not_hold_up_the_page_of_a_cached_episode(online, page, v3):
    app, hub = online
    hub.push("org/silent", v3)
    page.goto(link := episode_url(app, "org/silent", episode=1))
    expect_frame(page, 1, 0)
    page.goto("about:blank")
    page.wait_for_timeout(1000 * FRESH_S)
    release = threading.Event()
    hub.fail("org/silent", lambda _, reply: (release.wait(60), reply)[1])
    page.goto(link)
    expect(page.get_by_text("Reading the metadata…")).to_be_visible()
    release.set()
    expect_frame(page, 1, 0)


def test_frames_that_fail_to_arrive_are_asked_for_again(online, page, tmp_path):
    app, hub = online
    root = make.write_v2(tmp_path / "long", [200], cameras=[FRONT])
    write_grainy_video(make.v2_video(root, 0), 0, 200)
    hub.push("org/flaky", root)
    hub.storage.fail("long/.*mp4", lambda _, reply: reply if reply.part[1].start < 300_000 else Reply(503))
    page.goto(episode_url(app, "org/flaky", step=190))
    expect(page.locator(".eb-picture-status")).to_contain_text("503")
    hub.storage.mend()
    expect_frame(page, 0, 190, [FRONT])


def test_the_servers_pictures_are_as_large_as_they_are_shown(app, page, tmp_path):
    root = make.write_v2(tmp_path / "large", [6], size=(1280, 960))
    page.goto(episode_url(app.replace("127.0.0.1", PLAIN_HOST), root, step=3))
    expect_frame(page, 0, 3)
    canvas = page.get_by_role("img", name=FRONT, exact=True)
    assert 0.9 < canvas.evaluate("canvas => canvas.height / canvas.clientHeight") <= 1
    button(page, f"Enlarge {FRONT}").click()
    eventually(page, lambda: canvas.evaluate("canvas => canvas.height"), 960)
    expect_frame(page, 0, 3, [FRONT])


def test_behind_nginx_under_a_base_path(page, originals, tmp_path):
    shutil.copytree(originals, tmp_path / "secret-place/lab")
    options = "--shared", "--root", tmp_path / "secret-place/lab", "--server-name", PLAIN_HOST, "--base-path", "/robots"
    with running(*options) as app, nginx_before(app, tmp_path) as port:
        front = f"http://{PLAIN_HOST}:{port}/robots"
        page.goto(front)
        page.get_by_role("link", name="root://lab").click()
        page.get_by_role("link", name="v3").click()
        expect_frame(page, 0, 0)
        page.keyboard.press("]")
        expect_frame(page, 1, 0)
        page.keyboard.press("End")
        expect_frame(page, 1, 13)
        button(page, "Copy link").click()
        expect(button(page, "Copied")).to_be_visible()
        expect(page.get_by_text("works only on this machine")).to_have_count(0)
        assert page.url == f"{front}/episode?source=root://lab/v3&episode=1&step=13"
        page.reload()
        expect_frame(page, 1, 13)
        page.get_by_role("tab", name="Metadata").click()
        assert "secret-place" not in page.content()
        page.goto(episode_url(front, originals / "v3"))
        expect(page.get_by_text("not started with a --root")).to_be_visible()
