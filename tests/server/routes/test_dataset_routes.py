"""The scan and the table of episodes, through their routes."""

import shutil
import threading

import numpy as np
import pytest

from ...support import atari
from ...support import lerobot as make
from ...support.overview import CLIENT, WORKSPACE, Page, forbid_reviews, spoil
from ...support.recordings import write_arms
from ...support.web import Reply

pytestmark = pytest.mark.usefixtures("data")


def test_the_metadata_is_there_before_any_scan(originals):
    page = Page(originals / "v3")
    overview = page.get("overview")
    assert (overview["scanned"], overview["about"]["steps"], overview["lengths"]["values"]) == (
        0,
        99,
        list(make.LENGTHS),
    )
    assert overview["about"]["tasks"] == [[make.TASKS[0], 3], [make.TASKS[1], 2]]
    assert [check for check in overview["checks"]["quiet"] if check["checked"]] == []
    assert page.ids(task="TÜR schliesse", sort="length") == [3, 1]
    assert not page.get("episodes", length="10-")["isPartial"]
    assert page.get("episodes", finding="any")["isPartial"]


def test_filters_sorting_and_neighbours(arms):
    page = Page(arms)
    page.scan()
    assert page.ids(finding="any", sort="-length") == [5, 3]
    assert (page.ids(finding="error"), page.ids(finding="wrap")) == ([3], [5])
    assert page.ids(finding="none", length="122-126") == [2, 4, 6]
    assert page.ids(sort="-return") == list(range(7, -1, -1))
    assert page.ids(sort="-findings")[:2] == [3, 5]
    assert page.ids(sort="-task") == [1, 3, 5, 7, 0, 2, 4, 6]
    assert page.ids(success="yes") == []
    near = CLIENT.get(f"{page.player(4)}/findings?finding=any&sort=-episode").json()["selection"]
    assert near == {"neighbours": [5, 4, 3], "rank": None, "count": 2, "isPartial": False, "problem": None}
    assert "its finding is 'odd'" in CLIENT.get(f"{page.url}/episodes?finding=odd").text


def test_a_remote_scan_samples_stops_and_resumes(hub, tmp_path):
    hub.push("org/arms", write_arms(tmp_path / "many", 60, ()))
    page = Page("org/arms")
    page.dataset_scan.begin()
    progress = page.wait()
    assert (progress["scanned"], progress["isSample"]) == (24, True)
    assert np.diff(np.flatnonzero(page.dataset_scan.results.depths)).max() <= 4
    rest = sum(path.stat().st_size for path in (tmp_path / "many/data").rglob("*.parquet")) * 36 / 60
    assert 0.7 < page.dataset_scan.bytes_to_read(36) / rest < 1.3

    arrived, release = threading.Event(), threading.Event()
    hub.storage.fail("parquet", lambda _, reply: (arrived.set(), release.wait(20), reply)[2])
    CLIENT.post(f"{page.url}/scan", json={"do": "rows"})
    arrived.wait(20)
    assert not CLIENT.post(f"{page.url}/scan", json={"do": "stop"}).json()["isRunning"]
    release.set()
    assert 24 < Page("org/arms").wait()["scanned"] <= 27

    hub.storage.mend()
    hub.storage.fail("000059", Reply(503))
    assert "503" in page.scan()["failure"]
    assert page.get("overview")["checks"]["broken"] == 0
    hub.storage.mend()
    assert page.scan()["scanned"] == 60
    assert len(hub.storage.asked("000000")) == 1


def test_another_spelling_of_the_source_shares_the_scan(arms):
    Page(arms).scan("frames")
    WORKSPACE.datasets._datasets.clear()
    assert Page(arms / "meta/info.json").get("progress")["framesScanned"] == 8


def test_a_recording_that_grows(arms, tmp_path):
    page, games = Page(arms), Page(atari.write_shards(tmp_path / "pong", atari.jat_table([2, 3]), count=1))
    page.scan()
    watching = page.shown(2)
    shutil.copytree(write_arms(tmp_path / "later", 9, (), spoil=spoil), arms, dirs_exist_ok=True)
    assert page.edit(2, watching, verdict="drop").status_code == 200  # it is the same recording
    assert page.ids(review="drop") == [2]
    assert page.wait()["scanned"] == 9
    atari.write_shards(tmp_path / "pong", atari.jat_table([4]), count=1, split="test")
    assert games.get("overview")["about"]["splits"] == ["test", "train"]


def test_a_file_mended_after_the_scan_does_not_keep_its_findings(arms, tmp_path):
    page = Page(arms)
    page.scan()
    shutil.copy(make.v2_rows(write_arms(tmp_path / "sound", 4, ()), 3), make.v2_rows(arms, 3))
    assert CLIENT.get(f"{page.player(3)}/findings").json()["findings"] == []
    page.wait()
    assert page.ids(finding="any") == [5]


def test_a_visitor_stops_only_a_scan_of_their_own(hub, tmp_path, monkeypatch):
    hub.push("org/arms", write_arms(tmp_path / "many", 8, ()))
    forbid_reviews(monkeypatch)
    page, release = Page("org/arms"), threading.Event()
    hub.storage.fail("parquet", lambda _, reply: (release.wait(20), reply)[1])

    def steer(action, tab):
        return CLIENT.post(f"{page.url}/scan", json={"do": action, "tab": tab}).status_code

    assert steer("frames", "first") == 200
    assert [steer(action, tab) for action in ("stop", "rows", "again") for tab in ("second", None)] == [403] * 6
    assert page.get("progress")["isRunning"]
    assert steer("stop", "first") == 200
    release.set()
    assert not page.wait()["isRunning"]


def test_every_count_opens_the_episodes_that_it_counts(arms):
    tasks = [{"task_index": 0, "task": "Pick up"}, {"task_index": 1, "task": "Pick up the cube"}]
    make.write_lines(arms / "meta/tasks.jsonl", tasks)
    for episode in 0, 1:
        make.put_column(make.v2_rows(arms, episode), "score", [np.nan] * (120 + episode))
    (page := Page(arms)).scan()
    overview = page.get("overview")
    assert (overview["checks"]["broken"], page.ids(finding="error")) == (1, [3])
    assert (overview["checks"]["doubtful"], page.ids(finding="warning")) == (1, [5])
    assert (dict(overview["about"]["tasks"])["Pick up"], page.ids(exact_task="Pick up")) == (4, [0, 2, 4, 6])
    groups = [group for group in overview["checks"]["groups"] if group["findings"][0]["check"] == "non-finite"]
    assert [(group["episodes"], page.ids(finding=group["filter"])) for group in groups] == [(1, [3]), (2, [0, 1])]


def test_an_error_that_all_episodes_share_breaks_them_all(v2):
    shutil.rmtree(v2 / "videos")
    (page := Page(v2)).scan()
    assert (page.get("overview")["checks"]["broken"], page.ids(finding="error")) == (5, [0, 1, 2, 3, 4])
    assert page.ids(finding="none") == []
    assert {row["findings"][0]["check"] for row in page.get("episodes")["rows"]} == {"unreadable"}
