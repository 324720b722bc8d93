"""ALOHA, robomimic, LIBERO, D4RL and Minari."""

import json
import subprocess
import sys

import h5py
import numpy as np
import pytest

from episode_browser import DatasetError, open_dataset
from loaders.model.signals import Role

from ...support import hdf5 as make
from ...support.atari import jat_table, write_shards
from ...support.checks import said
from ...support.lerobot import action_of, cut
from ...support.stamps import read_stamp

TOP, VIEW = "observations/images/top", "obs/agentview_image"


def assert_is_itself(episode, number, action, camera=None):
    steps = make.length_of(number)
    assert (episode.id, len(episode), episode.signals[action].role) == (number, steps, Role.ACTION)
    np.testing.assert_array_equal(episode.signals[action].values, action_of(number, steps))
    if camera:
        assert list(map(read_stamp, episode.cameras[camera])) == [(number, step) for step in range(steps)]
        np.testing.assert_allclose(episode.cameras[camera][1][2, 4], make.RED, atol=25)


@pytest.mark.parametrize("compress", [False, True])
def test_aloha(tmp_path, compress):
    folder = make.write_aloha(tmp_path / "task", compress=compress)
    for typed in folder, folder / "episode_2.hdf5", tmp_path:
        dataset = open_dataset(typed)
        assert (dataset.format, dataset.location, dataset.episode_ids) == ("aloha", str(folder), [0, 1, 2, 10])
    episode = dataset[3]
    assert_is_itself(episode, 10, "action", TOP)
    assert (list(episode.signals), episode.fps, episode.warnings) == (["action", "observations/qpos"], None, [])
    assert ("compress_len" in episode.metadata) == compress


def test_an_aloha_file_of_another_name_is_opened_alone(tmp_path):
    folder = make.write_aloha(tmp_path / "task", [1, 2])
    for number, name in (1, "first"), (2, "second"):
        (folder / f"episode_{number}.hdf5").rename(folder / f"{name}.h5")
    assert [len(episode) for episode in open_dataset(folder)] == [7, 8]
    assert [len(episode) for episode in open_dataset(open_dataset(folder / "second.h5").location)] == [8]


def test_robomimic(tmp_path):
    path = make.write_robomimic(tmp_path / "lift/image.hdf5")
    dataset = open_dataset(path.parent)
    assert (dataset.location, dataset.episode_ids, dataset.splits, dataset.fps) == (
        str(path),
        [0, 1, 2, 10],
        ["valid"],
        20,
    )
    episode = dataset.episode(10)
    assert_is_itself(episode, 10, "actions", VIEW)
    assert (list(episode.cameras), episode.signals["obs/eef_pos"].role, episode.warnings) == ([VIEW], Role.STATE, [])
    assert episode.extras["next_obs/eef_pos"][0].tolist() == [1001, 1001.25, 1001.5]
    assert open_dataset(path, split="valid").episode_ids == [1, 10]
    with pytest.raises(DatasetError, match="no split 'test'"):
        open_dataset(path, split="test")


def test_liberos_files_are_subsets(tmp_path):
    for name, demos in ("open_the_door_demo", [0, 1]), ("lift_the_cup_demo", [2]):
        make.write_robomimic(tmp_path / f"{name}.hdf5", demos, task=name[:-5].replace("_", " "))
    dataset = open_dataset(tmp_path, subset="open_the_door_demo")
    assert (dataset.title, dataset.subsets) == ("LIBERO", ["lift_the_cup_demo", "open_the_door_demo"])
    assert (dataset[1].task, open_dataset(tmp_path)[0].task) == ("open the door", "lift the cup")
    assert open_dataset(tmp_path / "open_the_door_demo.hdf5").episode_ids == [0, 1]
    assert said(dataset.notes, "upside down")


def test_d4rl(tmp_path):
    dataset = open_dataset(make.write_d4rl(tmp_path / "hopper.hdf5"))
    assert (dataset.format, dataset.listed_lengths(), dataset.metadata["metadata/algorithm"]) == (
        "d4rl",
        [6, 7, 8],
        "SAC",
    )
    for number, episode in enumerate(dataset):
        assert_is_itself(episode, number, "actions")
        assert said(episode.warnings, "ends before this episode does") == (number == 2) != episode.metadata["finished"]
    assert "metadata/policy/bias" not in episode.signals  # though it has as many rows
    assert episode.signals["infos/qpos"].role is Role.OTHER
    without = open_dataset(make.write_d4rl(tmp_path / "old.hdf5", timeouts=None))
    assert (without.listed_lengths(), said(without.notes, "no timeouts")) == ([6, 15], True)
    with pytest.raises(DatasetError, match=r"timeouts has the shape \(20,\)"):
        open_dataset(make.write_d4rl(tmp_path / "odd.hdf5", timeouts=np.zeros(20)))


@pytest.mark.parametrize("jpeg", [True, False])
@pytest.mark.parametrize("storage", ["hdf5", "arrow", "parquet"])
def test_minari(tmp_path, storage, jpeg):
    folder = make.write_minari(tmp_path / "space/name-v0", storage, jpeg)
    for typed in folder, folder / "data", folder / "data/metadata.json", tmp_path:
        dataset = open_dataset(typed)
        assert (dataset.format, dataset.location, len(dataset)) == ("minari", str(folder), 3)
    episode = dataset[2]
    assert_is_itself(episode, 2, "action", "observation/pixels")
    assert (episode.task, episode.warnings, episode.signals["reward"].values.tolist()) == ("go 2", [], [1] * 8)
    assert episode.signals["observation/grid"].values.shape == (8, 2, 2)
    assert (
        episode.signals["observation/pair/0"].values.tolist()
        == episode.signals["infos/lives"].values.tolist()
        == list(range(8))
    )
    assert episode.signals["action"].bounds[0].tolist() == [-1, -2, -3]
    assert read_stamp(episode.metadata["final/observation/pixels"]) == (2, 8)
    assert (episode.metadata["final/observation/grid"].tolist(), episode.metadata["final/observation/mission"]) == (
        [[8, 8]] * 2,
        "go 2",
    )
    assert len(json.dumps(dataset.metadata)) < 500
    assert "this" not in sys.modules


@pytest.mark.parametrize("storage", ["hdf5", "arrow"])
def test_minari_without_its_last_observation_keeps_its_steps(tmp_path, storage):
    episode = open_dataset(make.write_minari(tmp_path / "name-v0", storage, final=False))[1]
    assert_is_itself(episode, 1, "action", "observation/pixels")
    assert said(episode.warnings, "observation/pixels has 7 rows, where 8 are expected")


def test_minari_names_atari_actions_and_an_episode_that_is_lost(tmp_path):
    folder = make.write_minari(tmp_path / "name-v0", "hdf5")
    about = json.loads((folder / "data/metadata.json").read_text())
    about |= {
        "action_space": '{"type": "Discrete", "n": 4}',
        "env_spec": '{"entry_point": "ale_py.env:AtariEnv", "kwargs": {"game": "breakout"}}',
    }
    (folder / "data/metadata.json").write_text(json.dumps(about))
    with h5py.File(folder / "data/main_data.hdf5", "a") as file:
        del file["episode_0"], file["episode_1/actions"]
        file["episode_1/actions"] = [3] * 7
    dataset = open_dataset(folder)
    assert dataset[1].signals["action"].categories == ["NOOP", "FIRE", "RIGHT", "LEFT"]
    with pytest.raises(DatasetError, match="holds no episode_0"):
        dataset[0]


def test_another_layout_opens_as_plain_arrays_and_hides_no_dataset(tmp_path):
    with h5py.File(tmp_path / "weights.h5", "w") as file:
        file.update({"layers/dense/kernel": np.ones((2, 3)), "step": np.arange(4, dtype="i4")})
    for typed in tmp_path, tmp_path / "weights.h5":
        assert open_dataset(typed).format == "plain"
    make.write_aloha(tmp_path / "task")
    assert open_dataset(tmp_path).format == "aloha"


def test_the_file_that_is_named_is_the_one_that_opens(tmp_path, v2):
    for number in 0, 1:
        make.write_robomimic(tmp_path / f"runs/episode_{number}.hdf5", [5 + number])
    assert open_dataset(tmp_path / "runs/episode_1.hdf5").episode_ids == [6]
    assert open_dataset(make.write_d4rl(v2 / "raw/hopper.hdf5")).format == "d4rl"
    assert open_dataset(make.write_d4rl(v2 / "hopper.hdf5")).format == "d4rl"
    write_shards(tmp_path / "runs", jat_table([2]), count=1)
    assert open_dataset(tmp_path / "runs/train-00000-of-00001.parquet").format == "jat"


def test_broken_files_are_named_and_hide_no_others(tmp_path):
    folder = make.write_aloha(tmp_path / "task", range(5))
    cut(folder / "episode_0.hdf5", 5000)
    (folder / "episode_1.hdf5").write_text("not a file of that kind")
    with h5py.File(folder / "episode_3.hdf5", "a") as file:
        file[TOP].resize(4, axis=0)
    dataset = open_dataset(folder)
    for number, message in (0, "is truncated"), (1, "not an HDF5 file"):
        with pytest.raises(DatasetError, match=f"episode_{number}.hdf5: .*{message}"):
            dataset[number]
    assert_is_itself(dataset[2], 2, "action", TOP)
    assert said(dataset[3].warnings, "has 4 rows, where 9 are expected")
    assert read_stamp(dataset[3].cameras[TOP][3]) == (3, 3)
    with pytest.raises(DatasetError, match="ends after 4 rows"):
        dataset[3].cameras[TOP][4]


RECORDER = """
import h5py, sys
file = h5py.File(sys.argv[1], "w", libver=sys.argv[2])
file["action"] = [[1.0]]
file.flush()
print(flush=True)
input()
"""


@pytest.mark.parametrize("version", ["earliest", "latest"])
def test_a_file_that_is_still_being_recorded(tmp_path, version):
    path = make.write_aloha(tmp_path / "task", [0]) / "episode_1.hdf5"
    command = [sys.executable, "-c", RECORDER, path, version]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as recorder:
        recorder.stdout.readline()
        dataset = open_dataset(path.parent)
        with pytest.raises(DatasetError, match="still open in the program that records it"):
            dataset[1]
        assert_is_itself(dataset[0], 0, "action", TOP)
        recorder.kill()
    if version == "latest":  # the newer format notes in the file that it was never closed
        with pytest.raises(DatasetError, match=r"did not close it.*h5clear"):
            dataset[1]


def test_a_missing_filter_costs_only_its_array(tmp_path):
    folder = make.write_aloha(tmp_path / "task", [0])
    with h5py.File(folder / "episode_0.hdf5", "a") as file:
        for name, shape in ("observations/images/wrist", (6, 64, 96, 3)), ("observations/qvel", (6, 3)):
            array = file.create_dataset(name, shape, "u1", chunks=shape, compression=31999, allow_unknown_filter=True)
            array.id.write_direct_chunk((0,) * len(shape), b"packed")
    episode = open_dataset(folder)[0]
    assert_is_itself(episode, 0, "action", TOP)
    for name in "images/wrist", "qvel":
        assert said(episode.warnings, f"{name} needs the compression filter 31999", "hdf5plugin")


def test_nothing_leads_to_another_file(tmp_path):
    folder, secret = make.write_aloha(tmp_path / "task", [0, 1]), tmp_path / "secret.h5"
    with h5py.File(secret, "w") as file:
        file["group/values"] = np.full((6, 3), 777.0)
    (tmp_path / "secret.bin").write_bytes(np.full((6, 3), 777.0).tobytes())
    layout = h5py.VirtualLayout((6, 3), float)
    layout[:] = h5py.VirtualSource(secret, "group/values", (6, 3))
    with h5py.File(folder / "episode_0.hdf5", "a") as file:
        file["linked"] = h5py.ExternalLink(secret, "group")
        file["through"], file["loop"] = h5py.SoftLink("/linked/values"), h5py.SoftLink("/loop")
        file["alias"] = h5py.SoftLink("/action")
        file.create_virtual_dataset("virtual", layout)
        file.create_dataset("outside", (6, 3), float, external=[(tmp_path / "secret.bin", 0, 144)])
    with h5py.File(folder / "episode_1.hdf5", "a") as file:
        del file["action"]
        file["action"] = h5py.ExternalLink(secret, "group/values")
    dataset = open_dataset(folder)
    episode = dataset[0]
    assert (sorted(episode.signals), episode.extras) == (["action", "alias", "observations/qpos"], {})
    assert "777" not in str(episode.metadata)
    for name in "linked", "through", "loop", "virtual", "outside":
        assert said(episode.warnings, f": {name} is", "not followed")
    with pytest.raises(DatasetError, match="action is a link to another file"):
        dataset[1]


def test_a_replaced_file_is_not_read_with_the_old_index(tmp_path):
    dataset = open_dataset(path := make.write_d4rl(tmp_path / "hopper.hdf5"))
    make.write_d4rl(path, terminals=np.arange(21) == 2, extra=np.ones(21))
    with pytest.raises(DatasetError, match="changed after it was opened"):
        dataset[1]


def test_d3rlpy_ends_its_episodes_with_a_flag_of_its_own(tmp_path):
    ends = np.isin(np.arange(21), [5, 12, 20]).astype("f4")
    arrays = {"terminals": np.zeros(21, "f4"), "timeouts": None, "episode_terminals": ends, "scale": np.ones(3)}
    dataset = open_dataset(make.write_d4rl(tmp_path / "pendulum.h5", **arrays))
    assert (dataset.listed_lengths(), dataset.notes, dataset.warnings, dataset[2].warnings) == ([6, 7, 8], [], [], [])
    assert said(open_dataset(make.write_d4rl(tmp_path / "cut.h5", rewards=np.ones(9))).warnings, "rewards does not")


def robomimic_with(path, rows_of, demos=(24, 34)):
    """Demonstrations of 30 and 40 steps, with further arrays of `rows_of(steps)` rows by name."""
    make.write_robomimic(path, demos)
    with h5py.File(path, "a") as file:
        for demo in file["data"].values():
            for name, rows in rows_of(len(demo["actions"])).items():
                demo.pop(name, None)
                demo[name] = np.arange(2.0 * rows).reshape(rows, 2)
    return open_dataset(path)


def test_arrays_with_a_length_of_their_own_are_metadata(tmp_path):
    def rows_of(steps):
        return {"initial_state/pose": 1, "user_info/dpos": 2 * steps + 5, "commands": steps - 2, "obs/force": 5 * steps}

    dataset = robomimic_with(tmp_path / "demo.hdf5", rows_of)
    kinds = {field.name: field.kind for field in dataset.schema}
    for episode in dataset:
        assert (sorted(episode.signals), episode.warnings) == (["actions", "obs/eef_pos", "rewards"], [])
        for name, rows in rows_of(len(episode)).items():
            assert (episode.metadata[name].shape, kinds[name], name in episode.extras) == ((rows, 2), "metadata", False)


def test_a_last_observation_is_no_fault(tmp_path):
    episode = robomimic_with(tmp_path / "demo.hdf5", lambda steps: {"states": steps + 1})[0]
    assert (len(episode.signals["states"]), episode.metadata["final/states"].tolist()) == (30, [60, 61])
    assert episode.warnings == []


@pytest.mark.parametrize(("rows", "is_shown"), [(12, False), (29, False), (31, True), (90, False)])
def test_an_array_that_is_one_a_step_elsewhere_is_faulty(tmp_path, rows, is_shown):
    episode = robomimic_with(tmp_path / "demo.hdf5", lambda steps: {"obs/force": rows if steps == 30 else steps})[0]
    assert [(warning.kind, f"obs/force has {rows} rows" in warning.text) for warning in episode.read_warnings] == [
        ("length-mismatch", True)
    ]
    assert ("obs/force" in episode.signals) == is_shown


def test_with_no_other_episode_an_odd_length_is_called_unknown(tmp_path):
    episode = robomimic_with(tmp_path / "demo.hdf5", lambda _: {"obs/lidar": 6}, [24])[0]
    assert said(episode.warnings, "obs/lidar has 6 rows for 30 steps", "own clock, or has lost rows")


def test_setting_an_array_aside_keeps_the_digest_of_stored_reviews(tmp_path):
    dataset = robomimic_with(tmp_path / "demo.hdf5", lambda steps: {"user_info/dpos": 2 * steps, "initial_state/a": 1})
    assert dataset[0].digest == 300288769170501325  # as commit 4f873d6 gives it


@pytest.mark.parametrize(("stored", "outcome"), [(True, True), (np.uint8(0), False), ("False", False), ("3/4", None)])
def test_the_success_attribute_is_the_outcome(tmp_path, stored, outcome):
    path = make.write_robomimic(tmp_path / "demo.hdf5")
    with h5py.File(path, "a") as file:
        file["data/demo_1"].attrs["success"] = stored
    assert [episode.success for episode in open_dataset(path)] == [None, outcome, None, None]
