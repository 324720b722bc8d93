"""Writes the datasets whose reviews are in `tests/curation/reviews/format-*/`. Their values must never change."""

import h5py
import numpy as np
import pyarrow as pa

from . import lerobot, logs
from .plain import save
from .stamps import stamp


def ramp(episode, steps=20):
    return lerobot.action_of(episode, steps)


def write_arms(root):
    """One camera is stored as nested lists of floats, which the digest covers."""
    lerobot.write_v2(root, cameras=())
    lerobot.edit_feature(root, lerobot.FRONT, dtype="float32", shape=[32, 32, 3])
    for episode, length in enumerate(lerobot.LENGTHS):
        frames = [np.full((32, 32, 3), (episode + step) / 64).tolist() for step in range(length)]
        kind = pa.list_(pa.list_(pa.list_(pa.float32())))
        lerobot.put_column(lerobot.v2_rows(root, episode), lerobot.FRONT, frames, kind)


def write_takes(root):
    """Release 0.2.0 made a subset of `ep_2_test`, which now joins the others."""
    for number, name in enumerate(["ep_2", "ep_5", "ep_2_test"]):
        save(root / name, "npz", {"action": ramp(number, 20 + number)})


def write_nested(root, kind="npz"):
    """Release 0.2.0 led from the folder to the one file in it, and stored the reviews under the file."""
    save(root / "day/run", kind, {f"episode_{number}/action": ramp(number) for number in range(2)})


def write_days(root):
    """Release 0.2.0 gave every episode the task of the first file."""
    root.mkdir(parents=True)
    for number, task in enumerate(["Pour", "Stir"]):
        with h5py.File(root / f"day_{number}.h5", "w") as file:
            file.update({f"episode_{each}/action": ramp(2 * number + each) for each in range(2)})
            file.attrs["task"] = task


def write_table(root):
    """A layout can cut it by `trial` in place of `episode`."""
    root.mkdir(parents=True)
    rows = [f"{row // 30},{row // 20},{row / 4},{row * row / 8}\n" for row in range(60)]
    (root / "table.csv").write_text("".join(["episode,trial,push,angle\n", *rows]))


def write_logs(root):
    """The camera is logged late and no effort is measured. The last two logs differ only in their pictures."""
    for number, motion in enumerate([1, 2, 2]):
        messages = []
        for step in range(40):
            taken = logs.nanoseconds(step / 20)
            kind, state = logs.joint_state(["pan", "lift"], [motion * step, step / 4])
            messages.append((step / 20, logs.JOINTS, kind, state | {"effort": np.full(2, np.nan)}, taken))
            picture = logs.compressed(lerobot.png(stamp(255 * number, step)))
            messages.append((step / 20 + 0.11, logs.FRONT, *picture, taken))
        logs.write_log(root / f"run_{number}", messages=sorted(messages, key=lambda message: message[0]))


def write_joined(root):
    """Each episode is a folder with a table for each of two arms. One table has a rule and an unnamed index."""
    for number in range(2):
        (folder := root / f"episode_{number}").mkdir(parents=True)
        rows = [f"{step / 4 + number},{step * step / 8}" for step in range(20)]
        (folder / "left_arm.csv").write_text("action,state,\n-,-,-\n" + "".join(map("{},{}\n".format, rows, range(20))))
        (folder / "right_arm.csv").write_text("\n".join(["action,state", *reversed(rows), ""]))


WRITERS = {
    "arms": write_arms,
    "takes": write_takes,
    "nested": write_nested,
    "store": lambda root: write_nested(root, "zarr3"),
    "days": write_days,
    "table": write_table,
    "logs": write_logs,
}
