"""Writes a dataset of each format, large enough for downloading it to take a while."""

from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np
import pyarrow as pa

from tests.support import atari, lerobot
from tests.support.stamps import write_grainy_video

from .other_data import busy_screen, write_rlds

RANDOM = np.random.default_rng(0)


def lerobot_v3(folder: Path) -> None:
    lerobot.write_shared_video(folder, 110, 150)


def lerobot_v2(folder: Path) -> None:
    lerobot.write_v2(folder, [150] * 6)
    for number, camera in enumerate([lerobot.FRONT, lerobot.WRIST]):  # equal files would be downloaded once
        write_grainy_video(lerobot.v2_video(folder, 4, camera), number, 150)


def gia(folder: Path) -> None:
    rows = (row for episode in range(12) for row in atari.gia_rows(atari.game(episode, 500), busy_screen))
    atari.write_shards(folder, pa.concat_tables(rows), count=1, group=20)


def atari_vlm(folder: Path) -> None:
    def rows(episode: int) -> list[dict[str, object]]:
        states = [RANDOM.bytes(1000) for _ in range(1000)]
        screens = [{"bytes": lerobot.png(busy_screen(episode, 1000 * episode + step))} for step in range(1000)]
        return [
            row
            | {"current_state": states[step], "prev_state": [states[max(step - back, 0)] for back in (2, 1)]}
            | {"images": [screens[max(step - back, 0)] for back in (2, 1, 0)]}
            for step, row in enumerate(atari.vlm_rows(episode, 1000))
        ]

    atari.write_shards(folder, atari.vlm_table([row for n in range(10) for row in rows(n)]), count=1, group=100)


def jat(folder: Path) -> None:
    def row(episode: int) -> dict[str, object]:
        stacks = (atari.stack(episode, 500 * episode + step, busy_screen).transpose(1, 2, 0) for step in range(500))
        images = [{"bytes": lerobot.png(stack.copy()), "path": ""} for stack in stacks]
        return {"image_observations": images, "discrete_actions": [1] * 500, "rewards": [0.0] * 500}

    atari.write_shards(folder, pa.Table.from_pylist([row(episode) for episode in range(20)]), count=1, group=2)


def aloha(folder: Path) -> None:
    folder.mkdir()
    with h5py.File(folder / "episode_0.hdf5", "w") as file:
        frames = RANDOM.integers(0, 256, (200, 480, 640, 3), np.uint8)
        file.create_dataset("observations/images/top", data=frames, chunks=(1, *frames.shape[1:]))
        file.update({"action": RANDOM.random((200, 14)), "observations/qpos": RANDOM.random((200, 14))})


def robomimic(folder: Path) -> None:
    folder.mkdir()
    with h5py.File(folder / "image.hdf5", "w") as file:
        for number in range(50):
            demo = file.create_group(f"data/demo_{number}")
            demo.update({name: RANDOM.random((100, 7)) for name in ("actions", "states", "obs/joints", "obs/pose")})
            demo["obs/agentview_image"] = RANDOM.integers(0, 256, (100, 84, 84, 3), np.uint8)


def d4rl(folder: Path) -> None:
    folder.mkdir()
    rows = np.arange(1_000_000)
    arrays = {"observations": RANDOM.random((len(rows), 11), "f4"), "actions": RANDOM.random((len(rows), 3), "f4")}
    with h5py.File(folder / "hopper.hdf5", "w") as file:
        for name, values in (arrays | {"terminals": rows < 0, "timeouts": rows % 1000 == 999}).items():
            file.create_dataset(name, data=values, compression="gzip", compression_opts=1)


def minari(folder: Path) -> None:
    (folder / "data").mkdir(parents=True)
    (folder / "data/metadata.json").write_text('{"total_episodes": 300, "data_format": "hdf5"}')
    with h5py.File(folder / "data/main_data.hdf5", "w") as file:
        for number in range(300):
            for name, shape in {"observations": (1001, 17), "actions": (1000, 6), "rewards": (1000,)}.items():
                file.create_dataset(f"episode_{number}/{name}", data=RANDOM.random(shape), chunks=True)


CASES: dict[str, tuple[Callable[[Path], None], int, list[str]]] = {
    "LeRobot v3.0": (lerobot_v3, 61, ["*"]),
    "LeRobot v2.1": (lerobot_v2, 4, ["meta/*", "*episode_000004*"]),
    "RLDS": (write_rlds, 2, ["*"]),
    "GIA": (gia, 7, ["*"]),
    "Atari VLM": (atari_vlm, 6, ["*"]),
    "JAT": (jat, 13, ["*"]),
    "ALOHA": (aloha, 0, ["*"]),
    "robomimic": (robomimic, 31, ["*"]),
    "D4RL": (d4rl, 600, ["*"]),
    "Minari": (minari, 200, ["*"]),
}
"""The writer, an episode, and patterns of the files that reading it from a folder needs."""
