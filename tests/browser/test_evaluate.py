"""The Evaluate tab."""

from playwright.sync_api import expect

from ..support.browser import button, eventually, expect_frame, link_of
from ..support.lerobot import LENGTHS, action_of
from ..support.predictions import save_predictions, true_chunks
from ..support.rollouts import write_rollouts


def test_rates_of_two_datasets_follow_reviews_and_lead_to_their_episodes(app, page, tmp_path):
    new, old = write_rollouts(tmp_path / "new", "s" * 9 + "f"), write_rollouts(tmp_path / "old", "sss" + "f" * 7)
    page.goto(f"{app}/dataset?source={new}&tab=evaluate&per=-")
    section = page.get_by_role("region", name="Success rates")
    page.get_by_label("Another dataset").fill(str(old))
    button(page, "Add dataset").dblclick()
    expect(section).to_contain_text("“new” succeeds more often than “old”, likely by 17 to 81 points.")
    expect(section.get_by_role("img", name="90%, likely between 60% and 98%")).to_be_visible()
    judge = section.get_by_role("link", name="Judge blind")
    expect(judge).to_have_attribute("href", f"/judge?source={new}&b.source={old}")

    section.get_by_title("Failures of new").click()
    expect(page.get_by_role("tab", name="Episodes")).to_have_attribute("aria-selected", "true")
    listed = page.get_by_role("tabpanel", name="Episodes").locator("a[href*='episode=']")
    episodes = "links => [...new Set(links.map(link => +new URL(link.href).searchParams.get('episode')))]"
    eventually(page, lambda: listed.evaluate_all(episodes), [9])
    # The list's filter must not reach the rates.
    page.get_by_role("tab", name="Evaluate").click()
    expect(section).to_contain_text("likely by 17 to 81 points")

    section.get_by_title("Successes of old").click()
    expect(page.get_by_role("heading", name="old", level=1)).to_be_visible()
    eventually(page, lambda: sorted(listed.evaluate_all(episodes)), [0, 1, 2])
    page.go_back()
    expect(section.get_by_title("Successes of old")).to_have_text("3")

    other_tab = page.context.new_page()
    other_tab.goto(f"{app}/dataset?source={old}&tab=episodes")
    button(other_tab, "Your columns…").click()
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": b"episode,success\n7,true\n8,true\n9,true"}
    other_tab.get_by_label("File of columns", exact=True).set_input_files([file])
    expect(section).to_contain_text("“new” and “old” cannot be told apart")
    other_tab.close()

    button(page, "Remove old").click()
    expect(section).to_contain_text("“new” succeeded in 9 of 10 trials.")
    assert "b.source" not in link_of(page)


def test_predictions_are_added_plotted_followed_and_removed(app, page, v2, tmp_path):
    chunks = {episode: true_chunks(action_of(episode, length), 3) for episode, length in enumerate(LENGTHS)}
    for each in chunks.values():
        each[:, :, 1] += [0.5, 1, 2]
    chunks[2][12, :, 0] += 40
    folder = save_predictions(tmp_path / "act", chunks)
    page.goto(f"{app}/dataset?source={v2}&tab=evaluate")
    section, field = page.get_by_role("region", name="Predictions"), page.get_by_label("Folder of predictions")
    field.fill(f"{folder}x")
    field.press("Enter")
    expect(section.get_by_role("alert")).to_contain_text("no such folder")
    field.fill(str(folder))
    field.press("Enter")
    dimensions = section.locator(".eb-chart").last
    second = "chart => chart.data?.filter(trace => trace.yaxis == 'y2').map(trace => trace.y)"
    eventually(page, lambda: dimensions.evaluate(second), [[1, 2, 3], [0.5, 1, 2]])

    section.get_by_role("link", name="Episode ").first.click()
    expect_frame(page, 2, 12)
    assert link_of(page)["predictions"] == f"act={folder}"
    page.go_back()
    button(page, "Remove act").dblclick()
    expect(section).to_contain_text("Add the actions that a policy predicts")
    assert "predictions" not in link_of(page)
