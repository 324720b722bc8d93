"""Judging in the gallery, and changing many reviews at once."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from ..support import lerobot as make
from ..support.browser import button, eventually, expect_frame, filter_box, link_of, press, stamp_of, stored
from ..support.editing import Take, write_takes
from ..support.recordings import write_arms


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return write_arms(tmp_path_factory.mktemp("original") / "arms", 6)


@pytest.fixture
def arms(app, page, original, tmp_path):
    root = shutil.copytree(original, tmp_path / "arms")
    page.goto(f"{app}/dataset?source={root}&view=gallery&sort=episode")
    expect(page.get_by_role("option").and_(page.locator(".eb-tile"))).to_have_count(6)
    return root


def tile(page, episode):
    return page.get_by_role("link", name=f"Episode {episode}", exact=True)


def expect_tile(page, episode, step):
    eventually(page, lambda: stamp_of(tile(page, episode).locator("img")), [episode, step])
    expect(tile(page, episode)).to_contain_text(f"step {step}")


def test_the_slider_moves_every_tile_and_the_pointer_one(page, arms):
    expect_tile(page, 2, 121)
    page.get_by_label("Position in the episodes").fill("50")
    for episode, step in (1, 60), (3, 61), (5, 62):
        expect_tile(page, episode, step)
    tile(page, 3).hover(position={"x": 1, "y": 60})
    expect_tile(page, 3, 0)
    expect_tile(page, 1, 60)
    page.get_by_label("Camera").select_option(make.WRIST)
    button(page, "Large").click()
    page.reload()
    expect_tile(page, 1, 60)
    assert [link_of(page)[name] for name in ("at", "camera", "size")] == ["50", make.WRIST, "large"]
    tile(page, 2).click()
    expect_frame(page, 2, 0)


def test_tiles_are_judged_by_key_and_by_selection(page, arms):
    press(page, "d k Shift+ArrowRight Shift+ArrowRight d u End k")
    eventually(page, lambda: stored(arms, "verdict"), {0: "drop", 1: "keep", 5: "keep"})
    tile(page, 1).hover()
    button(page, "Select episode 1").click()
    tile(page, 3).click(modifiers=["Shift"])
    button(page, "Drop 3 selected").dblclick()
    expect(page.get_by_text("Dropped 3 episodes.")).to_be_visible()
    button(page, "Undo").click()
    eventually(page, lambda: stored(arms, "verdict"), {0: "drop", 1: "keep", 5: "keep"})


def test_a_selection_made_right_after_filtering_stays(page, arms):
    # A moment after a filter changes, the page reads its own link again. That is held back until a tile is selected.
    page.add_init_script("""addEventListener("popstate", (event) => {
      if (window.isHeld || !location.search.includes("where=")) return;
      window.isHeld = true;
      event.stopImmediatePropagation();
    }, { capture: true })""")
    page.reload()
    expect(page.locator(".eb-tile")).to_have_count(6)
    filter_box(page).fill("Tür")
    press(page, "Enter")
    expect(page.get_by_text("3 of 6 episodes")).to_be_visible()
    page.wait_for_function("window.isHeld")
    tile(page, 3).hover()
    button(page, "Select episode 3").click()
    page.evaluate("dispatchEvent(new PopStateEvent('popstate'))")
    page.get_by_role("button", name=re.compile("^Drop (these|1 selected)$")).click()
    eventually(page, lambda: bool(stored(arms, "verdict")), True)
    assert stored(arms, "verdict") == {3: "drop"}


def test_a_hundred_last_frames_fit_one_screen(app, page, tmp_path):
    root = write_takes(tmp_path / "set", [Take(episode, episode, 6) for episode in range(100)], 28)
    page.goto(f"{app}/dataset?source={root}&view=gallery&sort=episode")
    expect(page.locator(".eb-tile [data-state=shown]")).to_have_count(100)
    expect(tile(page, 99)).to_be_in_viewport(ratio=1)


def test_a_bulk_trim_is_shown_first_and_tasks_are_set_for_a_filter(page, arms):
    filter_box(page).fill("Tür")
    press(page, "Enter")
    expect(page.get_by_text("3 of 6 episodes")).to_be_visible()
    button(page, "Trim…").click()
    page.get_by_label("Leave out the first").fill("4")
    page.get_by_label("Unit of the last").select_option("seconds")
    page.get_by_label("Leave out the last").fill("0,5")
    expect(page.get_by_text("This removes 42 steps from 3 episodes.")).to_be_visible()
    expect(page.get_by_text("Removes 0–3 and 111–120, keeps 4–110")).to_be_visible()
    eventually(page, lambda: stamp_of(page.locator(".eb-cut img").nth(1)), [1, 110])
    assert stored(arms, "trim") == {}
    button(page, "Trim").click()
    choose(page, "Set task…")
    page.get_by_label("Task", exact=True).fill("Shut it")
    press(page, "Enter")
    expected = {at: ((4, 109 + at), "Shut it") for at in (1, 3, 5)}
    eventually(page, lambda: stored(arms, "trim", "task"), expected)
    page.get_by_role("tab", name="Export").click()
    expect(page.get_by_role("row", name="After review").get_by_role("cell")).to_have_text(["6", "693", "0.6"])
    page.goto(f"{page.url}&only=kept")
    expect(page.get_by_role("row", name="After review").get_by_role("cell")).to_have_text(["0", "0", "0.0"])


def test_an_uncertain_drop_is_announced_and_settled(app, page, tmp_path):
    root = write_takes(tmp_path / "set", [Take(None), Take(1), Take(None), Take(None)])
    page.goto(f"{app}/episode?source={root}&episode=2")
    button(page, "Drop").click()
    eventually(page, lambda: stored(root, "verdict"), {2: "drop"})
    page.goto("about:blank")
    write_takes(root, [Take(1), Take(None), Take(None)])
    page.goto(f"{app}/dataset?source={root}")
    expect(page.get_by_text("The keep list may hold 1 episode that you dropped")).to_be_visible()
    button(page, "Go to Export").click()
    button(page, "It is episode 1").click()
    page.get_by_text("Train without an export").click()
    expect(page.get_by_text("episodes=[0,2]")).to_be_visible()


def choose(page, name):
    if name.startswith(("Clear", "Set")):
        button(page, "More").click()
    button(page, name).click()


@pytest.mark.parametrize(("first", "second"), [("Drop 2 selected", "Drop these"), ("Clear verdicts", "Clear verdicts")])
def test_a_second_click_asks_before_it_reaches_every_listed_episode(page, arms, first, second):
    press(page, "k Shift+ArrowRight")
    choose(page, first)
    expect(button(page, "Drop these")).to_be_enabled()
    dropped = {1: "drop", 2: "drop"} if first.startswith("Drop") else {}
    eventually(page, lambda: stored(arms, "verdict"), {0: "keep"} | dropped)
    for _ in range(2):
        choose(page, second)
        expect(page.get_by_role("dialog", name="Change all listed episodes?")).to_be_visible()
        page.keyboard.press("Enter")  # on Cancel
        expect(page.get_by_role("dialog")).to_have_count(0)
    assert stored(arms, "verdict") == {0: "keep"} | dropped
    button(page, "Drop these").click()
    button(page, "Yes, drop 6 episodes").click()
    eventually(page, lambda: stored(arms, "verdict"), dict.fromkeys(range(6), "drop"))
