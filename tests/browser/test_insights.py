"""From a finding's evidence to its remedy, and from an insight to its episode."""

import shutil

import pytest
from playwright.sync_api import expect

from ..server.routes.test_findings import write_flawed
from ..support.browser import button, eventually, expect_frame, filter_box, link_of, press, stamp_of, stored
from ..support.lerobot import FRONT
from .test_episodes import listed


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return write_flawed(tmp_path_factory.mktemp("flawed") / "flawed", [FRONT])


@pytest.fixture
def flawed(original, tmp_path):
    return shutil.copytree(original, tmp_path / "flawed")


def test_evidence_leads_to_the_next_finding_and_to_one_remedy_for_all(app, page, flawed):
    page.goto(f"{app}/dataset?source={flawed}")
    expect(page.get_by_text("Of 8 episodes, 5 are doubtful")).to_be_visible()
    page.locator(".eb-finding-row", has_text="leaps from").get_by_role("button", name="Evidence").click()
    expect(page.get_by_role("img", name="Plot of episode 1")).to_be_visible()
    press(page, "ArrowRight ArrowRight ArrowLeft ArrowRight")
    eventually(page, lambda: stamp_of(page.get_by_role("img", name="Episode 3, step 1")), [3, 1])
    button(page.get_by_role("dialog"), "Trim the start of 2 episodes for “Stale first step”…").dblclick()
    button(page, "Trim 2 episodes").dblclick()
    eventually(page, lambda: stored(flawed, "trim"), {1: (1, 159), 3: (1, 144)})
    press(page, "Escape")
    expect(page.get_by_text("Of 8 episodes, 3 are doubtful")).to_be_visible()
    button(page, "Undo").click()
    eventually(page, lambda: stored(flawed, "trim"), {})


def test_a_point_opens_its_episode_whose_suggestions_are_accepted(app, page, flawed):
    page.goto(f"{app}/dataset?source={flawed}&tab=insights&y=idle_head")
    expect(page.get_by_text("Scanned 8 of 8 episodes")).to_be_visible()
    points = page.get_by_label("Scatter plot").locator(".point")
    expect(points).to_have_count(8)
    highest = min((point.bounding_box() for point in points.all()), key=lambda box: box["y"])
    place = highest["x"] + highest["width"] / 2, highest["y"] + highest["height"] / 2
    page.mouse.move(*place, steps=3)
    expect(page.locator(".hovertext")).to_contain_text("Episode 1")
    page.mouse.click(*place)
    expect_frame(page, 1, 0, [FRONT])
    button(page, "Suggested: hold, steps 80–119").click()
    press(page, "Enter")
    expect(button(page, "Idle, steps 0–40: trim")).to_be_visible()
    press(page, "a a")
    expect(page.locator(".eb-idle")).to_have_count(0)
    eventually(page, lambda: stored(flawed, "trim"), {1: (37, 159)})
    assert [(each.first, each.last, each.label) for each in stored(flawed, "segments")[1]] == [(80, 119, "hold")]


def test_episodes_are_filtered_by_motion_and_idle_ends_lead_to_the_suggestions(app, page, flawed):
    page.goto(f"{app}/dataset?source={flawed}&tab=insights")
    button(page, "Idle head").click()
    eventually(page, lambda: link_of(page).get("sort"), "idle_head desc")
    filter_box(page).fill("idle_head >= 10")
    press(page, "Enter")
    eventually(page, lambda: listed(page), [1, 3])
    button(page, "Suggest reviews").click()
    expect(page.get_by_role("region", name="Trim idle starts").get_by_role("listitem")).to_have_count(2)
