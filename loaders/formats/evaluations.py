"""Reads the `eval_info.json` of `lerobot-eval`, and finds the trial that a video or a recorded dataset is of."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..errors import DatasetError, ReadWarning, counted, result_or_damage, suppress_damage
from ..model.episode import Episode
from ..readers.json_files import REPAIR, as_object, read_object, whole_number
from ..sources import Pinned, Source

INFO, INSTRUCTIONS = "eval_info.json", "task_descriptions.json"
VIDEO_NAME = re.compile(r"eval_episode_([0-9]{1,9})\.mp4")
VIDEO = re.compile(rf"(?<![^/])videos/(?:(?!videos/)[^/]+/)?{VIDEO_NAME.pattern}$")
RECORDING = re.compile(r"(?<![^/])recordings/(?P<task>[^/]+_[0-9]+)(?:/env_(?P<trial>[0-9]{1,9}))?$")
LISTS = {"successes": "success", "sum_rewards": "sum_reward", "max_rewards": "max_reward"}
NO_OUTCOMES = "Its videos get no outcome."


@dataclass(frozen=True)
class Trial:
    success: bool | None
    task: str | None
    values: dict[str, Any]
    """This is all else that is stated of it, such as its seed."""


@dataclass
class Evaluation:
    by_task: dict[str, list[Trial]] = field(default_factory=dict)
    """A task's key is the name of its folder, or empty if the evaluation has no tasks."""
    by_video: dict[str, Trial] = field(default_factory=dict)
    """A video's key is its path from the evaluation's folder."""


def read_evaluation(source: Source, folder: str = "") -> Evaluation:
    """Raises DatasetError. Earlier versions of LeRobot wrote the trials of their only task at the top."""
    path, instructions, evaluation = posixpath.join(folder, INFO), {}, Evaluation()
    stored, file = read_object(source, path), source.name(path)
    with suppress_damage():  # Few benchmarks write it, and a task still has its name.
        instructions = read_object(source, posixpath.join(folder, INSTRUCTIONS))
    for task in map(as_object, _items(stored.get("per_task")) or [{"metrics": stored}]):
        metrics = as_object(task.get("metrics"))
        about: dict[str, Any] = {key: task[key] for key in ("task_group", "task_id") if key in task}
        if (task_id := whole_number(about.get("task_id"))) is not None:
            about["task_id"] = task_id
        name = "_".join(map(str, about.values()))
        if name in evaluation.by_task:
            raise DatasetError(file, f"it lists the task {name[:100]!r} twice", REPAIR)
        text = said if isinstance(said := instructions.get(name), str) and said.strip() else name
        trials = evaluation.by_task[name] = [_trial(row, text, about) for row in _rows(metrics, file)]
        # The last batch may leave videos of rollouts beyond the trials, which were not counted.
        for number, (video, trial) in enumerate(zip(_items(metrics.get("video_paths")), trials, strict=False)):
            own = posixpath.join("videos", name, f"eval_episode_{number}.mp4")
            if trial.success is not None and f"/{_slashed(str(video))}".endswith(f"/{own}"):
                evaluation.by_video[own] = trial
    if not any(evaluation.by_task.values()):
        raise DatasetError(file, "it lists no trials", "Use the file that lerobot-eval wrote.")
    return evaluation


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _rows(metrics: dict[str, Any], file: str) -> list[dict[str, Any]]:
    """A trial is known only by its place, so a list that has lost or moved an item is refused."""
    rows = list(map(as_object, _items(metrics.get("per_episode"))))
    lists = {name: _items(metrics[key]) for key, name in LISTS.items() if key in metrics}
    lengths = {len(each) for each in lists.values()} | ({len(rows)} if rows else set())
    if len(lengths) > 1 or any(whole_number(row.get("episode_ix", at)) != at for at, row in enumerate(rows)):
        raise DatasetError(file, "some of its trials are missing or out of order", REPAIR)
    return rows or [dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=True)]


def _trial(row: dict[str, Any], task: str, about: dict[str, Any]) -> Trial:
    values = {key: value for key, value in row.items() if key not in ("episode_ix", "success") and value is not None}
    if (seed := whole_number(values.get("seed"))) is not None:
        values["seed"] = seed
    return Trial(bool(row["success"]) if row.get("success") in (True, False) else None, task or None, about | values)


def _above(source: Source, levels: int) -> Pinned | None:
    """Returns None if that folder may not be read."""
    found: Source | None = source
    for _ in range(levels):
        found = found and found.parent()
    return Pinned(found) if found else None


def _slashed(location: str) -> str:
    return location.replace("\\", "/").rstrip("/")


def recorded_trial(files: Pinned, episode_ids: Sequence[int]) -> dict[str, Any]:
    """Returns what is stated of a dataset's only episode, if `--eval.recording` wrote it.

    That option writes a dataset for each trial, whose `next.success` gives the outcome, and renders no videos.
    """
    place = RECORDING.search(_slashed(files.location))
    if place and list(episode_ids) == [0] and (above := _above(files, place[0].count("/") + 1)):
        files.also_watch(above)
        with suppress_damage():
            evaluation, number = read_evaluation(above), int(place["trial"] or 0)
            trials = [] if evaluation.by_video else evaluation.by_task.get(place["task"], [])
            if number < len(trials) and (place["trial"] or len(trials) == 1):
                return trials[number].values
    return {}


class EvaluatedVideos:
    """The evaluations that a folder's videos come from. Each is read when it is first needed."""

    def __init__(self, files: Pinned, paths: Sequence[str]) -> None:
        self._evaluations: dict[str, Evaluation | DatasetError | None] = {}
        top = _slashed(files.location)
        named = (path for path in paths if "eval_episode_" in path)
        videos = {path: found[0] for path in named if (found := VIDEO.search(f"{top}/{path}"))}
        # The folder that was opened may be `videos/`, or one task's.
        levels = max([0, *(video.count("/") - path.count("/") for path, video in videos.items())])
        above = _above(files, levels)
        # It is watched apart from the dataset's own files, whose fingerprint stored reviews hold.
        self._files = above or Pinned(files)
        files.also_watch(self._files)
        inner = top.split("/")[-levels:] if levels else []
        self._places = {
            path: ("/".join([*inner, path]).removesuffix(video).rstrip("/"), video)
            for path, video in videos.items()
            if above
        }
        """For each video, this has its evaluation's folder within `_files`, and its path from there."""
        self._folders = list(dict.fromkeys(folder for folder, _ in self._places.values()))
        self.paths = {posixpath.join(folder, name) for folder in self._folders for name in (INFO, INSTRUCTIONS)}
        """These files are read here, if they exist."""

    def _evaluation(self, folder: str) -> Evaluation | DatasetError | None:
        if folder not in self._evaluations:
            is_there = self._files.exists(posixpath.join(folder, INFO))
            found = result_or_damage(lambda: read_evaluation(self._files, folder)) if is_there else None
            self._evaluations[folder] = found
        return self._evaluations[folder]

    @cached_property
    def version(self) -> str:
        self._files.look_up(paths := sorted(self.paths))
        return ascii(list(map(self._files.stat, paths)))

    def version_of(self, path: str) -> str:
        return ascii(self._trial(path)) if path in self._places else ""

    def _trial(self, path: str) -> Trial | ReadWarning | None:
        folder, video = self._places[path]
        if not isinstance(evaluation := self._evaluation(folder), Evaluation):
            return ReadWarning(f"{evaluation} {NO_OUTCOMES}") if evaluation else None
        text = f"{self._name(folder)} has no outcome that is certain to be that of {video}."
        return evaluation.by_video.get(video) or ReadWarning(text)

    def _name(self, folder: str) -> str:
        return posixpath.join(folder, INFO)

    def describe(self, episode: Episode, path: str, files: Pinned) -> None:
        """Gives the episode of that video what its trial states. Its digest must not cover the task."""
        if path not in self._places:
            return
        files.also_watch(self._files)
        if isinstance(trial := self._trial(path), Trial):
            folder = self._places[path][0]
            episode.success, episode.task = trial.success, trial.task or episode.task
            episode.metadata = {**trial.values, **({"evaluation": folder} if folder else {}), **episode.metadata}
        elif trial:
            episode.read_warnings = [*episode.read_warnings, trial]

    def notes(self) -> Iterator[str]:
        """Says how many trials are no episodes. Of a server, it asks for only one evaluation."""
        folders = self._folders[: 1 if self._files.is_remote else None]
        read = {folder: found for folder in folders if isinstance(found := self._evaluation(folder), Evaluation)}
        trials = [trial for each in read.values() for own in each.by_task.values() for trial in own]
        shown = sum(video in read[folder].by_video for folder, video in self._places.values() if folder in read)
        if shown < len(trials):
            name = (
                self._name(next(iter(read))) if len(read) == 1 else f"The {INFO} of {counted(len(read), 'evaluation')}"
            )
            listed = (
                f"{counted(len(trials), 'trial')}, of which {sum(bool(each.success) for each in trials):,} succeeded"
            )
            yield f"{name} lists {listed}. Success rates count only the {shown:,} whose video is here."
