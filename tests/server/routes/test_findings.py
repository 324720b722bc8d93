"""Evidence, remedies and insights, through their routes."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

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


def test_one_click_trims_all_stale_rows_and_one_undoes_it(page):
    page.review(3, trim=[0, 100])
    assert groups(page)["stale-start"]["fixes"] == [{"kind": "trim-start", "label": "Trim the first step", "count": 2}]
    answer = page.edit_all({"fix": {"check": "stale-start", "kind": "trim-start"}}, finding="stale-start")
    assert page.exported("trim") == {1: [1, 159], 3: [1, 100]}
    assert [finding["handled"] for finding in groups(page)["stale-start"]["findings"]] == ["Fixed"] * 2
    assert page.ids(finding="warning") == [2, 5, 7]
    page.undo(answer.request_id)
    assert page.exported("trim") == {3: [0, 100]}


def test_dropping_all_copies_leaves_the_first(page):
    page.edit_all({"fix": {"check": "duplicate", "kind": "drop"}}, finding="duplicate")
    assert page.exported("verdict") == {7: "drop"}


@pytest.mark.parametrize(("kind", "task"), [("rows-task", make.TASKS[1]), ("listed-task", make.TASKS[0])])
def test_either_task_can_be_taken(page, kind, task):
    page.review(2, fix={"check": "task-conflict", "kind": kind})
    assert page.exported("task") == {2: task}


def test_a_remedy_for_a_finding_that_is_gone_changes_nothing(page):
    assert page.edit(0, fix={"check": "stale-start", "kind": "trim-start"}).status_code == 409
    assert page.exported("trim") == {}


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
    page.edit_all({"cut": {"margin": 10}})
    assert page.exported("trim") == {1: pytest.approx([30, 159], abs=1), 3: pytest.approx([15, 144], abs=1)}


def test_segments_are_suggested_where_the_gripper_moves(page):
    suggested = [tuple(segment.values()) for segment in page.status(0)["suggestions"]["segments"]]
    assert suggested == [(0, 39, "reach"), (40, 79, "hold"), (80, 119, "retreat")]


def test_insights_sort_filter_and_plot(page):
    assert page.ids(sort="-idle_head")[:2] == [1, 3]
    assert page.ids(motion="idle_head:10..30,grasps:1..1") == [3]
    assert "its motion is 'grasps>1'" in CLIENT.get(f"{page.url}/episodes?motion=grasps>1").text
    points = page.get("insights", x="idle_head", y="length")["points"]
    assert (points["ids"], points["y"]) == (list(range(8)), [120 + head for head in HEADS])
    assert points["x"] == pytest.approx(HEADS, abs=1)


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
