"""Takes the manual's pictures of the sample again: .venv/bin/python -m docs.screenshots"""

import io
import tempfile
from pathlib import Path

from PIL import Image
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


def drop(page: Page) -> None:
    expect(button(page, "Drop")).to_be_visible()
    page.keyboard.press("d")
    expect(button(page, "Drop")).to_have_attribute("aria-pressed", "true")


def follow_tutorial(page: Page, app: str) -> None:
    page.goto(f"{app}/episode?{SOURCE}&episode=0&step=45")
    expect(page.locator(".eb-side img").first).to_be_visible()
    save(page, "player")

    page.get_by_role("link", name="Dataset").click()
    expect(page.get_by_text("Scanned 12 of 12 episodes")).to_be_visible()
    save(page, "findings")

    page.goto(f"{app}/episode?{SOURCE}&episode=9")
    drop(page)

    page.get_by_role("link", name="Dataset").click()
    page.get_by_role("tab", name="Episodes").click()
    expect(page.locator(".eb-tile [data-state=shown]")).to_have_count(12)
    press(page, "ArrowRight")
    save(page, "gallery")
    press(page, "w d Enter")
    expect(page.get_by_role("heading", name="Episode 3 of 12")).to_be_visible()
    drop(page)

    page.get_by_role("link", name="Dataset").click()
    button(page, "Trim…").click()
    page.get_by_label("Leave out the last").fill("5")
    button(page, "Trim").click()
    button(page, "Export 9 episodes").click()
    expect(page.get_by_text("9 of 12 episodes")).to_be_visible()
    page.get_by_label("New folder").fill("~/pick-and-place-curated")
    save(page, "export")
    button(page, "Export").click()
    expect(page.get_by_role("link", name="Open it")).to_be_visible()


def evaluate_policy(page: Page, app: str) -> None:
    page.goto(app)
    button(page, "With the policy's predictions").click()
    expect(page.get_by_text("repeating the last action")).to_be_visible()
    page.get_by_role("link", name="Dataset").click()
    page.get_by_role("tab", name="Evaluate").click()
    page.get_by_role("article", name="late").get_by_role("link", name="Episode 9, step").first.click()
    expect(page.get_by_role("heading", name="Episode 9 of 12")).to_be_visible()
    save(page, "predictions")

    page.get_by_role("link", name="Open", exact=True).click()
    button(page, "The policy's rollouts").click()
    expect(page.get_by_role("heading", name="Episode 0 of 60")).to_be_visible()
    page.get_by_role("link", name="Dataset").click()
    page.get_by_role("tab", name="Evaluate").click()
    expect(page.get_by_text("Scanned 60 of 60 episodes")).to_be_visible()
    expect(page.get_by_text("“late” succeeds more often than “early”").first).to_be_visible()
    save(page, "rates")

    page.goto(f"{app}/episode?source=sample://rollouts&episode=43&step=25")
    button(page, "More like this").click()
    page.get_by_text("Nearest demonstration to step 25").click()
    expect(page.get_by_text("is further from the training set")).to_contain_text("wrist")


def record_tour(page: Page, app: str) -> None:
    """The README's animation: it plays an episode, trims and keeps it, and shows the ways to share and the findings."""
    page.goto(f"{app}/episode?{SOURCE}&episode=4&step=12")
    expect(page.locator(".eb-side img").first).to_be_visible()
    page.wait_for_timeout(SETTLING_MS)
    shots: list[tuple[Image.Image, int]] = []

    def shoot(keys: str, shown_ms: int) -> None:
        press(page, keys)
        page.wait_for_timeout(min(shown_ms, 900) + 100)
        shots.append((Image.open(io.BytesIO(page.screenshot())).convert("RGB"), shown_ms))

    for _ in range(26):
        shoot("ArrowRight ArrowRight", 100)
    shoot("o", 800)
    shoot("t x", 1000)
    shoot("k", 900)
    button(page, "Share").click()
    shoot("", 1800)
    press(page, "Escape")
    page.get_by_role("link", name="Dataset").click()
    expect(page.get_by_text("Scanned 12 of 12 episodes")).to_be_visible()
    page.wait_for_timeout(SETTLING_MS)
    shoot("", 2500)
    (first, *rest), durations = zip(*shots, strict=True)
    first.save(PICTURES / "tour.webp", save_all=True, append_images=rest, duration=durations, loop=0, quality=70)


def main() -> None:
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        folders = {"EPISODE_BROWSER_CACHE": f"{folder}/cache", "EPISODE_BROWSER_DATA": f"{folder}/data"}
        folders |= {"HOME": folder, "LOGNAME": "you"}
        with running(env=folders) as app:
            page = launch_chromium(playwright).new_page(viewport={"width": 1440, "height": 900})
            follow_tutorial(page, app)
            evaluate_policy(page, app)
        with running(env=folders | {"EPISODE_BROWSER_DATA": f"{folder}/tour"}) as app:
            record_tour(launch_chromium(playwright).new_page(viewport={"width": 1280, "height": 800}), app)


if __name__ == "__main__":
    main()
