"""Writes a few consecutive episodes into files of their own, and reads them back. One worker does each shard."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import UnidentifiedImageError

from ...jobs import CancelledError
from ...loaders.errors import DatasetError, EditedError, UnavailableError, error_summary
from ...loaders.readers import Array, Camera, StoredVideo
from .decoding import damage_in
from .layout import INDEX_COLUMNS, LANGUAGE, SUBTASK_INDEX, Feature, Layout
from .problems import Problem
from .reading_back import ReadBackError, check_counters, check_rows, compare_frames, open_written_video
from .recipe import Recipe
from .rows import as_column, exported_picture, image_column, language_column, mark_images, numbers_of, text_column
from .running import DatasetHandle
from .shaped import Shaped
from .statistics import (
    PIXELS_SAMPLED,
    Statistics,
    Summary,
    add_all,
    sample_size,
    sampled_pixels,
    sampled_steps,
    stacked,
)
from .survey import Surveyed
from .texts import numbered_texts, subtasks_of, tasks_of
from .videos import VideoWriter

RUNNING = "running"
"""This file is in the folder of shards. Once it is gone, the workers stop."""
IMAGE_ROWS_AT_ONCE = 256

Counters = dict[str, Array]


@dataclass(frozen=True)
class Shard:
    dataset: DatasetHandle
    layout: Layout
    recipe: Recipe
    folder: Path
    episodes: list[Surveyed]
    first_episode: int
    first_row: int
    tasks: Mapping[str, int]
    subtasks: Mapping[str, int] | None
    """It is None if no episode of the export has a subtask."""
    total_episodes: int
    total_rows: int
    decoded: Mapping[int, Collection[str]]
    """It names, by episode, the cameras whose frames are known to decode."""
    skip_decoding: bool
    is_abandoned: bool
    """It is set once another shard has found damage. This one then only looks for more, and writes nothing."""


@dataclass(frozen=True)
class VideoPosition:
    file: Path
    first_frame: int


@dataclass
class Written:
    number: int
    first_row: int
    length: int
    tasks: list[str]
    file: Path
    videos: dict[str, VideoPosition] = field(default_factory=dict)


@dataclass(frozen=True)
class _VideoPart:
    written: Written
    source_episode: int
    camera: Camera
    steps: list[int]
    joints: list[int]
    """These rows follow a joined cut."""
    stored: StoredVideo | None


@dataclass(frozen=True)
class _RowGroup:
    surveyed: Surveyed
    rows: range
    counters: Counters


@dataclass
class ShardResult:
    written: list[Written] = field(default_factory=list)
    totals: dict[str, Summary] = field(default_factory=dict)
    statistics: dict[str, Statistics] = field(default_factory=dict)
    """Each of a feature's statistics has a row for each episode."""
    damage: list[Problem] = field(default_factory=list)


def write_shard(shard: Shard) -> ShardResult:
    with ExitStack() as unfinished, np.errstate(all="ignore"):
        unfinished.callback(shard.dataset.close_videos)
        writer = _ShardWriter(shard, unfinished)
        damage = list(writer.damage())
        return ShardResult(damage=damage) if damage or shard.is_abandoned else writer.write()


def shape_of_statistics(feature: Feature) -> tuple[int, ...]:
    return (feature.channels, 1, 1) if feature.is_camera else feature.shape


class _ShardWriter:
    def __init__(self, shard: Shard, unfinished: ExitStack) -> None:
        self.shard, self._unfinished = shard, unfinished
        self._random = np.random.default_rng(shard.first_episode)
        # A cluster may run a shard again while the files of an earlier attempt are being written or moved.
        self._attempt = uuid4().hex[:12]
        self._totals: dict[str, Summary] = {}
        self._statistics = defaultdict[str, list[Statistics]](list)
        self._tables: dict[Path, tuple[pq.ParquetWriter, list[_RowGroup]]] = {}
        self._videos: dict[object, VideoWriter] = {}
        self._video_parts: dict[str, list[_VideoPart]] = {each.name: [] for each in shard.layout.of_kind("video")}

    def damage(self) -> Iterator[Problem]:
        """Checks the frames that would be copied. Those that are encoded get decoded anyway."""
        shard = self.shard
        for surveyed in () if shard.skip_decoding else shard.episodes:
            known = shard.decoded.get(surveyed.piece.episode, ())
            cameras = shard.layout.of_episode(surveyed.piece.episode).cameras
            if copied := [each for each in cameras if each.name not in surveyed.encoded and each.field not in known]:
                source = self._source_of(surveyed)
                steps = {each.field: source.steps(each) for each in copied}
                for problem in damage_in(source.episode, steps, self._check_cancelled):
                    yield replace(problem, source=surveyed.source)

    def write(self) -> ShardResult:
        shard, written, row = self.shard, list[Written](), self.shard.first_row
        for number, surveyed in enumerate(shard.episodes, shard.first_episode):
            self._check_cancelled()
            written.append(self._write_episode(surveyed, number, row))
            row += surveyed.length
        for name, parts in self._video_parts.items():
            self._copy(name, [each for each in parts if each.stored])
        for writer in self._videos.values():
            writer.close()
        for path, (table_writer, groups) in self._tables.items():
            table_writer.close()
            self._check_rows(path, groups)
        for feature in shard.layout.cameras:
            self._check_videos(feature, self._video_parts.get(feature.name, []))
        for total in self._totals.values():
            total.pack()
        return ShardResult(written, self._totals, {name: stacked(own) for name, own in self._statistics.items()})

    def _check_cancelled(self) -> None:
        if not (self.shard.folder / RUNNING).exists():
            if not self.shard.folder.exists():
                remedy = "Every worker must see the same folders."
                raise DatasetError(str(self.shard.folder.parent), "a worker cannot see the folder to write to", remedy)
            raise CancelledError

    def _file_for(self, number: int, name: str) -> Path:
        """In v2.1 each episode has files of its own."""
        first = number if self.shard.recipe.is_v2 else self.shard.first_episode
        return self.shard.folder / f"{self._attempt}-{first}-{name}"

    def _source_of(self, surveyed: Surveyed) -> Shaped:
        dataset = self.shard.dataset.open()
        episode = dataset.episode(surveyed.piece.episode)
        if episode.digest != surveyed.digest:
            raise EditedError(dataset.location, f"episode {episode.id} changed during the export", "Export it again.")
        return Shaped.of(episode, surveyed.piece, surveyed.steps, self.shard.layout, self.shard.recipe)

    def _write_episode(self, surveyed: Surveyed, number: int, row: int) -> Written:
        source = self._source_of(surveyed)
        tasks = tasks_of(source)
        written = Written(number, row, len(tasks), list(dict.fromkeys(tasks)), self._file_for(number, "rows.parquet"))
        counters = self._counters(written, source, tasks)
        self._write_rows(written, source, surveyed, self._columns(written, source, tasks, counters), counters)
        for feature in source.layout.cameras:
            with self._frame_errors(source.episode.id, feature):
                camera, steps = source.camera(feature), source.steps(feature)
                if feature.kind == "video":
                    copied = None if feature.name in surveyed.encoded else source.timeline.unbroken(feature.shift)
                    stored = camera.stored_video(copied) if copied else None
                    joints = [bisect_left(steps, run.start) for run in source.timeline.covered(feature.shift).runs[1:]]
                    self._add_video(feature, _VideoPart(written, source.episode.id, camera, steps, joints, stored))
                if feature.kind == "image" or feature.depth:
                    frames = [_in_stored_units(camera, feature, steps[at]) for at in self._sampled(written)]
                    self._add_frame_statistics(feature, frames)
        return written

    def _counters(self, written: Written, source: Shaped, tasks: list[str]) -> Counters:
        """Returns the columns that the export numbers itself."""
        shard, counts = self.shard, np.arange(written.length)
        numbers = {
            "timestamp": counts / shard.layout.fps,
            "frame_index": counts,
            "episode_index": np.full(written.length, written.number),
            "index": written.first_row + counts,
            "task_index": np.array([shard.tasks[task] for task in tasks]),
        }
        for feature in source.layout.of_kind("task number"):
            texts = numbered_texts(source, feature)
            numbers[feature.name] = np.array([shard.tasks[text] for text in texts])
        if shard.subtasks is not None and shard.recipe.is_v2:
            labels = subtasks_of(source)
            numbers[SUBTASK_INDEX] = np.array([shard.subtasks[label] if label else -1 for label in labels])
        return {name: values.astype(INDEX_COLUMNS.get(name, "int64")) for name, values in numbers.items()}

    def _columns(self, written: Written, source: Shaped, tasks: list[str], counters: Counters) -> dict[str, pa.Array]:
        shard, columns = self.shard, dict[str, pa.Array]()

        def add(name: str, rows: Array, shape: tuple[int, ...] = (1,)) -> None:
            columns[name] = as_column(rows, shape)
            summary = Summary.of(rows.reshape(written.length, -1), written.length)
            self._add_statistics(name, summary, shape, sample_size(summary.mean.size) / shard.total_rows)

        for feature in source.layout.features:
            if feature.kind == "numbers":
                add(feature.name, numbers_of(source.episode, feature, source.timeline), feature.shape)
            elif feature.kind == "text":
                texts = source.episode.texts[feature.field]
                columns[feature.name] = text_column([texts[step] for step in source.steps(feature)])
        for name, values in counters.items():
            add(name, values)
        if shard.subtasks is not None and not shard.recipe.is_v2:
            subtasks = subtasks_of(source)
            columns[LANGUAGE] = language_column(subtasks, tasks, counters["timestamp"])
        return columns

    def _write_rows(
        self, written: Written, source: Shaped, surveyed: Surveyed, columns: dict[str, pa.Array], counters: Counters
    ) -> None:
        images = source.layout.of_kind("image")
        at_once = IMAGE_ROWS_AT_ONCE if images else written.length
        for start in range(0, written.length, at_once):
            self._check_cancelled()
            rows = slice(start, start + at_once)
            part = {name: column[rows] for name, column in columns.items()}
            for feature in images:
                with self._frame_errors(source.episode.id, feature):
                    part[feature.name] = image_column(source.camera(feature), feature, source.steps(feature)[rows])
            table = mark_images(pa.Table.from_arrays(list(part.values()), list(part)), images)
            if written.file not in self._tables:
                writer = pq.ParquetWriter(
                    written.file, table.schema, use_dictionary=LANGUAGE in part, write_statistics=list(INDEX_COLUMNS)
                )
                self._unfinished.callback(_abandon, writer)
                self._tables[written.file] = writer, []
            writer, groups = self._tables[written.file]
            writer.write_table(table, row_group_size=len(table))
            own_counters = {name: values[rows] for name, values in counters.items()}
            groups.append(_RowGroup(surveyed, range(written.length)[rows], own_counters))

    def _check_rows(self, path: Path, groups: list[_RowGroup]) -> None:
        with pq.ParquetFile(path) as file:
            for number, group in enumerate(groups):
                self._check_cancelled()
                if group.rows.start == 0:
                    source = self._source_of(group.surveyed)
                table = file.read_row_group(number, use_threads=False)
                check_rows(table, source, group.rows)
                check_counters(table, group.counters)

    def _video_for(self, name: str, part: _VideoPart) -> VideoWriter:
        file = self._file_for(part.written.number, name)
        key = file, part.stored and part.stored.encoding
        if key not in self._videos:
            path, layout = Path(f"{file}-{len(self._videos)}.mp4"), self.shard.layout
            self._videos[key] = VideoWriter(path, layout.fps, layout.codecs[name])
            self._unfinished.callback(self._videos[key].abandon)
        return self._videos[key]

    def _add_video(self, feature: Feature, part: _VideoPart) -> None:
        self._video_parts[feature.name].append(part)
        if not part.stored:
            writer = self._video_for(feature.name, part)
            first = writer.encode(part.camera, part.steps, self._check_cancelled)
            part.written.videos[feature.name] = VideoPosition(writer.path, first)

    def _copy(self, name: str, parts: list[_VideoPart]) -> None:
        """Consecutive episodes that share a group of pictures get one copy of it."""
        runs: list[list[_VideoPart]] = []
        for each in parts:
            before = runs[-1][-1].stored if runs and not self.shard.recipe.is_v2 else None
            if before and each.stored and before.reaches(each.stored):
                runs[-1].append(each)
            else:
                runs.append([each])
        for run in runs:
            self._check_cancelled()
            writer = self._video_for(name, run[0])
            for each, first in zip(run, writer.copy([each.stored for each in run if each.stored]), strict=True):
                each.written.videos[name] = VideoPosition(writer.path, first)

    def _check_videos(self, feature: Feature, parts: list[_VideoPart]) -> None:
        compared: set[Path] = set()
        for each in parts:
            self._check_cancelled()
            placed, sampled = each.written.videos[feature.name], self._sampled(each.written)
            with self._frame_errors(each.source_episode, feature):
                camera = open_written_video(placed.file, placed.first_frame, each.written.length, self.shard.layout.fps)
                # Where frames are stored out of order, any joint between two spans could go wrong.
                is_reordered = bool(each.stored and each.stored.encoding.delay)
                if is_reordered or each.joints or placed.file not in compared:
                    last = len(each.steps) - 1
                    rows = [0, *(min(row, last) for row in each.joints), *([last] if is_reordered else [])]
                    compare_frames(camera, each.camera, {at: each.steps[at] for at in rows}, is_encoded=not each.stored)
                    compared.add(placed.file)
                if len(sampled) == 1:  # with very many episodes, decoding would take longer than copying
                    sampled = [camera.keyframe_near(sampled[0])]
                if not feature.depth:
                    self._add_frame_statistics(feature, [camera[at] for at in sampled])

    @contextmanager
    def _frame_errors(self, episode: int, feature: Feature) -> Iterator[None]:
        """Names the source's episode and camera in what goes wrong with a frame."""
        remedy = f"Drop or trim that episode, or use --leave-out {feature.field}. Nothing has been written."
        try:
            yield
        except (UnavailableError, ReadBackError):
            raise
        except (DatasetError, ValueError, UnidentifiedImageError) as error:
            cause = error.cause if isinstance(error, DatasetError) else error_summary(error)
            location = self.shard.dataset.open().location
            raise DatasetError(location, f"in {feature.field} of episode {episode}, {cause}", remedy) from error

    def _sampled(self, written: Written) -> list[int]:
        return sampled_steps(written.length, self.shard.total_episodes)

    def _add_frame_statistics(self, feature: Feature, frames: list[Array]) -> None:
        pixels = np.concatenate(list(map(sampled_pixels, frames))) / (1 if feature.depth else 255)
        share = PIXELS_SAMPLED / (len(pixels) * self.shard.total_episodes)
        self._add_statistics(feature.name, Summary.of(pixels, len(frames)), shape_of_statistics(feature), share)

    def _add_statistics(self, name: str, summary: Summary, shape: tuple[int, ...], share: float) -> None:
        """`share` of its rows go into the sample for the whole export's quantiles."""
        self._statistics[name].append(summary.statistics(shape))
        summary.thin(share, self._random)
        add_all(self._totals, {name: summary})


def _in_stored_units(camera: Camera, feature: Feature, step: int) -> Array:
    if not feature.depth:
        return np.asarray(exported_picture(camera, feature, step))
    return camera[step] * (1000 if camera.unit == "m" and feature.depth.get("depth_unit") == "mm" else 1)


def _abandon(writer: pq.ParquetWriter) -> None:
    with suppress(OSError):
        writer.close()
