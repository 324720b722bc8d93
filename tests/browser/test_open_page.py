"""The Open page's questions and lists, and the ways back to them."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

from ..support import lerobot as make
from ..support.browser import button, expect_frame, link_of, slider
from ..support.stamps import stamp


def write_unclear(file, mark):
    """Twelve rows in three sessions, whose frames are stamped with `mark` and their row."""
    frames = np.stack([stamp(mark, row) for row in range(12)])
    np.savez(file, action=np.sin(np.arange(12) + mark), image=frames, session=np.repeat([0, 1, 2], 4))
    return file


def submit(page, location):
    page.get_by_role("textbox", name="Location").fill(str(location))
    page.keyboard.press("Enter")


def listed(page, name):
    return page.get_by_role("link").filter(has=page.get_by_text(name, exact=True))


def test_an_answer_opens_the_file_that_was_asked_about(app, page, tmp_path):
    page.goto(app)
    for mark, answer, last_step in (1, "session: 3 episodes", "3"), (2, "Nothing: one episode", "11"):
        submit(page, file := write_unclear(tmp_path / f"takes-{mark}.npz", mark))
        expect(page.get_by_role("status").filter(has_text="What separates the episodes?")).to_contain_text(file.name)
        button(page, answer).dblclick()
        expect_frame(page, mark, 0, ["image"])
        expect(slider(page)).to_have_attribute("max", last_step)
        page.get_by_role("link", name="Open").click()
        expect(page.get_by_role("textbox", name="Location")).to_have_value(str(file))


def test_a_file_picked_among_the_folders_can_be_answered_for(app, page, tmp_path):
    write_unclear(tmp_path / "takes.npz", 3)
    page.goto(f"{app}/?folder={tmp_path}")
    page.get_by_role("button", name="takes.npz").click()
    button(page, "session: 3 episodes").click()
    expect_frame(page, 3, 0, ["image"])


def test_an_answer_keeps_the_rest_of_the_link(page, visit, tmp_path):
    visit(write_unclear(tmp_path / "takes.npz", 4), episode=2, step=1)
    button(page, "session: 3 episodes").click()
    expect_frame(page, 4, 9, ["image"])


def test_going_back_to_what_was_inferred_asks_again(page, visit, tmp_path):
    visit(file := write_unclear(tmp_path / "takes.npz", 5))
    button(page, "session: 3 episodes").click()
    button(page, "Change…").click()
    button(page, "Back to what was inferred").click()
    expect(button(page, "Nothing: one episode")).to_be_visible()
    expect(button(page, "Open it without the layout")).to_have_count(0)
    visit(file)
    button(page, "Nothing: one episode").click()
    expect(slider(page)).to_have_attribute("max", "11")
    assert json.loads(link_of(page)["layout"]) == {"episodes": "files"}


def test_an_answer_that_no_longer_fits_can_be_set_aside(app, page, visit, tmp_path):
    visit(file := write_unclear(tmp_path / "takes.npz", 6))
    button(page, "session: 3 episodes").click()
    expect_frame(page, 6, 0, ["image"])
    page.goto(app)
    np.savez(file, action=np.sin(np.arange(5)))
    submit(page, file)
    expect(page.get_by_role("alert")).to_contain_text("no longer fits")
    page.get_by_role("link", name="Open it without the layout").click()
    expect(slider(page)).to_have_attribute("max", "4")


@pytest.fixture
def shelf(tmp_path):
    for name in "first", "second":
        make.write_v2(tmp_path / "shelf" / name, [3])
    return tmp_path / "shelf"


def test_back_and_a_reload_find_a_folders_list(app, page, shelf):
    page.goto(app)
    submit(page, shelf)
    listed(page, "first").click()
    expect_frame(page, 0, 0)
    page.go_back()
    expect(listed(page, "second")).to_be_visible()
    expect(page.get_by_role("textbox", name="Location")).to_have_value(str(shelf))
    page.reload()
    expect(listed(page, "second")).to_be_visible()


def test_back_finds_the_folder_that_was_browsed(app, page, shelf):
    page.goto(f"{app}/?folder={shelf.parent}")
    page.get_by_role("button", name="shelf").click()
    page.get_by_role("button", name="first").click()
    expect_frame(page, 0, 0)
    page.go_back()
    page.get_by_role("button", name="second").click()
    expect_frame(page, 0, 0)
    assert link_of(page)["source"] == str(shelf / "second")
