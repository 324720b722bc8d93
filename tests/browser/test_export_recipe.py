"""Shaping an export in the recipe's table."""

import json
import os
import shlex
import subprocess
import sys

import numpy as np
from playwright.sync_api import expect

from ..support import lerobot as make
from ..support.browser import button, expect_frame, slider
from ..support.exports import Exported
from ..support.lerobot import FRONT, WRIST
from ..support.recordings import FPS, arm, write_arms
from ..support.server import PROJECT
from ..support.stamps import write_video
from .test_export import plan_of
from .test_export_tabs import plan, write

TOP = "observation.images.top"


def field(page, label):
    return page.get_by_label(label, exact=True)


def test_the_table_the_preview_and_the_command_give_one_export(app, page, tmp_path):
    plan(page, app, write_arms(tmp_path / "arms", 3, steps=40))
    button(page, "Dimensions of action").click()
    field(page, "Export action[elbow]").uncheck()
    field(page, "Name of action[gripper]").fill("grip")
    page.keyboard.press("Enter")
    page.keyboard.press("Alt+ArrowUp")
    field(page, f"Export {WRIST}").uncheck()
    field(page, f"Name of {FRONT}").fill(TOP)
    field(page, f"Shift of {FRONT}").fill("3")
    field(page, "Rate").fill("10")
    expect(plan_of(page)).to_contain_text("at 10 fps")
    page.reload()
    expect(field(page, f"Shift of {FRONT}")).to_have_value("+3")

    button(page, "Preview").click()
    player = page.frame_locator("dialog iframe")
    expect(slider(player)).to_be_visible()
    field(page, "Episode to preview").fill("2")
    page.keyboard.press("Enter")
    expect(page.get_by_text("becomes episode 2, with 20 rows")).to_be_visible()
    slider(player).fill("5")
    expect_frame(page.frames[-1], 2, 13, [TOP])
    button(page, "Close").click()

    with page.expect_download() as saved:
        button(page, "Save recipe").click()
    saved.value.save_as(tmp_path / saved.value.suggested_filename)
    page.get_by_text("Export from a terminal").click()
    words = shlex.split(page.get_by_role("region", name="Recipe").locator("pre").inner_text().replace("…", "."))
    environment = os.environ | {"PYTHONPATH": str(PROJECT)}
    subprocess.run([sys.executable, "-m", "episode_browser", *words[1:]], cwd=tmp_path, env=environment, check=True)

    button(page, "Back to the proposal").click()
    expect(plan_of(page)).to_contain_text("at 20 fps")
    page.get_by_label("File of a recipe").set_input_files(tmp_path / "arms-recipe.json")
    expect(plan_of(page)).to_contain_text("at 10 fps")
    write(page, tmp_path / "out")
    made, source = Exported(tmp_path / "out"), arm(2, 42)["action"][:39:2]
    assert list(made.by_name("action", 2).items()) == [("grip", [*source[:, 2]]), ("shoulder", [*source[:, 0]])]
    assert made.rows == Exported(tmp_path / "arms-curated").rows


def test_errors_leave_the_table_editable_and_hold_the_export_back(app, page, tmp_path):
    plan(page, app, write_arms(tmp_path / "arms", 2, (FRONT,), 30))
    field(page, f"Name of {FRONT}").fill("<b>a camera")
    page.keyboard.press("Enter")
    expect(page.get_by_text("'<b>a camera' cannot be the name of a feature")).to_be_visible()
    expect(button(page, "Export")).to_be_disabled()
    field(page, f"Name of {FRONT}").fill(TOP)
    field(page, "Rate").fill("fast")
    expect(page.get_by_text("must be a rate from")).to_be_visible()
    expect(plan_of(page)).to_contain_text("at 20 fps")
    expect(button(page, "Export")).to_be_disabled()
    field(page, "Rate").fill("")
    expect(button(page, "Export")).to_be_enabled()


def test_a_finding_puts_its_mend_into_the_recipe(app, page, tmp_path):
    root = write_arms(tmp_path / "arms", 3, steps=60)
    write_video(make.v2_video(root, 1, WRIST), [np.zeros((*make.SIZE[::-1], 3), np.uint8)] * 61, FPS)
    page.goto(f"{app}/dataset?source={root}")
    button(page, f"Leave out {WRIST}, when exporting").click()
    button(page, "Go to Export").click()
    expect(field(page, f"Export {WRIST}")).not_to_be_checked()
    write(page, tmp_path / "out")
    assert WRIST not in json.loads((tmp_path / "out/meta/info.json").read_text())["features"]
