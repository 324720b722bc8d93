"""Gives the shards' files their names, and writes the meta/ folder in v3.0 or v2.1."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from .layout import INDEX_COLUMNS, LANGUAGE, SUBTASK_INDEX, Feature
from .modality import modality_of
from .plan import Plan
from .rows import as_column, list_column, nested_column, text_column
from .shard import Written, shape_of_statistics
from .statistics import Statistics, Summary

CHUNK_SIZE = 1000
DATA_PATHS = {
    "v3.0": "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet",
    "v2.1": "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet",
}
VIDEO_PATHS = {
    "v3.0": "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4",
    "v2.1": "videos/chunk-{episode_chunk:03d}/{video_key}/episode_{episode_index:06d}.mp4",
}
# LeRobot reads the table of tasks with pandas, and finds the texts in its index.
PANDAS_INDEX = {
    "index_columns": ["task"],
    "column_indexes": [],
    "columns": [
        {"name": name, "field_name": name, "pandas_type": pandas_type, "numpy_type": numpy_type, "metadata": None}
        for name, pandas_type, numpy_type in [("task_index", "int64", "int64"), ("task", "unicode", "object")]
    ],
}


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=2, default=np.ndarray.tolist) + "\n", encoding="utf-8")


def _append_lines(path: Path, entries: Iterable[object]) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(entry, default=np.ndarray.tolist) + "\n" for entry in entries)


def _for_v2(statistics: Mapping[str, Statistics], episode: int) -> Mapping[str, Statistics]:
    """Its readers refuse a feature with "image" in its name unless that has three channels."""
    return {
        name: {key: rows[episode] for key, rows in own.items()}
        for name, own in statistics.items()
        if "image" not in name or own["mean"].shape[1:] == (3, 1, 1)
    }


class MetadataWriter:
    """Takes the shards in order, and keeps none of their episodes in memory."""

    def __init__(self, root: Path, plan: Plan) -> None:
        self._root, self._plan, self._meta = root, plan, root / "meta"
        self._is_v2, self._version = plan.recipe.is_v2, plan.recipe.version
        self._files = Counter[str]()
        self._listing: pq.ParquetWriter | None = None
        self._meta.mkdir()

    def add(self, episodes: list[Written], statistics: Mapping[str, Statistics]) -> None:
        """Each statistic has a row for each episode."""
        numbers: dict[Path, tuple[int, int]] = {}
        for written in episodes:
            for camera, file in [("", written.file), *((name, each.file) for name, each in written.videos.items())]:
                numbers[file] = numbers.get(file) or self._move(file, camera)
        if self._is_v2:
            entries = ({"episode_index": each.number, "tasks": each.tasks, "length": each.length} for each in episodes)
            _append_lines(self._meta / "episodes.jsonl", entries)
            lines = (
                {"episode_index": each.number, "stats": _for_v2(statistics, at)} for at, each in enumerate(episodes)
            )
            _append_lines(self._meta / "episodes_stats.jsonl", lines)
            return
        table = self._episode_table(episodes, numbers, statistics)
        if self._listing is None:
            folder = self._meta / "episodes/chunk-000"
            folder.mkdir(parents=True)
            self._listing = pq.ParquetWriter(folder / "file-000.parquet", table.schema)
        self._listing.write_table(table)

    def _move(self, file: Path, camera: str) -> tuple[int, int]:
        number = self._files[camera]
        self._files[camera] += 1
        chunk, index = divmod(number, CHUNK_SIZE)
        names = {"chunk_index": chunk, "file_index": index, "episode_chunk": chunk, "episode_index": number}
        templates = VIDEO_PATHS if camera else DATA_PATHS
        path = self._root / templates[self._version].format(video_key=camera, **names)
        path.parent.mkdir(parents=True, exist_ok=True)
        file.rename(path)
        return chunk, index

    def _episode_table(
        self, episodes: list[Written], numbers: Mapping[Path, tuple[int, int]], statistics: Mapping[str, Statistics]
    ) -> pa.Table:
        entries = [self._entry(written, numbers) for written in episodes]
        columns = {name: np.array([entry[name] for entry in entries]) for name in entries[0]}
        columns |= {f"stats/{name}/{key}": rows for name, own in statistics.items() for key, rows in own.items()}
        columns |= {f"meta/episodes/{name}_index": np.zeros(len(episodes), np.int64) for name in ("chunk", "file")}
        tasks = text_column([task for written in episodes for task in written.tasks])
        table = pa.Table.from_arrays(list(map(nested_column, columns.values())), list(columns))
        return table.add_column(1, "tasks", list_column(tasks, [len(written.tasks) for written in episodes]))

    def _entry(self, written: Written, numbers: Mapping[Path, tuple[int, int]]) -> dict[str, Any]:
        fps, (chunk, file) = self._plan.layout.fps, numbers[written.file]
        entry: dict[str, Any] = {"episode_index": written.number, "length": written.length}
        entry |= {"data/chunk_index": chunk, "data/file_index": file}
        entry |= {"dataset_from_index": written.first_row, "dataset_to_index": written.first_row + written.length}
        for name, placed in sorted(written.videos.items()):
            prefix = f"videos/{name}"
            entry[f"{prefix}/chunk_index"], entry[f"{prefix}/file_index"] = numbers[placed.file]
            entry[f"{prefix}/from_timestamp"] = placed.first_frame / fps
            entry[f"{prefix}/to_timestamp"] = (placed.first_frame + written.length) / fps
        return entry

    def close(self) -> None:
        if self._listing:
            self._listing.close()

    def finish(self, totals: Mapping[str, Summary], tasks: list[str], subtasks: list[str]) -> None:
        self.close()
        shapes = {feature.name: shape_of_statistics(feature) for feature in self._plan.layout.features}
        statistics = {name: each.statistics(shapes.get(name, (1,))) for name, each in totals.items()}
        if self._is_v2:  # GR00T indexes every statistic by dimension, and LeRobot counts from episodes_stats.jsonl
            for own in statistics.values():
                del own["count"]
        write_json(self._meta / "stats.json", statistics)
        if self._is_v2:
            for kind, texts in ("task", tasks), ("subtask", subtasks):
                if texts:
                    entries = ({f"{kind}_index": at, kind: text} for at, text in enumerate(texts))
                    _append_lines(self._meta / f"{kind}s.jsonl", entries)
        else:
            columns = [as_column(np.arange(len(tasks))), text_column(tasks)]
            table = pa.Table.from_arrays(columns, ["task_index", "task"], metadata={"pandas": json.dumps(PANDAS_INDEX)})
            pq.write_table(table, self._meta / "tasks.parquet")
        if modality := modality_of(self._plan):
            write_json(self._meta / "modality.json", modality)
        write_json(self._meta / "info.json", self._info(len(tasks), has_subtasks=bool(subtasks)))

    def _info(self, tasks: int, *, has_subtasks: bool) -> dict[str, Any]:
        plan, count = self._plan, len(self._plan.episodes)
        fps = int(plan.layout.fps) if plan.layout.fps % 1 == 0 else plan.layout.fps
        features = {feature.name: self._feature_info(feature, fps) for feature in plan.layout.features}
        added = dict(INDEX_COLUMNS)
        if has_subtasks:
            added |= {SUBTASK_INDEX: "int64"} if self._is_v2 else {LANGUAGE: "language"}
        features |= {name: {"dtype": dtype, "shape": [1], "names": None} for name, dtype in added.items()}
        robots = {str(choice.dataset.metadata.get("robot_type") or "") for choice in plan.choices}
        by_version: dict[str, int] = {"data_files_size_in_mb": 100, "video_files_size_in_mb": 200}
        if self._is_v2:
            by_version = {"total_videos": count * len(plan.layout.codecs), "total_chunks": -(-count // CHUNK_SIZE)}
        return {
            "codebase_version": plan.recipe.version,
            "robot_type": (robots.pop() or None) if len(robots) == 1 else None,
            "total_episodes": count,
            "total_frames": plan.steps,
            "total_tasks": tasks,
            "chunks_size": CHUNK_SIZE,
            **by_version,
            "fps": fps,
            "splits": {name: f"{span.start}:{span.stop}" for name, span in plan.splits.items()},
            "data_path": DATA_PATHS[self._version],
            "video_path": VIDEO_PATHS[self._version] if plan.layout.codecs else None,
            "features": features,
        }

    def _feature_info(self, feature: Feature, fps: float) -> dict[str, Any]:
        if not feature.is_camera:
            return {"dtype": feature.dtype, "shape": feature.shape, "names": feature.names}
        details = dict(feature.depth or {})
        if feature.kind == "video":
            codec, pixel_format = self._plan.layout.codecs[feature.name]
            video = dict[str, object](zip(("height", "width", "channels"), feature.shape, strict=True))
            video |= {"codec": codec, "pix_fmt": pixel_format, "fps": fps, "is_depth_map": bool(feature.depth)}
            details |= {f"video.{key}": value for key, value in video.items()} | {"has_audio": False}
        declared = {"dtype": feature.kind, "shape": feature.shape, "names": ["height", "width", "channels"]}
        return declared | ({"info": details} if details else {})
