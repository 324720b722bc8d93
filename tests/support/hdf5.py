"""Writes ALOHA, robomimic, D4RL and Minari datasets from their layouts' descriptions."""

import json

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from .lerobot import action_of, png
from .stamps import stamp

RED = (200, 30, 30)


def length_of(episode):
    return 6 + episode


def frames_of(episode, steps=None):
    """Stamped, with a red corner at the top left."""
    frames = np.array([stamp(episode, step) for step in range(steps or length_of(episode))])
    frames[:, :8, :16] = RED
    return frames


def write_aloha(folder, episodes=(0, 1, 2, 10), compress=False):
    folder.mkdir(parents=True, exist_ok=True)
    for episode in episodes:
        with h5py.File(folder / f"episode_{episode}.hdf5", "w") as file:
            file.attrs.update(sim=False, compress=compress)
            file["action"] = action_of(episode, length_of(episode))
            file["observations/qpos"] = action_of(episode, length_of(episode)) - 1
            frames = frames_of(episode)
            if compress:
                files = [png(frame[..., ::-1].copy(), "JPEG") for frame in frames]  # as OpenCV encodes RGB
                frames = np.array([np.frombuffer(data.ljust(max(map(len, files)), b"\0"), np.uint8) for data in files])
                file["compress_len"] = np.array([list(map(len, files))], np.float32)
            file.create_dataset("observations/images/top", data=frames, chunks=(1, *frames.shape[1:]))
    return folder


def write_robomimic(path, demos=(0, 1, 2, 10), task=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        data = file.create_group("data")
        data.attrs["env_args"] = json.dumps({"env_name": "Lift", "env_kwargs": {"control_freq": 20}})
        if task:
            data.attrs.update(problem_info=json.dumps({"language_instruction": task}), macros_image_convention="opengl")
        for number in demos:
            demo, steps = data.create_group(f"demo_{number}"), length_of(number)
            demo.attrs["num_samples"] = steps
            demo.update(actions=action_of(number, steps), rewards=np.ones(steps, np.uint8), states=np.empty(0))
            for side in "obs", "next_obs":
                demo[f"{side}/eef_pos"] = action_of(number, steps) + (side == "next_obs")
                demo.create_dataset(
                    f"{side}/agentview_image", data=frames_of(number), chunks=(4, 32, 48, 2), compression="gzip"
                )
        file["mask/valid"] = np.array([f"demo_{number}" for number in demos[1::2]], "S")
    return path


# A text in the file, and how far after it lies the byte whose fourth bit hangs or crashes the HDF5 library.
FATAL_BITS = {"heap": (b"GCOL", 25), "attribute": (b"model_file", 17)}


def write_fatal(path, damage):
    write_robomimic(path, [0, 1])
    with h5py.File(path, "a") as file:
        file["data/demo_0"].attrs["model_file"] = "<mujoco/>"
    data, (text, distance) = bytearray(path.read_bytes()), FATAL_BITS[damage]
    data[data.index(text) + distance] ^= 8
    path.write_bytes(data)
    return path


def write_d4rl(path, **changes):
    """Episodes of 6, 7 and 8 steps: ended by a terminal, by a timeout, and by the end of the file."""
    rows = np.arange(21)
    actions = np.vstack([action_of(episode, length_of(episode)) for episode in range(3)])
    arrays = {
        "actions": actions,
        "observations": -actions,
        "rewards": rows,
        "terminals": rows == 5,
        "timeouts": rows == 12,
    }
    arrays |= {"infos/qpos": actions, "metadata/algorithm": "SAC", "metadata/policy/bias": np.zeros(21)}
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        file.update({name: values for name, values in (arrays | changes).items() if values is not None})
    return path


def write_minari(folder, storage, jpeg=True, final=True):
    """Three episodes whose observations are a dict of a picture, a matrix, a text and a tuple."""
    box = {"type": "Box", "dtype": "float32"}
    observation = {
        "pixels": box | {"dtype": "uint8", "shape": [64, 96, 3], "low": [0] * 99},
        "grid": box | {"shape": [2, 2]},
        "mission": {"type": "Text"},
        "pair": {"type": "Tuple", "subspaces": [{"type": "Discrete", "n": 99}]},
    }
    about = {
        "total_episodes": 3,
        "data_format": storage,
        "observation_space": json.dumps({"type": "Dict", "subspaces": observation}),
        "action_space": json.dumps(box | {"shape": [3], "low": [-1, -2, -3], "high": [900, 900, 900]}),
        "env_spec": json.dumps({"id": "Test-v0", "entry_point": "this:s"}),
        "minari_version": "0.5.4",
    }
    (data := folder / "data").mkdir(parents=True)
    (data / "metadata.json").write_text(json.dumps(about))
    for number in range(3):
        steps = length_of(number)
        seen = np.arange(steps + final)
        frames = frames_of(number, len(seen))
        pixels = [png(frame, "JPEG") for frame in frames] if jpeg else frames
        observed = {
            "pixels": pixels,
            "grid": seen[:, None, None] * np.ones((2, 2)),
            "mission": [f"go {number}"] * len(seen),
        }
        rest = {
            "actions": action_of(number, steps),
            "rewards": np.ones(steps),
            "terminations": np.arange(steps) == steps - 1,
        }
        write = _minari_group if storage == "hdf5" else _minari_table
        write(data, storage, {"id": number, "total_steps": steps}, observed, rest, seen)
    return folder


def _minari_group(data, _, about, observed, rest, seen):
    with h5py.File(data / "main_data.hdf5", "a") as file:
        group = file.create_group(f"episode_{about['id']}")
        group.attrs.update(about)
        if isinstance(observed["pixels"], list):
            files = group.create_dataset("observations/pixels", (len(seen),), h5py.vlen_dtype(np.uint8))
            for step, image in enumerate(observed.pop("pixels")):
                files[step] = np.frombuffer(image, np.uint8)
        group.update({f"observations/{name}": values for name, values in observed.items()} | rest)
        group.update({"observations/pair/_index_0": seen, "infos/lives": seen})


def _minari_table(data, storage, about, observed, rest, seen):
    def column(values):
        if isinstance(values, list):
            return pa.array(values)
        values = np.pad(values, [(0, len(seen) - len(values))] + [(0, 0)] * (values.ndim - 1))
        return (
            pa.array(values) if values.ndim == 1 else pa.FixedSizeListArray.from_arrays(values.ravel(), values[0].size)
        )

    def struct(members):
        return pa.StructArray.from_arrays(list(members.values()), list(members))

    members = {name: column(values) for name, values in observed.items()} | {"pair": struct({"0": column(seen)})}
    columns = {name: column(values) for name, values in rest.items()}
    table = pa.table({"observations": struct(members), **columns, "infos": struct({"lives": column(seen)})})
    (folder := data / str(about["id"])).mkdir()
    (folder / "metadata.json").write_text(json.dumps(about))
    if storage == "parquet":
        pq.write_table(table, folder / "part-0.parquet")
    else:
        with pa.ipc.new_file(str(folder / "part-0.arrow"), table.schema) as writer:
            writer.write_table(table)
