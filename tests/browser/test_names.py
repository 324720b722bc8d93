import os
import sys

import numpy as np
import pytest
from playwright.sync_api import expect

from episode_browser.links import Address

from ..support.browser import eventually, expect_frame, press, stored
from ..support.stamps import stamp


@pytest.mark.skipif(sys.platform != "linux", reason="needs names of any bytes")
def test_a_folder_and_files_whose_names_are_not_utf_8(app, page, tmp_path):
    name = os.fsdecode(b"caf\xe9")
    (folder := tmp_path / name).mkdir()
    for episode, file in enumerate([f"{name}_0", f"{name}_1", f"{name}_2"]):
        frames = np.stack([stamp(episode, step) for step in range(12)])
        np.savez(folder / f"{file}.npz", action=np.sin(np.arange(12.0)[:, None] + episode), image=frames)
    page.goto(Address(str(folder)).full_link(app, 0, 3))
    expect_frame(page, 0, 3, ["image"])
    expect(page.get_by_role("combobox", name="Episode")).to_have_value("0")
    press(page, "] d")
    eventually(page, lambda: stored(folder, "verdict"), {1: "drop"})
    page.reload()
    expect_frame(page, 1, 0, ["image"])
    page.get_by_role("link", name="Dataset").click()
    expect(page.get_by_role("tab", name="Episodes")).to_be_visible()
    page.goto(app)
    page.get_by_role("link", name=f"{tmp_path}/caf?").click()
    expect_frame(page, 0, 0, ["image"])
    page.goto(f"{app}/?folder={tmp_path}")
    page.get_by_role("button", name="caf?").click()
    page.wait_for_url("**/*xE9")
    page.get_by_role("button", name="Open this folder").click()
    expect_frame(page, 0, 0, ["image"])
    expect(page.get_by_test_id("stException")).to_have_count(0)
