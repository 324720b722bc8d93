"""Writes a few consecutive episodes into files of their own, and reads them back. One worker does each shard."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import UnidentifiedImageError

from ...jobs import CancelledError
from ...loaders.errors import DatasetError, EditedError, UnavailableError, error_summary
from ...loaders.model import Episode
from ...loaders.readers import Array, Camera, StoredVideo
from .choices import Options
from .decoding import damage_in
from .layout import COUNTED, LANGUAGE, SUBTASK_INDEX, Feature, Layout
from .problems import Problem
from .reading_back import ReadBackError, check_counters, check_rows, compare, read_back
from .rows import as_column, exported_picture, image_column, language_column, numbers_of, text_column, with_image_marks
from .running import DatasetHandle
from .statistics import PIXELS_SAMPLED, Statistics, Summary, add_all, sample_size, sampled_pixels, sampled_steps
from .survey import Surveyed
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
    decoded: Mapping[int, Collection[str]]
    """By episode, the cameras whose frames are known to decode."""
    is_abandoned: bool
    """Whether damage has been found elsewhere. Nothing is then written, and it only looks for more."""


@dataclass(frozen=True)
class Placed:
    """An episode's frames in a video."""

    file: Path
    first_frame: int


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
    source_episode: int
    camera: Camera
    steps: range
    stored: StoredVideo | None


@dataclass(frozen=True)
class _RowGroup:
    surveyed: Surveyed
    steps: range
    counters: dict[str, Array]


@dataclass
class ShardResult:
    written: list[Written] = field(default_factory=list)
    totals: dict[str, Summary] = field(default_factory=dict)
    damage: list[Problem] = field(default_factory=list)


def write_shard(job: ShardJob) -> ShardResult:
    with ExitStack() as unfinished, np.errstate(all="ignore"):
        shard = _Shard(job, unfinished)
        damage = list(shard.damage())
        return ShardResult(damage=damage) if damage or job.is_abandoned else shard.write()


def shape_of_statistics(feature: Feature) -> tuple[int, ...]:
    return (feature.shape[2], 1, 1) if feature.is_camera else feature.shape


class _Shard:
    def __init__(self, job: ShardJob, unfinished: ExitStack) -> None:
        self.job, self._unfinished = job, unfinished
        self._random = np.random.default_rng(job.first_episode)
        self._totals: dict[str, Summary] = {}
        self._tables: dict[Path, tuple[pq.ParquetWriter, list[_RowGroup]]] = {}
        self._videos: dict[object, VideoWriter] = {}
        self._filmed: dict[str, list[_Filmed]] = {each.name: [] for each in job.layout.cameras if each.kind == "video"}

    def damage(self) -> Iterator[Problem]:
        """In the frames that would be copied. Those that are encoded get decoded on the way."""
        job = self.job
        for surveyed in () if job.options.skip_decoding else job.episodes:
            known = job.decoded.get(surveyed.piece.episode, ())
            copied = [each.origin[0] for each in job.layout.cameras if each.name not in surveyed.encoded]
            if cameras := [name for name in copied if name not in known]:
                for problem in damage_in(self._source_of(surveyed), cameras, surveyed.steps, self._look):
                    yield replace(problem, source=surveyed.source)

    def write(self) -> ShardResult:
        job, written, row = self.job, list[Written](), self.job.first_row
        for number, surveyed in enumerate(job.episodes, job.first_episode):
            self._look()
            written.append(self._write_episode(surveyed, number, row))
            row += len(surveyed.steps)
        for name, filmed in self._filmed.items():
            self._copy(name, [each for each in filmed if each.stored])
        for writer in self._videos.values():
            writer.close()
        for path, (table_writer, groups) in self._tables.items():
            table_writer.close()
            self._check_rows(path, groups)
        for feature in job.layout.cameras:
            self._check_videos(feature, self._filmed.get(feature.name, []))
        return ShardResult(written, self._totals)

    def _look(self) -> None:
        if not (self.job.folder / RUNNING).exists():
            if not self.job.folder.exists():
                remedy = "Every worker must see the same folders."
                raise DatasetError(str(self.job.folder.parent), "a worker cannot see the folder to write to", remedy)
            raise CancelledError

    def _file_for(self, number: int, name: str) -> Path:
        """In v2.1 each episode has files of its own."""
        return self.job.folder / f"{number if self.job.options.is_v2 else self.job.first_episode}-{name}"

    def _source_of(self, surveyed: Surveyed) -> Episode:
        dataset = self.job.dataset.open()
        episode = dataset.episode(surveyed.piece.episode)
        if episode.digest != surveyed.digest:
            raise EditedError(dataset.location, f"episode {episode.id} changed during the export", "Export it again.")
        return episode

    def _write_episode(self, surveyed: Surveyed, number: int, row: int) -> Written:
        job, steps, episode = self.job, surveyed.steps, self._source_of(surveyed)
        tasks = tasks_of(episode, surveyed.piece, steps, job.options)
        written = Written(number, row, len(steps), list(dict.fromkeys(tasks)), self._file_for(number, "rows.parquet"))
        counters = self._counters(written, episode, surveyed, tasks)
        self._write_rows(
            written, episode, surveyed, self._columns(written, episode, surveyed, tasks, counters), counters
        )
        for feature in job.layout.cameras:
            camera = episode.cameras[feature.origin[0]]
            with self._naming(episode.id, feature):
                if feature.kind == "video":
                    stored = None if feature.name in surveyed.encoded else camera.stored_video(steps)
                    self._film(feature, _Filmed(written, episode.id, camera, steps, stored))
                if feature.kind == "image" or feature.depth:
                    frames = [_in_stored_units(camera, feature, steps[at]) for at in self._sampled(written)]
                    self._count_frames(written, feature, frames)
        return written

    def _counters(self, written: Written, episode: Episode, surveyed: Surveyed, tasks: list[str]) -> dict[str, Array]:
        """The columns that are numbered anew."""
        job, steps, counts = self.job, surveyed.steps, np.arange(len(surveyed.steps))
        numbers = {
            "timestamp": counts / job.layout.fps,
            "frame_index": counts,
            "episode_index": np.full(len(steps), written.number),
            "index": written.first_row + counts,
            "task_index": np.array([job.tasks[task] for task in tasks]),
        }
        for feature in (each for each in job.layout.features if each.kind == "task number"):
            texts = numbered_texts(episode, feature, surveyed.piece, steps)
            numbers[feature.name] = np.array([job.tasks[text] for text in texts])
        if job.subtasks is not None and job.options.is_v2:
            labels = subtasks_of(episode, surveyed.piece, steps)
            numbers[SUBTASK_INDEX] = np.array([job.subtasks[label] if label else -1 for label in labels])
        return {name: values.astype(COUNTED.get(name, "int64")) for name, values in numbers.items()}

    def _columns(
        self, written: Written, episode: Episode, surveyed: Surveyed, tasks: list[str], counters: dict[str, Array]
    ) -> dict[str, pa.Array]:
        job, steps, columns = self.job, surveyed.steps, dict[str, pa.Array]()

        def add(name: str, rows: Array, shape: tuple[int, ...] = (1,)) -> None:
            columns[name] = as_column(rows, shape)
            summary = Summary.of(rows.reshape(len(steps), -1), len(steps))
            self._count(written, name, summary, shape, sample_size(summary.mean.size) / job.totals[1])

        for feature in job.layout.features:
            if feature.kind == "numbers":
                add(feature.name, numbers_of(episode, feature, steps), feature.shape)
            elif feature.kind == "text":
                columns[feature.name] = text_column([episode.texts[feature.origin[0]][step] for step in steps])
        for name, values in counters.items():
            add(name, values)
        if job.subtasks is not None and not job.options.is_v2:
            columns[LANGUAGE] = language_column(
                subtasks_of(episode, surveyed.piece, steps), tasks, counters["timestamp"]
            )
        return columns

    def _write_rows(
        self,
        written: Written,
        episode: Episode,
        surveyed: Surveyed,
        columns: dict[str, pa.Array],
        counters: dict[str, Array],
    ) -> None:
        images = [feature for feature in self.job.layout.cameras if feature.kind == "image"]
        at_once = IMAGE_ROWS_AT_ONCE if images else written.length
        for start in range(0, written.length, at_once):
            self._look()
            rows = slice(start, start + at_once)
            part = {name: column[rows] for name, column in columns.items()}
            for feature in images:
                with self._naming(episode.id, feature):
                    part[feature.name] = image_column(episode.cameras[feature.origin[0]], feature, surveyed.steps[rows])
            table = with_image_marks(pa.Table.from_arrays(list(part.values()), list(part)), images)
            if written.file not in self._tables:
                writer = pq.ParquetWriter(
                    written.file, table.schema, use_dictionary=LANGUAGE in part, write_statistics=list(COUNTED)
                )
                self._unfinished.callback(_abandon, writer)
                self._tables[written.file] = writer, []
            writer, groups = self._tables[written.file]
            writer.write_table(table, row_group_size=len(table))
            groups.append(
                _RowGroup(surveyed, surveyed.steps[rows], {name: own[rows] for name, own in counters.items()})
            )

    def _check_rows(self, path: Path, groups: list[_RowGroup]) -> None:
        with pq.ParquetFile(path) as file:
            for number, group in enumerate(groups):
                self._look()
                if group.steps.start == group.surveyed.steps.start:
                    episode = self._source_of(group.surveyed)
                table = file.read_row_group(number, use_threads=False)
                check_rows(table, self.job.layout, episode, group.steps, group.surveyed.steps)
                check_counters(table, group.counters)

    def _video_for(self, name: str, filmed: _Filmed) -> VideoWriter:
        file = self._file_for(filmed.written.number, name)
        key = file, filmed.stored and filmed.stored.encoding
        if key not in self._videos:
            self._videos[key] = VideoWriter(
                Path(f"{file}-{len(self._videos)}.mp4"), self.job.layout.fps, self.job.layout.codecs[name]
            )
            self._unfinished.callback(self._videos[key].abandon)
        return self._videos[key]

    def _film(self, feature: Feature, filmed: _Filmed) -> None:
        self._filmed[feature.name].append(filmed)
        if not filmed.stored:
            writer = self._video_for(feature.name, filmed)
            first = writer.encode(filmed.camera, filmed.steps, self._look)
            filmed.written.videos[feature.name] = Placed(writer.path, first)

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
                each.written.videos[name] = Placed(writer.path, first)

    def _check_videos(self, feature: Feature, filmed: list[_Filmed]) -> None:
        compared: set[Path] = set()
        for each in filmed:
            self._look()
            placed, sampled = each.written.videos[feature.name], self._sampled(each.written)
            with self._naming(each.source_episode, feature):
                camera = read_back(placed.file, placed.first_frame, each.written.length, self.job.layout.fps)
                # Where frames are stored out of order, any joint between two stretches could go wrong.
                is_reordered = bool(each.stored and each.stored.encoding.delay)
                if is_reordered or placed.file not in compared:
                    compare(camera, each.camera, each.steps, at_both_ends=is_reordered, is_encoded=not each.stored)
                    compared.add(placed.file)
                if len(sampled) == 1:  # of very many episodes, where decoding would take longer than copying
                    sampled = [camera.keyframe_near(sampled[0])]
                if not feature.depth:
                    self._count_frames(each.written, feature, [camera[at] for at in sampled])

    @contextmanager
    def _naming(self, episode: int, feature: Feature) -> Iterator[None]:
        """Names the source's episode and camera in what goes wrong with a frame."""
        remedy = f"Drop or trim that episode, or use --leave-out {feature.origin[0]}. Nothing has been written."
        try:
            yield
        except (UnavailableError, ReadBackError):
            raise
        except (DatasetError, ValueError, UnidentifiedImageError) as error:
            cause = error.cause if isinstance(error, DatasetError) else error_summary(error)
            location = self.job.dataset.open().location
            raise DatasetError(location, f"in {feature.origin[0]} of episode {episode}, {cause}", remedy) from error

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
        return np.asarray(exported_picture(camera, feature, step))
    return camera[step] * (1000 if camera.unit == "m" and feature.depth.get("depth_unit") == "mm" else 1)


def _abandon(writer: pq.ParquetWriter) -> None:
    with suppress(OSError):
        writer.close()
