"""What the 3D views and the plots' bands are told."""

import numpy as np
import pytest

from episode_browser import DatasetError
from episode_browser.analysis.meaning import Excerpt, infer_meanings
from episode_browser.analysis.meaning.drives import guess_drives
from episode_browser.links import compared_in
from episode_browser.server.launch import given_urdf
from loaders.model.signals import Role, Signal
from loaders.readers import Urdf, read_shapes, read_urdf
from loaders.sources import Folder

from ...support.overview import CLIENT, Page
from ...support.recordings import NAMES, teleoperated, write_teleoperated
from ...support.remote import restart
from ...support.robots import chain, mesh, stl

pytestmark = pytest.mark.usefixtures("data")


def guessed(tmp_path, joints, labels, values, name="observation.state"):
    (tmp_path / "arm.urdf").write_text(chain(joints).replace("prismatic", "revolute"))
    signal = Signal(np.array([values], float), Role.STATE, labels)
    meanings = infer_meanings([Excerpt({name: signal}, 30, 1)], {})
    drives = guess_drives(read_urdf(Urdf(Folder(tmp_path), "arm.urdf")).joints, {name: signal}, meanings, {})
    return {drive.joint: (drive.source[1], drive.match, drive.unit) for drive in drives}


def test_joints_are_matched_by_name_and_their_units_guessed(tmp_path):
    assert guessed(tmp_path, ["left_elbow_joint", "right_elbow_joint"], ["kRightElbow", "kLeftElbow"], [1, 2]) == {
        "left_elbow_joint": (1, "name", "radians"),
        "right_elbow_joint": (0, "name", "radians"),
    }
    assert guessed(tmp_path, ["pan", "idle", "gripper"], ["main_pan", "gripper.pos"], [-80, 55]) == {
        "pan": (0, "similar name", "degrees"),
        "gripper": (1, "name", "percent"),
    }
    counted = guessed(tmp_path, ["joint1", "joint2"], ["joint_0", "joint_1"], [2000, 3000])
    assert counted == {"joint1": (0, "similar name", "ticks"), "joint2": (1, "similar name", "ticks")}
    assert guessed(tmp_path, ["a", "b"], None, [0, 1], "qpos")["b"] == (1, "order", "radians")
    assert guessed(tmp_path, ["left_elbow", "right_elbow"], ["elbow", "elbow_vel"], [0, 1]) == {}
    assert guessed(tmp_path, ["a", "b"], None, [0, 1, 2], "qpos") == {}


@pytest.fixture
def arms(tmp_path):
    root = write_teleoperated(tmp_path / "arms", [teleoperated(seed, steps=64) for seed in range(7)])
    (root / "meta/arm.urdf").write_text(chain())
    return root


def test_corrections_are_remembered_and_bad_ones_refused(arms):
    page = Page(arms)
    reversed_pan = {"source": ["observation.state", 0], "unit": "degrees", "sign": -1, "offset": 12.5}
    for changes in {"pan": reversed_pan, "lift": reversed_pan}, {"lift": None}:
        assert CLIENT.post(f"{page.url}/joints", json=changes).status_code == 200
    assert CLIENT.post(f"{page.url}/joints", json={"pan": reversed_pan | {"unit": "cubits"}}).status_code == 400
    restart()
    space = CLIENT.get(f"{Page(arms).player(3)}/space").json()
    assert space["corrections"] == {"pan": reversed_pan}
    assert [(drive["joint"], drive["source"][1]) for drive in space["drives"]] == list(
        zip(NAMES[6], range(6), strict=True)
    )
    assert [["observation.state", 2], ["action", 2]] in space["commands"]


def test_a_broken_urdf_is_said_to_be_so(arms):
    (arms / "meta/arm.urdf").write_text("<robot")
    space = CLIENT.get(f"{Page(arms).player(0)}/space").json()
    assert space["robot"] is None
    assert "arm.urdf: it is not XML" in space["notes"][0]


def test_a_shared_servers_urdf_follows_no_link_out_of_its_folder(tmp_path):
    (tmp_path / "arm").mkdir()
    (tmp_path / "private.stl").write_bytes(stl())
    (tmp_path / "arm/part.stl").symlink_to(tmp_path / "private.stl")
    (tmp_path / "arm/arm.urdf").write_text(chain(visual=mesh("part.stl")))
    alone, shared = (
        read_shapes(read_urdf(given_urdf(str(tmp_path / "arm/arm.urdf"), is_shared=each))) for each in (False, True)
    )
    assert (len(alone[0]), len(shared[0])) == (1, 0)
    assert str(tmp_path) not in shared[1][0]
    with pytest.raises(DatasetError, match="no such file"):
        given_urdf(str(tmp_path / "none.urdf"), is_shared=False)


def test_the_band_the_lag_and_the_courses_are_those_of_the_episodes(arms):
    page = Page(arms)
    page.scan()
    states = np.array([teleoperated(seed, steps=64)["state"] for seed in range(7)])
    answer = page.get("bands")
    assert (answer["episodes"], answer["lag"]) == (7, 2)
    expected = np.quantile(states, [0.1, 0.9], axis=0).swapaxes(1, 2)
    assert np.allclose(answer["bands"]["observation.state"], expected, atol=1e-4)
    trajectory = page.get("trajectories", signals="observation.state")["episodes"][4]
    assert np.allclose(trajectory["values"]["observation.state"], states[4][trajectory["steps"]].T, atol=1e-4)
    assert trajectory["grasps"] == [{"step": 22, "side": ""}]  # a third of the way
    assert 22 in trajectory["steps"][64:]


def test_the_usual_episode(tmp_path):
    base = teleoperated(0, steps=80)
    shifts = [0, 0.5, 0.21, 0.2, 0.1, 0.9, 0.02, 0.3, 0.7]  # the even ones share a task, and their median is 0.1
    shifted = [{name: (rows + shift).astype(np.float32) for name, rows in base.items()} for shift in shifts]
    page = Page(write_teleoperated(tmp_path / "arms", shifted))
    page.scan()
    relatives = CLIENT.get(f"{page.player(0)}/relatives").json()
    assert relatives["usual"] == 4


def test_a_link_names_episodes_of_several_datasets():
    link = {"source": "a", "subset": "x", "b.source": "b", "episodes": "2, 4;B:2,2"}
    named = [(each.address.source, each.address.subset, each.episode) for each in compared_in(link)]
    assert named == [("a", "x", 2), ("a", "x", 4), ("b", None, 2)]
    for episodes, cause in ("2,two", "'two' is not a number"), ("c:1", "Add c.source"):
        with pytest.raises(DatasetError, match=cause):
            compared_in(link | {"episodes": episodes})
