import re

import pytest
from playwright.sync_api import expect

from ..support.browser import button, eventually, link_of, press, slider
from ..support.lerobot import FRONT
from ..support.tabletop import BLOCK, HAND, HEIGHT, INTRUDED, INTRUSION, WIDTH, block_of, write_tabletop


@pytest.fixture(scope="module")
def tabletop(tmp_path_factory):
    return write_tabletop(tmp_path_factory.mktemp("looking") / "table")


def test_a_reason_leads_to_its_moment_and_on_to_more_like_it(page, visit, tabletop):
    visit(tabletop, episode=INTRUDED)
    page.locator(".eb-reasons").get_by_role("button", name="Something unusual in view").click()
    camera = page.locator(".eb-camera", has=page.get_by_role("img", name=FRONT, exact=True))
    box = camera.locator(".eb-box rect").first
    left, top, width, height = (float(box.get_attribute(name)) for name in ("x", "y", "width", "height"))
    assert (left + width / 2 < HAND[2] * WIDTH, top + height / 2 < HAND[3] * HEIGHT) == (True, True)
    step = int(slider(page).input_value())
    assert step in INTRUSION
    expect(page.locator(".eb-box")).to_have_count(1)
    button(camera, f"Flip {FRONT}").click()
    eventually(page, lambda: round(float(box.get_attribute("y"))), round(HEIGHT - top - height))
    button(camera, "Beside a usual episode").click()
    expect(page.get_by_role("dialog").locator(".eb-still[data-state=shown]")).to_have_count(2)
    press(page, "Escape i ArrowRight")
    expect(page.locator(".eb-box")).to_have_count(0)
    press(page, "o m m")
    eventually(page, lambda: link_of(page).get("like"), f"{INTRUDED}:{step}-{step + 1}")
    expect(page.locator(".eb-tile").first).to_be_visible()
    page.go_back()  # The second M has not waited for the player's return.
    button(page, "More like this").click()
    button(page, "Episodes like this one").click()
    eventually(page, lambda: link_of(page).get("like"), str(INTRUDED))


def test_the_overview_shows_the_change_of_scene_and_where_objects_start(app, page, tabletop):
    page.goto(f"{app}/dataset?source={tabletop}")
    page.get_by_role("button", name=re.compile(r"Evidence of .*scene.* in episode 12", re.IGNORECASE)).click()
    expect(page.get_by_role("dialog").get_by_role("heading", level=3)).to_contain_text(
        ["BeforeEpisode 11", "AfterEpisode 12"]
    )
    button(page, "See the episodes by scene").click()
    eventually(page, lambda: link_of(page).get("group"), "scene")
    page.get_by_role("tab", name="Overview").click()
    overlay = page.get_by_role("figure", name="Where objects start")
    overlay.get_by_role("combobox", name="Scene").select_option("2")
    expect(overlay).to_contain_text("in 10 episodes")
    picture, (left, top) = overlay.get_by_role("img"), block_of(18)
    expect(picture).to_be_visible()
    scale = picture.bounding_box()["width"] / WIDTH
    picture.click(position={"x": 3, "y": 3})  # Nothing starts there.
    picture.click(position={"x": scale * (left + BLOCK / 2), "y": scale * (top + BLOCK / 2)})
    eventually(page, lambda: link_of(page).get("episode"), "18")
