"""Nothing moves under the pointer, and nothing wraps while it has room."""

import numpy as np
import pyarrow.parquet as pq
from playwright.sync_api import expect

from ..support import lerobot as make
from ..support.browser import button, expect_frame, link_of, press, slider
from ..support.recordings import write_arms


def test_a_notice_moves_nothing_and_a_double_click_on_it_hits_nothing_else(app, page, tmp_path):
    page.goto(f"{app}/dataset?source={write_arms(tmp_path / 'arms', 30, (), steps=20)}&tab=episodes")
    expect(page.get_by_text("Scanned 30 of 30 episodes")).to_be_visible()
    before, posted = button(page, "Scan again").bounding_box(), []
    button(page, "Drop these").click()
    notice = page.get_by_role("alert").filter(has_text="Dropped 30 episodes.")
    expect(notice).to_be_in_viewport(ratio=1)
    assert button(page, "Scan again").bounding_box() == before

    page.on("request", lambda request: request.method == "POST" and posted.append(request.url.rpartition("/")[2]))
    page.evaluate("addEventListener('click', ({target}) => (window.stray ||= !target.closest('.eb-notice')), true)")
    notice.get_by_role("button", name="Undo").dblclick(delay=40)
    expect(page.get_by_role("row").filter(has_text="Dropped")).to_have_count(0)
    assert (posted, page.evaluate("window.stray")) == (["undo"], False)
    page.get_by_role("alert").get_by_role("button", name="Dismiss").dblclick(delay=40)
    expect(page.locator(".eb-notice")).to_have_count(0)
    assert not page.evaluate("window.stray")
    assert link_of(page)["tab"] == "episodes"


def test_notices_move_neither_the_player_nor_one_another(page, visit, v3):
    visit(v3, step=999)
    first = page.get_by_role("alert")
    expect(first).to_have_count(1)
    expect(page.locator("[data-testid=stSidebar] .eb")).to_be_visible()
    places = slider(page).bounding_box(), first.bounding_box()
    press(page, "t")
    expect(page.get_by_role("alert")).to_have_count(2)
    assert (slider(page).bounding_box(), first.first.bounding_box()) == places
    for left in 1, 0:
        page.get_by_role("alert").last.get_by_role("button", name="Dismiss").click()
        expect(page.locator(".eb-notice")).to_have_count(left)
    assert slider(page).bounding_box() == places[0]


def test_a_double_click_on_the_scan_bar_acts_once(app, page, tmp_path):
    page.goto(f"{app}/dataset?source={write_arms(tmp_path / 'arms', 2, steps=20)}")
    verdict = page.locator(".eb-verdict h2")
    expect(verdict).to_contain_text("Not every frame has been checked.")
    posted = []
    page.on("request", lambda request: request.method == "POST" and posted.append(request.post_data_json["do"]))
    button(page, "Scan frames").dblclick()
    expect(page.get_by_text("Scanned 2 of 2 episodes, with their frames")).to_be_visible()
    expect(verdict).not_to_contain_text("scanned")
    assert posted == ["frames"]


def test_the_readout_wraps_long_numbers_only_where_they_do_not_fit(page, visit, v2):
    values = -123456.5 - np.arange(60).reshape(20, 3) / 1000
    for column in "action", "observation.state":
        make.put_column(make.v2_rows(v2, 0), column, values.tolist())
    page.set_viewport_size({"width": 1280, "height": 720})
    visit(v2, cameras=make.FRONT, space=0)
    expect_frame(page, 0, 0, [make.FRONT])
    row = page.get_by_role("row").filter(has_text="shoulder")
    expect(row).to_contain_text("…")
    expect(row).to_have_css("height", "19px")
    button(page, f"Show {make.WRIST}").click()
    expect(row).to_have_css("height", "38px")
    assert row.evaluate("row => row.scrollWidth <= row.clientWidth")


def test_a_dismissed_warning_returns_only_if_it_says_something_else(page, visit, tmp_path):
    root = make.write_v2(tmp_path / "lacking")
    for episode, column in enumerate(["observation.state", "observation.state", "action"]):
        file = root / f"data/chunk-000/episode_{episode:06d}.parquet"
        pq.write_table(pq.read_table(file).drop_columns(column), file)
    visit(root)
    warning = page.get_by_role("alert").filter(has_text="lacks columns")
    warning.get_by_role("button", name="Dismiss").click()
    press(page, "]")
    expect_frame(page, 1, 0)
    expect(warning).to_have_count(0)
    press(page, "]")
    expect(warning).to_contain_text("declares: action")
