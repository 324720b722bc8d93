"""Exports that are planned in several tabs, and of several datasets."""

import json

from playwright.sync_api import expect

from ..support.browser import button
from ..support.recordings import write_arms
from .test_export import plan_of


def plan(page, app, root):
    page.goto(f"{app}/dataset?source={root}&tab=export")
    expect(plan_of(page)).to_contain_text("as LeRobot v3.0")
    return page


def write(page, out):
    page.get_by_label("New folder").fill(str(out))
    button(page, "Export").click()
    expect(page.get_by_text(f"{out.name} is written")).to_be_visible()
    return json.loads((out / "meta/info.json").read_text())["codebase_version"]


def test_two_tabs_share_the_recipe_and_each_writes_its_own_export(app, page, tmp_path):
    root = write_arms(tmp_path / "arms", 2, ())
    plan(page, app, root)
    other = plan(page.context.new_page(), app, root)
    button(other, "v2.1").click()
    expect(plan_of(page)).to_contain_text("as LeRobot v2.1")
    assert write(page, tmp_path / "first") == "v2.1"
    button(other, "LeRobot v3.0").click()
    expect(plan_of(other)).to_contain_text("as LeRobot v3.0")
    assert write(other, tmp_path / "second") == "v3.0"
    expect(page.get_by_text("first is written")).to_be_visible()


def test_a_finished_export_stays_and_says_that_the_reviews_have_changed(app, page, tmp_path):
    root = write_arms(tmp_path / "arms", 2, ())
    write(plan(page, app, root), tmp_path / "out")
    expect(page.get_by_text("changed since")).to_be_hidden()
    other = plan(page.context.new_page(), app, write_arms(tmp_path / "others", 2, ()))
    other.goto(f"{app}/dataset?source={root}&tab=episodes")
    button(other, "Drop these").click()
    expect(page.get_by_text("have changed since this export was planned")).to_be_visible()
    expect(page.get_by_text("out is written")).to_be_visible()
    other.get_by_role("tab", name="Export").click()
    expect(other.get_by_text("have changed since this export was planned")).to_be_visible()
