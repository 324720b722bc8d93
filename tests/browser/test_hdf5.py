"""HDF5 and Minari in the app, and the two switches of a camera."""

import numpy as np
from playwright.sync_api import expect

from ..support import hdf5 as make
from ..support.browser import button, eventually, expect_frame, link_of

TOP = "observations/images/top"
CORNERS = """canvas => [2, canvas.height - 3].map(y => [...canvas.getContext("2d").getImageData(4, y, 1, 1).data])"""


def corners(page):
    """For the top and bottom left: whether it is red, and whether it is blue."""
    pixels = np.array(page.get_by_role("img", name=TOP, exact=True).evaluate(CORNERS))
    return [(bool(red > blue + 99), bool(blue > red + 99)) for red, _, blue, _ in pixels]


def test_a_camera_is_flipped_and_swapped_and_the_link_keeps_that(visit, page, tmp_path):
    visit(make.write_aloha(tmp_path / "task", compress=True) / "episode_2.hdf5", step=3)
    expect_frame(page, 2, 3, [TOP])
    assert corners(page) == [(True, False), (False, False)]
    button(page, f"Swap red and blue of {TOP}").click()
    eventually(page, lambda: corners(page), [(False, True), (False, False)])
    button(page, f"Flip {TOP}").click()
    eventually(page, lambda: (link_of(page).get("flip"), link_of(page).get("swap")), (TOP, TOP))
    page.get_by_role("img", name=TOP, exact=True).dblclick(force=True)
    expect(button(page, f"Shrink {TOP}")).to_be_visible()  # the switches do not cover the picture
    page.reload()
    expect_frame(page, 3, 2, [TOP])  # upside down, the two numbers change places
    page.keyboard.press("]")
    expect_frame(page, 0, 10, [TOP])
    assert corners(page) == [(False, False), (False, True)]


def test_checks_and_reviews_need_nothing_more(app, page, tmp_path):
    page.goto(f"{app}/dataset?source={make.write_d4rl(tmp_path / 'hopper.hdf5')}")
    page.get_by_role("link", name="Episode 2 The file ends before this episode does").click()
    expect(page.get_by_label("Current step")).to_have_text("7 / 7")
    page.keyboard.press("d")
    expect(button(page, "Drop")).to_have_attribute("aria-pressed", "true")
    page.go_back()
    page.get_by_role("tab", name="Export").click()
    expect(page.get_by_text("0 kept · 1 dropped · 2 with no verdict")).to_be_visible()


def test_minaris_last_observation_is_shown(visit, page, tmp_path):
    visit(make.write_minari(tmp_path / "name-v0", "arrow"), episode=1, step=6, tab="metadata")
    expect_frame(page, 1, 6, ["observation/pixels"])
    expect(page.get_by_role("row").filter(has_text="final/observation/pixels").locator("img")).to_be_visible()
