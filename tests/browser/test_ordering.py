"""The gallery's order, its reasons, and More like this."""

import shutil

import pytest
from playwright.sync_api import expect

from ..support import lerobot as make
from ..support import tabletop
from ..support.browser import button, eventually, expect_frame, link_of, press, stamp_of, stored
from ..support.overview import spoil
from ..support.recordings import write_arms


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Episode 3 has an error at step 50, and episode 5 a warning at step 70."""
    return write_arms(tmp_path_factory.mktemp("original") / "arms", 6, spoil=spoil)


@pytest.fixture
def arms(original, tmp_path):
    return shutil.copytree(original, tmp_path / "arms")


def open_gallery(app, page, root):
    page.goto(f"{app}/dataset?source={root}")
    expect(page.get_by_text("Scanned 6 of 6")).to_be_visible()
    page.get_by_role("tab", name="Episodes").click()
    expect(page.locator(".eb-tile [data-state=shown]")).to_have_count(6)


def tile(page, episode):
    return page.locator(f'.eb-tile[data-id="{episode}"]')


def places(page):
    """Returns each tile's episode and its rectangle, in the list's order."""
    return page.locator(".eb-tile").evaluate_all(
        "tiles => tiles.map((tile) => [+tile.dataset.id, tile.getBoundingClientRect().toJSON()])"
    )


def order(page):
    return [episode for episode, _ in places(page)]


def test_the_page_is_not_run_again_after_back(app, page, arms):
    """A second Back may come before that run, which then led from the gallery to the first episode."""
    open_gallery(app, page, arms)
    tile(page, 5).click()
    expect_frame(page, 5, 70)
    runs = page.evaluate(
        """async () => {
          const runs = [];
          addEventListener("popstate", (event) => runs.push(event.isTrusted ? "Back" : "the player"));
          dispatchEvent(new CustomEvent("episode-browser:open", { detail: 1 }));
          history.back();
          await new Promise((resolve) => setTimeout(resolve, 1000));
          return runs;
        }"""
    )
    assert runs[runs.index("Back") :] == ["Back"]
    expect_frame(page, 5, 70)


def test_tiles_move_only_when_asked_and_the_player_walks_them(app, page, arms):
    page.set_viewport_size({"width": 800, "height": 900})
    open_gallery(app, page, arms)
    before = places(page)
    *first, last = order(page)
    assert first[:2] == [3, 5]
    press(page, "End Space")
    button(page, "More").click()
    button(page, "Mark as failure").click()
    expect(button(page, "Show the new order")).to_be_visible()
    assert places(page) == before
    button(page, "Scan frames").click()
    expect(page.get_by_text("with their frames")).to_be_visible()
    assert places(page) == before
    assert "ranking" not in link_of(page)

    tile(page, 5).click()
    expect_frame(page, 5, 70)
    expect(page.locator(".eb-side a").last).to_have_attribute("data-id", str(last))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(page, "Copy link").click()
    expect(button(page, "Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert ("sort=needs_look" in copied, "ranking=" in copied) == (True, False)
    press(page, "]")
    expect_frame(page, first[2], 0)
    page.go_back()
    page.go_back()
    eventually(page, lambda: places(page), before)
    button(page, "Show the new order").click()
    eventually(page, lambda: order(page).index(last) < 3, expected=True)
    expect(tile(page, last)).to_contain_text("Failed")
    button(page, "Table").click()
    expect(page.locator(".eb-row > :first-child a")).to_have_text(list("012345"))


def test_a_box_is_drawn_only_on_its_frame_and_the_dialog_judges_only_its_episode(app, page, arms):
    def with_box(route):
        listing = route.fetch().json()
        place = {"camera": make.WRIST, "box": [0.5, 0.25, 1, 0.75], "usual": [1, 44]}
        listing["rows"][0]["reasons"][0] |= place
        route.fulfill(json=listing)

    page.route("**/episodes?*", with_box)
    open_gallery(app, page, arms)
    picture, box = tile(page, 3).locator("img"), tile(page, 3).locator(".eb-box rect").last
    assert stamp_of(picture) == [3, 50]
    frame, drawn = picture.bounding_box(), box.bounding_box()
    assert drawn["x"] == pytest.approx(frame["x"] + frame["width"] / 2, abs=5)
    tile(page, 3).hover(position={"x": 1, "y": 60})
    eventually(page, lambda: stamp_of(picture), [3, 0])
    expect(box).to_have_count(0)
    page.get_by_label("Position in the episodes").click(position={"x": 2, "y": 5})
    expect(page.get_by_label("Show why")).not_to_be_checked()
    expect(box).to_have_count(0)
    page.get_by_label("Show why").check()
    expect(box).to_be_visible()

    press(page, "End Space Home w")
    frames = page.get_by_role("dialog", name="Why it needs a look").locator("[data-state=shown] img")
    eventually(page, lambda: [stamp_of(each) for each in frames.all()], [[3, 50], [1, 44]])
    press(page, "d")
    eventually(page, lambda: stored(arms, "verdict"), {3: "drop"})
    press(page, "Enter")
    expect_frame(page, 5, 70)
    page.unroute_all(behavior="ignoreErrors")


def test_matches_are_changed_in_bulk_as_they_are_listed(app, page, arms):
    open_gallery(app, page, arms)
    tile(page, 1).hover()
    button(page, "More like episode 1").click()
    expect(page.get_by_role("link", name="Like episode 1")).to_be_visible()
    expect(tile(page, 1)).to_have_count(0)
    matches = order(page)
    button(page, f"Drop all {len(matches)}").click()
    expect(page.get_by_role("dialog")).to_contain_text("not the example itself")
    page.get_by_role("button", name="Yes, drop").click()
    eventually(page, lambda: stored(arms, "verdict"), dict.fromkeys(matches, "drop"))
    button(page, "Leave the matches").click()
    eventually(page, lambda: order(page)[:2], [3, 5])

    page.goto(f"{app}/dataset?source={arms}&like=1:30-59&by=motion")
    rows = page.locator(".eb-canvas > .eb-row")
    expect(rows.first).to_be_visible()
    listed = sorted(
        (int(row.locator("a").first.inner_text()), *map(int, row.get_by_role("cell").nth(1).inner_text().split("–")))
        for row in rows.all()
    )
    button(page, "Make segments…").click()
    page.keyboard.type("reach\n")
    made = lambda: sorted((at, each.first, each.last) for at, own in stored(arms, "segments").items() for each in own)  # noqa: E731
    eventually(page, made, listed)


def test_one_heading_says_how_the_table_is_sorted(app, page, arms):
    page.goto(f"{app}/dataset?source={arms}&tab=episodes&view=table&sort=needs_look+desc")
    expect(page.get_by_role("columnheader", name="why look")).to_be_visible()
    expect(page.locator("[role=columnheader][aria-sort=descending]")).to_have_text(["needs_look"])


def test_the_list_beside_the_player_shows_the_scene_and_not_the_wrist(app, page, tmp_path):
    page.goto(f"{app}/dataset?source={tabletop.write_tabletop(tmp_path / 'table')}")
    expect(page.get_by_text("1 episode stands out")).to_be_visible()
    with page.expect_request(lambda request: "/thumbnails/" in request.url and "height=90" in request.url) as asked:
        page.get_by_role("link", name="Episode", exact=True).click()
    assert f"camera={tabletop.FRONT}" in asked.value.url
