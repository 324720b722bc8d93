"""Seeing and correcting what the numbers mean."""

import json
from urllib.parse import urlencode

from playwright.sync_api import expect

from ..support.browser import button, episode_url, eventually, link_of, slider, stored
from ..support.changes import AS_CHANGES, write_changes
from ..support.recordings import teleoperated, write_teleoperated
from ..support.web import Server
from .test_space import expect_position

CHANGE = "Change meanings, roles, rate or episodes…"


def write_arms(tmp_path):
    return write_teleoperated(tmp_path / "arms", [teleoperated(seed, steps=90) for seed in range(6)])


def meanings(page):
    return page.get_by_role("region", name="What the numbers mean")


def linked_layout(page):
    return json.loads(link_of(page).get("layout", "{}"))


def test_a_correction_on_the_dataset_page_reaches_the_player_and_keeps_the_reviews(app, page, visit, tmp_path):
    root = write_arms(tmp_path)
    visit(root, episode=1)
    button(page, "Drop").click()
    eventually(page, lambda: stored(root, "verdict"), {1: "drop"})
    page.goto(f"{app}/dataset?source={root}")
    button(page, "See what the numbers mean").click()
    expect(meanings(page)).to_contain_text("from 6 episodes")
    button(page, CHANGE).click()
    page.get_by_label("Meaning of action: pan – roll").select_option("velocity")
    page.get_by_label("Meaning of observation.state: pan – roll").select_option("position")
    page.get_by_role("row").filter(has=page.get_by_label("Meaning of action: pan – roll")).get_by_role("button").click()
    page.get_by_label("Meaning of action: roll").select_option("")
    expect(page.get_by_label("Meaning of action: pan – roll")).to_have_value("mixed")
    button(page, "Apply").dblclick()
    expect(meanings(page).get_by_role("row").filter(has_text="pan – flex")).to_contain_text("velocityset by the user")
    given = {"action[0:4]": "velocity", "observation.state[0:5]": "position"}
    assert linked_layout(page) == {"meanings": given}

    page.goto(episode_url(app, root, episode=1, layout=link_of(page)["layout"], plots="split"))
    expect(button(page, "Drop")).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_label("pan velocity · action")).to_have_count(1)
    page.get_by_role("tab", name="Schema").click()
    button(page, CHANGE).click()
    page.get_by_label("Steps a second").last.fill("25")
    button(page, "Apply").click()
    eventually(page, lambda: linked_layout(page), {"fps": 25, "meanings": given})
    assert stored(root, "verdict") == {1: "drop"}


def test_a_player_says_that_one_episode_is_little_and_follows_the_scan(app, page, visit, tmp_path):
    write_arms(tmp_path)
    with Server(tmp_path) as web:
        visit(f"{web.url}/arms", episode=2, step=7, tab="schema")
        expect(meanings(page)).to_contain_text("one episode only")
        other = page.context.new_page()
        other.goto(f"{app}/dataset?source={web.url}/arms")
        expect(other.get_by_text("Scanned 6 of 6")).to_be_visible()
        page.bring_to_front()
        expect(meanings(page)).to_contain_text("from 6 episodes", timeout=60_000)
        expect(slider(page)).to_have_value("7")


def test_an_insight_that_abstains_leads_to_the_meaning_that_it_lacks(app, page, tmp_path):
    layout = json.dumps({"meanings": {"action[gripper]": "unknown", "observation.state[gripper]": "unknown"}})
    page.goto(f"{app}/dataset?{urlencode({'source': write_arms(tmp_path), 'layout': layout, 'tab': 'insights'})}")
    page.get_by_role("paragraph").filter(has_text="Grasps").get_by_role(
        "button", name="See what the numbers mean"
    ).click()
    expect(meanings(page).get_by_role("row").filter(has_text="gripper").first).to_contain_text("unknown")
    button(page, CHANGE).dblclick()
    button(page, "Back to what was inferred").click()
    expect(meanings(page)).to_contain_text("gripper, closed low")


def test_changes_per_step_are_drawn_as_their_sum(page, visit, tmp_path):
    paths = write_changes(tmp_path / "hand")
    layout = json.dumps({"meanings": AS_CHANGES})
    visit(tmp_path / "hand", episode=3, step=40, space=1, path="observation.state", layout=layout)
    expect_position(page, paths[3][40])
    expect(page.get_by_text("Summed from changes per step")).to_be_visible()
