"""Datasets that are edited as their owners would: episodes deleted, the rest renumbered, the videos encoded again."""

import shutil
from typing import NamedTuple

import av
import numpy as np

from . import lerobot as make
from .recordings import FPS, arm

CAMERA = make.FRONT


class Take(NamedTuple):
    """One recording. Takes with equal `motion` have the same signals, and None is a dead robot."""

    motion: int | None
    scene: int = 0
    length: int = 30


def write_takes(root, takes, quality=None):
    """Replaces the dataset at `root`. With a `quality` it has a camera, encoded that lossily."""
    shutil.rmtree(root, ignore_errors=True)
    make.write_v2(root, [take.length for take in takes], (CAMERA,) if quality else (), FPS)
    make.write_lines(root / "meta/tasks.jsonl", [{"task_index": index, "task": "Pick"} for index in (0, 1)])
    listed = [{"episode_index": at, "tasks": ["Pick"], "length": take.length} for at, take in enumerate(takes)]
    make.write_lines(root / "meta/episodes.jsonl", listed)
    for episode, take in enumerate(takes):
        rows = np.zeros((take.length, 3)) if take.motion is None else arm(take.motion, take.length)["action"][:, :3]
        for column in "action", "observation.state":
            make.put_column(make.v2_rows(root, episode), column, (rows + (column == "action")).tolist())
        if quality:
            (path,) = root.glob(f"videos/**/episode_{episode:06d}.mp4")
            _film(path, take, quality)
    return root


def _film(path, take, quality):
    """A still scene of coarse blocks."""
    blocks = np.random.default_rng(take.scene).integers(30, 220, (4, 4, 1), np.uint8)
    picture = np.broadcast_to(blocks.repeat(12, 0).repeat(16, 1), (48, 64, 3)).copy()
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", FPS, {"crf": str(quality)}, width=64, height=48, pix_fmt="yuv420p")
        for _ in range(take.length):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        file.mux(stream.encode())
