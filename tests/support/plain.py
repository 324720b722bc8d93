"""Three small episodes as plain arrays, and what any reading of them must give."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import zarr

from loaders.model.signals import Role

from .stamps import read_stamp, stamp

LENGTHS = [7, 4, 9]
ENDS = np.cumsum(LENGTHS)
EPISODE = np.repeat(range(3), LENGTHS)
STEP = np.concatenate([np.arange(length) for length in LENGTHS])


def episode_arrays(episode, extra=0):
    """`extra` is 1 for an observation after the last action."""
    steps = np.arange(LENGTHS[episode] + extra)
    return {
        "action": np.float32([[episode, step + 0.5] for step in steps[: LENGTHS[episode]]]),
        "obs/state": np.float32([[episode, -step, 1] for step in steps]),
        "obs/image": np.stack([stamp(episode, step) for step in steps]),
    }


def flat(extra=0):
    return {name: np.concatenate([episode_arrays(at, extra)[name] for at in range(3)]) for name in episode_arrays(0)}


def assert_episodes(dataset, has_pictures=True):
    assert [len(episode) for episode in dataset] == LENGTHS
    for position, episode in enumerate(dataset):
        by_role = {signal.role: signal.values for signal in episode.signals.values()}
        assert by_role[Role.ACTION].tolist() == episode_arrays(position)["action"].tolist()
        assert by_role[Role.STATE].tolist() == episode_arrays(position)["obs/state"].tolist()
        for camera in episode.cameras.values():
            assert [read_stamp(camera.picture(step)) for step in range(len(episode))] == [
                (position, step) for step in range(len(episode))
            ]
        assert (len(episode.cameras), episode.warnings) == (has_pictures, [])


def save(path, kind, arrays):
    path.parent.mkdir(parents=True, exist_ok=True)
    if kind == "h5":
        with h5py.File(path := path.with_suffix(".h5"), "w") as file:
            file.update(arrays)
    elif kind.startswith("npz"):
        (np.savez if kind == "npz" else np.savez_compressed)(path := path.with_suffix(".npz"), **arrays)
    else:
        root = zarr.open_group(path := path.with_suffix(".zarr"), mode="w", zarr_format=2 if kind == "zarr2" else 3)
        for name, values in arrays.items():
            shards = (6, *values.shape[1:]) if kind == "zarr3" else None
            root.create_array(name, data=values, chunks=(3, *values.shape[1:]), shards=shards)
        if kind == "zip":
            path = Path(shutil.make_archive(str(path), "zip", path.parent, path.name))
            shutil.rmtree(path.with_suffix(""))
    return path
