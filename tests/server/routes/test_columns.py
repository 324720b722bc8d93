"""Adding files of columns from a page or the command line, and their curves in the player."""

import numpy as np
import pytest
from click.testing import CliRunner

from episode_browser import open_dataset
from episode_browser.cli.serve import serve
from episode_browser.curation.columns import own_columns_of
from episode_browser.server import launch
from episode_browser.server.state.scenes import open_scene
from episode_browser.settings import Settings

from ...support import lerobot as make
from ...support.columns import own_of, values
from ...support.editing import Take, write_takes
from ...support.overview import CLIENT, WORKSPACE, Page, forbid_reviews

pytestmark = pytest.mark.usefixtures("data")


def add(page, content, name="mine.csv", **more):
    return CLIENT.post(f"{page.url}/add-columns", params={"name": name}, content=content, **more)


def player(source, episode):
    return CLIENT.get("/open", params={"source": str(source), "episode": episode}).json()


def curve(manifest, name):
    index = [each["name"] for each in manifest["signals"]].index(name)
    return np.frombuffer(CLIENT.get(f"{manifest['urls']['episode']}/signals?signals={index}").content)


def test_a_visitor_who_may_not_review_only_sees_the_files(v2, monkeypatch):
    page = Page(v2)
    assert add(page, b"episode,loss\n0,1" + b"\n" * 300_000, "../../loss.csv").json()["added"] == "loss.csv"
    assert "mine.csv: the file is empty" in add(page, b"").text
    forbid_reviews(monkeypatch)
    page = Page(v2)
    assert add(page, b"episode,other\n0,1").status_code == 403
    assert page.post("remove-columns", name="loss.csv").status_code == 403
    listed = page.get("column-files")
    assert listed["files"] == [{"name": "loss.csv", "summary": "1 column for 1 episode: loss.", "warnings": []}]
    assert "--allow-reviews" in listed["cannotChange"]


def test_curves_are_plotted_step_for_step_and_are_no_part_of_the_recording(v2):
    page, plain = Page(v2), player(v2, 3)
    add(page, b"episode,step,loss,action\n3,8,0.8,\n3,2,0.2,yes\n1,2,9,\n")
    manifest = player(v2, 3)
    np.testing.assert_equal(curve(manifest, "loss"), [np.nan, np.nan, 0.2, *[np.nan] * 5, 0.8])
    assert curve(manifest, "my_action")[2] == 1
    assert curve(manifest, "action")[2] == 302
    assert all(each["shown"] for each in manifest["signals"][-2:])
    for key in "warnings", "schema", "shown", "meanings":
        assert manifest[key] == plain[key]
    url = manifest["urls"]["episode"]
    assert CLIENT.get(f"{url}/meanings").json()["groups"] == manifest["groups"]
    assert "loss" not in CLIENT.get(f"{url}/signals.csv").text
    assert page.dataset_scan.results.digests[3] == open_dataset(v2).episode(3).digest
    link = f"http://localhost/episode?source={v2}&episode=3&signals=action,loss"
    assert open_scene(WORKSPACE, link).signals == ["action"]

    add(page, b"episode,step,loss\n3,2,5\n")
    assert (curve(player(v2, 3), "loss")[2], curve(manifest, "loss")[2]) == (5, 0.2)
    page.post("remove-columns", name="mine.csv")
    assert player(v2, 3)["signals"] == plain["signals"]


def test_frame_index_means_the_stored_one_where_frames_were_dropped(v2):
    make.put_column(make.v2_rows(v2, 3), "frame_index", [0, 1, 3, 4, 5, 6, 7, 8, 9])
    add(Page(v2), b"episode_index,frame_index,loss\n3,2,2\n3,3,3\n3,9,9")
    np.testing.assert_equal(curve(player(v2, 3), "loss"), [np.nan, np.nan, 3, *[np.nan] * 5, 9])


def test_the_scan_of_a_page_lets_rows_follow_and_the_player_needs_no_scan(tmp_path):
    root = write_takes(tmp_path / "takes", [Take(0), Take(1), Take(2)])
    own_of(root).add("mine.csv", b"episode,step,loss\n1,0,11\n2,0,12")
    Page(root).scan()
    write_takes(root, [Take(0), Take(2)])
    assert curve(player(root, 1), "loss")[0] == 12


def test_columns_that_cannot_be_saved_outlive_an_edit_of_the_dataset(v2, tmp_path, data):
    (data / "columns.sqlite").mkdir(parents=True)  # Permissions would not stop root.
    (tmp_path / "loss.csv").write_text("episode,loss\n1,0.5")
    workspace = launch.prepare(str(v2), Settings())
    launch.add_columns(workspace, [str(tmp_path / "loss.csv")])
    make.edit_info(v2, robot_type="another")
    scan = workspace.scans.of(start := workspace.settings.start, workspace.datasets.at(start))
    assert values(own_columns_of(scan)) == {"loss": [None, 0.5, None, None, None]}


def test_the_option_needs_a_source_and_a_file(v2):
    for arguments, cause in ([], "Add the SOURCE"), ([str(v2)], "missing.csv: it cannot be read"):
        done = CliRunner().invoke(serve, [*arguments, "--columns", "missing.csv"])
        assert (done.exit_code, cause in done.output) == (2, True)
