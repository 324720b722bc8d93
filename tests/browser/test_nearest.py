from playwright.sync_api import expect

from ..support import demonstrations as known
from ..support.browser import button, eventually, link_of, press, slider
from ..support.web import Server


def test_a_moment_of_a_rollout_opens_beside_the_nearest_demonstration(page, visit, tmp_path):
    known.write_demonstrations(tmp_path / "training")
    rollouts = known.write_rollouts(tmp_path / "rollouts")
    words, steps = page.get_by_role("region", name="Nearness to the training set"), page.locator(".eb-own-step")

    def search(episode):
        visit(rollouts, episode=episode, step=57)
        button(page, "More like this").click()
        button(page, "Nearest demonstration to step 57").click()

    with Server(tmp_path) as web:
        search(known.MOVED_CAMERA)
        page.get_by_role("textbox", name="Where is the training set?").fill(f"{web.url}/training")
        press(page, "Enter")
        expect(page.get_by_role("dialog")).to_contain_text("0 of the 7 episodes")
        assert web.asked("mp4") == []
        press(page, "ArrowRight")  # The player behind the dialog does not get it.
        expect(page.locator("input[aria-label=Step]")).to_have_value("57")
        button(page, "Look at them").dblclick()
        expect(words).to_contain_text("Step 57 is further from the training set than any")
        eventually(page, lambda: link_of(page).get("step"), "57")
        link = link_of(page)
        matched = int(link["at"].removeprefix("57,"))
        assert (link["episodes"], abs(57 - known.DELAY - matched) <= 2) == (f"1,b:{known.REPEATED}", True)

        page.reload()
        expect(words).to_contain_text("further than any")
        expect(steps).to_contain_text(["step 57", f"step {matched}"])
        for method, shown in ("step", 57), ("moment", matched):
            page.get_by_role("combobox", name="Alignment").select_option(method)
            expect(steps).to_contain_text(["step 57", f"step {shown}"])

        # A link that names another step does not get the nearest one's words unchallenged.
        page.goto(page.evaluate("location.href").split("&align")[0] + "&align=moment&at=57,5&nearest=57-57")
        expect(words).to_contain_text(f"The nearest is now step {matched} of episode {known.REPEATED}")
        button(page, "Search again").click()
        eventually(page, lambda: link_of(page).get("at"), link["at"])
        expect(words).not_to_contain_text("is now")
        press(page, "]")
        eventually(page, lambda: link_of(page)["episodes"], f"1,b:{known.REPEATED + 1}")
        expect(words).to_have_count(0)
        expect(slider(page)).to_be_visible()
        assert not {"align", "at", "nearest"} & link_of(page).keys()

        search(known.SAME)  # It is not asked again where the training set is.
        expect(words).to_contain_text("Step 57 is about as close")
