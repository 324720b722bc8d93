"""Cuts, the outcome and tags in the player."""

from playwright.sync_api import expect

from ..support.browser import button, episode_url, eventually, press, slider, stored
from ..support.recordings import write_arms


def open_player(app, page, tmp_path):
    root = write_arms(tmp_path / "arms", 3, ())
    page.goto(episode_url(app, root))
    expect(page.get_by_role("separator", name="Trim end")).to_be_visible()
    expect(page.locator(".eb-early")).to_have_count(0)
    return root


def drag_to(page, name, step):
    page.get_by_role("separator", name=name).hover()
    lanes = page.locator(".eb-lanes").bounding_box()
    page.mouse.down()
    page.mouse.move(lanes["x"] + lanes["width"] * step / 119, lanes["y"] + 30, steps=3)
    page.mouse.up()


def test_a_cut_is_made_dragged_removed_and_brought_back(app, page, tmp_path):
    root = open_player(app, page, tmp_path)

    def expect_cut(first, last):
        expect(button(page, f"Remove the cut of steps {first}–{last}")).to_be_visible()
        eventually(page, lambda: stored(root, "cuts"), {0: ((first, last),)})

    press(page, "Shift+ArrowRight Shift+ArrowRight i Shift+ArrowRight o c")
    expect_cut(20, 30)
    for name, step, cut in ("Cut end", 60, (20, 60)), ("Cut start", 40, (40, 60)), ("Cut end", 10, (40, 40)):
        drag_to(page, name, step)
        expect_cut(*cut)
    button(page, "Remove the cut of steps 40–40").dblclick()
    eventually(page, lambda: stored(root, "cuts"), {})
    # Otherwise the button of the removed cut could pass for that of the restored one.
    expect(button(page, "Remove the cut of steps 40–40")).to_have_count(0)
    press(page, "u")
    expect_cut(40, 40)
    expect(slider(page)).to_have_value("40")
    press(page, "Shift+C")
    eventually(page, lambda: stored(root, "cuts"), {})


def test_outcomes_and_tags_go_to_the_episodes_that_fast_keys_were_meant_for(app, page, tmp_path):
    root = open_player(app, page, tmp_path)
    press(page, "g o f f Enter")
    for episode, key in enumerate("yf"):
        expect(page.get_by_role("heading", name=f"Episode {episode}")).to_be_visible()
        page.wait_for_timeout(450)  # An outcome counts only for an episode that has been seen.
        press(page, key)
    eventually(page, lambda: stored(root, "outcome", "tags"), {0: ("success", ("off",)), 1: ("failure", ())})
    expect(page.get_by_role("heading", name="Episode 2")).to_be_visible()
    button(page, "Tags").click()
    page.get_by_role("checkbox", name="off").check()
    expect(page.get_by_label("Its tags")).to_have_text("# off")
    press(page, "Escape [")
    expect(page.get_by_title("As marked in the review")).to_have_text("✕ Failure")
    button(page, "Outcome").click()
    button(page, "No outcome").click()
    eventually(page, lambda: stored(root, "outcome", "tags"), {0: ("success", ("off",)), 2: (None, ("off",))})
