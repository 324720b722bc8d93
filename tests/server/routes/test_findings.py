"""Evidence, remedies and insights, through their routes."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from episode_browser.export.report.evidence import usual_episode
from episode_browser.server.routes.reviews import remedies

from ...support import lerobot as make
from ...support.overview import CLIENT, Page
from ...support.recordings import teleoperated, write_teleoperated
from ...support.stamps import read_stamp

pytestmark = pytest.mark.usefixtures("data")
HEADS = [0, 40, 0, 25, 0, 0, 0, 0]


def write_flawed(root, cameras=()):
    """Episodes 1 and 3 wait and have a stale row, 2 has a conflicting task, and 7 is a copy of 5."""
    recordings = [teleoperated(seed, head=head, steps=120) for seed, head in enumerate(HEADS)]
    for episode in 1, 3:
        recordings[episode]["state"][0, 1] += 0.5
    recordings[7] = recordings[5]
    write_teleoperated(root, recordings, cameras)
    make.put_column(make.v2_rows(root, 2), "task_index", [1] * 120)
    return root


@pytest.fixture
def page(tmp_path):
    page = Page(write_flawed(tmp_path / "flawed"))
    page.scan()
    return page


def groups(page):
    return {group["findings"][0]["check"]: group for group in page.get("overview")["checks"]["groups"]}


def preview(page, check, kind, start=0):
    selection = page.get("episodes", finding=check)["selection"]
    return page.post(
        "preview-fix", {"finding": check}, selection=selection, fix={"check": check, "kind": kind}, start=start
    )


def fix_all(page, check, kind, **more):
    fix = {"check": check, "kind": kind, "stamp": preview(page, check, kind).json()["stamp"]}
    return page.edit_all({"fix": fix | more}, finding=check)


def test_all_stale_rows_are_trimmed_as_previewed_and_one_click_undoes_it(page):
    page.review(3, trim=[0, 100])
    fix = {"kind": "trim-start", "action": "Trim the start", "label": "Trim the start of 2 episodes", "isOpen": True}
    assert groups(page)["stale-start"]["fixes"] == [fix]
    rows = preview(page, "stale-start", "trim-start").json()["rows"]
    assert [(row["id"], row["removed"], row["kept"], row["cautions"]) for row in rows] == [
        (1, [[0, 0]], [[1, 159]], []),
        (3, [[0, 0]], [[1, 100]], []),
    ]
    assert rows[0]["grasps"] == [pytest.approx([80, 119], abs=3)]
    assert page.exported("trim") == {3: [0, 100]}
    answer = fix_all(page, "stale-start", "trim-start")
    assert page.exported("trim") == {1: [1, 159], 3: [1, 100]}
    assert [finding["handled"] for finding in groups(page)["stale-start"]["findings"]] == ["fixed"] * 2
    assert groups(page)["stale-start"]["fixes"] == [fix | {"isOpen": False}]
    assert page.ids(finding="warning") == [2, 5, 7]
    page.undo(answer.request_id)
    assert page.exported("trim") == {3: [0, 100]}


def test_episodes_can_be_left_out_of_a_fix(page):
    fix_all(page, "stale-start", "trim-start", **{"except": [1]})
    assert page.exported("trim") == {3: [1, 144]}
    assert (groups(page)["stale-start"]["isOpen"], groups(page)["stale-start"]["handled"]) == (True, 1)
    assert [row["id"] for row in preview(page, "stale-start", "trim-start").json()["rows"]] == [1]


def test_a_fix_is_refused_without_a_preview_or_after_someone_else_has_changed_what_it_showed(page):
    fix = {"check": "stale-start", "kind": "trim-start"}
    assert page.edit_all({"fix": fix}, finding="stale-start").status_code == 409
    stamp = preview(page, **fix).json()["stamp"]
    page.review(3, trim=[0, 100])
    assert page.edit_all({"fix": fix | {"stamp": stamp}}, finding="stale-start").status_code == 409
    assert fix_all(page, **fix, **{"except": "1"}).status_code == 400
    assert page.exported("trim") == {3: [0, 100]}


def test_a_long_preview_comes_in_parts(page, monkeypatch):
    monkeypatch.setattr(remedies, "SECONDS_A_REQUEST", 0)
    parts = [preview(page, "stale-start", "trim-start", start).json() for start in (0, 1)]
    assert [([row["id"] for row in part["rows"]], part["count"]) for part in parts] == [([1], 2), ([3], 2)]


def test_dropping_all_copies_leaves_the_first(page):
    fix_all(page, "duplicate", "drop")
    assert page.exported("verdict") == {7: "drop"}


def test_dropping_an_episode_that_is_marked_keep_has_a_caution(page):
    page.review(7, verdict="keep")
    (row,) = preview(page, "duplicate", "drop").json()["rows"]
    assert (row["id"], row["kept"], row["cautions"]) == (7, [], ["It is marked Keep."])


def test_a_dropped_episode_no_longer_counts_as_doubtful_but_keeps_its_place_in_lists(page):
    order = page.ids(sort="-findings")
    page.review(1, verdict="drop")
    overview = page.get("overview")
    assert (overview["checks"]["doubtful"], overview["lengths"]["levels"][1]) == (4, 0)
    assert [finding["handled"] for finding in page.status(1)["findings"]] == ["dropped"]
    assert (page.ids(finding="warning"), page.ids(finding="none")) == ([1, 2, 3, 5, 7], [0, 4, 6])
    assert page.ids(sort="-findings") == order


@pytest.mark.parametrize(("kind", "task"), [("rows-task", make.TASKS[1]), ("listed-task", make.TASKS[0])])
def test_either_task_can_be_taken(page, kind, task):
    assert preview(page, "task-conflict", kind).json()["rows"][0]["task"] == task
    fix_all(page, "task-conflict", kind)
    assert page.exported("task") == {2: task}


def test_a_remedy_for_a_finding_that_is_gone_changes_nothing(page):
    assert page.edit(0, fix={"check": "stale-start", "kind": "trim-start"}).status_code == 409
    assert page.exported("trim") == {}


def test_a_stale_start_of_every_episode_is_trimmed_in_all_and_then_counts_as_fixed(tmp_path):
    recordings = [teleoperated(seed, head=20, steps=100) for seed in range(4)]
    for recording in recordings:
        recording["state"][0, 1] += 0.5
    page = Page(write_teleoperated(tmp_path / "stale", recordings))
    page.scan()
    fix_all(page, "stale-start", "trim-start")
    assert page.exported("trim") == {episode: [1, 119] for episode in range(4)}
    group = groups(page)["stale-start"]
    assert ([(each["episode"], each["handled"]) for each in group["findings"]], group["isOpen"]) == (
        [(None, "fixed")],
        False,
    )


def test_drop_does_not_stand_beside_the_remedy_for_a_fault_of_the_dataset(tmp_path):
    root = write_teleoperated(tmp_path / "slow", [teleoperated(seed, steps=100) for seed in range(6)])
    for episode, pace in enumerate([1.02] * 5 + [1.5]):
        make.put_column(make.v2_rows(root, episode), "timestamp", (np.arange(100) * pace / 20).tolist())
    page = Page(root)
    page.scan()
    group = groups(page)["rate"]
    of_all, own = group["findings"]
    assert (group["fixes"], of_all["fixes"], "not help" in of_all["remedy"]) == ([], [], True)
    assert (own["episode"], [fix["kind"] for fix in own["fixes"]], "not help" in own["remedy"]) == (5, ["drop"], False)


def test_a_finding_about_metadata_shows_no_plot(page):
    asked = {"revision": page.shown(2)["revision"], "check": "task-conflict", "episode": 2}
    assert [exhibit["plot"] for exhibit in page.get("evidence", **asked)["exhibits"]] == [None, None]


def test_a_finding_of_the_whole_dataset_is_dismissed_and_restored(tmp_path):
    recordings = [teleoperated(seed, steps=100) for seed in range(4)]
    for recording in recordings:
        recording["state"][:, 2] += 0.4
    page = Page(write_teleoperated(tmp_path / "offset", recordings))
    page.scan()
    (finding,) = groups(page)["calibration"]["findings"]
    assert groups(page)["calibration"]["fixes"] == []
    page.review(finding["holders"][0], dismiss=finding["dismissal"])
    assert "calibration" not in groups(page)
    (dismissed,) = page.get("overview")["checks"]["dismissed"]
    page.review(dismissed["holders"][0], restore=dismissed["dismissal"])
    assert "calibration" in groups(page)


def test_idle_ends_are_trimmed_with_their_margin(page):
    assert page.status(1)["suggestions"]["trim"] == pytest.approx([40, 159], abs=1)
    page.edit_all({"trim_ends": {"margin": 10}})
    assert page.exported("trim") == {1: pytest.approx([30, 159], abs=1), 3: pytest.approx([15, 144], abs=1)}


def test_segments_are_suggested_where_the_gripper_moves(page):
    suggested = [tuple(segment.values()) for segment in page.status(0)["suggestions"]["segments"]]
    assert suggested == [(0, 39, "reach"), (40, 79, "hold"), (80, 119, "retreat")]


def test_insights_sort_filter_and_plot(page):
    assert page.ids(sort="-idle_head")[:2] == [1, 3]
    assert page.ids(motion="idle_head:10..30,grasps:1..1") == [3]
    assert "its motion is 'grasps>1'" in CLIENT.get(f"{page.url}/episodes?motion=grasps>1").text
    points = page.get("plot", x="idle_head", y="steps")
    assert (points["ids"], points["y"]["values"]) == (list(range(8)), [120 + head for head in HEADS])
    assert points["x"]["values"] == pytest.approx(HEADS, abs=1)


def test_evidence_shows_the_frames_that_it_names(tmp_path):
    page = Page(write_flawed(tmp_path / "filmed", [make.FRONT]))
    page.scan()
    asked = {"check": "stale-start", "episode": 3, "field": "observation.state", "step": 0}
    own, before, usual = exhibits = page.get("evidence", revision=page.shown(3)["revision"], **asked)["exhibits"]
    assert (own["episode"], before["episode"], usual["episode"] in (0, 4, 6)) == (3, 2, True)
    assert [[frame["step"] for frame in each["frames"]] for each in exhibits] == [[0, 1], [118, 119], [0, 1]]
    for exhibit in exhibits:
        assert b"observation.state[lift]" in base64.b64decode(exhibit["plot"].partition(",")[2])
        for frame in exhibit["frames"]:
            picture = Image.open(io.BytesIO(base64.b64decode(frame["source"].partition(",")[2])))
            assert tuple(read_stamp(np.asarray(picture))) == (exhibit["episode"], frame["step"])
    assert CLIENT.get(f"{page.url}/evidence", params=asked | {"revision": "an older one"}).status_code == 409


def test_the_usual_episode_is_no_recorded_failure(page):
    snapshot = page.dataset_scan.snapshot()
    finding = next(each for each in snapshot.assessment.findings if each.check == "stale-start")
    best = usual_episode(finding, snapshot)
    snapshot.statistics.successes[best] = 0
    assert usual_episode(finding, snapshot) in {0, 4, 6} - {best}
