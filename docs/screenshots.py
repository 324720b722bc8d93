"""Carries out the tutorial, and takes the manual's pictures again: .venv/bin/python -m docs.screenshots"""

import io
import json
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import Page, expect, sync_playwright

from tests.support.browser import button, launch_chromium, press, slider
from tests.support.server import running

PICTURES = Path(__file__).with_name("pictures")
SOURCE = "source=sample://pick-and-place"
CAPTION_HEIGHT = 60
SETTLING_MS = 2000  # for frames and thumbnails, which announce nothing


def settle(page: Page) -> None:
    page.mouse.move(0, 0)
    page.wait_for_timeout(SETTLING_MS)
    expect(page.get_by_text("Loading the meshes")).to_have_count(0)


def save(page: Page, name: str, height: int = 900) -> None:
    """Saves the top `height` pixels of the page."""
    settle(page)
    page.screenshot(path=PICTURES / f"{name}.png", clip={"x": 0, "y": 0, "width": 1440, "height": height})


def see(page: Page, text: str) -> None:
    expect(page.get_by_text(text).filter(visible=True).first).to_be_visible()


def see_player(page: Page, episode: int, step: int) -> None:
    expect(page.get_by_role("heading", name=f"Episode {episode} of")).to_be_visible()
    expect(slider(page)).to_have_value(str(step))


def see_gallery(page: Page) -> None:
    expect(page.locator(".eb-tile [data-state=shown]")).to_have_count(12)
    page.wait_for_timeout(SETTLING_MS)


def drop(page: Page) -> None:
    page.wait_for_timeout(SETTLING_MS)
    press(page, "d")
    expect(button(page, "Drop")).to_have_attribute("aria-pressed", "true")


def open_overview(page: Page) -> None:
    page.get_by_role("link", name="Dataset").click()
    see(page, "Of 12 episodes, 1 is doubtful, and 1 other failed")
    see(page, "1 other episode stands out")
    expect(page.locator(".eb-pictured [data-state=shown]")).to_have_count(8)


def reshape(page: Page) -> None:
    for label, text in ("Rate", "10"), ("Picture size", "224"), ("Validation share", "0.2"):
        page.get_by_role("textbox", name=label, exact=True).fill(text)
        press(page, "Enter")
    page.get_by_label("New folder").fill("~/pick-and-place-curated")
    see(page, "9 of 12 episodes, 2 of them held out, 367 steps (37 s at 10 fps)")
    see(page, "video 224 × 224")


def curate(page: Page, app: str, home: Path) -> None:
    page.goto(f"{app}/episode?{SOURCE}&episode=0&step=45")
    expect(page.locator(".eb-side img").first).to_be_visible()
    save(page, "player")

    open_overview(page)
    button(page, "See what needs a look").click()
    see_gallery(page)
    save(page, "gallery")
    press(page, "Enter")
    see_player(page, 9, 48)
    drop(page)

    page.get_by_role("link", name="Dataset").click()
    see_gallery(page)
    press(page, "ArrowRight w")
    see(page, "Episode 6 · step 78")
    press(page, "ArrowRight")
    see(page, "Episode 3 · step 42")
    button(page, "Open").click()
    see_player(page, 3, 42)
    drop(page)

    page.get_by_role("link", name="Dataset").click()
    button(page, "Suggest reviews").click()
    see(page, "The dataset records it as a failure")
    save(page, "suggestions", 450)
    button(page, "Accept 1 suggestion").click()

    button(page, "Export 9 episodes").click()
    see(page, "9 of 12 episodes")
    reshape(page)
    save(page, "export", 660)
    button(page, "Export").click()
    expect(page.get_by_role("link", name="Open it")).to_be_visible()
    info = json.loads((home / "pick-and-place-curated/meta/info.json").read_text())
    assert (info["fps"], info["total_frames"], info["splits"]["validation"]) == (10, 367, "7:9")


def evaluate_policy(page: Page, app: str) -> None:
    page.goto(app)
    button(page, "With the policy's predictions").click()
    see(page, "repeating the last action")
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
    see(page, "Scanned 60 of 60 episodes")
    see(page, "“late” succeeds more often than “early”")
    see(page, "“late” cannot be told apart from “intermediate”")
    save(page, "rates", 475)

    page.get_by_role("row").filter(has_text="75%").get_by_text("5", exact=True).click()
    expect(page.get_by_role("link", name="Episode 43")).to_be_visible()
    page.goto(f"{app}/episode?source=sample://rollouts&episode=43&step=25")
    button(page, "More like this").click()
    page.get_by_text("Nearest demonstration to step 25").click()
    expect(page.get_by_text("is further from the training set")).to_contain_text("wrist")


def captioned(shot: Image.Image, caption: str) -> Image.Image:
    picture = Image.new("RGB", (shot.width, shot.height + CAPTION_HEIGHT), "#1b2430")
    picture.paste(shot)
    middle = shot.width / 2, shot.height + CAPTION_HEIGHT / 2
    ImageDraw.Draw(picture).text(middle, caption, "white", ImageFont.load_default(28), "mm")
    return picture


def record_tour(page: Page, app: str) -> None:
    """The README's animation: an episode plays, the bad ones are found and dropped, and the rest is exported."""
    shots: list[tuple[Image.Image, int]] = []

    def shoot(shown_ms: int, caption: str) -> None:
        page.mouse.move(0, 0)
        page.wait_for_timeout(min(shown_ms, SETTLING_MS))
        shots.append((captioned(Image.open(io.BytesIO(page.screenshot())), caption), shown_ms))

    page.goto(f"{app}/episode?{SOURCE}&episode=4&step=12")
    expect(page.locator(".eb-side img").first).to_be_visible()
    settle(page)
    for _ in range(18):
        press(page, "ArrowRight ArrowRight ArrowRight")
        shoot(150, "Play any episode beside its actions and states")
    open_overview(page)
    button(page, "See what needs a look").click()
    see_gallery(page)
    shoot(2600, "See first the episodes that need a look")
    press(page, "d w")
    see(page, "Episode 6 · step 78")
    shoot(2400, "See why, beside a usual episode")
    press(page, "d", SETTLING_MS)
    see(page, "Episode 3 · step 42")
    press(page, "d Escape", SETTLING_MS)
    shoot(1800, "Drop the bad ones with a key")
    button(page, "Export 9 episodes").click()
    reshape(page)
    shoot(3200, "Export the rest for training, at the rate and size that you need")
    (first, *rest), durations = zip(*shots, strict=True)
    first.save(
        PICTURES / "tour.webp", save_all=True, append_images=rest, duration=durations, loop=0, quality=65, method=6
    )


def main() -> None:
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        folders = {"EPISODE_BROWSER_CACHE": f"{folder}/cache", "EPISODE_BROWSER_DATA": f"{folder}/data"}
        folders |= {"HOME": folder, "LOGNAME": "you"}
        with running(env=folders) as app:
            page = launch_chromium(playwright).new_page(viewport={"width": 1440, "height": 900})
            curate(page, app, Path(folder))
            evaluate_policy(page, app)
        with running(env=folders | {"EPISODE_BROWSER_DATA": f"{folder}/tour"}) as app:
            record_tour(launch_chromium(playwright).new_page(viewport={"width": 1280, "height": 840}), app)


if __name__ == "__main__":
    main()
