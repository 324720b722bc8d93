"""Assembles one episode from its rows, its entry in the list of episodes and its videos."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from ... import limits
from ...errors import DatasetError, ReadWarning, counted, short_list
from ...model.clock import Clock
from ...model.dataset import PartialEpisodeError
from ...model.digest import LEROBOT_COUNTERS, DigestScope
from ...model.episode import Episode, task_changes
from ...model.signals import Signal, type_name
from ...readers import BrokenCamera
from ...readers.steps import Array
from ...readers.tables.cached_rows import read_ahead, take_cached
from ...readers.tables.columns import cells, is_image, numbers, strings
from ...readers.tables.parquet import ParquetFile
from ...sources import Pinned, Source
from ..builder import EpisodeBuilder
from .cameras import column_camera, column_values, video_camera
from .features import signal_role
from .info import Info
from .language import is_language, language_texts, subtask_labels
from .listing import listed_tasks
from .metadata import Metadata
from .modality import MODALITY
from .rows import CHECK_LISTING, Rows, listed_file
from .scores import read_scores
from .tasks import look_up
from .videos import ClipFinder

RATE_TOLERANCE = 0.05
TASK_TABLES = "meta/tasks.jsonl", "meta/tasks.parquet"


def read_rows_ahead(source: Source, metadata: Metadata, episode_ids: Sequence[int]) -> None:
    """LeRobot's writer gives each episode a row group in a file that many share."""
    if metadata.lance or metadata.info.data_path.per_episode:
        return
    by_file = defaultdict[tuple[int, int] | None, list[int]](list)
    for episode_id in episode_ids:
        by_file[listed_file(metadata.listing.entry(episode_id), "data")].append(episode_id)
    for place, own in by_file.items():
        if place and own[1:]:
            file = ParquetFile(source, metadata.info.data_path.fill(episode=own[0], chunk=place[0], file=place[1]))
            columns, _ = _columns_and_pictures(file.schema, metadata.info)
            read_ahead(file, file.groups_of_only("episode_index", own) if "episode_index" in columns else [], columns)


def _columns_and_pictures(schema: pa.Schema, info: Info) -> tuple[list[str], list[str]]:
    """Returns the names of the columns that are read at once, and of those that hold pictures."""

    def holds_pictures(name: str) -> bool:
        feature = info.features.get(name)
        if feature is None or feature.dtype == "video":
            return is_image(schema.field(name).type)
        return feature.kind == "camera"

    names = schema.names
    pictures = list(filter(holds_pictures, names))
    return [name for name in names if name not in pictures], pictures


class EpisodeReader(EpisodeBuilder):
    def __init__(self, source: Pinned, metadata: Metadata, episode_id: int) -> None:
        self.source, self.meta, self.info, self.id = source, metadata, metadata.info, episode_id
        self.entry = metadata.listing.entry(episode_id)
        self.subtasks: Sequence[str | None] = ()
        self._counters = LEROBOT_COUNTERS - metadata.modality.roles.keys()
        super().__init__(DigestScope(left_out=self._counters))

    def read(self) -> Episode:
        try:
            rows = self.meta.rows(self.source, self.id, self.warnings)
            columns, pictures = _columns_and_pictures(rows.file.schema, self.info)
            table = take_cached(rows.file, rows.numbers, columns)
        except DatasetError as error:
            raise PartialEpisodeError(error, self._without_rows()) from error
        table, row_of_step, frame_numbers = self._in_frame_order(table, rows)
        steps = len(row_of_step)
        self._read_columns(table)
        for path in self.meta.score_files:
            frames = np.arange(steps) if frame_numbers is None else frame_numbers
            self.signals |= read_scores(self.source, path, self.id, frames, self.warnings)
        self._add_videos(steps, rows, frame_numbers)
        for name in pictures:
            self.cameras[name] = column_camera(self.source, rows.file, row_of_step, name, self.info.features.get(name))
            if name in self.info.features and self.info.features[name].is_picture_in_digest:
                self._digest_scope.also[name] = partial(column_values, rows.file, row_of_step, name)
        self._compare_with_metadata(rows, steps)
        return self._episode(steps)

    def _without_rows(self) -> Episode:
        steps = self.meta.listing.length(self.id) or 0
        if not 0 < steps <= limits.STEPS.most:
            return self._episode(0)
        self._add_videos(steps)
        return self._episode(steps)

    def _episode(self, steps: int) -> Episode:
        tasks = self._tasks(steps)
        order = {name: position for position, name in enumerate(self.info.features)}
        self.cameras = dict(sorted(self.cameras.items(), key=lambda item: order.get(item[0], len(order))))
        episode = self.build(self.id, steps, "task" if tasks and self.texts.get("task") == tasks else None)
        episode.task = tasks[0] if tasks and tasks[0].replace("|", "").strip() else None  # DROID joins blanks with bars
        episode.marks, episode.subtasks = task_changes(tasks), self.subtasks or self.texts.get("subtask", ())
        episode.fps, episode.metadata, episode.files = self.info.fps, self.entry, self.source
        return episode

    def _in_frame_order(self, table: pa.Table, rows: Rows) -> tuple[pa.Table, Array, Array | None]:
        """Returns the table by step, the file's row for each step, and the frame numbers if they are not 0, 1, 2..."""
        stored = numbers(table["frame_index"]) if "frame_index" in table.column_names else None
        if stored is None or stored.size != len(table) or np.array_equal(stored.ravel(), np.arange(len(table))):
            return table, rows.numbers, None
        frames = stored.ravel()
        if not (frames >= 0).all() or len(np.unique(frames)) < len(frames):
            self.warn(f"{rows.file.name}: frame_index repeats or is missing; rows are shown as stored.")
            return table, rows.numbers, None
        order = np.argsort(frames)
        if (np.diff(order) < 0).any():
            self.warn(f"{rows.file.name}: the rows are out of order, so they are shown by frame_index.")
            table = table.take(order)
        if frames.max() >= len(frames):
            found = f"runs from {frames.min():g} to {frames.max():g} over {counted(len(frames), 'row')}"
            self.warn(f"{rows.file.name}: frame_index {found}. Steps are counted from 0 without gaps.")
        return table, rows.numbers[order], frames[order].astype(np.int64)

    def _read_columns(self, table: pa.Table) -> None:
        for name, column in zip(table.column_names, table.columns, strict=True):
            if (values := numbers(column)) is not None:
                self.signals[name] = self._signal(name, values)
            elif (texts := strings(column)) is not None:
                self.texts[name] = texts
            else:
                self.extras[name] = cells(column)
                if name in self.info.features and self.info.features[name].kind == "signal":
                    self.warn(f"{name} is not the same number of values at every step, so it is not plotted.")
        for column in filter(lambda column: is_language(column.type), table.schema):
            clock = self._clock(len(table))
            now = clock.times if clock.stamps is None else clock.stamps  # the entries are stamped as the rows are
            self.texts[column.name] = language_texts(self.extras[column.name], now)
            if now is not None and not self.subtasks:
                self.subtasks = subtask_labels(self.extras[column.name], now, self.texts)
        for name, signal in self.signals.items():
            indexes_tasks = self.meta.modality.indexes_tasks(name, type_name(signal.values.dtype))
            if indexes_tasks and (texts := look_up(signal.values, self.meta.tasks)):
                self.texts[name] = texts
        subtasks = self.signals.get("subtask_index")
        if subtasks is not None and (texts := look_up(subtasks.values, self.meta.subtasks)):
            self.texts.setdefault("subtask", texts)

    def _signal(self, name: str, values: Array) -> Signal:
        feature, width = self.info.features.get(name), values[0].size
        names, groups = (feature.names, feature.groups) if feature else (None, {})
        if names and len(names) != width:
            if len(names) != values.ndim - 1:  # one name for each axis, as in ["state"], is common and harmless
                found = f"{counted(len(names), 'name')} for {counted(width, 'value')}"
                self.warn(f"{name} has {found}, so positions are shown.")
            names, groups = None, {}
        if parts := self.meta.modality.groups.get(name):
            groups = {part: span for part, span in parts.items() if span.stop <= width}
            if outside := [part for part in parts if part not in groups]:
                self.warn(f"{MODALITY} places {short_list(outside)} beyond the {counted(width, 'value')} of {name}.")
        if width == 1 and self.meta.modality.indexes_tasks(name, type_name(values.dtype)):
            self._counters.add(name)
        role = signal_role(name, type_name(values.dtype), width, self.meta.modality)
        return Signal(values, role, names, groups=groups)

    def _clock(self, steps: int) -> Clock:
        return Clock.of(self.signals, steps, self.info.fps)

    def _tasks(self, steps: int) -> Sequence[str]:
        """Returns the task of each step, from the rows if they say, else from the list of episodes."""
        listed = listed_tasks(self.entry)
        indexes = self.signals.get("task_index")
        tasks: Sequence[str] | None = None if indexes is None else look_up(indexes.values, self.meta.tasks)
        if indexes is not None and self.meta.tasks:
            used = set(indexes.values.ravel().tolist())
            if not used <= set(self.meta.listed_task_numbers(self.entry)):
                # Looking at the tables makes a change to any of their rows count as a change to this episode.
                self.source.each(self.source.stat, TASK_TABLES)
            unknown = sorted(used.difference(self.meta.tasks))
            if unknown:
                text = f"The rows name task_index {short_list(unknown)}, which the table of tasks lacks."
                self.warnings.append(ReadWarning(text, "unknown-task", alternative=next(iter(listed), None)))
        if tasks and listed and not set(tasks) & set(listed):
            text = f"The rows give the task {tasks[0]!r}, but the list of episodes gives {listed[0]!r}."
            self.warnings.append(ReadWarning(text, "task-conflict", alternative=listed[0]))
        tasks = tasks or self.texts.get("task")
        if not tasks and listed:
            if len(listed) > 1:
                self.warn("Several tasks are listed and nothing says when each applies; all are shown.")
            tasks = ["; ".join(listed)] * max(steps, 1)
        if tasks and steps:
            self.texts.setdefault("task", tasks)
        return tasks or []

    def _add_videos(self, steps: int, rows: Rows | None = None, frame_numbers: Array | None = None) -> None:
        files = self.meta.lance.videos(self.source) if self.meta.lance else self.source
        finder = ClipFinder(files, self.info, self.meta.listing, self.id, self.entry, steps, rows, frame_numbers)
        camera_of = partial(video_camera, finder=finder, misplaced=self.meta.misplaced)
        cameras = self.source.each(camera_of, self.info.videos.values())
        self.cameras |= zip(self.info.videos, cameras, strict=True)

    def _compare_with_metadata(self, rows: Rows, steps: int) -> None:
        file = rows.file.name
        if (listed := self.meta.listing.length(self.id)) not in (None, steps):
            verb = "is" if listed == 1 else "are"
            text = f"{file} has {counted(steps, 'row')} of this episode, but {listed:,} {verb} listed. {CHECK_LISTING}"
            self.warn(text, "length-mismatch")
        absent, stored = [], rows.file.schema.names
        for name, feature in self.info.features.items():
            if name in self.cameras or name in stored:
                continue
            if feature.kind == "camera":
                self.cameras[name] = BrokenCamera(steps, DatasetError(file, f"the images of {name} are not in it"))
            else:
                absent.append(name)
        if absent:
            self.warn(f"{file} lacks columns that info.json declares: {short_list(absent)}.")
        period = self._clock(steps).usual_period
        if self.info.fps and steps > 2 and period and period > 0 and abs(period * self.info.fps - 1) > RATE_TOLERANCE:
            found, verb = counted(float(f"{1 / period:.3g}"), "step"), "is" if self.info.fps == 1 else "are"
            text = f"The timestamps suggest {found} a second, but {self.info.fps:g} {verb} declared."
            self.warn(f"{text} Playback uses the declared rate.", "rate")
