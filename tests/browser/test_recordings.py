"""Logs and plain arrays, and correcting what was inferred about them."""

import json

import numpy as np
from playwright.sync_api import expect

from episode_browser import open_dataset, read_reviews

from ..support import logs
from ..support.browser import button, eventually, expect_frame, link_of, on_screen, press, slider
from ..support.stamps import stamp


def write_takes(tmp_path, **marks):
    """Twelve rows, whose frames are stamped with their number."""
    frames = np.stack([stamp(0, row) for row in range(12)])
    np.savez(file := tmp_path / "takes.npz", action=np.sin(np.arange(12)), image=frames, **marks)
    return file


def test_unclear_episodes_are_asked_for_and_the_answer_is_remembered(page, visit, tmp_path):
    file = write_takes(tmp_path, session=np.repeat([0, 1, 2], 4))
    visit(file)
    button(page, "session: 3 episodes").click()
    expect_frame(page, 0, 0, ["image"])
    press(page, "]")
    expect_frame(page, 0, 4, ["image"])
    assert json.loads(link_of(page)["layout"]) == {"episodes": "session"}
    visit(file)
    expect(slider(page)).to_have_attribute("max", "3")


def test_reviews_stay_with_their_layout_and_a_copied_link_with_what_it_showed(page, visit, tmp_path):
    file = write_takes(tmp_path, episode=np.repeat([0, 1], 6), session=np.repeat([0, 1, 2], 4))
    visit(file, episode=1)
    expect_frame(page, 0, 6, ["image"])
    copied = page.evaluate("location.href")
    button(page, "Drop").click()
    eventually(page, lambda: list(read_reviews(open_dataset(file))), [1])
    visit(file, episode=1)
    button(page, "Change…").click()
    page.get_by_role("combobox", name="Episodes", exact=True).select_option("session")
    page.get_by_label("Steps a second").last.fill("25")
    button(page, "Apply").dblclick()
    expect(slider(page)).to_have_attribute("max", "3")
    assert json.loads(link_of(page)["layout"]) == {"episodes": "session", "fps": 25}
    assert read_reviews(open_dataset(file, layout={"episodes": "session"})) == {}
    page.goto(copied)
    expect_frame(page, 0, 6, ["image"])
    expect(button(page, "Drop")).to_have_attribute("aria-pressed", "true")


def test_a_log_shows_each_channels_latest_message_and_a_spike_between_frames(page, visit, tmp_path):
    spike = 0.535, logs.JOINTS, *logs.joint_state(logs.NAMES, [9999, 0, 0.535])
    visit(
        logs.write_log(tmp_path / "take", messages=sorted([*logs.events(), spike], key=lambda each: each[0])), step=21
    )
    expected = [[0, 21], [0, logs.latest(logs.WRIST_TIMES, logs.FRONT_TIMES[21])]]
    eventually(page, lambda: on_screen(page, (logs.FRONT, logs.WRIST)), expected)
    highest = "all => Math.max(...all.flatMap(each => each.figure?.traces ?? []).flatMap(curve => curve.y))"
    eventually(page, lambda: page.locator(".eb-curves").evaluate_all(highest), 9999)
    expect(page.get_by_text("by log times, or by header stamps").first).to_be_visible()


def test_a_large_log_plays_and_then_gets_its_plots(page, visit, tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (1000, 1200, 3), np.uint8)
    bulk = [(2 + at / 100, "/side/image_raw", *logs.raw(noise, "rgb8")) for at in range(20)]
    visit(logs.write_log(tmp_path / "take", "ros1", logs.events() + bulk), step=9, cameras=logs.FRONT)
    expect_frame(page, 0, 9, [logs.FRONT])
    expect(page.get_by_role("figure", name="pan").first).to_be_visible()
    expect_frame(page, 0, 9, [logs.FRONT])
