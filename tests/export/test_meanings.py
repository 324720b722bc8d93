"""What an export says of the meanings, and does with them."""

import json
import shutil

import numpy as np

from episode_browser import export_dataset, open_dataset
from loaders.model import Layout, Role, Signal

from ..support.exports import wave
from ..support.recordings import teleoperated, write_teleoperated
from ..support.uneven import Given


def origin_of(out):
    return json.loads((out / "meta/origin.json").read_text())


def test_corrections_reach_the_export_and_change_no_value(tmp_path):
    recordings = [teleoperated(seed, steps=60) for seed in range(4)]
    root, given = write_teleoperated(tmp_path / "arms", recordings), {"action[0:3]": "velocity"}
    out = export_dataset(open_dataset(root, layout={"meanings": given}), tmp_path / "out")
    rows = [row for row in origin_of(out)["meanings"] if row["field"] == "action"]
    assert [(row["dimensions"], row["kind"]) for row in rows] == [
        (["pan", "lift", "elbow"], "velocity"),
        (["flex", "roll"], "position"),
        (["gripper"], "gripper"),
    ]
    assert origin_of(out)["layout"]["meanings"].items() >= given.items()
    assert open_dataset(out).layout.meanings == origin_of(out)["layout"]["meanings"]
    np.testing.assert_array_equal(open_dataset(out)[2].signals["action"].values, recordings[2]["action"])
    shutil.rmtree(out)
    assert open_dataset(export_dataset(open_dataset(root), out)).layout.text is None


def test_a_field_that_the_user_calls_a_gripper_stays_in_the_action_under_its_new_name(tmp_path):
    widths = {"action.joints": 6, "action.ee_jaws": 1}
    episodes = [
        {name: Signal(wave(30, width, seed + width), Role.ACTION) for name, width in widths.items()}
        for seed in range(3)
    ]
    plain, corrected = Given(episodes), Given(episodes)
    corrected.follow(Layout(meanings={"action.ee_jaws": "gripper, closed high"}))
    assert origin_of(export_dataset(plain, tmp_path / "plain"))["fields"]["action"] == "action.joints"
    origin = origin_of(export_dataset(corrected, tmp_path / "corrected"))
    assert origin["fields"]["action"] == list(widths)
    assert origin["layout"] == {"meanings": {"action[ee_jaws]": "gripper, closed high"}}
