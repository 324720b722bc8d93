"""Writes a few consecutive episodes into files of their own, and reads them back. One worker does each shard."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import UnidentifiedImageError

from ...loaders import Array, Camera, DatasetError, EditedError, Episode, StoredVideo, UnavailableError, brief
from .choices import Options
from .layout import COUNTED, LANGUAGE, SUBTASK_INDEX, Feature, Layout
from .reading_back import check_rows, checksum, compare, read_back
from .rows import as_column, image_column, language_column, numbers_of, text_column, with_image_marks
from .running import CancelledError, DatasetHandle
from .statistics import PIXELS_SAMPLED, Statistics, Summary, add_all, sample_size, sampled_pixels, sampled_steps
from .survey import Surveyed, copyable
from .texts import numbered_texts, subtasks_of, tasks_of
from .videos import VideoWriter

RUNNING = "running"
"""A file in the folder of shards. Once it is gone, workers stop."""
IMAGE_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class ShardJob:
    dataset: DatasetHandle
    layout: Layout
    options: Options
    folder: Path
    episodes: list[Surveyed]
    first_episode: int
    first_row: int
    tasks: Mapping[str, int]
    subtasks: Mapping[str, int] | None
    """None if no episode of the export has any."""
    totals: tuple[int, int]
    """The episodes and rows of the whole export."""


@dataclass(frozen=True)
class Placed:
    """An episode's frames in a video."""

    file: Path
    first_frame: int
    codec: str
    pixel_format: str


@dataclass
class Written:
    number: int
    first_row: int
    length: int
    tasks: list[str]
    file: Path
    videos: dict[str, Placed] = field(default_factory=dict)
    statistics: dict[str, Statistics] = field(default_factory=dict)


@dataclass(frozen=True)
class _Filmed:
    written: Written
    camera: Camera
    steps: range
    stored: StoredVideo | None


def write_shard(job: ShardJob) -> tuple[list[Written], dict[str, Summary]]:
    with ExitStack() as unfinished, np.errstate(all="ignore"):
        return _Shard(job, unfinished).write()


def shape_of_statistics(feature: Feature) -> tuple[int, ...]:
    return (feature.shape[2], 1, 1) if feature.is_camera else feature.shape


class _Shard:
    def __init__(self, job: ShardJob, unfinished: ExitStack) -> None:
        self.job, self._unfinished = job, unfinished
        self._random = np.random.default_rng(job.first_episode)
        self._totals: dict[str, Summary] = {}
        self._tables: dict[Path, tuple[pq.ParquetWriter, list[int]]] = {}
        self._videos: dict[object, VideoWriter] = {}
        self._filmed: dict[str, list[_Filmed]] = {each.name: [] for each in job.layout.cameras if each.kind == "video"}

    def write(self) -> tuple[list[Written], dict[str, Summary]]:
        job, written, row = self.job, list[Written](), self.job.first_row
        for number, surveyed in enumerate(job.episodes, job.first_episode):
            self._look()
            written.append(self._write_episode(surveyed, number, row))
            row += len(surveyed.steps)
        for name, filmed in self._filmed.items():
            self._copy(name, [each for each in filmed if each.stored])
        for writer in self._videos.values():
            writer.close()
        for path, (table_writer, checksums) in self._tables.items():
            table_writer.close()
            check_rows(path, checksums)
        for feature in job.layout.cameras:
            self._check_videos(feature, self._filmed.get(feature.name, []))
        return written, self._totals

    def _look(self) -> None:
        if not (self.job.folder / RUNNING).exists():
            if not self.job.folder.exists():
                remedy = "Every worker must see the same folders."
                raise DatasetError(str(self.job.folder.parent), "a worker cannot see the folder to write to", remedy)
            raise CancelledError

    def _file_for(self, number: int, name: str) -> Path:
        """In v2.1 each episode has files of its own."""
        return self.job.folder / f"{number if self.job.options.is_v2 else self.job.first_episode}-{name}"

    def _write_episode(self, surveyed: Surveyed, number: int, row: int) -> Written:
        job, steps, dataset = self.job, surveyed.steps, self.job.dataset.open()
        episode = dataset.episode(surveyed.piece.episode)
        if episode.digest != surveyed.digest:
            raise EditedError(dataset.location, f"episode {episode.id} changed during the export", "Export it again.")
        tasks = tasks_of(episode, surveyed.piece, steps, job.options)
        written = Written(number, row, len(steps), list(dict.fromkeys(tasks)), self._file_for(number, "rows.parquet"))
        self._write_rows(written, episode, steps, self._columns(written, episode, surveyed, tasks))
        for feature in job.layout.cameras:
            camera = episode.cameras[feature.origin[0]]
            with _naming(dataset.location, episode, feature):
                if feature.kind == "video":
                    self._film(feature, _Filmed(written, camera, steps, copyable(camera, feature, steps, job.options)))
                if feature.kind == "image" or feature.depth:
                    frames = [_in_stored_units(camera, feature, steps[at]) for at in self._sampled(written)]
                    self._count_frames(written, feature, frames)
        return written

    def _columns(self, written: Written, episode: Episode, surveyed: Surveyed, tasks: list[str]) -> dict[str, pa.Array]:
        job, steps, columns = self.job, surveyed.steps, dict[str, pa.Array]()

        def add(name: str, rows: Array, shape: tuple[int, ...] = (1,)) -> None:
            columns[name] = as_column(rows, shape)
            summary = Summary.of(rows.reshape(len(steps), -1), len(steps))
            self._count(written, name, summary, shape, sample_size(summary.mean.size) / job.totals[1])

        for feature in job.layout.features:
            if feature.kind == "numbers":
                add(feature.name, numbers_of(episode, feature, steps), feature.shape)
            elif feature.kind == "task number":
                texts = numbered_texts(episode, feature, surveyed.piece, steps)
                add(feature.name, np.array([job.tasks[text] for text in texts], np.int64))
            elif feature.kind == "text":
                columns[feature.name] = text_column([episode.texts[feature.origin[0]][step] for step in steps])
        counts = np.arange(len(steps))
        counted: dict[str, Any] = {
            "timestamp": counts / job.layout.fps,
            "frame_index": counts,
            "episode_index": np.full(len(steps), written.number),
            "index": written.first_row + counts,
            "task_index": [job.tasks[task] for task in tasks],
        }
        for name, dtype in COUNTED.items():
            add(name, np.array(counted[name], dtype))
        if job.subtasks is not None:
            labels = subtasks_of(episode, surveyed.piece, steps)
            if job.options.is_v2:
                add(SUBTASK_INDEX, np.array([job.subtasks[label] if label else -1 for label in labels], np.int64))
            else:
                columns[LANGUAGE] = language_column(labels, counted["timestamp"])
        return columns

    def _write_rows(self, written: Written, episode: Episode, steps: range, columns: dict[str, pa.Array]) -> None:
        images = [feature for feature in self.job.layout.cameras if feature.kind == "image"]
        at_once = IMAGE_ROWS_AT_ONCE if images else len(steps)
        for start in range(0, len(steps), at_once):
            self._look()
            part = {name: column.slice(start, at_once) for name, column in columns.items()}
            for feature in images:
                with _naming(self.job.dataset.open().location, episode, feature):
                    camera = episode.cameras[feature.origin[0]]
                    part[feature.name] = image_column(camera, feature, steps[start : start + at_once])
            table = with_image_marks(pa.Table.from_arrays(list(part.values()), list(part)), images)
            if written.file not in self._tables:
                writer = pq.ParquetWriter(
                    written.file, table.schema, use_dictionary=LANGUAGE in part, write_statistics=list(COUNTED)
                )
                self._unfinished.callback(_abandon, writer)
                self._tables[written.file] = writer, []
            writer, checksums = self._tables[written.file]
            writer.write_table(table, row_group_size=len(table))
            checksums.append(checksum(table))

    def _video_for(self, name: str, filmed: _Filmed) -> VideoWriter:
        file = self._file_for(filmed.written.number, name)
        key = file, filmed.stored and filmed.stored.encoding
        if key not in self._videos:
            self._videos[key] = VideoWriter(Path(f"{file}-{len(self._videos)}.mp4"), self.job.layout.fps)
            self._unfinished.callback(self._videos[key].abandon)
        return self._videos[key]

    def _film(self, feature: Feature, filmed: _Filmed) -> None:
        self._filmed[feature.name].append(filmed)
        if not filmed.stored:
            writer = self._video_for(feature.name, filmed)
            first = writer.encode(filmed.camera, filmed.steps, self._look)
            filmed.written.videos[feature.name] = Placed(writer.path, first, writer.codec, writer.pixel_format)

    def _copy(self, name: str, filmed: list[_Filmed]) -> None:
        """Neighbours that share a group of pictures get it once."""
        runs: list[list[_Filmed]] = []
        for each in filmed:
            before = runs[-1][-1].stored if runs and not self.job.options.is_v2 else None
            if before and each.stored and before.reaches(each.stored):
                runs[-1].append(each)
            else:
                runs.append([each])
        for run in runs:
            self._look()
            writer = self._video_for(name, run[0])
            for each, first in zip(run, writer.copy([each.stored for each in run if each.stored]), strict=True):
                each.written.videos[name] = Placed(writer.path, first, writer.codec, writer.pixel_format)

    def _check_videos(self, feature: Feature, filmed: list[_Filmed]) -> None:
        compared: set[Path] = set()
        for each in filmed:
            self._look()
            placed, sampled = each.written.videos[feature.name], self._sampled(each.written)
            camera = read_back(placed.file, placed.first_frame, each.written.length, self.job.layout.fps)
            # Where frames are stored out of order, any joint between two stretches could go wrong.
            is_reordered = bool(each.stored and each.stored.encoding.delay)
            if each.stored and (is_reordered or placed.file not in compared):
                compare(camera, each.camera, each.steps, at_both_ends=is_reordered)
                compared.add(placed.file)
            if len(sampled) == 1:  # of very many episodes, where decoding would take longer than copying
                sampled = [camera.keyframe_near(sampled[0])]
            if not feature.depth:
                self._count_frames(each.written, feature, [camera[at] for at in sampled])

    def _sampled(self, written: Written) -> list[int]:
        return sampled_steps(written.length, self.job.totals[0])

    def _count_frames(self, written: Written, feature: Feature, frames: list[Array]) -> None:
        pixels = np.concatenate(list(map(sampled_pixels, frames))) / (1 if feature.depth else 255)
        share = PIXELS_SAMPLED / (len(pixels) * self.job.totals[0])
        self._count(written, feature.name, Summary.of(pixels, len(frames)), shape_of_statistics(feature), share)

    def _count(self, written: Written, name: str, summary: Summary, shape: tuple[int, ...], share: float) -> None:
        """`share` of its rows go into the sample for the whole export's quantiles."""
        written.statistics[name] = summary.statistics(shape)
        summary.thin(share, self._random)
        add_all(self._totals, {name: summary})


def _in_stored_units(camera: Camera, feature: Feature, step: int) -> Array:
    if not feature.depth:
        return np.asarray(camera.picture(step))
    return camera[step] * (1000 if camera.unit == "m" and feature.depth.get("depth_unit") == "mm" else 1)


def _abandon(writer: pq.ParquetWriter) -> None:
    with suppress(OSError):
        writer.close()


@contextmanager
def _naming(location: str, episode: Episode, feature: Feature) -> Iterator[None]:
    """Frames are first decoded now, so a damaged one shows only here."""
    remedy = f"Drop or trim that episode, or use --leave-out {feature.origin[0]}. Nothing has been written."
    try:
        yield
    except UnavailableError:
        raise
    except (DatasetError, ValueError, UnidentifiedImageError) as error:
        cause = error.cause if isinstance(error, DatasetError) else brief(error)
        raise DatasetError(location, f"in {feature.origin[0]} of episode {episode.id}, {cause}", remedy) from error
