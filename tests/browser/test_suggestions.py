"""Suggested reviews are shown with their pictures, accepted in part, and undone."""

import shutil

import pytest
from playwright.sync_api import expect

from ..server.routes.test_suggestions import write_wanting
from ..support.browser import button, episode_url, eventually, expect_frame, link_of, stamp_of, stored
from ..support.lerobot import FRONT, v2_video
from ..support.recordings import FPS, teleoperated, write_teleoperated
from ..support.stamps import stamp, write_video


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """The copy has its twin's pictures, and nothing is seen to happen in the pause."""
    root = write_wanting(tmp_path_factory.mktemp("wanting") / "wanting", [FRONT])
    shutil.copy(v2_video(root, 5), v2_video(root, 7))
    write_video(v2_video(root, 3), [stamp(3, 50 if 50 < step < 112 else step) for step in range(210)], FPS)
    return root


@pytest.fixture
def wanting(original, tmp_path):
    return shutil.copytree(original, tmp_path / "wanting")


def row(page, kind, episode):
    rows = page.get_by_role("region", name=kind).get_by_role("listitem")
    return rows.filter(has=page.get_by_role("checkbox", name=f"Episode {episode}", exact=True))


def test_a_part_is_accepted_and_undone_and_the_rest_stays_unticked(app, page, wanting):
    page.goto(f"{app}/dataset?source={wanting}")
    button(page, "Suggest reviews").dblclick()
    expect(page.get_by_text("This drops 1 episode and shortens 2 episodes.")).to_be_visible()
    pictures = row(page, "Trim idle starts", 1).locator("img")
    eventually(page, lambda: list(map(stamp_of, pictures.all())), [[1, 0], [1, 39], [1, 40], [1, 159]])
    expect(row(page, "Trim idle starts", 1).locator("figcaption")).to_have_text(
        ["0 goes", "39 goes", "40 stays", "159 stays"]
    )

    page.get_by_role("checkbox", name="Cut pauses").uncheck()
    row(page, "Trim idle starts", 3).get_by_role("checkbox").uncheck()
    expect(page.get_by_text("This drops 1 episode and shortens 1 episode. It removes 8.0 s")).to_be_visible()
    row(page, "Trim idle starts", 1).get_by_role("link", name="Open in the player").click()
    expect_frame(page, 1, 40, [FRONT])
    assert link_of(page)["range"] == "0-39"
    page.go_back()

    place = row(page, "Cut pauses", 3).bounding_box()
    button(page, "Accept 2 suggestions").dblclick()
    expect(row(page, "Trim idle starts", 1)).to_contain_text("Accepted")
    assert stored(wanting, "verdict", "trim") == {1: (None, (40, 159)), 7: ("drop", None)}
    assert row(page, "Cut pauses", 3).bounding_box() == place
    button(page, "Suggest again").click()
    expect(page.get_by_role("region", name="Suggestions").get_by_role("listitem")).to_have_count(2)
    expect(button(page, "Accept 0 suggestions")).to_be_disabled()
    button(page.get_by_role("alert"), "Undo").click()
    eventually(page, lambda: stored(wanting, "verdict"), {})


def test_a_review_from_another_tab_takes_its_suggestion_out(app, page, wanting):
    page.goto(f"{app}/dataset?source={wanting}&tab=suggestions")
    expect(button(page, "Accept 4 suggestions")).to_be_enabled()
    other = page.context.new_page()
    other.goto(episode_url(app, wanting, episode=7))
    button(other, "Keep").click()
    eventually(other, lambda: stored(wanting, "verdict"), {7: "keep"})
    other.close()
    expect(row(page, "Drop copies", 7)).to_contain_text("Out of date")
    button(page, "Accept 3 suggestions").click()
    eventually(page, lambda: stored(wanting, "verdict"), {1: None, 3: None, 7: "keep"})
    button(page, "Suggest again").click()
    expect(page.get_by_role("region", name="Trim idle starts")).to_have_count(0)


def test_rows_on_other_pages_are_accepted_too(app, page, tmp_path):
    root = write_teleoperated(tmp_path / "many", [teleoperated(seed, head=40, steps=60) for seed in range(45)])
    page.goto(f"{app}/dataset?source={root}&tab=suggestions")
    button(page, "Next page").click()
    expect(page.get_by_text("41–45 of 45")).to_be_visible()
    row(page, "Trim idle starts", 42).get_by_role("checkbox").uncheck()
    page.reload()
    expect(row(page, "Trim idle starts", 42).get_by_role("checkbox")).not_to_be_checked()
    button(page, "Accept 44 suggestions").click()
    eventually(page, lambda: set(stored(root, "trim")), set(range(45)) - {42})
