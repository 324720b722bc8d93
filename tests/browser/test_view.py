"""The view goes along to other pages, parts and episodes."""

import h5py
import numpy as np
import pyarrow as pa
from PIL import Image
from playwright.sync_api import expect

from ..support import hdf5
from ..support import lerobot as make
from ..support.browser import button, chart_in, episode_url, eventually, expect_frame, link_of, pick
from ..support.lerobot import FRONT, WRIST
from ..support.recordings import write_arms
from ..support.stamps import read_stamp
from .test_episodes import listed


def sidebar_link(page, name):
    return page.get_by_test_id("stSidebar").get_by_role("link", name=name)


def view_in_link(page, *names):
    return [link_of(page).get(name) for name in names]


def test_the_sidebars_links_keep_the_view_of_both_pages(page, visit, originals):
    visit(originals / "v3", episode=2, cameras=WRIST, speed=2)
    expect_frame(page, 2, 0, [WRIST])
    page.keyboard.press("Shift+ArrowRight")
    expect_frame(page, 2, 10, [WRIST])
    for detour in "Episode", "Dataset", "Open":
        sidebar_link(page, detour).click()
        if detour == "Dataset":
            page.get_by_role("tab", name="Episodes").click()
            button(page, "Gallery").click()
        if detour == "Open":
            expect(page.get_by_role("heading", name="Open a dataset")).to_be_visible()
        sidebar_link(page, "Episode").click()
        expect_frame(page, 2, 10, [WRIST])
        eventually(page, lambda: view_in_link(page, "step", "cameras", "speed"), ["10", WRIST, "2"])
    for _ in range(2):
        sidebar_link(page, "Dataset").click()
        expect(page.locator(".eb-tile")).to_have_count(5)
        eventually(page, lambda: view_in_link(page, "tab", "view"), ["episodes", "gallery"])


def test_another_subset_or_split_keeps_what_fits(page, visit, tmp_path):
    with h5py.File(hdf5.write_robomimic(tmp_path / "lift.hdf5"), "a") as file:
        file["mask/train"] = [b"demo_0"]
    hdf5.write_d4rl(tmp_path / "walk.hdf5")
    camera = "obs/agentview_image"
    visit(tmp_path, speed=4, tab="statistics", enlarged=camera, sort="-length")
    expect_frame(page, 0, 0, [camera])
    pick(page, "Split", "valid")
    expect_frame(page, 1, 0, [camera])
    names = "speed", "tab", "sort", "enlarged"
    eventually(page, lambda: view_in_link(page, *names), ["4", "statistics", "-length", camera])
    pick(page, "Subset", "walk")
    eventually(page, lambda: view_in_link(page, *names), ["4", "statistics", "-length", None])
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_pasted_link_keeps_its_repeated_parameters_and_is_one_step_in_history(page, app, originals):
    page.goto(app)
    link = episode_url("http://colleague.test:9000", originals / "v3", episode=1, step=3)
    page.get_by_role("textbox", name="Location").fill(f"{link}&cameras={FRONT}&cameras={WRIST}")
    before = page.evaluate("history.length")
    page.keyboard.press("Enter")
    expect_frame(page, 1, 3)
    expect(page.get_by_role("img", name=FRONT, exact=True)).to_be_visible()
    assert page.evaluate("history.length") == before + 1
    page.go_back()
    page.get_by_role("textbox", name="Location").fill(link.replace("/episode?", "/dataset?") + "&tab=statistics")
    page.keyboard.press("Enter")
    expect(page.get_by_role("tabpanel", name="Statistics")).to_contain_text("median")


def test_an_error_does_not_come_back_under_another_location(page, app, originals):
    page.goto(app)
    page.get_by_role("textbox", name="Location").fill(f"{originals}/absent")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_be_visible()
    link = episode_url(app, originals / "v3")
    page.evaluate("link => (history.pushState({}, '', link), dispatchEvent(new PopStateEvent('popstate')))", link)
    expect_frame(page, 0, 0)
    sidebar_link(page, "Open").click()
    expect(page.get_by_role("textbox", name="Location")).to_have_value(str(originals / "v3"))
    expect(page.get_by_role("heading", name="No data at hand?")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_curve_shown_alone_and_the_scroll_position_go_on(page, visit, v2):
    for episode, steps in enumerate(make.LENGTHS):
        make.put_column(make.v2_rows(v2, episode), "wide", np.ones((steps, 40)).tolist())
    visit(v2, plots="split")
    elbow, pane = page.get_by_role("figure", name="elbow"), page.get_by_role("tabpanel", name="Plots")
    curves = "chart => chart.figure.traces.map(trace => trace.name)"
    elbow.get_by_role("button", name="action").click()
    eventually(page, lambda: link_of(page).get("solo"), "elbow:action")
    page.reload()
    eventually(page, lambda: chart_in(elbow).evaluate(curves), ["action"])

    def scrolled():
        """A turn of the wheel may be lost while the reloaded page settles."""
        pane.hover()
        page.mouse.wheel(0, 60 - pane.evaluate("pane => pane.scrollTop"))
        page.wait_for_timeout(500)
        return pane.evaluate("pane => pane.scrollTop")

    eventually(page, scrolled, 60)
    page.wait_for_timeout(100)  # the scroll event follows a frame later
    page.keyboard.press("]")
    expect_frame(page, 1, 0)
    eventually(page, lambda: pane.evaluate("pane => pane.scrollTop"), 60)
    eventually(page, lambda: chart_in(elbow).evaluate(curves), ["action"])


def test_a_saved_frame_is_the_stored_one_and_names_its_dataset(page, visit, tmp_path):
    camera = "obs/agentview_image"
    visit(hdf5.write_robomimic(tmp_path / "lift/demo.hdf5"), split="valid", step=4, flip=camera, swap=camera)
    with page.expect_download() as download:
        button(page, f"Save this frame of {camera}").click()
    assert download.value.suggested_filename == "lift-demo-valid-episode-1-obs_agentview_image-step-4.png"
    picture = Image.open(download.value.path())
    assert (read_stamp(picture), picture.getpixel((2, 2))) == ((1, 4), hdf5.RED)


def test_the_readout_shows_the_digits_that_vary(page, visit, v2):
    rows, steps = make.v2_rows(v2, 3), np.arange(9)
    make.put_column(rows, "encoder", np.linspace(2047.5, 2056.4, 9), pa.float32())
    make.put_column(rows, "epoch", 1712345678.25 + steps / 20)
    make.put_column(rows, "nanoseconds", 1712345678490123452 + steps)
    visit(v2, episode=3, step=2)
    for name, cells in {
        "encoder": ["2049.73", "2047.5 … 2056.4"],
        "epoch": ["1712345678.35", "1712345678.25 … 1712345678.65"],
        "nanoseconds": ["1712345678490123454", "1712345678490123452 … 1712345678490123460"],
    }.items():
        row = page.get_by_role("row").filter(has=page.get_by_role("rowheader", name=name, exact=True))
        expect(row.get_by_role("cell")).to_have_text(cells)


def test_the_picker_lets_go_of_the_keys_when_the_same_is_chosen(page, visit, originals):
    visit(originals / "v3", episode=1)
    expect_frame(page, 1, 0)
    pick(page, "Episode", "1")
    expect(page.get_by_role("combobox", name="Episode")).not_to_be_focused()
    page.keyboard.press("End")
    expect_frame(page, 1, 13)


def test_counts_lead_to_their_episodes_and_follow_a_new_one(page, app, tmp_path):
    folder = hdf5.write_aloha(tmp_path / "task", [0, 1])
    page.goto(f"{app}/dataset?source={folder}")
    expect(page.get_by_test_id("stSidebar")).to_contain_text("2 episodes")
    hdf5.write_aloha(folder, [2])
    expect(page.get_by_test_id("stSidebar")).to_contain_text("3 episodes")

    arms = write_arms(tmp_path / "arms", 5, ())
    make.write_lines(
        arms / "meta/tasks.jsonl", [{"task_index": 0, "task": "Lift"}, {"task_index": 1, "task": "Lift it"}]
    )
    page.goto(f"{app}/dataset?source={arms}&tab=about")
    button(page, "Lift").click()
    eventually(page, lambda: listed(page), [0, 2, 4])
