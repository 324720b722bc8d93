"""A field means the same in every format."""

import h5py
import numpy as np
import pytest

from episode_browser import open_dataset
from loaders.formats.rlds.meaning import as_field
from loaders.formats.rlds.schema import parse_schema

from ...support import lerobot as make
from ...support import rlds


@pytest.mark.parametrize(
    ("parts", "role"),
    [
        (["observation", "joints"], "state"),
        (["observation", "last_action"], "other"),
        (["observation", "language_embedding"], "embedding"),
        (["observation", "camera_intrinsics"], "calibration"),
        (["action_delta"], "action"),
    ],
)
def test_a_name_gives_one_role(v2, tmp_path, parts, role):
    dotted, slashed = ".".join(parts), "/".join(parts)
    make.put_column(make.v2_rows(v2, 0), dotted, [[0.5, 1.5]] * make.LENGTHS[0])
    make.edit_feature(v2, dotted, dtype="float32", shape=[2])
    with h5py.File(tmp_path / "episode_0.hdf5", "w") as file:
        for name in "action", "observations/qpos", slashed:
            file[name] = np.ones((9, 2), np.float32)
    tree = rlds.tensor("float32", 2)
    for part in reversed(parts):
        tree = rlds.group({part: tree})
    (leaf,) = parse_schema(rlds.group({"steps": rlds.sequence(tree)}), "features.json")
    assert open_dataset(v2)[0].signals[dotted].role == role
    assert open_dataset(tmp_path / "episode_0.hdf5")[0].signals[slashed].role == role
    assert as_field(leaf).role == role


def test_the_state_of_a_keyboard_or_of_buttons_is_not_a_robots(tmp_path):
    names = ["keyboard/state", "joy/state/buttons", "arm/state"]
    np.savez(tmp_path / "take.npz", **dict.fromkeys(names, np.ones((9, 2))))
    signals = open_dataset(tmp_path / "take.npz")[0].signals
    assert [signals[name].role for name in names] == ["other", "other", "state"]
