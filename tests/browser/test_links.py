"""Links, history, and the ways in."""

import pytest
from playwright.sync_api import expect

from ..support import lerobot as make
from ..support.browser import PLAIN_HOST, button, episode_url, eventually, expect_frame, link_of, pick, slider
from ..support.lerobot import FRONT, WRIST
from ..support.server import free_port, running, streamlit_run


def test_a_link_copied_on_plain_http_opens_the_same_view_on_a_fresh_server(page, app, v3):
    root = v3.rename(v3.with_name("a b&c=d#é+%20"))
    page.goto(episode_url(app.replace("127.0.0.1", PLAIN_HOST), root, episode=2))
    expect_frame(page, 2, 0)
    assert page.evaluate("navigator.clipboard") is None
    for name in f"Hide {FRONT}", "Time", "Next step", "Start the range here":
        button(page, name).click()
    slider(page).fill("22")
    expect_frame(page, 2, 22, [WRIST])
    button(page, "Copy link").click()
    expect(button(page, "Copied")).to_be_visible()
    view = {"source": str(root), "episode": "2", "step": "22", "range": "1-30", "cameras": WRIST, "axis": "time"}
    eventually(page, lambda: link_of(page), view)
    address = page.evaluate("location.href")
    page.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
    page.keyboard.press("ControlOrMeta+V")
    assert page.locator("textarea").input_value() == address

    with running() as fresh:
        page.goto(f"{fresh}/episode?{address.partition('?')[2]}")
        expect_frame(page, 2, 22, [WRIST])
        expect(page.get_by_role("img", name=FRONT)).to_be_hidden()
        expect(button(page, "Time")).to_have_attribute("aria-pressed", "true")
        assert link_of(page) == view


def test_back_and_forward_return_to_the_frame(page, visit, originals):
    visit(originals / "v3", episode=0, step=5, speed=2)
    expect_frame(page, 0, 5)
    page.keyboard.press("ArrowRight")
    expect_frame(page, 0, 6)
    page.keyboard.press("]")
    expect_frame(page, 1, 0)
    slider(page).fill("9")
    expect_frame(page, 1, 9)
    expect(page.get_by_role("combobox", name="Episode")).to_have_value("1")  # a new value closes its list
    pick(page, "Episode", "4")
    expect_frame(page, 4, 0)
    page.keyboard.press("End")  # the picker must not keep the keys
    expect_frame(page, 4, 24)
    eventually(page, lambda: link_of(page).get("speed"), "2")
    page.get_by_role("link", name="Open").click()
    expect(page.get_by_role("heading", name="Open a dataset")).to_be_visible()
    for move, episode, step in [
        (page.go_back, 4, 24),
        (page.go_back, 1, 9),
        (page.go_back, 0, 6),
        (page.go_forward, 1, 9),
    ]:
        move()
        expect_frame(page, episode, step)
        expect(page.get_by_role("combobox", name="Episode")).to_have_value(str(episode))


def test_the_split_is_part_of_the_link(page, visit, v2):
    make.edit_info(v2, splits={"train": "0:3", "test": "3:5"})
    visit(v2, split="tset")
    button(page, "Open split test").click()
    expect_frame(page, 3, 0)
    expect(page.get_by_role("heading", name="Episode 3 (1 of 2)")).to_be_visible()
    pick(page, "Split", "train")
    expect_frame(page, 0, 0)
    assert link_of(page)["split"] == "train"


@pytest.mark.parametrize(("asked", "problem", "offered"), [(40, "there is no episode 40", 4), ("x", "not a number", 0)])
def test_a_stale_episode_offers_the_nearest(page, visit, originals, asked, problem, offered):
    visit(originals / "v3", episode=asked, step=3)
    expect(page.get_by_role("alert")).to_contain_text(problem)
    expect(page.locator("canvas")).to_have_count(0)
    button(page, f"Open episode {offered}").click()
    expect_frame(page, offered, 0)


def test_a_stale_step_and_camera_are_explained(page, visit, originals):
    visit(originals / "v3", episode=3, step=500, cameras="observation.images.wirst")
    expect(page.get_by_text("asks for step 500, but this episode has steps 0 to 8")).to_be_visible()
    expect_frame(page, 3, 8)
    button(page, f"Show {WRIST}").click()
    expect(page.get_by_role("img", name=FRONT)).to_be_hidden()


def test_the_open_page(page, app, originals):
    page.goto(app)
    box = page.get_by_role("textbox", name="Location")
    box.fill(f"{originals}/_no_such_ [*folder*]")
    box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("/_no_such_ [*folder*]: there is no such folder")
    box.fill(f'"{originals}"')
    box.press("Enter")
    page.get_by_role("link").filter(has=page.get_by_text("v3", exact=True)).click()
    expect_frame(page, 0, 0)
    page.go_back()
    box.fill(str(originals / "v2/meta/info.json"))
    box.press("Enter")
    expect_frame(page, 0, 0)
    assert link_of(page)["source"] == str(originals / "v2")
    page.go_back()
    button(page, "Open the sample").click()
    expect(page.locator(".eb-task")).to_contain_text("(simulated)")
    expect(page.locator(".eb-camera[data-state=shown]")).to_have_count(2)


def test_streamlit_run_under_a_base_path(page, originals):
    with running("--server.baseUrlPath=robots", command=streamlit_run("app.py")) as app:
        page.goto(episode_url(f"{app}/robots", originals / "v3", episode=1, step=4))
        expect_frame(page, 1, 4)
        page.keyboard.press("]")
        expect_frame(page, 2, 0)


def test_an_open_tab_survives_a_restart(page, tmp_path):
    root, port = make.write_v2(tmp_path / "long", [2000]), free_port()
    with running(root, port=port) as app:
        page.goto(app)
        expect_frame(page, 0, 0)
    slider(page).fill("1900")
    expect(page.get_by_text("The server cannot be reached")).to_be_visible()
    with running(root, port=port):
        expect_frame(page, 0, 1900)
        expect(page.get_by_text("Trying again")).to_have_count(0)


def test_in_a_long_list_the_number_is_typed_and_the_keys_then_work(page, visit, tmp_path):
    visit(make.write_v3(tmp_path / "long", [3] * 501, cameras=(), per_file={"data": 501}))
    expect(page.get_by_role("heading", name="Episode 0")).to_be_visible()
    page.get_by_role("spinbutton", name="Episode").fill("437")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Episode 437")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("cell", name="43701", exact=True).first).to_be_visible()
