"""Files that crash or hang the HDF5 library."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import h5py
import numpy as np
import pytest

from episode_browser import DatasetError, open_dataset
from loaders.readers.hdf5 import workers
from loaders.readers.hdf5.file import HdfFile
from loaders.sources import Folder

from ...support import hdf5 as make
from ...support.lerobot import action_of
from ...support.server import PROJECT


@pytest.fixture(params=["forked", "spawned"])
def pool(request, monkeypatch):
    monkeypatch.setattr(workers, "_may_fork", lambda: request.param == "forked")
    workers.WORKERS.forget()


def command(*words):
    arguments = [sys.executable, "-m", "episode_browser", *map(str, words)]
    return subprocess.run(arguments, cwd=PROJECT, capture_output=True, text=True)


def crash(_):
    os.kill(os.getpid(), signal.SIGSEGV)


def hang(_):
    sum(range(10**15))  # one call that never comes back to Python


def work_slowly(_):
    return len([sum(range(10**6)) for _ in range(200)])


def own_id(_):
    return os.getpid()


@pytest.mark.parametrize(("function", "outcome"), [(crash, "crashed"), (hang, "hung")])
def test_a_fatal_request_costs_one_worker_once(tmp_path, monkeypatch, function, outcome):
    monkeypatch.setattr(workers, "_may_fork", lambda: True)  # so that the worker has these functions
    workers.WORKERS.forget()
    file = HdfFile(Folder(tmp_path), make.write_d4rl(tmp_path / "hopper.hdf5").name)
    workers_used = [file.run_in_worker(own_id)]
    for _ in range(2):
        with pytest.raises(DatasetError, match=rf"hopper\.hdf5: .*library {outcome}"):
            file.run_in_worker(function)
        workers_used.append(file.run_in_worker(own_id))
    assert workers_used[0] != workers_used[1] == workers_used[2] != os.getpid()


def test_long_work_is_not_taken_for_a_hang(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_may_fork", lambda: True)
    monkeypatch.setattr(workers.worker, "STUCK_S", 0.5)
    workers.WORKERS.forget()
    assert HdfFile(Folder(tmp_path), make.write_d4rl(tmp_path / "hopper.hdf5").name).run_in_worker(work_slowly) == 200


@pytest.mark.parametrize("damage", make.FATAL_BITS)
def test_a_flipped_bit_is_one_error_and_other_files_still_open(pool, tmp_path, damage):
    broken, sound = make.write_fatal(tmp_path / "a/broken.hdf5", damage), make.write_d4rl(tmp_path / "b/sound.hdf5")
    errors = []

    def read_broken():
        try:
            open_dataset(broken)[0]
        except DatasetError as error:
            errors.append(str(error))

    (reader := threading.Thread(target=read_broken)).start()
    np.testing.assert_array_equal(open_dataset(sound)[1].signals["actions"].values, action_of(1, 7))
    reader.join()
    assert [error.startswith(f"{broken}: the HDF5 file is damaged") for error in errors] == [True]


@pytest.mark.parametrize("damage", make.FATAL_BITS)
def test_the_commands_name_the_file(tmp_path, damage):
    done = command("check", make.write_fatal(tmp_path / "broken.hdf5", damage), "--json")
    findings = json.loads(done.stdout)["findings"] if done.stdout else []
    said = done.stderr.splitlines() + [finding["message"] for finding in findings if finding["severity"] == "error"]
    assert done.returncode in (1, 2)
    assert ["broken.hdf5: the HDF5 file is damaged" in line for line in said] == [True]


def test_a_worker_that_has_left_is_replaced_without_a_word(pool, tmp_path):
    dataset = open_dataset(make.write_d4rl(tmp_path / "hopper.hdf5"))
    os.kill(workers.WORKERS._idle.queue[-1]._pid, signal.SIGTERM)
    assert len(dataset[1]) == 7


def test_a_worker_holds_none_of_our_files(pool, tmp_path):
    with h5py.File(tmp_path / "recording.h5", "w"):
        open_dataset(make.write_d4rl(tmp_path / "lab/hopper.hdf5"))[0]
    held = [os.readlink(link) for link in Path(f"/proc/{workers.WORKERS._idle.queue[-1]._pid}/fd").iterdir()]
    assert [path for path in held if str(tmp_path) in path] == []


def test_references_arrive_as_text(pool, tmp_path):
    path = make.write_robomimic(tmp_path / "lift.hdf5")
    with h5py.File(path, "a") as file:
        file["data/demo_0"].attrs["origin"] = file["data"].ref
        file["data/demo_0"].create_dataset("parents", data=[file["data"].ref] * 6, dtype=h5py.ref_dtype)
    episode = open_dataset(path)[0]
    assert "reference" in episode.metadata["origin"]
    assert "reference" in episode.extras["parents"][2]


@pytest.mark.parametrize("user_block", [0, 512])
@pytest.mark.parametrize("chunks", [None, (1, 64, 96, 3), (4, 64, 96, 3), (2, 32, 96, 3)])
def test_frames_are_the_same_with_the_library_or_without(tmp_path, chunks, user_block):
    frames = np.random.default_rng(0).integers(0, 256, (10, 64, 96, 3), np.uint8)
    frames[4:8] = 7
    with h5py.File(tmp_path / "episode_0.hdf5", "w", userblock_size=user_block) as file:
        file["action"] = action_of(0, 10)
        camera = file.create_dataset("observations/top", frames.shape, "u1", chunks=chunks, fillvalue=7)
        camera[:4], camera[8:] = frames[:4], frames[8:]  # the chunks between are never stored
    np.testing.assert_array_equal(list(open_dataset(tmp_path)[0].cameras["observations/top"]), frames)
