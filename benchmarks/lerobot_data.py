"""Writes LeRobot v3.0 datasets of any size, whose frames spell out their episode and step."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from loaders.readers.steps import Array
from tests.support.lerobot import v3_listing, v3_rows, v3_video, write_table
from tests.support.stamps import stamp, write_video

SIZE, FPS, JOINTS = (640, 480), 30, 26
STAMP_ROWS = 32
LONGEST_CLIP = 450
PER_TABLE, TASK = 1000, "Put the cube in the bowl"
CODECS = {
    "av1": ("libsvtav1", {"g": "2", "crf": "30", "preset": "12"}),  # as LeRobot records
    "h264": ("libx264", {"g": "250", "crf": "23", "sc_threshold": "0"}),  # as FFmpeg converts
}


@dataclass(frozen=True)
class Recording:
    episodes: int
    steps: int = 221
    cameras: int = 2
    codec: str = "av1"
    per_video: int = 1
    """Every video is a link to one file, so the pictures give the episode modulo this, and the step modulo a clip."""
    size: tuple[int, int] = SIZE

    @property
    def camera_names(self) -> list[str]:
        return [f"observation.images.cam{number}" for number in range(self.cameras)]

    def write(self, root: Path, scenes: Sequence[Array]) -> None:
        for file, first in enumerate(range(0, self.episodes, PER_TABLE)):
            write_table(v3_rows(root, file), list(map(self._rows, range(self.episodes)[first : first + PER_TABLE])))
        write_table(v3_listing(root), [pa.Table.from_pylist(list(map(self._entry, range(self.episodes))))])
        pd.DataFrame({"task_index": [0]}, pd.Index([TASK], name="task")).to_parquet(root / "meta/tasks.parquet")
        (root / "meta/info.json").write_text(json.dumps(self._info(pq.read_schema(v3_rows(root, 0)))))
        files = range(-(-self.episodes // self.per_video))
        videos = [v3_video(root, file, camera) for camera in self.camera_names for file in files]
        for video in videos:
            video.parent.mkdir(parents=True, exist_ok=True)
            os.link(videos[0], video) if videos[0].exists() else self._write_video(video, scenes)

    def _rows(self, episode: int) -> pa.Table:
        random, steps = np.random.default_rng(episode), np.arange(self.steps)
        action = np.sin(steps[:, None] / FPS * random.uniform(0.5, 2, JOINTS) + random.uniform(0, 6, JOINTS))
        moves = {"action": action, "observation.state": action + random.normal(0, 0.002, action.shape)}
        columns = {
            name: pa.FixedSizeListArray.from_arrays(np.float32(each).ravel(), JOINTS) for name, each in moves.items()
        }
        counters = {"frame_index": steps, "episode_index": 0 * steps + episode, "index": steps + episode * self.steps}
        return pa.table(columns | {"timestamp": np.float32(steps / FPS)} | counters | {"task_index": 0 * steps})

    def _entry(self, episode: int) -> dict[str, object]:
        file, place = divmod(episode, self.per_video)
        span = {"from_timestamp": place * self.steps / FPS, "to_timestamp": (place + 1) * self.steps / FPS}
        entry = {"episode_index": episode, "tasks": [TASK], "length": self.steps}
        entry |= {"dataset_from_index": episode * self.steps, "dataset_to_index": (episode + 1) * self.steps}
        places = {"data": {"file_index": episode // PER_TABLE}, "meta/episodes": {"file_index": 0}}
        places |= {f"videos/{camera}": {"file_index": file} | span for camera in self.camera_names}
        for prefix, values in places.items():
            entry |= {f"{prefix}/{name}": value for name, value in ({"chunk_index": 0} | values).items()}
        return entry

    def _info(self, schema: pa.Schema) -> dict[str, object]:
        features: dict[str, object] = {name: {"dtype": "int64", "shape": [1], "names": None} for name in schema.names}
        joints = {"dtype": "float32", "shape": [JOINTS], "names": [f"joint_{number}" for number in range(JOINTS)]}
        features |= {"action": joints, "observation.state": joints}
        features["timestamp"] = {"dtype": "float32", "shape": [1], "names": None}
        video = {"dtype": "video", "shape": [*self.size[::-1], 3], "names": ["height", "width", "channels"]}
        features |= dict.fromkeys(self.camera_names, video | {"info": {"video.codec": self.codec, "video.fps": FPS}})
        return {
            "codebase_version": "v3.0",
            "robot_type": None,
            "fps": FPS,
            "total_episodes": self.episodes,
            "total_frames": self.episodes * self.steps,
            "total_tasks": 1,
            "chunks_size": 1000,
            "splits": {"train": f"0:{self.episodes}"},
            "data_path": "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet",
            "video_path": "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4",
            "features": features,
        }

    def _write_video(self, path: Path, scenes: Sequence[Array]) -> None:
        os.environ["SVT_LOG"] = "1"
        clip, length = path.with_name("clip.mp4"), min(self.steps, LONGEST_CLIP)
        with av.open(path, "w", options={"movflags": "faststart"}) as output:
            for episode in range(self.per_video):
                frames = [np.array(Image.fromarray(scenes[at % len(scenes)]).resize(self.size)) for at in range(length)]
                for step, frame in enumerate(frames):
                    frame[:STAMP_ROWS] = stamp(episode, step, (self.size[0], STAMP_ROWS))
                write_video(clip, frames, FPS, *CODECS[self.codec])
                for start in range(0, self.steps, length):
                    _append(output, clip, episode * self.steps + start, min(length, self.steps - start))
        clip.unlink()


def _append(output: av.container.OutputContainer, clip: Path, first: int, count: int) -> None:
    with av.open(clip) as source:
        video = source.streams.video[0]
        stream = output.streams[0] if first else output.add_stream_from_template(video, opaque=True)
        shift = round(first / FPS / video.time_base)
        for _, packet in zip(range(count), source.demux(video), strict=False):
            packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
            output.mux(packet)
