"""Following a recording."""

from playwright.sync_api import expect

from ..support.browser import button, eventually, expect_frame, link_of, stored
from ..support.lerobot import FRONT, v2_video
from ..support.recordings import FPS, write_arms
from ..support.stamps import stamp, write_video
from ..support.watching import record


def test_the_page_turns_to_each_new_episode_but_not_from_under_a_note(page, visit, tmp_path):
    original, live = write_arms(tmp_path / "all", 3, [FRONT], 60), tmp_path / "live"
    write_video(v2_video(original, 1), [0 * stamp(1, 0)] * 61, FPS)
    live.mkdir()
    visit(live)
    page.get_by_role("link", name="Follow it").click()
    banner = page.get_by_role("region", name="Follow")
    expect(banner).to_contain_text("Waiting for an episode")
    record(original, live, 0)
    expect_frame(page, 0, 0, [FRONT])
    assert link_of(page)["follow"] == "1"

    record(original, live, 1, without=".mp4")
    expect(banner).to_contain_text("Episode 1 is still being written")
    page.wait_for_timeout(1200)  # Keys are refused for a moment after the page has turned.
    page.keyboard.press("n")
    page.get_by_role("textbox", name="Note").fill("slipped")
    record(original, live, 1)
    expect(banner.get_by_role("status")).to_contain_text("Black camera")
    eventually(page, page.title, "⚠ Black camera · Episode 1 · live")
    expect(button(page, "Show episode 1")).to_be_visible()
    assert link_of(page)["episode"] == "0"
    page.keyboard.press("Enter")
    eventually(
        page, lambda: {at: [n.text for n in notes] for at, notes in stored(live, "notes").items()}, {0: ["slipped"]}
    )

    page.evaluate("""addEventListener("episode-browser:open", () => {
        for (const until = performance.now() + 1300; performance.now() < until; );
    }, {once: true})""")  # The turn is slow.
    # This key comes just as the page turns, and so was meant for the episode before.
    # Episode 0 may be shown anew before that, since the dataset has grown.
    page.evaluate("""addEventListener("episode-browser:shown", ({detail}) =>
        detail === 1 && !window.hasPressed && (window.hasPressed = true) &&
        document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "d", bubbles: true})))""")
    expect(banner).to_contain_text("changed no review")
    record(original, live, 2)
    expect_frame(page, 2, 0, [FRONT])
    assert stored(live, "verdict") == {0: None}
    button(page, "Stop following").click()
    expect(banner).to_have_count(0)
    expect(button(page, "Follow")).to_be_visible()
    assert "follow" not in link_of(page)
