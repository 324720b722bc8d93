"""A recipe chooses, renames and shifts what is exported, and is refused where it does not fit."""

import json

import numpy as np
import pytest

from episode_browser import DatasetError, export_dataset, open_dataset
from episode_browser.export.lerobot import parse_recipe
from loaders.model.signals import Role, Signal

from ..support.exports import Exported, reviews_file, wave
from ..support.lerobot import FRONT, LENGTHS, WRIST, action_of
from ..support.uneven import Given
from .test_safety import run

STATE, TOP = "observation.state", "observation.images.top"


def export(source, folder, recipe, **options):
    return Exported(export_dataset(open_dataset(source), folder / "out", recipe=recipe, **options))


def test_dimensions_are_chosen_joined_and_named_and_a_renamed_camera_is_still_copied(v3, tmp_path):
    fields = {"action": ["action[gripper]", "action[:2]"], STATE: [f"{STATE}[-1]", "action[1]"], TOP: WRIST}
    exported = export(v3, tmp_path, {"fields": fields, "names": {STATE: ["grip", "wanted"]}})
    action = action_of(2, LENGTHS[2])
    assert list(exported.info["features"])[:3] == list(fields)
    assert exported.info["features"]["action"]["names"] == ["gripper", "shoulder", "elbow"]
    assert exported.column("action", 2) == action[:, [2, 0, 1]].tolist()
    assert exported.by_name(STATE, 2) == {"grip": (action[:, 2] - 1).tolist(), "wanted": action[:, 1].tolist()}
    assert exported.stamps(2, TOP) == [(2, step) for step in range(LENGTHS[2])]
    assert not any(each["reencoded"] for each in exported.origin["episodes"])
    assert {FRONT, "next.reward"} <= exported.origin["left_out"]["fields"].keys()
    every = np.vstack([action_of(*each) for each in enumerate(LENGTHS)])
    np.testing.assert_allclose(exported.stats["action"]["mean"], every[:, [2, 0, 1]].mean(axis=0, dtype=float))


@pytest.mark.parametrize("version", ["lerobot-v3.0", "lerobot-v2.1"])
def test_shifts_stay_within_the_trim_and_the_last_row_still_ends_the_episode(v3, tmp_path, version):
    shift = {"action[gripper]": 3, "action": 1, FRONT: -2}
    reviews = reviews_file(tmp_path, {"episode": 2, "trim": [4, 20]})
    exported = export(v3, tmp_path, {"shift": shift, "format": version}, reviews=reviews)
    steps = range(6, 18)
    assert exported.column("action", 2) == [[201 + step, 201.25 + step, 203.5 + step] for step in steps]
    assert exported.by_name(STATE, 2)["shoulder"] == [199 + step for step in steps]
    assert exported.stamps(2, FRONT) == [(2, step - 2) for step in steps]
    assert exported.stamps(2, WRIST) == [(2, step) for step in steps]
    assert exported.column("next.done", 2) == [False] * 11 + [True]
    assert exported.origin["episodes"][2]["spans"] == [[6, 17]]


def test_a_shift_may_name_the_exported_feature_and_hold_for_some_episodes(v3, tmp_path):
    fields = {"action": "action", TOP: FRONT}
    exported = export(v3, tmp_path, {"fields": fields, "for_episodes": [{"episodes": [1, 3], "shift": {TOP: 2}}]})
    assert [each["length"] for each in exported.episodes] == [20, 12, 31, 7, 25]
    assert [exported.stamps(at, TOP)[0] for at in range(5)] == [(0, 0), (1, 2), (2, 0), (3, 2), (4, 0)]


def test_faults_in_dimensions_that_are_not_taken_do_not_stop_it(tmp_path):
    first, second = wave(9, 3), wave(9, 4, 1)
    first[4, 2] = np.nan
    episodes = [
        {"action": Signal(first, Role.ACTION, ["x", "y", "z"])},
        {"action": Signal(second, Role.ACTION, ["w", "y", "x", "v"])},
    ]
    recipe = {"fields": {"action": ["action[x]", "action[y]"]}}
    exported = Exported(export_dataset(Given(episodes), tmp_path / "out", recipe=recipe))
    assert exported.column("action") == [*first[:, :2].tolist(), *second[:, [2, 1]].tolist()]


def test_the_printed_recipe_is_whole_and_gives_the_same_export_from_python(v3, tmp_path):
    (file := tmp_path / "recipe.json").write_text('{"rate": 15, "shift": {"action[elbow]": 1}, "validation": 0.2}')
    options = ["--recipe", file, "--leave-out", WRIST]
    whole = json.loads(run(v3, tmp_path / "command", *options, "--dry-run", "--json").stdout)
    assert whole["fields"] == {name: name for name in ("action", STATE, "next.reward", "next.done", FRONT)}
    assert (whole["rate"], whole["size"], (tmp_path / "command").exists()) == (15, None, False)
    assert run(v3, tmp_path / "command", *options).returncode == 0
    ours, theirs = export(v3, tmp_path, whole), Exported(tmp_path / "command")
    assert (ours.rows, ours.info, ours.origin["recipe"]) == (theirs.rows, theirs.info, whole)


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({"fields": {"action": "acton"}}, r"no field 'acton'\. Did you mean action\?"),
        ({"fields": {"action": "action[griper]"}}, r"Did you mean gripper\?"),
        ({"fields": {"action": "action[1:4]"}}, "does not lie within its 3 dimensions"),
        ({"fields": {"action": "action[3]"}}, "does not lie within"),
        ({"fields": {"action": "action[0"}}, "closing bracket"),
        ({"fields": {"action": FRONT}}, "takes numbers"),
        ({"fields": {"../up": FRONT}}, "cannot be the name of a feature"),
        ({"fields": {"index": "action"}}, "writes index itself"),
        ({"fields": {}}, "no field to export"),
        ({"names": {"action": ["a", "b"]}}, "has 3 dimensions"),
        ({"shift": {"action[griper]": 1}}, r"Did you mean gripper\?"),
        ({"shift": {"action": 0.5}}, "shift of 'action' must be a whole number"),
        ({"shift": {"action": 9}}, "Episode 3: The recipe's shifts leave it no row"),
        ({"flip": {"action": "both"}}, "not a colour camera"),
        ({"for_episodes": [{"episodes": [7], "shift": {"action": 1}}]}, "not among those opened: 7"),
        ({"rate": 0}, "rate must be a rate from"),
        ({"rate": 1000}, "repeated over 20 times"),
        ({"size": [10**6, 224]}, "from 16 to 4,096"),
        ({"validation": 10}, "such as 0.1 for a tenth"),
        ({"valdation": 0.1}, r"Did you mean validation\?"),
        ([{}, {}], "it is for 2 sources, and the export has 1"),
    ],
)
def test_a_recipe_that_does_not_fit_is_refused_with_its_cause(v3, tmp_path, recipe, message):
    with pytest.raises(DatasetError, match=message):
        export(v3, tmp_path, recipe)
    assert not list(tmp_path.glob("*out*"))


def test_a_file_may_be_saved_and_typed_in_other_ways_but_may_not_repeat_a_key():
    typed = '{\r\n"Rate": "10", "SIZE": [224.0, 224], "fit": "Crop", "leave-out": "depth", "shift": null}'
    wanted = {"rate": 10, "size": [224, 224], "fit": "crop", "leave_out": ["depth"]}
    assert parse_recipe(typed.encode("utf-16"), "recipe.json").as_json() == wanted
    with pytest.raises(DatasetError, match=r"recipe\.json: the key 'shift' is there twice"):
        parse_recipe(b'{"shift": {"a": 1}, "shift": {"b": 1}}', "recipe.json")
