"""Tabs that outlive the server, and a server that outlives its files."""

import pytest
from playwright.sync_api import expect

from ..support import hdf5
from ..support.browser import button, episode_url, expect_frame, pick
from ..support.lerobot import FRONT
from ..support.server import free_port, running

APP = "[data-test-connection-state={}]"


@pytest.fixture
def restart(page, originals):
    """Opens episode 1 and stops the server. Gives the means to start it again."""
    port = free_port()
    with running(port=port) as app:
        page.goto(episode_url(app, originals / "v3", episode=1, step=2))
        expect_frame(page, 1, 2)
        expect(page.get_by_test_id("stMain").locator("[data-plot-drawn]").first).to_be_attached()
    expect(page.locator(APP.format("CONNECTED"))).to_have_count(0)
    return lambda: running(port=port)


def test_files_are_saved_after_a_restart_and_its_messages_go(page, restart):
    button(page, f"Save this frame of {FRONT}").click()
    expect(page.get_by_role("alert")).to_contain_text("was not saved. The server could not be reached")
    with restart():
        expect(page.locator(".eb-notice")).to_have_count(0)
        for control in page.get_by_role("link", name="Download CSV"), button(page, f"Save this frame of {FRONT}"):
            with page.expect_download() as download:
                control.click()
            assert download.value.path().stat().st_size > 200


def test_the_first_pick_after_a_restart_counts(page, restart):
    with restart():
        expect(page.locator(APP.format("CONNECTED"))).to_have_count(1)
        pick(page, "Episode", "3")
        expect_frame(page, 3, 0)


def test_keys_during_an_outage_skip_no_episode(page, restart):
    for _ in range(3):
        page.keyboard.press("]")
    expect(page.get_by_text("Episode 2 will open when it is back")).to_be_visible()
    with restart():
        expect_frame(page, 2, 0)
        expect(page.locator(".eb-notice")).to_have_count(0)
        page.keyboard.press("]")
        expect_frame(page, 3, 0)
        page.go_back()
        page.go_back()
        expect_frame(page, 1, 2)


@pytest.mark.parametrize("damage", hdf5.FATAL_BITS)
def test_a_file_that_breaks_the_hdf5_library_leaves_the_app_up(page, visit, tmp_path, damage):
    visit(hdf5.write_fatal(tmp_path / "broken.hdf5", damage))
    expect(page.get_by_role("alert")).to_contain_text("broken.hdf5: the HDF5 file is damaged")
    visit(hdf5.write_aloha(tmp_path / "task"), episode=2, step=1)
    expect_frame(page, 2, 1, ["observations/images/top"])
