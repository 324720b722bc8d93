"""Takes the manual's pictures of the sample again: .venv/bin/python -m docs.screenshots"""

import tempfile
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from tests.support.browser import button, launch_chromium, press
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
    expect(page.locator("[data-plot-drawn]").first).to_be_attached()
    save(page, "player")

    page.get_by_role("link", name="Dataset").click()
    expect(page.get_by_text("Scanned 12 of 12 episodes")).to_be_visible()
    save(page, "findings")

    for episode in 9, 3:
        page.goto(f"{app}/episode?{SOURCE}&episode={episode}")
        expect(button(page, "Drop")).to_be_visible()
        page.keyboard.press("d")
        expect(button(page, "Drop")).to_have_attribute("aria-pressed", "true")

    page.get_by_role("link", name="Dataset").click()
    button(page, "Judge them in the gallery").click()
    expect(page.locator(".eb-tile [data-state=shown]")).to_have_count(12)
    press(page, "ArrowRight " * 6)
    save(page, "gallery")
    press(page, "d")

    button(page, "Trim…").click()
    page.get_by_label("Leave out the last").fill("5")
    button(page, "Trim").click()
    page.get_by_role("tab", name="Reviews").click()
    button(page, "Export dataset…").click()
    expect(page.get_by_text("9 of 12 episodes")).to_be_visible()
    page.get_by_label("New folder").fill("~/pick-and-place-curated")
    save(page, "export")
    button(page, "Export").click()
    expect(page.get_by_role("link", name="Open it")).to_be_visible()


def main() -> None:
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        folders = {"EPISODE_BROWSER_CACHE": f"{folder}/cache", "EPISODE_BROWSER_DATA": f"{folder}/data"}
        folders |= {"HOME": folder, "LOGNAME": "you"}
        with running(env=folders) as app:
            follow_tutorial(launch_chromium(playwright).new_page(viewport={"width": 1440, "height": 900}), app)


if __name__ == "__main__":
    main()
