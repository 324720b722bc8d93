"""Checks an installed `episode-browser` command in Chromium: python -m tests.installed_app PATH_OF_THE_COMMAND"""

import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from .support import plugin
from .support.browser import button, expect_frame, launch_chromium
from .support.lerobot import write_v3
from .support.server import running


def main(command):
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        plugin.assert_is_read_by([command], Path(folder), cwd=folder)
        write_v3(Path(folder, "data"))
        question = [command, "find", "data", "--where", "steps > 30"]
        found = subprocess.run(question, cwd=folder, capture_output=True, text=True, check=True)
        assert "1 episode." in found.stdout
        start = [command, "--no-browser", "--port"]
        with running("data", command=start, cwd=folder, env={"EPISODE_BROWSER_CACHE": folder}) as app:
            page = launch_chromium(playwright).new_page()
            page.goto(app)
            expect_frame(page, 0, 0)
            page.keyboard.press("]")
            expect_frame(page, 1, 0)
            expect(page.locator("[data-plot-drawn]").first).to_be_attached()
            expect(page.get_by_text("Deploy")).to_have_count(0)
            page.get_by_role("link", name="Open").click()
            button(page, "Open the sample").click()
            expect(page.locator(".eb-task")).to_contain_text("(simulated)")
    print("the installed app plays, answers a question, and reads a format from another package")


if __name__ == "__main__":
    main(sys.argv[1])
