"""A folder that holds recordings of several kinds."""

import numpy as np
from playwright.sync_api import expect

from ..support.browser import link_of, slider


def test_the_sidebar_leads_to_files_of_another_kind_in_the_same_folder(page, visit, tmp_path):
    for at in range(2):
        np.savez(tmp_path / f"ep_{at}.npz", action=np.sin(np.arange(12)))
        np.savetxt(tmp_path / f"day_{at}.csv", np.ones((7, 2)) / 2, delimiter=",", header="action,state", comments="")
    visit(tmp_path)
    expect(slider(page)).to_have_attribute("max", "11")
    page.get_by_role("button", name="*.csv").click()
    expect(slider(page)).to_have_attribute("max", "6")
    page.reload()
    expect(slider(page)).to_have_attribute("max", "6")
    assert link_of(page)["source"] == str(tmp_path / "*.csv")
