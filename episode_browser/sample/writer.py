"""Writes recordings in LeRobot's v3.0 layout."""

import json
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import av
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from av.video.reformatter import VideoReformatter

from ..loaders.readers import Array
from .arm import JOINTS
from .render import SIZES, frames
from .simulation import FPS, Recording

DATA_PATH = "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"
VIDEO_PATH = "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4"
CAMERA_KEYS = {camera: f"observation.images.{camera}" for camera in SIZES}
EPISODES_PER_VIDEO = 4  # several files, so that they can be drawn side by side
PIXEL_SAMPLE_STRIDE = 20

Columns = dict[str, Array]


def write_dataset(root: Path, recordings: list[Recording], labels: Sequence[Mapping[str, object]] = ()) -> None:
    """`labels` has further columns for each row of the list of episodes."""
    tasks = list(dict.fromkeys(recording.task for recording in recordings))
    starts = np.cumsum([0, *(len(recording.action) for recording in recordings)]).tolist()
    episodes = [
        _columns(recording, index, starts[index], tasks.index(recording.task))
        for index, recording in enumerate(recordings)
    ]
    tables = [pa.table({name: _arrow(values) for name, values in columns.items()}) for columns in episodes]
    with pq.ParquetWriter(_new(root, DATA_PATH.format(chunk_index=0, file_index=0)), tables[0].schema) as writer:
        for table in tables:
            writer.write_table(table)
    pixels = _write_videos(root, recordings)

    listing = [_entry(index, recordings[index].task, starts, columns) for index, columns in enumerate(episodes)]
    for entry, more in zip(listing, labels, strict=False):
        entry.update(more)
    pq.write_table(pa.Table.from_pylist(listing), _new(root, "meta/episodes/chunk-000/file-000.parquet"))
    pd.DataFrame({"task_index": range(len(tasks))}, pd.Index(tasks, name="task")).to_parquet(
        root / "meta/tasks.parquet"
    )
    whole = {name: np.concatenate([columns[name] for columns in episodes]) for name in episodes[0]}
    statistics = {name: _statistics(values) for name, values in (whole | pixels).items()}
    (root / "meta/stats.json").write_text(json.dumps(statistics), encoding="utf-8")
    (root / "meta/info.json").write_text(
        json.dumps(_info(whole, len(recordings), len(tasks)), indent=2), encoding="utf-8"
    )


def _new(root: Path, path: str) -> Path:
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    return root / path


def _columns(recording: Recording, episode: int, start: int, task_index: int) -> Columns:
    steps = np.arange(len(recording.action), dtype=np.int64)
    return {
        "action": recording.action.astype(np.float32),
        "observation.state": recording.state.astype(np.float32),
        "next.reward": np.diff(recording.success.astype(np.int8), prepend=0).astype(np.float32),
        "next.success": recording.success,
        "timestamp": (steps / FPS).astype(np.float32),
        "frame_index": steps,
        "episode_index": np.full_like(steps, episode),
        "index": start + steps,
        "task_index": np.full_like(steps, task_index),
    }


def _arrow(values: Array) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1]) if values.ndim > 1 else pa.array(values)


def _statistics(values: Array) -> dict[str, Any]:
    rows = values.astype(np.float64).reshape(len(values), *(values.shape[1:] or (1,)))
    return {name: getattr(rows, name)(axis=0).tolist() for name in ("min", "max", "mean", "std")} | {
        "count": [len(rows)]
    }


def _entry(episode: int, task: str, starts: list[int], columns: Columns) -> dict[str, Any]:
    start, stop = starts[episode : episode + 2]
    file = episode // EPISODES_PER_VIDEO
    file_start = starts[file * EPISODES_PER_VIDEO]
    entry = {"episode_index": episode, "tasks": [task], "length": stop - start}
    entry |= {"data/chunk_index": 0, "data/file_index": 0, "dataset_from_index": start, "dataset_to_index": stop}
    times = {"from_timestamp": (start - file_start) / FPS, "to_timestamp": (stop - file_start) / FPS}
    for key in CAMERA_KEYS.values():
        entry |= {
            f"videos/{key}/{name}": value for name, value in ({"chunk_index": 0, "file_index": file} | times).items()
        }
    for name, values in columns.items():
        entry |= {f"stats/{name}/{statistic}": value for statistic, value in _statistics(values).items()}
    return entry | {"meta/episodes/chunk_index": 0, "meta/episodes/file_index": 0}


def _write_videos(root: Path, recordings: list[Recording]) -> Columns:
    """Returns a sample of each camera's pixels, shaped as LeRobot's statistics want them."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = {
            key: [
                pool.submit(
                    _write_video,
                    _new(root, VIDEO_PATH.format(video_key=key, chunk_index=0, file_index=file)),
                    recordings[first : first + EPISODES_PER_VIDEO],
                    camera,
                )
                for file, first in enumerate(range(0, len(recordings), EPISODES_PER_VIDEO))
            ]
            for camera, key in CAMERA_KEYS.items()
        }
    return {key: np.concatenate([job.result() for job in files])[..., None, None] / 255 for key, files in jobs.items()}


def _write_video(path: Path, recordings: list[Recording], camera: str) -> Array:
    sampled, reformatter = [], VideoReformatter()
    with av.open(path, "w", options={"movflags": "faststart"}) as container:
        stream = container.add_stream("h264", FPS, {"preset": "ultrafast", "crf": "21", "g": "10"})
        codec = stream.codec_context
        codec.width, codec.height = SIZES[camera]
        codec.pix_fmt, codec.thread_count = "yuv420p", 1
        for number, image in enumerate(image for recording in recordings for image in frames(recording, camera)):
            pixels = np.asarray(image)
            if number % PIXEL_SAMPLE_STRIDE == 0:
                sampled.append(pixels[::PIXEL_SAMPLE_STRIDE, ::PIXEL_SAMPLE_STRIDE].reshape(-1, 3))
            frame = reformatter.reformat(
                av.VideoFrame.from_numpy_buffer(pixels, "rgb24"),
                format="yuv420p",
                interpolation="FAST_BILINEAR",
                threads=1,
            )
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return np.concatenate(sampled)


def _info(columns: Columns, episodes: int, tasks: int) -> dict[str, Any]:
    features: dict[str, Any] = {
        name: {
            "dtype": values.dtype.name,
            "shape": values.shape[1:] or [1],
            "names": JOINTS if values.ndim > 1 else None,
        }
        for name, values in columns.items()
    }
    for camera, key in CAMERA_KEYS.items():
        width, height = SIZES[camera]
        video = {"height": height, "width": width, "codec": "h264", "pix_fmt": "yuv420p", "fps": FPS, "channels": 3}
        details = {f"video.{name}": value for name, value in video.items()} | {
            "video.is_depth_map": False,
            "has_audio": False,
        }
        features[key] = {
            "dtype": "video",
            "shape": [height, width, 3],
            "names": ["height", "width", "channels"],
            "info": details,
        }
    return {
        "codebase_version": "v3.0",
        "robot_type": "simulated_arm",
        "total_episodes": episodes,
        "total_frames": len(columns["index"]),
        "total_tasks": tasks,
        "chunks_size": 1000,
        "data_files_size_in_mb": 100,
        "video_files_size_in_mb": 200,
        "fps": FPS,
        "splits": {"train": f"0:{episodes}"},
        "data_path": DATA_PATH,
        "video_path": VIDEO_PATH,
        "features": features,
    }
