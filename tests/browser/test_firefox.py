"""The stamp tests of the player and of the HTML file, in Firefox."""

import os
import shutil

import pytest

from ..support.browser import episode_url, eventually
from ..support.clips import clip, link_to
from ..support.firefox import firefox_tab
from ..support.stamps import READ_CANVAS
from .test_decoding import AUDIT, write_shared_video

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Firefox: install it on PATH.")
    with firefox_tab(program, tmp_path_factory.mktemp("firefox")) as opened:
        yield opened


def expect_frame(tab, episode, step):
    stamps = f"[...document.querySelectorAll('canvas[role=img]')].map({READ_CANVAS})"
    eventually(tab, lambda: tab.evaluate(stamps), [[episode, step]])


def step_and_play(tab):
    expect_frame(tab, 1, 80)
    tab.evaluate(f"({AUDIT})()")
    for step in range(79, 70, -1):
        tab.press("ArrowLeft")
        expect_frame(tab, 1, step)
    tab.press("Home ArrowRight")
    expect_frame(tab, 1, 1)
    tab.press("+ Space")
    expect_frame(tab, 1, 189)
    eventually(tab, lambda: tab.evaluate("Boolean(document.querySelector('[data-plot-drawn]'))"), True)
    assert (tab.evaluate("wrong"), tab.faults) == (0, [])


@pytest.mark.parametrize("encoding", ["av1", "h264, B-frames and long groups", "mpeg4"])
def test_the_player(tab, app, tmp_path, encoding):
    tab.goto(episode_url(app, write_shared_video(tmp_path, encoding), episode=1, step=80))
    step_and_play(tab)
    asked = tab.evaluate("performance.getEntriesByType('resource').map(({ name }) => name)")
    if encoding == "av1":  # Firefox has H.264 only where the system does
        assert not [url for url in asked if "&steps=" in url and "height=48&" not in url]
    tab.press("]")
    expect_frame(tab, 2, 0)


def test_the_html_file(tab, tmp_path):
    tab.goto(clip(link_to(write_shared_video(tmp_path, "av1"), episode=1), tmp_path / "a.html").as_uri() + "#step=80")
    step_and_play(tab)
