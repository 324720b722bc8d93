"""Which dimensions are places and orientations."""

import json

import h5py
import numpy as np
import pytest

from loaders.formats import open_dataset
from loaders.model.poses import find_poses, known_labels, stated_order
from loaders.model.signals import Role, Signal


def found(**fields):
    """Each field is a width, or the names of its dimensions. Any four values have the length 1."""
    signals = {}
    for name, given in fields.items():
        names = given.split() if isinstance(given, str) else None
        role = Role.ACTION if "action" in name else Role.STATE
        signals[name] = Signal(np.full((3, len(names) if names else given), 0.5), role, names)
    return [
        (
            pose.signal,
            pose.columns,
            pose.turn and (pose.turn.signal, pose.turn.columns, pose.turn.kind, pose.turn.is_guess),
        )
        for pose in find_poses(signals)
    ]


def test_poses_are_found_by_the_names_of_dimensions_or_of_fields():
    assert found(cartesian_position=6) == [
        ("cartesian_position", [0, 1, 2], ("cartesian_position", [3, 4, 5], "rpy", False))
    ]
    assert found(state="grip ee.x ee.y ee.z qw qx qy qz") == [
        ("state", [1, 2, 3], ("state", [4, 5, 6, 7], "wxyz", False))
    ]
    assert found(robot0_eef_pos=3, robot0_eef_quat=4) == [
        ("robot0_eef_pos", [0, 1, 2], ("robot0_eef_quat", [0, 1, 2, 3], "xyzw", False))
    ]
    assert found(ee_pose=7) == [("ee_pose", [0, 1, 2], ("ee_pose", [3, 4, 5, 6], "xyzw", True))]
    assert found(agent_pos=2) == [("agent_pos", [0, 1], None)]
    assert [name for name, *_ in found(action="x y z", cube_pos=3, eef_pos=3)] == ["eef_pos", "cube_pos", "action"]


@pytest.mark.parametrize(
    "fields",
    [
        {"joint_pos": 3},
        {"gripper_qpos": 2},
        {"state": 7},
        {"state": "rot_x rot_y rot_z"},
    ],
)
def test_other_numbers_are_no_place(fields):
    assert found(**fields) == []


def test_the_order_of_a_quaternion_in_tcp_pose_is_a_guess_unless_it_is_maniskills():
    for name, order in ("obs/state/tcp_pose", ("xyzw", True)), ("obs/extra/tcp_pose", ("wxyz", False)):
        assert found(**{name: 7}) == [(name, [0, 1, 2], (name, [3, 4, 5, 6], *order))]
    assert "qw" not in known_labels("tcp_pose", Signal(np.zeros((3, 7))))


@pytest.mark.parametrize(
    ("environment", "version", "order"),
    [
        ("Isaac-Lift-Cube-v0", None, ("wxyz", False)),
        ("Isaac-Lift-Cube-v0", 1, ("xyzw", False)),
        ("Lift", None, ("xyzw", True)),
    ],
)
def test_isaac_labs_files_give_the_order_by_their_version(tmp_path, environment, version, order):
    with h5py.File(tmp_path / "demos.hdf5", "w") as file:
        for name, width in ("actions", 2), ("obs/eef_pos", 3), ("obs/eef_quat", 4), ("obs/tcp_pose", 7):
            file[f"data/demo_0/{name}"] = np.full((3, width), 0.5)
        file["data"].attrs["env_args"] = json.dumps({"env_name": environment, "type": 2})
        file.attrs.update({"format_version": version} if version else {})
    poses = find_poses(open_dataset(tmp_path)[0].signals)
    assert [(pose.turn.kind, pose.turn.is_guess) for pose in poses] == [order, order]


def test_a_description_may_state_the_order():
    texts = "In the world frame, [x, y, z, qw, qx, qy, qz].", "3x position, 4x quaternion (xyzw)", "x, y, z, w, x, y, z"
    assert list(map(stated_order, [*texts, "A pose."])) == ["wxyz", "xyzw", None, None]
