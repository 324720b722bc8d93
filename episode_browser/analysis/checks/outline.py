"""Which fields an episode has, and in what form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ...loaders.errors import DatasetError, UnavailableError
from ...loaders.model import Dataset, Episode, Role, Signal, UnusedFiles, type_name
from ...loaders.readers import Array, Camera, PictureKind, VideoCamera
from .relations import Relations, relations_in

DEPTH_MARKS = ("is_depth_map", "video.is_depth_map")
DEPTH_SCALE = ("depth_unit", "video.depth_min", "video.depth_max", "video.shift", "video.use_log")


@dataclass(frozen=True)
class SignalForm:
    role: Role
    dtype: str
    shape: tuple[int, ...]
    """This is the shape of one step. A scalar has the shape (1,)."""
    names: tuple[str, ...] | None
    categories: tuple[str, ...] | None
    groups: tuple[tuple[str, range], ...]
    is_stream: bool
    is_task_index: bool

    @property
    def width(self) -> int:
        return int(np.prod(self.shape))

    @property
    def labels(self) -> tuple[str, ...]:
        return self.names or tuple(",".join(map(str, index)) for index in np.ndindex(self.shape))

    @property
    def has_unique_names(self) -> bool:
        return self.names is not None and len(set(self.names)) == len(self.names) > 1


@dataclass(frozen=True)
class CameraForm:
    kind: PictureKind
    height: int
    width: int
    channels: int
    dtype: str
    storage: Literal["video", "image files", "arrays"]
    depth_scale: tuple[tuple[str, Any], ...] | None
    """Only depth in LeRobot's own form has this: the scale that the source declares."""


@dataclass
class Outline:
    failure: str | None = None
    """If the episode cannot be read, this says why, and all other fields are empty."""
    signals: dict[str, SignalForm] = field(default_factory=dict)
    cameras: dict[str, CameraForm | str] = field(default_factory=dict)
    """A camera that cannot be read has the reason in place of its form."""
    texts: tuple[str, ...] = ()
    unusable: dict[str, str] = field(default_factory=dict)
    """No export can hold these fields. Each comes with the reason."""
    relations: Relations = field(default_factory=Relations)
    unused: Sequence[UnusedFiles] = ()
    resampled: dict[str, str] = field(default_factory=dict)
    """It has a sentence for each of its files that does not go row by row."""


def outline_of(dataset: Dataset, episode: Episode, steps: Array) -> Outline:
    """A camera that is not a video is judged by its first frame among the steps."""
    declared = {each.name: each.details for each in dataset.schema}
    carried_otherwise = {episode.task_text, "subtask", *episode.signals, *episode.extras}
    return Outline(
        None,
        {name: _signal_form(episode, name, signal) for name, signal in episode.signals.items()},
        {name: _camera_form(camera, steps, declared.get(name, {})) for name, camera in episode.cameras.items()},
        tuple(sorted(episode.texts.keys() - carried_otherwise)),
        _unusable(episode),
        relations_in(episode),
        episode.unused,
        {name: episode.parts[name] for name in episode.resampled},
    )


def _signal_form(episode: Episode, name: str, signal: Signal) -> SignalForm:
    return SignalForm(
        signal.role,
        type_name(signal.values.dtype),
        signal.values.shape[1:] or (1,),
        tuple(signal.names) if signal.names else None,
        tuple(signal.categories) if signal.categories else None,
        tuple(signal.groups.items()),
        name in episode.streams,
        signal.role is Role.COUNTER and name in episode.texts,
    )


def _camera_form(camera: Camera, steps: Array, declared: Mapping[str, Any]) -> CameraForm | str:
    storage: Literal["video", "image files", "arrays"] = "video"
    channels, dtype = 3, "uint8"
    try:
        info = camera.info()
        if not isinstance(camera, VideoCamera):
            has_frames = camera.has_frames()
            kept = has_frames[steps]
            step = int(steps[kept.argmax()] if kept.any() else has_frames.argmax())
            pixels, storage = camera[step], "arrays" if camera.stored(step) is None else "image files"
            channels, dtype = (*pixels.shape, 1)[2], pixels.dtype.name
    except UnavailableError:
        raise
    except DatasetError as error:
        return str(error)
    scale = None
    if camera.kind is PictureKind.DEPTH and any(declared.get(mark) is True for mark in DEPTH_MARKS):
        scale = tuple((key, declared[key]) for key in DEPTH_SCALE if isinstance(declared.get(key), str | int | float))
    return CameraForm(camera.kind, info.height, info.width, channels, dtype, storage, scale)


def _unusable(episode: Episode) -> dict[str, str]:
    found = dict.fromkeys(episode.extras, "It was not read as a signal, a camera or a text.")
    if "language_persistent" in found:
        found["language_persistent"] = "Only its subtasks are carried over."
    for name in episode.streams.keys() - episode.signals.keys():
        found[name] = "It is recorded at its own rate, not once a step."
    for name, value in episode.metadata.items():
        is_unread = isinstance(value, str) and value.startswith("(not read")
        if is_unread or (isinstance(value, np.ndarray) and value.size > 1):
            found.setdefault(name, "It is not stored step by step.")
    return found
