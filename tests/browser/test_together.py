"""Changes that are made from a page which no longer shows the dataset, or the reviews, as they are."""

import pytest
from playwright.sync_api import expect

from ..support.browser import button, episode_url, eventually, press, stored
from ..support.editing import Take, write_takes
from ..support.recordings import write_arms

TAKES = [Take(number, number) for number in range(6)]


def open_list(app, page, root, view="gallery"):
    write_takes(root, TAKES[:5], 30)
    with page.expect_response(
        lambda answer: "/episodes?" in answer.url and len(answer.json()["shown"]["distinct"]) == 5
    ):
        page.goto(f"{app}/dataset?source={root}&view={view}&sort=episode")
    expect(page.get_by_text("Scanned 5 of 5 episodes")).to_be_visible()
    return root


def tick(page, episode):
    page.locator(f'.eb-tile[data-id="{episode}"]').hover()
    button(page, f"Select episode {episode}").click()


def replace_takes(page, root, numbers):
    """The page hears nothing of it until `let_hear`."""
    page.route("**/progress", lambda route: route.abort())
    write_takes(root, [TAKES[number] for number in numbers], 30)


def let_hear(page):
    page.unroute("**/progress")


@pytest.mark.parametrize("has_heard", [False, True], ids=["before the page has heard", "afterwards"])
def test_d_drops_the_ticked_recording_after_the_episodes_have_moved(app, page, tmp_path, has_heard):
    root = open_list(app, page, tmp_path / "set")
    tick(page, 3)
    replace_takes(page, root, [0, 2, 3, 4, 5])
    if has_heard:
        let_hear(page)
        expect(page.locator('.eb-tile.eb-current[aria-selected="true"]')).to_have_attribute("data-id", "2")
    press(page, "d")
    eventually(page, lambda: stored(root, "verdict"), {2: "drop"})


def test_d_drops_nothing_once_the_ticked_recording_has_been_deleted(app, page, tmp_path):
    root = open_list(app, page, tmp_path / "set")
    tick(page, 1)
    replace_takes(page, root, [0, 2, 3, 4, 5])
    let_hear(page)
    expect(page.get_by_text("The selection has lost 1 episode")).to_be_visible()
    press(page, "d")
    expect(page.get_by_text("Choose the episode again")).to_be_visible()
    press(page, "Home k")
    eventually(page, lambda: stored(root, "verdict"), {0: "keep"})


def test_a_bulk_change_ends_the_selection(app, page, tmp_path):
    root = open_list(app, page, tmp_path / "set")
    for episode in 0, 1:
        tick(page, episode)
    button(page, "Drop 2 selected").click()
    press(page, "ArrowRight k")
    eventually(page, lambda: stored(root, "verdict"), {0: "drop", 1: "drop", 2: "keep"})


@pytest.fixture
def two(app, page, tmp_path):
    """Two tabs under one name. The second hears of no change."""
    root, other = write_arms(tmp_path / "arms", 2, ()), page.context.new_page()
    for each in page, other:
        each.goto(episode_url(app, root))
        expect(each.get_by_role("separator", name="Trim end")).to_be_visible()
        expect(each.locator(".eb-early")).to_have_count(0)
    other.route("**/findings?*", lambda route: route.abort())
    return root, other


def drag(page, end, by):
    handle = page.get_by_role("separator", name=f"Trim {end}")
    handle.hover()
    box = handle.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + by, box["y"] + 4, steps=3)
    with page.expect_response("**/review?*"):
        page.mouse.up()


def test_two_drag_the_ends_of_one_trim(page, two):
    root, other = two
    drag(page, "start", 200)
    ((first, _),) = stored(root, "trim").values()
    drag(other, "end", -200)
    ((start, end),) = stored(root, "trim").values()
    assert 0 < first == start < end < 119
    drag(other, "start", 400)
    expect(other.get_by_text(f"has set the trim of episode 0 to steps {start}–{end}")).to_be_visible()
    button(other, "Replace it").click()
    eventually(page, lambda: stored(root, "trim")[0][0] > start, expected=True)


def test_two_edit_the_task_and_the_second_is_asked(page, two):
    root, other = two
    press(other, "e B")
    press(page, "e A Enter")
    eventually(page, lambda: stored(root, "task"), {0: "A"})
    other.unroute("**/findings?*")
    press(other, "Enter")
    expect(other.get_by_text("has set the task of episode 0 to “A”")).to_be_visible()
    assert stored(root, "task") == {0: "A"}
    expect(other.locator(".eb-header").get_by_text("A", exact=True)).to_be_visible()
    button(other, "Edit").click()
    press(other, "Enter")
    eventually(page, lambda: stored(root, "task"), {0: "B"})


def test_two_drop_an_episode_and_each_undoes_only_their_own(page, two):
    root, other = two
    for each in page, other:
        with each.expect_response("**/review?*"):
            press(each, "d")
    press(page, "u")
    expect(page.get_by_text("Undoing “drop episode 0” changed nothing")).to_be_visible()
    assert stored(root, "verdict") == {0: "drop"}
    press(other, "u")
    eventually(page, lambda: stored(root, "verdict"), {})


def test_a_verdict_that_replaces_an_unseen_one_says_so(page, two):
    root, other = two
    press(page, "d")
    eventually(page, lambda: stored(root, "verdict"), {0: "drop"})
    press(other, "k")
    expect(other.get_by_text("Saved: keep episode 0. That replaces another verdict")).to_be_visible()
