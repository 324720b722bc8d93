"""Arrays in nobody's published layout."""

import json
import pickle
import shutil

import numpy as np
import pytest
import zarr

from episode_browser import DatasetError, open_dataset
from loaders.errors import UnclearEpisodesError
from loaders.model.signals import Role

from ...support.plain import ENDS, EPISODE, LENGTHS, STEP, assert_episodes, episode_arrays, flat, save

KINDS = ["h5", "npz", "npz-packed", "zarr2", "zarr3", "zip"]
MARKS = {
    "meta/episode_ends": ENDS,
    "episode_ends": ENDS - 1,
    "episode_starts": ENDS - LENGTHS,
    "traj_lengths": np.array(LENGTHS),
    "trial_id": EPISODE + 5,
    "is_first": STEP == 0,
    "dones": np.isin(np.arange(20), [5, 6, 10, 19]).astype(float),
    "step": STEP,
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_container_in_every_arrangement(tmp_path, kind):
    assert_episodes(open_dataset(save(tmp_path / "flat/all", kind, flat(1) | {"episode_ends": ENDS}).parent))
    grouped = {f"runs/run{9 + at}/{name}": each for at in range(3) for name, each in episode_arrays(at, 1).items()}
    dataset = open_dataset(save(tmp_path / "groups/all", kind, grouped))
    assert_episodes(dataset)
    assert dataset.episode_ids == [9, 10, 11]
    assert dataset[1].metadata["final/obs/state"].tolist() == [1, -4, 1]
    for at in range(3):
        save(tmp_path / "files" / f"take-{8 + at}", kind, episode_arrays(at))
    assert_episodes(open_dataset(tmp_path / "files"))


@pytest.mark.parametrize("kind", ["h5", "npz", "zarr2", "zip"])
def test_arrays_are_read_from_a_server(web, tmp_path, kind):
    path = save(tmp_path / "served/all", kind, flat() | {"episode_ends": ENDS})
    if kind == "zarr2":
        with pytest.raises(DatasetError, match=r"cannot be listed.*consolidate_metadata"):
            open_dataset(f"{web.url}/{shutil.copytree(path, tmp_path / 'bare.zarr').name}")
        zarr.consolidate_metadata(path)
    assert_episodes(open_dataset(f"{web.url}/{path.relative_to(web.folder)}"))


@pytest.mark.parametrize("name", MARKS)
def test_every_way_to_mark_episodes(name):
    assert_episodes(open_dataset(flat() | {name: MARKS[name]}))


def test_environments_that_were_stepped_together_and_a_batch_of_episodes():
    order = np.argsort(STEP, kind="stable")
    assert_episodes(open_dataset({name: rows[order] for name, rows in (flat() | {"episode": EPISODE}).items()}))
    batch = open_dataset(
        {"actions": np.arange(30.0).reshape(3, 5, 2), "obs": np.zeros((3, 6, 4)), "rewards": np.ones((3, 5))}
    )
    assert (len(batch), batch[2].signals["actions"].values[:, 0].tolist()) == (3, [20, 22, 24, 26, 28])


@pytest.mark.parametrize(
    "convert", [lambda x: x.transpose(0, 3, 1, 2), lambda x: x / 255, lambda x: x * 1.0, lambda x: x / 127.5 - 1]
)
def test_channels_first_and_real_pictures_are_pictures(convert):
    frames = episode_arrays(0)["obs/image"].clip(60, 200)
    frames[:, 0, 0] = [0, 255, 0]
    camera = open_dataset({"action": np.zeros((7, 2)), "pixels": convert(frames)})[0].cameras["pixels"]
    assert np.abs(np.asarray(camera.picture(5)).astype(int) - frames[5]).max() <= 1


class Trap:
    def __reduce__(self):
        return pytest.fail, ("something was unpickled",)


def test_object_arrays_are_refused_by_name(tmp_path):
    np.savez(tmp_path / "a.npz", action=np.zeros((3, 2)), infos=np.array([Trap()] * 3))
    assert "infos holds pickled Python objects" in open_dataset(tmp_path / "a.npz")[0].warnings[0]
    np.savez(tmp_path / "b.npz", paths=np.array([Trap()] * 3))
    with pytest.raises(DatasetError, match=r"b\.npz.*paths holds pickled"):
        open_dataset(tmp_path / "b.npz")
    store = save(tmp_path / "c", "zarr2", {"action": np.zeros((3, 2)), "infos": np.zeros(3)})
    described = json.loads((store / "infos/.zarray").read_text()) | {"compressor": {"id": "pickle", "protocol": 4}}
    (store / "infos/.zarray").write_text(json.dumps(described))
    (store / "infos/0").write_bytes(pickle.dumps(Trap()))
    assert "infos holds pickled" in open_dataset(store)[0].warnings[0]


def test_unnamed_marks_are_asked_about_and_a_layout_answers(tmp_path):
    file = save(tmp_path / "a", "npz", flat() | {"session": EPISODE, "noise": np.sin(STEP)})
    with pytest.raises(UnclearEpisodesError, match=r'"session" \(3 episodes\); "files" \(one episode\)'):
        open_dataset(file)
    dataset = open_dataset(file, layout={"episodes": "session", "fps": 12.5, "roles": {"noise": "Reward"}})
    assert_episodes(dataset)
    assert (dataset[1].times[2], dataset[1].signals["noise"].role) == (0.16, Role.REWARD)
    assert len(open_dataset(file, layout={"episodes": "files"})[0]) == 20


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        ({"rate": 3}, "no 'rate'"),
        ({"fps": 0}, "not a usable rate"),
        ({"roles": {"a": "act"}}, "'act' is not a role"),
        ({"episodes": "x"}, "Choose from"),
    ],
)
def test_a_faulty_layout_says_why(layout, cause):
    with pytest.raises(DatasetError, match=cause):
        open_dataset(flat(), layout=layout)


def test_a_role_changes_no_digest_in_any_format(v2):
    plain, changed = open_dataset(v2)[1], open_dataset(v2, layout={"roles": {"index": "state", "action": "counter"}})[1]
    assert (changed.signals["action"].role, changed.digest) == (Role.COUNTER, plain.digest)
    with pytest.raises(DatasetError, match="cannot be used with this LeRobot dataset"):
        open_dataset(v2, layout={"episodes": "index"})


def test_faster_arrays_become_streams_where_a_counter_ties_them_to_the_steps():
    counters = np.arange(100, 120)
    fields = {
        "action": np.zeros((10, 2)),
        "fps": 10,
        "counter": counters[::2],
        "force/values": np.ones((20, 3)),
        "force/counter": counters,
    }
    episode = open_dataset(fields | {"untimed": np.ones((25, 2))})[0]
    assert (list(episode.streams), list(episode.signals)) == (["force/values"], ["action", "counter"])
    assert np.allclose(episode.streams["force/values"].times, np.arange(20) / 20)
