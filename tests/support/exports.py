"""Reads an export by LeRobot's rules, sharing no code with the product."""

import io
import json

import av
import numpy as np
import pyarrow.parquet as pq
from av.video.reformatter import VideoReformatter
from PIL import Image

from .stamps import read_stamp


def reviews_file(folder, *reviews):
    (path := folder / "reviews.json").write_text(json.dumps({"format_version": 2, "reviews": list(reviews)}))
    return path


def wave(steps, width, seed=0, dtype="f4"):
    random = np.random.default_rng(seed)
    return np.sin(np.arange(steps)[:, None] * random.uniform(0.05, 0.2, width) + random.uniform(0, 6, width)).astype(
        dtype
    )


class Exported:
    def __init__(self, root):
        self.root = root
        self.info, self.origin, self.stats = (self.json(name) for name in ("info", "origin", "stats"))
        self.is_v2 = self.info["codebase_version"] == "v2.1"
        self.rows = self._table("data/*/*.parquet")
        self.episodes = self.lines("episodes") if self.is_v2 else self._table("meta/episodes/*/*.parquet")
        if self.is_v2:
            self.tasks = {line["task_index"]: line["task"] for line in self.lines("tasks")}
        else:
            self.tasks = {
                at: task for task, at in pq.read_table(root / "meta/tasks.parquet").to_pandas()["task_index"].items()
            }

    def json(self, name):
        return json.loads((self.root / f"meta/{name}.json").read_text())

    def lines(self, name):
        return list(map(json.loads, (self.root / f"meta/{name}.jsonl").read_text().splitlines()))

    def _table(self, pattern):
        return [row for path in sorted(self.root.glob(pattern)) for row in pq.read_table(path).to_pylist()]

    def column(self, name, episode=None):
        return [row[name] for row in self.rows if episode in (None, row["episode_index"])]

    def video(self, episode, camera):
        """The file, and the episode's start in it."""
        if self.is_v2:
            return self.root / self.info["video_path"].format(
                episode_chunk=0, video_key=camera, episode_index=episode
            ), 0
        own = {key: self.episodes[episode][f"videos/{camera}/{key}"] for key in ("chunk_index", "file_index")}
        start = self.episodes[episode][f"videos/{camera}/from_timestamp"]
        return self.root / self.info["video_path"].format(video_key=camera, **own), start

    def frames(self, episode, camera):
        if self.info["features"][camera]["dtype"] == "image":
            return [np.asarray(Image.open(io.BytesIO(cell["bytes"]))) for cell in self.column(camera, episode)]
        path, start = self.video(episode, camera)
        return [_frame_at(path, start + seconds) for seconds in self.column("timestamp", episode)]

    def stamps(self, episode, camera):
        return list(map(read_stamp, self.frames(episode, camera)))

    def codecs(self, camera):
        found = set()
        for path in self.root.glob(f"videos/**/{camera}/**/*.mp4"):
            with av.open(path) as video:
                found.add(video.streams.video[0].codec_context.codec.canonical_name)
        return found

    def by_name(self, feature, episode):
        """Each dimension's values, by the name that info.json gives it."""
        columns = np.array(self.column(feature, episode), object).T.tolist()
        return dict(zip(self.info["features"][feature]["names"], columns, strict=True))

    def every_stamp(self, camera):
        """Also of the frames that no row uses."""
        found = []
        for path in sorted(self.root.glob(f"videos/**/{camera}/**/*.mp4")):
            with av.open(path) as video:
                frames = list(video.decode(video=0))
                assert np.allclose([frame.time for frame in frames], np.arange(len(frames)) / self.info["fps"], 0, 1e-6)
                found += [read_stamp(_pixels(frame)) for frame in frames]
        return found


def _frame_at(path, seconds):
    with av.open(path) as video:
        stream = video.streams.video[0]
        video.seek(round(seconds / stream.time_base), stream=stream)
        return _pixels(next(frame for frame in video.decode(stream) if abs(frame.time - seconds) < 1e-4))


def _pixels(frame):
    # PyAV's default converter keeps threads, on which a later test that forks would hang.
    return VideoReformatter().reformat(frame, format="rgb24", threads=1).to_ndarray()
