"""The commands that hand a keep list to LeRobot."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from episode_browser import open_dataset

from ...support import lerobot as make


def test_lerobot_commands_are_quoted_and_never_overwrite(v3, hub):
    folder = v3.rename(v3.with_name("it's $(mine)"))
    train, load, delete = (command.text for command in open_dataset(folder).training_commands([4, 0, 1], [3, 2]))
    assert shlex.split(train) == [
        "lerobot-train",
        "--dataset.repo_id=local/it_s_mine_",
        f"--dataset.root={folder}",
        "--dataset.episodes=[0,1,4]",
    ]
    assert eval(load, {"LeRobotDataset": dict}) == {
        "repo_id": "local/it_s_mine_",
        "root": str(folder),
        "episodes": [0, 1, 4],
    }
    words = subprocess.check_output(
        ["sh", "-c", delete.replace("lerobot-edit-dataset", "printf '%s\\n'")], text=True
    ).splitlines()
    assert dict(zip(words[::2], words[1::2], strict=True)) == {
        "--repo_id": "local/it_s_mine_",
        "--new_repo_id": "local/it_s_mine__filtered",
        "--root": str(folder),
        "--new_root": f"{folder}_filtered",
        "--operation.type": "delete_episodes",
        "--operation.episode_indices": "[2,3]",
    }


@pytest.mark.parametrize("inner", ["", "/sets/cubes"])
def test_commands_for_the_hub_work_on_a_copy_of_the_reviewed_commit(hub, tmp_path, inner):
    make.write_v3(Path(f"{tmp_path}/reviewed{inner}"))
    commit = hub.push("org/name", tmp_path / "reviewed")
    reviewed = open_dataset(f"hf://datasets/org/name{inner}")
    make.write_v3(Path(f"{tmp_path}/later{inner}"), [7, 8])
    hub.push("org/name", tmp_path / "later")
    fetch, train, load, delete = (command.text for command in reviewed.training_commands([0, 1], [2, 3, 4]))
    tools = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    subprocess.run(["sh", "-c", fetch], cwd=tmp_path, env=os.environ | tools, check=True, capture_output=True)
    root = eval(load, {"LeRobotDataset": dict})["root"]
    assert open_dataset(tmp_path / root).listed_lengths() == list(make.LENGTHS)
    assert f"--dataset.root={root} --dataset.revision={commit} " in train
    assert f"--root {root} --new_root {root}_filtered " in delete
    assert reviewed.training_commands([], [0]) == []


def test_commands_offer_only_what_the_dataset_can_do(v2, v3):
    assert [command.title for command in open_dataset(v2).training_commands([0], [1])] == ["Load them in Python"]
    assert "stats.json" not in str(open_dataset(v3).training_commands([0], [1]))
    (v3 / "meta/stats.json").write_text("{}")
    assert "meta/stats.json" in open_dataset(v3).training_commands([0], [1])[0].caution
