"""Requests, bytes and time to the first frame from a distant Hub, beside downloading. See docs/performance.md."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import pyarrow as pa

from episode_browser import Episode, open_dataset
from tests.support import atari, lerobot, rlds
from tests.support.hub import Hub
from tests.support.isolation import isolate
from tests.support.remote import restart, settle
from tests.support.stamps import write_grainy_video

from .memory import busy_screen, write_rlds

LATENCY_S, BYTES_PER_SECOND = 0.05, 12.5e6
RANDOM = np.random.default_rng(0)

Case = tuple[int, list[str]]
"""The episode, and patterns of the files that reading it from a folder needs."""


def lerobot_v3(folder: Path) -> Case:
    lerobot.write_shared_video(folder, 110, 150)
    return 61, ["*"]


def lerobot_v2(folder: Path) -> Case:
    lerobot.write_v2(folder, [150] * 6)
    for number, camera in enumerate([lerobot.FRONT, lerobot.WRIST]):  # equal files would be downloaded once
        write_grainy_video(lerobot.v2_video(folder, 4, camera), number, 150)
    return 4, ["meta/*", "*episode_000004*"]


def rlds_shard(folder: Path) -> Case:
    write_rlds(folder)
    return 2, ["*.json", f"*{rlds.shard_path(folder, 0, 1).name}"]


def gia(folder: Path) -> Case:
    rows = (row for episode in range(12) for row in atari.gia_rows(atari.game(episode, 500), busy_screen))
    atari.write_shards(folder, pa.concat_tables(rows), count=1, group=20)
    return 7, ["*"]


def atari_vlm(folder: Path) -> Case:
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
    return 6, ["*"]


def jat(folder: Path) -> Case:
    def row(episode: int) -> dict[str, object]:
        stacks = (atari.stack(episode, 500 * episode + step, busy_screen).transpose(1, 2, 0) for step in range(500))
        images = [{"bytes": lerobot.png(stack.copy()), "path": ""} for stack in stacks]
        return {"image_observations": images, "discrete_actions": [1] * 500, "rewards": [0.0] * 500}

    atari.write_shards(folder, pa.Table.from_pylist([row(episode) for episode in range(20)]), count=1, group=2)
    return 13, ["*"]


def aloha(folder: Path) -> Case:
    folder.mkdir()
    with h5py.File(folder / "episode_0.hdf5", "w") as file:
        frames = RANDOM.integers(0, 256, (200, 480, 640, 3), np.uint8)
        file.create_dataset("observations/images/top", data=frames, chunks=(1, *frames.shape[1:]))
        file.update({"action": RANDOM.random((200, 14)), "observations/qpos": RANDOM.random((200, 14))})
    return 0, ["*"]


def robomimic(folder: Path) -> Case:
    folder.mkdir()
    with h5py.File(folder / "image.hdf5", "w") as file:
        for number in range(50):
            demo = file.create_group(f"data/demo_{number}")
            demo.update({name: RANDOM.random((100, 7)) for name in ("actions", "states", "obs/joints", "obs/pose")})
            demo["obs/agentview_image"] = RANDOM.integers(0, 256, (100, 84, 84, 3), np.uint8)
    return 31, ["*"]


def d4rl(folder: Path) -> Case:
    folder.mkdir()
    rows = np.arange(1_000_000)
    arrays = {"observations": RANDOM.random((len(rows), 11), "f4"), "actions": RANDOM.random((len(rows), 3), "f4")}
    with h5py.File(folder / "hopper.hdf5", "w") as file:
        for name, values in (arrays | {"terminals": rows < 0, "timeouts": rows % 1000 == 999}).items():
            file.create_dataset(name, data=values, compression="gzip", compression_opts=1)
    return 600, ["*"]


def minari(folder: Path) -> Case:
    (folder / "data").mkdir(parents=True)
    (folder / "data/metadata.json").write_text('{"total_episodes": 300, "data_format": "hdf5"}')
    with h5py.File(folder / "data/main_data.hdf5", "w") as file:
        for number in range(300):
            for name, shape in {"observations": (1001, 17), "actions": (1000, 6), "rewards": (1000,)}.items():
                file.create_dataset(f"episode_{number}/{name}", data=RANDOM.random(shape), chunks=True)
    return 200, ["*"]


CASES: dict[str, Callable[[Path], Case]] = {
    "LeRobot v3.0": lerobot_v3,
    "LeRobot v2.1": lerobot_v2,
    "RLDS": rlds_shard,
    "GIA": gia,
    "Atari VLM": atari_vlm,
    "JAT": jat,
    "ALOHA": aloha,
    "robomimic": robomimic,
    "D4RL": d4rl,
    "Minari": minari,
}


def first_frame(source: str, position: int) -> Episode:
    episode = open_dataset(source)[position]
    assert episode.files
    episode.files.each(lambda camera: camera[0], episode.cameras.values())
    return episode


def download_first(name: str, position: int, patterns: list[str], folder: Path) -> Episode:
    from huggingface_hub import snapshot_download

    return first_frame(
        snapshot_download(name, repo_type="dataset", allow_patterns=patterns, cache_dir=folder), position
    )


def measure(hub: Hub, show: Callable[[], Episode]) -> tuple[float, str, str]:
    """The seconds to the first frame, the traffic by then, and the traffic after every frame."""

    def traffic() -> str:
        return f"{len(hub.everything())} requests, {sum(request.sent for request in hub.everything()) / 1e6:.1f} MB"

    restart()
    hub.forget()
    started = time.perf_counter()
    episode = show()
    seconds, at_first = time.perf_counter() - started, traffic()
    for camera in episode.cameras.values():
        for step in range(len(camera)):
            camera[step]
    settle()
    return seconds, at_first, traffic()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Hub(LATENCY_S) as hub:
        isolate(scratch)
        os.environ |= {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
        hub.storage.bytes_per_second = BYTES_PER_SECOND
        print("| Format | First frame | Whole episode | Second visit | Downloading its files | Ratio |")
        for label in sys.argv[1:] or CASES:
            write = CASES[label]
            name, folder = f"bench/{write.__name__}", Path(scratch, write.__name__)
            position, patterns = write(folder)
            hub.push(name, folder)
            slow, downloaded, _ = measure(hub, partial(download_first, name, position, patterns, Path(scratch, "hf")))
            quick, at_first, in_all = measure(hub, partial(first_frame, name, position))
            again, _, second = measure(hub, partial(first_frame, name, position))
            cells = f"{quick:.1f} s, {at_first}", in_all, f"{again:.1f} s, {second}", f"{slow:.1f} s, {downloaded}"
            print(f"| {label} | {' | '.join(cells)} | {slow / quick:.1f}× |", flush=True)


if __name__ == "__main__":
    main()
