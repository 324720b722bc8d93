"""HDF5 over a network."""

import threading

import h5py
import numpy as np
import pytest

from episode_browser import DatasetError, open_dataset
from episode_browser.links import Address

from ...server.test_access import share  # noqa: F401 (a fixture)
from ...support import hdf5 as make
from ...support.lerobot import action_of
from ...support.remote import settle
from ...support.web import Reply

TOP = "observations/images/top"


@pytest.fixture
def large(tmp_path):
    """An ALOHA episode of 46 MB."""
    frames = np.random.default_rng(0).integers(0, 256, (200, 240, 320, 3), np.uint8)
    with h5py.File(tmp_path / "episode_0.hdf5", "w") as file:
        file.create_dataset(TOP, data=frames, chunks=(1, 240, 320, 3))
        file["action"] = action_of(0, 200)
    return frames


def test_one_frame_costs_a_small_part_of_its_camera(web, large):
    camera = open_dataset(f"{web.url}/episode_0.hdf5")[0].cameras[TOP]
    np.testing.assert_array_equal(camera[150], large[150])
    settle()
    assert web.sent() < 0.12 * large.nbytes
    assert len(web.log) < 40
    assert all(np.array_equal(*pair) for pair in zip(camera, large, strict=True))
    assert web.sent() < 1.05 * large.nbytes


def test_one_episode_of_flat_arrays(hub, tmp_path):
    random, rows = np.random.default_rng(0), 400_000
    observations = random.random((rows, 17), np.float32)
    with h5py.File(tmp_path / "walker.hdf5", "w") as file:
        file.create_dataset("observations", data=observations, compression="gzip", compression_opts=1)
        file.update(actions=observations[:, :6], terminals=np.arange(rows) % 1000 == 999)
    hub.push("org/d4rl", tmp_path)
    np.testing.assert_array_equal(
        open_dataset("org/d4rl")[300].signals["observations"].values, observations[300_000:301_000]
    )
    settle()
    assert hub.storage.sent() < 0.06 * (tmp_path / "walker.hdf5").stat().st_size
    assert len(hub.everything()) < 60


def test_one_demonstration_of_a_suite_reads_no_other_task_and_few_other_demonstrations(hub, tmp_path):
    demos, others = 60, ["SCENE10_put_it_on_the_left_plate_demo", "SCENE2_turn_on_the_stove_demo"]
    with h5py.File(tmp_path / "SCENE1_close_the_drawer_demo.hdf5", "w") as file:
        for number in range(demos):
            file[f"data/demo_{number}/actions"] = action_of(number, 20)
            file[f"data/demo_{number}/obs/agentview_rgb"] = np.zeros((20, 48, 48, 3), np.uint8)
    for name in others:
        make.write_robomimic(tmp_path / f"{name}.hdf5")
    hub.push("org/suite", tmp_path)
    episode = open_dataset("org/suite").episode(10)
    assert (list(episode.signals), list(episode.cameras)) == (["actions"], ["obs/agentview_rgb"])
    np.testing.assert_array_equal(episode.signals["actions"].values, action_of(10, 20))
    settle()
    assert not [each.path for each in hub.everything() if any(name in each.path for name in others)]
    assert len(hub.everything()) < demos * 0.75


def test_a_stalled_server_does_not_hold_the_librarys_lock(web, large, tmp_path):
    camera = open_dataset(f"{web.url}/episode_0.hdf5")[0].cameras[TOP]
    arrived, release = threading.Event(), threading.Event()
    web.fail("GET", lambda _, reply: (arrived.set(), release.wait(), reply)[2])
    local = make.write_aloha(tmp_path / "local")
    waiting, other = (
        threading.Thread(target=lambda: camera[99]),
        threading.Thread(target=lambda: open_dataset(local)[1]),
    )
    waiting.start()
    arrived.wait()
    other.start()
    other.join(60)  # It runs out only if the lock is held.
    was_held_up = other.is_alive()
    release.set()
    waiting.join()
    assert not was_held_up


def test_a_failing_server_is_not_taken_for_a_damaged_file(web, large):
    camera = open_dataset(f"{web.url}/episode_0.hdf5")[0].cameras[TOP]
    web.fail("GET", Reply(503))
    with pytest.raises(DatasetError, match="is failing"):
        camera[99]
    web.mend()
    np.testing.assert_array_equal(camera[99], large[99])


@pytest.mark.parametrize("remote", [False, True])
def test_sharing_one_file_does_not_share_its_neighbours(share, web, tmp_path, remote):  # noqa: F811
    for name in "open", "secret":
        make.write_d4rl(tmp_path / f"lab/{name}.hdf5")
    folder = f"{web.url}/lab" if remote else f"{tmp_path}/lab"
    server = share(f"{folder}/open.hdf5")
    assert len(server.datasets.at(server.settings.start)) == 3
    beside = server.settings.start.source.replace("open.", "secret.")
    for address in Address(beside), Address(f"{folder}/secret.hdf5"), Address(beside.rpartition("/")[0], "secret"):
        with pytest.raises(DatasetError, match=r"--root|--allow|no subset 'secret'\. Choose from: open\.$"):
            server.datasets.at(address)
    assert web.asked("secret") == []
