"""Takes the manual's pictures of the sample again: .venv/bin/python -m docs.screenshots"""

import tempfile
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from tests.support.browser import launch_chromium
from tests.support.server import running

PICTURES = Path(__file__).with_name("pictures")
SOURCE = "source=sample://pick-and-place"
SETTLING_MS = 2000  # for frames and thumbnails, which announce nothing


def save(page: Page, name: str) -> None:
    page.mouse.move(0, 0)
    page.wait_for_timeout(SETTLING_MS)
    page.screenshot(path=PICTURES / f"{name}.png")


def follow_tutorial(page: Page, app: str) -> None:
    page.goto(f"{app}/episode?{SOURCE}&episode=0&step=45")
    expect(page.locator(".scatterlayer .trace").first).to_be_attached()
    save(page, "player")

    page.get_by_role("link", name="Dataset").click()
    expect(page.get_by_text("Angle wraps around").first).to_be_visible()
    save(page, "findings")

    for episode in 9, 6, 3:
        page.goto(f"{app}/episode?{SOURCE}&episode={episode}")
        drop = page.get_by_role("button", name="Drop")
        expect(page.locator(".scatterlayer .trace").first).to_be_attached()
        page.keyboard.press("d")
        expect(drop).to_have_attribute("aria-pressed", "true")

    page.get_by_role("link", name="Dataset").click()
    page.get_by_role("tab", name="Reviews").click()
    expect(page.get_by_text("lerobot-train").first).to_be_visible()
    save(page, "reviews")


def main() -> None:
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        # The commands on the Reviews tab quote the sample's folder.
        folders = {"EPISODE_BROWSER_CACHE": f"{folder}/cache", "EPISODE_BROWSER_DATA": f"{folder}/data"}
        with running(env=folders) as app:
            follow_tutorial(launch_chromium(playwright).new_page(viewport={"width": 1440, "height": 900}), app)


if __name__ == "__main__":
    main()
