"""The Episodes tab: asking questions by typing and by clicking, moments, and a list without pages."""

import shutil
from urllib.parse import urlencode

import pyarrow as pa
import pytest
from playwright.sync_api import expect

from ..support import lerobot as make
from ..support.browser import button, eventually, expect_frame, filter_box, link_of, press, stamp_of, stored
from ..support.recordings import write_arms


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return write_arms(tmp_path_factory.mktemp("original") / "arms", 6)


@pytest.fixture
def arms(original, tmp_path):
    return shutil.copytree(original, tmp_path / "arms")


def listed(page):
    return [
        int(text) for text in page.locator(".eb-canvas :is(.eb-row > :first-child a, .eb-tile b)").all_inner_texts()
    ]


def offer(page, name):
    return (
        page.get_by_role("listbox", name="Suggestions")
        .get_by_role("option")
        .filter(has=page.get_by_text(name, exact=True))
    )


def test_a_question_is_clicked_together_or_typed_and_travels_in_the_link(app, page, arms, tmp_path):
    page.goto(f"{app}/dataset?source={arms}&tab=episodes")
    (file := tmp_path / "mine.csv").write_text(
        "Episode;loss;who\n1;0,5;<b>ann\n3;0,25;bo\n5;0,75;<b>ann\n4;0,1;<b>ann\n"
    )
    button(page, "Your columns…").click()
    page.locator("dialog input[type=file]").set_input_files(file)
    expect(page.get_by_role("columnheader", name="loss")).to_be_attached()
    press(page, "Escape")
    filter_box(page).click()
    offer(page, "who").click()
    offer(page, "who = '<b>ann'").click()
    eventually(page, lambda: listed(page), [1, 4, 5])
    filter_box(page).click()
    offer(page, "steps").click()  # No condition on it is chosen, so it goes again.
    button(page, "loss").dispatch_event("click")
    filter_box(page).blur()
    expect(filter_box(page)).to_have_value("who = '<b>ann'")
    eventually(page, lambda: listed(page), [5, 1, 4])

    press(page, "/ End")
    page.keyboard.type(" and los")
    press(page, "Tab")
    page.keyboard.type("> 0.2\n")
    eventually(page, lambda: listed(page), [5, 1])
    page.get_by_label("Colour by").select_option("loss")
    page.get_by_label("Group by").select_option("task")
    page.reload()
    expect(page.locator(".eb-group")).to_have_text([f"task{make.TASKS[1]}2"])
    wanted = {"where": "who = '<b>ann' and loss > 0.2", "sort": "loss desc", "group": "task", "colour": "loss"}
    assert wanted.items() <= link_of(page).items()
    page.get_by_role("link", name="Episode 5", exact=True).click()
    expect_frame(page, 5, 0)
    press(page, "]")
    expect_frame(page, 1, 0)


def test_a_mistake_lists_nothing_to_act_on(app, page, arms):
    page.goto(f"{app}/dataset?source={arms}&length=123-&sort=-length&view=motion")
    eventually(page, lambda: listed(page), [5, 4, 3])
    expect(filter_box(page)).to_have_value("steps >= 123")
    expect(page.get_by_role("columnheader", name="smoothness")).to_be_visible()
    filter_box(page).fill("stepz > 3")
    press(page, "Enter d")
    expect(page.get_by_role("alert").filter(has_text="The nearest is steps")).to_be_visible()
    expect(button(page, "Drop these")).to_be_disabled()
    filter_box(page).fill("TÜR")
    press(page, "Enter")
    eventually(page, lambda: listed(page), [5, 3, 1])
    button(page, "Reverse the order").evaluate("button => { button.click(); button.click(); }")
    expect(button(page, "Drop these")).to_be_enabled()
    assert stored(arms, "verdict") == {}
    page.goto(f"{app}/episode?source={arms}&episode=2&step=7&where=loss>1")
    expect_frame(page, 2, 7)
    expect(page.get_by_text("The link's filter is not applied")).to_be_visible()


def test_moments_show_their_frames_open_there_and_are_cut_in_bulk(app, page, arms):
    link = {"source": arms, "view": "gallery", "sort": "episode", "when": "step % 100 in (10, 11, 12)"}
    page.goto(f"{app}/dataset?{urlencode(link)}")
    expect(page.get_by_text("12 moments in 6 episodes")).to_be_visible()
    tile = page.get_by_role("link", name="Episode 2, steps 110–112", exact=True)
    eventually(page, lambda: stamp_of(tile.locator("img")), [2, 112])
    press(page, "ArrowRight Shift+ArrowRight")
    button(page, "Make segments…").click()
    page.keyboard.type("slip\n")
    spans = lambda: {at: [(each.first, each.last) for each in own] for at, own in stored(arms, "segments").items()}  # noqa: E731
    eventually(page, spans, {0: [(110, 112)], 1: [(10, 12)]})
    button(page, "Cut out…").click()
    button(page, "Cut them out").dblclick()
    eventually(page, lambda: stored(arms, "cuts"), dict.fromkeys(range(6), ((10, 12), (110, 112))))
    tile.click()
    expect_frame(page, 2, 110)
    assert link_of(page)["range"] == "110-112"


def test_fifty_thousand_episodes_scroll_without_pages(app, page, tmp_path):
    root, count = make.write_v3(tmp_path / "long", [5], cameras=()), 50_000
    entries = {"episode_index": range(count), "length": [5] * count, "tasks": [["Pick"]] * count}
    make.write_table(
        make.v3_listing(root), [pa.table(entries | {"data/chunk_index": [0] * count, "data/file_index": [0] * count})]
    )
    make.edit_info(root, total_episodes=count)
    page.goto(f"{app}/dataset?source={root}&tab=episodes&page=3")
    row = lambda number: page.get_by_role("link", name=f"Episode {number}", exact=True)  # noqa: E731
    expect(row(96)).to_be_in_viewport()
    expect(row(94)).not_to_be_in_viewport()
    page.locator(".eb-scroller").evaluate("list => { list.scrollTop = 30 * 40000 }")
    eventually(page, lambda: link_of(page).get("from"), "40000")
    page.reload()
    expect(row(40_000)).to_be_in_viewport()
    assert len(listed(page)) < 40
    button(page, "Select episode 40001").click()
    page.locator(".eb-scroller").evaluate("list => { list.scrollTop += 30 * 400 }")
    row(40_402).click(modifiers=["Shift"])
    expect(button(page, "Drop 402 selected")).to_be_visible()
    press(page, "Escape End")
    expect(row(49_999)).to_be_in_viewport(ratio=1)
    page.locator(".eb-scroller").evaluate("list => { list.scrollTop = 0 }")
    expect(row(0)).to_be_in_viewport()
    press(page, "d")
    expect(page.get_by_text("Nothing was changed. Choose the episode again")).to_be_visible()


def test_the_current_episode_stays_in_sight_while_judged_ones_leave_the_list(app, page, tmp_path):
    root = make.write_v3(tmp_path / "set", [5] * 90, cameras=(), per_file={"data": 90})
    page.goto(f"{app}/dataset?source={root}&review=none")
    expect(page.get_by_text("Scanned 90 of 90")).to_be_visible()
    expect(button(page, "Drop these")).to_be_enabled()
    press(page, "d k " * 20)
    expect(page.get_by_text("50 of 90 episodes")).to_be_visible()
    expect(page.locator(".eb-current").get_by_role("link", name="Episode 40")).to_be_in_viewport()
    assert stored(root, "verdict") == {at: "keep" if at % 2 else "drop" for at in range(40)}


def test_the_plot_of_an_earlier_link_leads_to_episodes(app, page, arms):
    page.goto(f"{app}/dataset?source={arms}&tab=insights&x=length&y=episode")
    expect(page.get_by_label("Horizontal axis")).to_have_value("steps")
    points = page.get_by_role("region", name="Scatter plot").locator(".point")
    expect(points).to_have_count(6)
    filter_box(page).fill("steps > 122")
    press(page, "Enter")
    expect(points).to_have_count(3)
    points.nth(1).click(force=True)
    expect_frame(page, 4, 0)
