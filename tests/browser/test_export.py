"""Exporting from the Dataset page."""

import json

import pyarrow.parquet as pq
from playwright.sync_api import expect

from ..support import hdf5
from ..support import lerobot as make
from ..support.browser import button, episode_url, eventually, expect_frame
from ..support.editing import Take, write_takes
from ..support.overview import spoil
from ..support.recordings import write_arms
from ..support.server import running
from ..support.stamps import damage
from ..support.web import Server


def plan_of(page):
    return page.get_by_role("region", name="Plan")


def test_from_a_dataset_that_lerobot_refuses_to_an_export_that_is_open(app, page, tmp_path):
    root = write_arms(tmp_path / "arms", 5, spoil=spoil)
    page.goto(f"{app}/dataset?source={root}")
    expect(page.get_by_text("LeRobot will not load this as it is. It is in format v2.1")).to_be_visible()
    button(page, "Export a copy that it can load").click()
    expect(plan_of(page)).to_contain_text("Episode 3 observation.state[elbow] is NaN")
    expect(button(page, "Export")).to_be_disabled()
    page.get_by_role("button", name="Export despite").click()
    expect(button(page, "Export")).to_be_enabled()
    page.get_by_role("tab", name="Overview").click()
    button(page, "Export 5 episodes").click()  # What was allowed before must be allowed again.
    button(page, "Drop 1 episode").click()
    expect(page.get_by_text("4 of 5 episodes, 487 steps")).to_be_visible()
    expect(page.get_by_label("New folder")).to_have_value(f"{root}-curated")
    page.get_by_label("New folder").fill(f"{root}/inside")
    button(page, "Export").click()
    expect(page.get_by_text("it lies inside the source")).to_be_visible()
    page.get_by_label("New folder").fill(f"{tmp_path}/my set")
    button(page, "Export").dblclick()
    expect(page.get_by_text("lerobot-train --dataset.repo_id=local/my-set")).to_contain_text(f"{tmp_path}/my set")
    page.get_by_role("link", name="Open it").click()
    expect_frame(page, 0, 0)
    page.keyboard.type("]]]")
    expect_frame(page, 4, 0)
    page.get_by_role("link", name="Dataset").click()
    page.get_by_role("tab", name="Overview").click()
    expect(page.get_by_text("LeRobot will load this as it is.")).to_be_visible()


def test_a_damaged_frame_is_named_and_its_episode_can_be_dropped(app, page, tmp_path):
    root = write_arms(tmp_path / "arms", 3)
    damage(make.v2_video(root, 1), 100)
    page.goto(f"{app}/dataset?source={root}&tab=export")
    button(page, "Export").click()
    expect(plan_of(page)).to_contain_text(f"Episode 1 Its {make.FRONT} is damaged at step")
    assert not (tmp_path / "arms-curated").exists()
    button(page, "Drop 1 episode").click()
    expect(page.get_by_text("2 of 3 episodes")).to_be_visible()
    button(page, "Export").click()
    expect(page.get_by_text("is written, and has been read back")).to_be_visible()


def test_a_rate_is_asked_for(app, page, tmp_path):
    page.goto(f"{app}/dataset?source={hdf5.write_d4rl(tmp_path / 'hopper.hdf5')}&tab=export")
    expect(page.get_by_text("The dataset stores no rate.")).to_be_visible()
    page.get_by_label("Steps a second").fill("12,5")
    expect(page.get_by_text("at 12.5 fps")).to_be_visible()
    page.get_by_label("Task for episodes that have none").fill("Hop")
    expect(page.get_by_text("There is no task")).to_have_count(0)
    button(page, "Export").click()
    expect(page.get_by_text("is written, and has been read back")).to_be_visible()


def test_a_remote_dataset_is_planned_only_when_asked_and_never_by_an_old_choice(app, page, tmp_path):
    write_arms(tmp_path / "arms", 3, ())
    with Server(tmp_path) as web:
        page.goto(episode_url(app, f"{web.url}/arms", episode=1))
        with page.expect_response("**/review?*"):
            button(page, "Keep").click()
        asked = []
        page.on("request", lambda sent: sent.url.endswith("/export") and sent.post_data and asked.append(sent))
        page.goto(f"{app}/dataset?source={web.url}/arms")
        button(page, "Export 3 episodes").dblclick()
        button(page, "v2.1").click()
        button(page, "Plan the export").click()
        expect(plan_of(page)).to_contain_text("3 of 3 episodes")
        button(page, "Only the kept").click()
        expect(plan_of(page)).to_contain_text("The last plan is out of date")
        expect(button(page, "Export")).to_have_count(0)
        button(page, "Plan the export").click()
        page.get_by_label("New folder").fill(str(tmp_path / "out"))
        button(page, "Export").click()
        expect(page.get_by_text("out is written")).to_be_visible()
    assert [sent.post_data_json["do"] for sent in asked] == ["plan", "plan", "write"]
    info = json.loads((tmp_path / "out/meta/info.json").read_text())
    assert (info["codebase_version"], info["total_episodes"]) == ("v2.1", 1)


def test_an_export_outlives_a_reload_and_can_be_cancelled(app, page, tmp_path):
    root = write_takes(tmp_path / "set", [Take(0, 0, 9000)], 30)
    make_copies(root, 40)
    page.goto(f"{app}/dataset?source={root}&tab=episodes")
    button(page, "Trim…").click()
    page.get_by_label("Leave out the first").fill("3")
    button(page, "Trim").click()
    button(page, "Export 40 episodes").click()
    button(page, "v2.1").click()
    expect(page.get_by_text("encoded as H.264")).to_be_visible()
    button(page, "Export").click()
    expect(button(page, "Cancel the export")).to_be_visible()
    page.reload()
    button(page, "Cancel the export").click()
    expect(page.get_by_text("Cancelled. Nothing has been written.")).to_be_visible()
    eventually(page, lambda: [path.name for path in tmp_path.iterdir()], ["set"])


def make_copies(root, count):
    """Of its one episode, so that encoding them all takes minutes."""
    (video,) = root.glob("videos/**/*.mp4")
    rows = pq.read_table(make.v2_rows(root, 0))
    make.edit_info(root, total_episodes=count, chunks_size=count)
    listed = [{"episode_index": episode, "tasks": ["Pick"], "length": len(rows)} for episode in range(count)]
    make.write_lines(root / "meta/episodes.jsonl", listed)
    for episode in range(1, count):
        video.with_stem(f"episode_{episode:06d}").hardlink_to(video)
        path = make.v2_rows(root, 0).with_stem(f"episode_{episode:06d}")
        pq.write_table(rows.drop_columns("episode_index").append_column("episode_index", [[episode] * len(rows)]), path)


def test_a_shared_server_writes_nothing_and_gives_the_command(page, tmp_path):
    write_arms(tmp_path / "arms", 2, ())
    with running("--shared", "--allow-reviews", "--root", f"lab={tmp_path}") as app:
        with page.expect_request("**/export") as asked:
            page.goto(f"{app}/dataset?source=root://lab/arms&tab=export")
        expect(
            page.get_by_text("episode-browser export DATASET_FOLDER arms-curated --reviews arms-reviews.json")
        ).to_be_visible()
        refused = page.request.post(asked.value.url, data={"do": "plan"}, headers={"X-Episode-Browser": "1"})
        assert (refused.status, str(tmp_path) in page.request.get(asked.value.url).text()) == (403, False)
