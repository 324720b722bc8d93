"""What the pages are told of the meanings, and what follows when a user corrects them."""

import json

import numpy as np
import pytest

from episode_browser import open_dataset, read_reviews
from episode_browser.analysis.meaning import FieldMeanings, Meaning, Meanings
from episode_browser.analysis.meanings_json import dimensions_text, meaning_rows
from episode_browser.corrections import Corrections

from ...support import lerobot as make
from ...support.changes import AS_CHANGES, LABELS, write_changes
from ...support.overview import CLIENT, Page
from ...support.recordings import teleoperated, write_teleoperated
from ...support.remote import restart
from ...support.robots import chain

pytestmark = pytest.mark.usefixtures("data")
STATE = "observation.state"


@pytest.fixture
def arms(tmp_path):
    return write_teleoperated(tmp_path / "arms", [teleoperated(seed, steps=90) for seed in range(6)])


def opened(page, episode=0):
    return CLIENT.get("/open", params=page.address.query(episode)).json()


def corrected(page, layout=None, **by_field):
    """Returns the page that the dialog leads to."""
    answer = CLIENT.post(f"{page.url}/layout", json=(layout or {}) | {"corrected": by_field})
    assert answer.status_code == 200, answer.text
    return Page(**answer.json()["address"])


def paired(groups):
    return [each["label"] for group in groups for each in group["dimensions"] if len(each["series"]) == 2]


def test_like_dimensions_share_a_row_and_are_named_in_short():
    place, grip = Meaning("position", "measured", "So."), Meaning("gripper", "guessed", "Last.", is_gripper=True)
    names = ("a", "b", "c", "left_grip", *(f"joint[{at}]" for at in range(150)), "right_grip")
    rows = meaning_rows(Meanings({"state": FieldMeanings(names, (*[place] * 3, grip, *[place] * 150, grip))}))
    assert list(map(dimensions_text, rows)) == ["a – c, joint[0–149]", "left_grip", "right_grip"]
    assert rows[0]["columns"] == [0, 1, 2, *range(4, 154)]


def test_a_remote_episode_opens_on_its_own_meanings_and_gets_the_datasets_from_the_scan(arms, web):
    page = Page(f"{web.url}/arms")
    first = opened(page, 2)["meanings"]
    assert (first["episodes"], first["isFromOne"]) == (1, True)
    assert page.status(2)["meaningsVersion"] == first["version"]
    assert {request.path[-14:] for request in web.asked("/data/chunk")} == {"000002.parquet"}
    page.scan()
    settled = CLIENT.get(f"{page.player(2)}/meanings").json()["meanings"]
    assert (settled["episodes"], settled["isFromOne"]) == (6, False)
    assert page.status(2)["meaningsVersion"] == settled["version"] != first["version"]
    assert page.get("overview")["meanings"] == settled


def test_grasps_and_plots_follow_a_correction(arms):
    page = Page(arms)
    page.scan()
    assert [each["step"] for each in page.status(0)["grasps"]] == pytest.approx([30], abs=3)
    assert paired(opened(page)["groups"]) == ["pan", "lift", "elbow", "flex", "roll", "gripper"]
    other_side = [None] * 5 + ["gripper, closed high"]
    page = corrected(page, action=other_side, **{STATE: other_side})
    page.scan()
    assert 30 not in [pytest.approx(each["step"], abs=3) for each in page.status(0)["grasps"]]
    page = corrected(page, action=["velocity"] * 3 + [None] * 3, **{STATE: ["position"] * 3 + [None] * 3})
    page.scan()
    groups = opened(page)["groups"]
    assert paired(groups) == ["flex", "roll", "gripper"]
    assert [group["rates"] for group in groups if group["title"] == "action"] == ["velocities"]


def test_reviews_and_corrections_outlast_each_other_and_a_restart(arms):
    page = Page(arms)
    page.review(1, verdict="drop")
    page.review(4, trim=[5, 60])
    expected = {1: ("drop", None), 4: (None, [5, 60])}
    page.scan()
    page = corrected(page, action=["change per step"] * 5 + ["unknown"], **{STATE: ["force"] * 6})
    assert page.exported("verdict", "trim") == expected
    page.scan()
    page.review(2, verdict="keep")
    expected[2] = "keep", None
    restart()
    dataset = open_dataset(arms)
    assert dataset.layout.meanings == {"action[0:5]": "change per step", "action[gripper]": "unknown", STATE: "force"}
    assert sorted(read_reviews(dataset)) == [1, 2, 4]
    for each in Page(arms, layout=dataset.layout.text), Page(arms):
        assert each.exported("verdict", "trim") == expected


def test_an_edit_keeps_the_other_meanings_and_can_take_one_back(arms):
    given = {"action": "velocity", f"{STATE}[pan]": "force", "absent": "force"}
    page = Page(arms, layout=json.dumps({"meanings": given}))
    spec = opened(page)["layout"]
    assert spec["givenMeanings"] == {"action": ["velocity"] * 6, STATE: ["force", *[None] * 5]}
    page = corrected(page, spec["given"] | {"fps": 25}, action=["velocity"] * 5 + [None])
    kept = {"action[0:5]": "velocity", f"{STATE}[pan]": "force", "absent": "force"}
    assert json.loads(page.address.layout) == {"fps": 25, "meanings": kept}


def test_a_dialog_that_was_open_during_a_restart_still_applies(arms):
    page = corrected(Page(arms), action=["force"] * 6)  # This server has inferred nothing yet.
    assert json.loads(page.address.layout) == {"meanings": {"action": "force"}}


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"corrected": {"action": ["tentacle"] * 6}}, "is not a meaning"),
        ({"corrected": {"action": ["force"]}}, "have changed"),
        ({"corrected": {"absent": []}}, "have changed"),
        ({"corrected": ["action"]}, "a list for each field"),
        ({"meanings": {f"action[{at}]": "force" for at in range(400)}}, "too long for a link"),
    ],
)
def test_a_bad_correction_is_refused_and_not_remembered(arms, asked, words):
    answer = CLIENT.post(f"{Page(arms).url}/layout", json=asked)
    assert answer.is_client_error
    assert words in answer.text
    assert open_dataset(arms).layout.text is None


def test_a_layout_that_an_earlier_release_stored_opens(arms):
    Corrections("layouts", open_dataset(arms).identity).update({"fps": 25, "roles": {STATE: "other"}})
    page = Page(arms, layout=open_dataset(arms).layout.text)
    assert {row["field"] for row in opened(page)["meanings"]["rows"]} == {"action"}


def test_changes_per_step_are_summed_into_a_path_and_move_no_robot(tmp_path):
    paths = write_changes(root := tmp_path / "hand")
    (root / "meta/arm.urdf").write_text(chain(LABELS[:5]))
    page = Page(root, layout=json.dumps({"meanings": AS_CHANGES, "roles": {"action": "other"}}))
    page.scan()
    space = CLIENT.get(f"{page.player(0)}/space").json()
    assert (space["summed"], space["drives"]) == ({STATE: [0, 1, 2, 3, 4]}, [])
    assert "holds changes per step" in space["whyUndriven"][0]
    assert STATE in [pose["signal"] for pose in space["poses"]]
    drawn = page.get("trajectories", signals=STATE)["episodes"][3]
    assert np.allclose(drawn["values"][STATE][:3], paths[3][drawn["steps"]].T, atol=1e-3)


@pytest.mark.parametrize(("meaning", "words"), [("velocity", "holds a velocity"), ("unknown", "is not known")])
def test_what_is_not_known_to_be_a_place_gives_no_path_and_says_why(tmp_path, meaning, words):
    write_changes(root := tmp_path / "hand")
    page = Page(root, layout=json.dumps({"meanings": {"action": meaning, STATE: meaning}}))
    space = CLIENT.get(f"{page.player(0)}/space").json()
    assert space["poses"] == []
    assert words in space["whyNoPath"][0]


def test_a_wide_state_shows_its_joints_and_not_its_padding(tmp_path):
    recordings = [teleoperated(seed, steps=60) for seed in range(4)]
    for each in recordings:
        each["state"] = np.pad(each["state"], ((0, 0), (0, 150)))
    root = write_teleoperated(tmp_path / "wide", recordings)
    make.edit_feature(root, STATE, shape=[156], names=None)
    page = Page(root)
    page.scan()
    manifest = opened(page)
    assert [each["shown"] for each in manifest["signals"] if each["name"] == STATE] == [True]
    columns = {True: [], False: []}
    for group in manifest["groups"]:
        own = [one for each in group["dimensions"] for one in each["series"] if one["signal"] == STATE]
        columns[group["is_padding"]] += [one["column"] for one in own]
    assert (sorted(columns[False]), columns[True]) == (list(range(6)), list(range(6, 156)))
    assert not any(row["doubt"] for row in manifest["meanings"]["rows"] if row["columns"][0] >= 6)
