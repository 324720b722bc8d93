"""The Dataset page, and reviewing from it."""

import json
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from ..support import lerobot as make
from ..support.browser import button, eventually, expect_frame, filter_box, link_of, press
from ..support.recordings import write_arms
from .test_episodes import listed


def spoil(episode, state):
    state[50, 1] = np.nan if episode == 1 else state[50, 1]
    state[70:, 0] -= 2 * np.pi * (episode == 3)


@pytest.fixture(scope="module")
def spoilt(tmp_path_factory):
    return write_arms(tmp_path_factory.mktemp("spoilt") / "arms", 5, spoil=spoil)


@pytest.fixture
def arms(spoilt, tmp_path):
    return shutil.copytree(spoilt, tmp_path / "arms")


def tab(page, name):
    return page.get_by_role("tab", name=name)


def test_from_a_finding_to_its_frame_to_an_export_without_it(visit, page, arms):
    visit(arms)
    button(page, "1 broken episode").click()
    expect(page.get_by_text("Scanned 5 of 5 episodes")).to_be_visible()
    eventually(page, lambda: listed(page), [1])
    button(page, "Clear the filter").click()
    expect(page.locator('[data-testid="stSidebar"] a[href*="finding="]')).to_have_count(0)  # the page has run again
    tab(page, "Overview").click()
    page.get_by_role("link", name="Episode 3 observation.state[shoulder] goes from").click()
    expect_frame(page, 3, 70)
    expect(page.get_by_role("button", name="Step 70: Angle wraps around")).to_be_visible()
    page.keyboard.press("d")
    expect(button(page, "Drop")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("n")
    page.keyboard.type("=encoder kaputt [d]")
    page.keyboard.press("Enter")
    expect(page.get_by_role("list", name="Notes")).to_contain_text("step 70=encoder kaputt [d]")

    page.go_back()
    button(page, "Export 4 episodes").click()
    for fold in "Train without an export", "Save, import or sign the reviews":
        page.get_by_text(fold).click()
    expect(page.get_by_text("episodes=[0,1,2,4]")).to_be_visible()
    with page.expect_download() as download:
        button(page, "Save as JSON").click()
    exported = json.loads(Path(download.value.path()).read_text())
    assert (exported["keep"], exported["drop"]) == ([0, 1, 2, 4], [3])
    assert [(review["note"], review["step"]) for review in exported["reviews"]] == [("=encoder kaputt [d]", 70)]

    for _ in range(2):
        button(page, "Undo").last.click()
    expect(page.get_by_text("No episode has a verdict yet.")).to_be_visible()
    page.get_by_label("File of reviews").set_input_files(download.value.path())
    expect(page.get_by_role("dialog")).to_contain_text("Drops 1 episode.Adds 1 note.")
    button(page, "Import").click()
    expect(page.get_by_text("0 kept · 1 dropped · 4 with no verdict")).to_be_visible()


def test_the_problems_are_listed_in_a_link_and_next_follows_it(app, page, arms):
    page.goto(f"{app}/dataset?source={arms}")
    expect(page.get_by_text("Of 5 episodes, 1 is broken and 1 is doubtful")).to_be_visible()
    button(page, "See what needs a look").dblclick()
    eventually(page, lambda: listed(page)[:2], [1, 3])
    filter_box(page).fill("severity in ('error', 'warning')")
    press(page, "Enter")
    eventually(page, lambda: listed(page), [1, 3])
    button(page, "Table").click()
    button(page, "episode").click()
    eventually(page, lambda: listed(page), [3, 1])
    assert link_of(page)["sort"] == "episode desc"
    page.reload()
    page.get_by_role("link", name="Episode 3").click()
    expect_frame(page, 3, 70)
    expect(button(page, "Clear the filter")).to_have_text("1 of 2 matching")
    page.keyboard.press("k")
    page.keyboard.press("]")
    expect_frame(page, 1, 0)
    expect(button(page, "Next episode")).to_be_disabled()
    expect(button(page, "Keep")).to_have_attribute("aria-pressed", "false")
    page.get_by_role("link", name="Dataset").click()
    expect(page.get_by_role("row").filter(has_text="Kept")).to_contain_text("Angle wraps")

    button(page, "Drop these").click()
    expect(page.get_by_role("row").filter(has_text="Dropped")).to_have_count(2)
    button(page, "Undo").click()
    expect(page.get_by_role("row").filter(has_text="Kept")).to_have_count(1)
    page.go_back()
    button(page, "Clear the filter").click()
    expect(button(page, "Next episode")).to_be_enabled()
    page.keyboard.press("]")
    expect_frame(page, 2, 0)


def test_an_episode_that_has_a_finding_and_failed_is_not_taken_for_two(app, page, arms):
    page.goto(f"{app}/dataset?source={arms}&tab=episodes&sort=episode&where=episode in (2, 3)")
    eventually(page, lambda: listed(page), [2, 3])
    button(page, "More").click()
    button(page, "Mark as failure").click()
    tab(page, "Overview").click()
    expect(page.get_by_text("1 is broken and 1 is doubtful, and 1 of these and 1 other failed")).to_be_visible()
    tab(page, "Episodes").click()
    button(page, "Drop these").click()
    tab(page, "Overview").click()
    expect(page.get_by_text("Of 5 episodes, 1 is broken.")).to_be_visible()


def test_chart_points_open_their_episode(app, page, spoilt):
    held, is_held = [], True
    page.route("**/first-frames?*", lambda route: held.append(route) if is_held else route.continue_())
    page.goto(f"{app}/dataset?source={spoilt}")
    expect(page.get_by_text("Scanned 5 of 5 episodes")).to_be_visible()
    point = page.get_by_role("figure", name="Length").locator(".point").nth(4)
    expect(point).to_be_visible()
    eventually(page, lambda: bool(held), True)
    before = point.bounding_box()["y"]

    # The overlay above the charts holds its place from the start, so its picture hardly moves them.
    is_held = False
    for route in held:
        route.continue_()
    overlay = page.get_by_role("figure", name="Where objects start")
    expect(overlay).to_contain_text("in 5 episodes")
    expect(overlay.get_by_role("progressbar")).to_be_hidden()
    overlay.get_by_role("img").evaluate("image => image.decode()")
    assert point.bounding_box()["y"] == pytest.approx(before, abs=50)
    point.click(force=True, delay=100)  # Plotly lays a pane over its points.
    expect_frame(page, 4, 0)


def test_new_episodes_appear_and_a_datasets_words_stay_text(app, page, tmp_path):
    markup = "<b>x</b><a href='http://robots.test'>%{y}</a>"
    root = write_arms(tmp_path / "live", 3, ())
    page.goto(f"{app}/dataset?source={root}")
    expect(page.get_by_text("Scanned 3 of 3 episodes")).to_be_visible()
    later = write_arms(tmp_path / "later", 4, ())
    make.edit_feature(later, "action", names=["<i>a</i>", "b", "c"])
    make.write_lines(later / "meta/tasks.jsonl", [{"task_index": n, "task": markup} for n in (0, 1)])
    shutil.copytree(later, root, dirs_exist_ok=True)
    expect(page.get_by_text("Scanned 4 of 4 episodes")).to_be_visible()
    tab(page, "Statistics").click()
    expect(page.get_by_role("rowheader", name="<i>a</i>")).to_be_visible()
    tab(page, "Episodes").click()
    expect(page.get_by_role("cell", name=markup)).to_have_count(4)


def test_it_opens_with_a_verdict_folds_findings_and_shows_no_folder(app, page, tmp_path):
    root = write_arms(tmp_path / "private" / "arms", 9)
    for episode in 2, 4, 6:
        next(root.glob(f"videos/**/{make.FRONT}/episode_{episode:06d}.mp4")).unlink()
    page.goto(f"{app}/dataset?source={root}")
    expect(page.get_by_text("Of 9 episodes, 3 are broken.")).to_be_visible()
    expect(page.locator(".eb-pictured [data-state=shown]")).to_have_count(8)
    expect(page.locator(".eb-likewise a")).to_have_text(["4", "6"])
    tab(page, "Episodes").click()
    button(page, "Table").click()
    for name, last in ("Episodes", "Unreadable file"), ("Export", "LeRobotDataset("), ("Statistics", "location"):
        tab(page, name).click()
        expect(page.get_by_role("tabpanel", name=name)).to_contain_text(last)
    titles = page.locator(".eb-dataset [title]").evaluate_all("all => all.map(each => each.title)")
    assert "private" not in page.locator(".eb-dataset").text_content() + "".join(titles)


def test_a_lone_episode_is_not_charted_and_what_was_not_checked_is_folded(app, page, tmp_path):
    page.goto(f"{app}/dataset?source={write_arms(tmp_path / 'one', 1)}")
    expect(page.get_by_text("Scanned 1 of 1 episode")).to_be_visible()
    expect(page.get_by_text("Checks passed")).to_be_visible()
    expect(page.get_by_role("figure")).to_have_count(0)
    lacking = page.get_by_role("listitem").filter(has_text="Unusually long")
    expect(lacking).to_have_count(0)
    page.get_by_text("Not checked").click()
    expect(lacking).to_contain_text("needs")


def test_old_links_lead_to_their_sections_and_only_what_is_shown_is_fetched(app, page, spoilt):
    routes = set()
    page.on("request", lambda request: routes.add(urlsplit(request.url).path.rpartition("/")[2]))
    page.goto(f"{app}/dataset?source={spoilt}")
    expect(page.get_by_role("figure", name="Length").locator(".point").first).to_be_visible()
    expect(page.get_by_role("tab")).to_have_text(["Overview", "Episodes", "Statistics", "Export", "Evaluate"])
    tab(page, "Statistics").click()
    expect(page.get_by_text("No path in space was found.")).to_be_visible()
    expect(button(page, "Paths")).to_have_count(0)
    assert not routes & {"insights", "trajectories", "keep-list", "export"}
    for value, name, text in (
        ("insights", "Statistics", "Lag from action to state"),
        ("about", "Statistics", "What the numbers mean"),
        ("reviews", "Export", "Save as JSON"),
    ):
        page.goto(f"{app}/dataset?source={spoilt}&tab={value}")
        expect(tab(page, name)).to_have_attribute("aria-selected", "true")
        expect(page.get_by_text(text).first).to_be_in_viewport()


def test_the_open_page_browses_folders(app, page, tmp_path):
    write_arms(tmp_path / "first", 2)
    write_arms(tmp_path / "more *bold*" / "second", 3)
    page.goto(f"{app}/episode?source={tmp_path / 'first'}")
    expect_frame(page, 0, 0)
    page.get_by_role("link", name="Open").click()
    page.get_by_text("Browse folders").click()
    page.get_by_role("button", name="more *bold*").click()
    page.get_by_role("button", name="second").click()
    expect(page.get_by_role("heading", name="Episode 0 of 3")).to_be_visible()
