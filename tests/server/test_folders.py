"""The folders that the Open page offers."""

import pytest

from episode_browser.server.state.folders import look_into, starting_places
from loaders.errors import DatasetError
from loaders.sources import Policy, Root

from ..support import lerobot as make


def test_a_shared_server_is_browsed_only_within_its_roots(tmp_path):
    make.write_v2(tmp_path / "served/cubes", [3], ())
    for name in "served/run10", "served/run9", "secret":
        (tmp_path / name).mkdir()
    for name in "demo.hdf5", "notes.txt":
        (tmp_path / "served" / name).touch()
    (tmp_path / "served/way out").symlink_to(tmp_path / "secret")
    policy = Policy(restricted=True, roots=(Root("lab", str(tmp_path / "served")),))
    assert starting_places(policy) == ["root://lab"]
    view = look_into("root://lab", policy)
    assert view.above is None
    assert [(child.location, child.may_open) for child in view.children] == [
        ("root://lab/cubes", True),
        ("root://lab/run9", False),
        ("root://lab/run10", False),
        ("root://lab/demo.hdf5", True),
    ]
    for outside in str(tmp_path / "secret"), "root://lab/way out", "root://lab/../secret":
        with pytest.raises(DatasetError):
            look_into(outside, policy)
