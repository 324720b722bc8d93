"""Builds an episode from named arrays whose first axis is time, inferring what each is from its shape and name."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from ... import limits
from ...errors import NO_STEPS, DatasetError, ReadWarning, result_or_damage
from ...model.dataset import Field
from ...model.digest import DigestScope, covers_array_picture
from ...model.episode import Episode
from ...model.naming import PictureShape, as_kind, is_index_finger, is_task, picture_kind, picture_shape, role_of
from ...model.signals import MAX_SIGNAL_VALUES, Role, Signal
from ...readers import ArrayCamera, BrokenCamera, Camera, CameraInfo, EncodedCamera
from ...readers.frames.stacks import stack_camera
from ...readers.names import as_text
from ...readers.steps import Array, LazySteps
from ..builder import EpisodeBuilder


def repeats_observations(name: str) -> bool:
    return name.partition("/")[0] in ("next_obs", "next_observations")


@dataclass(frozen=True, eq=False)
class Stored:
    """One array, not yet read."""

    name: str
    file: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    read: Callable[[range], Array]
    """This returns the given rows, or raises DatasetError."""
    holds: Literal["numbers", "text", "image files", "other"] = "numbers"
    problem: DatasetError | None = None
    """This says why the array cannot be read, if that is known beforehand."""
    labels: list[str] | None = None
    categories: list[str] | None = None

    @property
    def picture(self) -> PictureShape | None:
        return picture_shape(self.name, self.dtype.name, self.shape[1:]) if self.holds == "numbers" else None

    @property
    def is_picture(self) -> bool:
        return self.holds == "image files" or self.picture is not None

    @property
    def is_in_digest(self) -> bool:
        return covers_array_picture(self.dtype.name, self.shape[1:]) if self.picture else self.kind == "signal"

    @property
    def kind(self) -> Literal["camera", "signal", "text", "extra"]:
        if self.is_picture:
            return "camera"
        if self.holds == "text" and math.prod(self.shape[1:]) == 1:
            return "text"
        return "signal" if self.holds == "numbers" and 0 < math.prod(self.shape[1:]) <= MAX_SIGNAL_VALUES else "extra"

    @property
    def role(self) -> Role:
        return self.role_among(())

    def role_among(self, others: Iterable[str], by_name: Callable[[str, str, int], Role] = role_of) -> Role:
        role = by_name(self.name, self.dtype.name, math.prod(self.shape[1:]))
        if role is Role.COUNTER and is_index_finger(self.name, self.dtype.name, others):
            return by_name(re.sub("(?i)index", "thumb", self.name), self.dtype.name, 1)
        return role

    def as_field(self, *, is_extra: bool = False) -> Field:
        kind = "extra" if is_extra else self.kind
        dtype = self.dtype.name if self.holds in ("numbers", "other") else self.holds
        shape = () if self.holds == "image files" else self.shape[1:]
        return Field(
            self.name, kind, dtype, shape, self.labels or self.categories, role=self.role if kind == "signal" else None
        )

    def rows(self, span: range) -> Array:
        if self.problem:
            raise DatasetError(self.problem.file, self.problem.cause, self.problem.remedy)
        if span.stop > self.shape[0]:
            raise DatasetError(self.file, f"{self.name} ends after {self.shape[0]:,} rows", "Check the recording.")
        row_bytes = math.prod(self.shape[1:]) * self.dtype.itemsize
        limits.UNPACKED_VALUE.check(row_bytes, self.file, f"one step of {self.name}")
        limits.UNPACKED.check(len(span) * row_bytes, self.file, self.name)
        return self.read(span)

    def steps(self, span: range) -> LazySteps[Any]:
        return LazySteps(len(span), lambda step: self.rows(span[step : step + 1])[0])

    def camera(self, span: range) -> Camera:
        if self.problem:
            return BrokenCamera(len(span), self.problem)
        frames, shape = self.steps(span), self.picture
        if shape is None:
            files = LazySteps(len(span), lambda step: bytes(frames[step]))
            return as_kind(EncodedCamera(files, self.file, self.name), picture_kind(self.name))
        if shape.height * shape.width > limits.PIXELS.most:
            return BrokenCamera(len(span), DatasetError(self.file, *limits.PIXELS.exceeded(f"a frame of {self.name}")))
        info = CameraInfo(shape.width, shape.height, f"{self.dtype} arrays")
        if shape.is_channels_first and shape.channels == 4:
            return stack_camera(frames, info)
        return as_kind(ArrayCamera(frames, info), picture_kind(self.name, self.dtype.name, shape.channels))


class Assembly(EpisodeBuilder):
    """The fields of one episode, which lies at `span` in each array. One that fails costs only itself."""

    def __init__(self, span: range) -> None:
        super().__init__(DigestScope(left_out=set()))
        self.span = span
        self._task: str | None = None

    def add(self, array: Stored, expected_rows: int | None = None, *, as_extra: bool = False) -> None:
        """`expected_rows` is the length that the array should have, where it holds this episode alone."""
        rows = array.shape[0]
        if expected_rows not in (None, rows):
            text = f"{array.file}: {array.name} has {rows:,} rows, where {expected_rows:,} are expected."
            self.warnings.append(ReadWarning(text, "length-mismatch", rows if rows < len(self.span) else None))
        if not self.span:
            return
        if array.kind == "camera" and not as_extra:
            self.cameras[array.name] = array.camera(self.span)
            self.keep_in_digest(array)
        elif array.kind in ("camera", "extra") or as_extra or rows < self.span.stop:
            self.extras[array.name] = array.steps(self.span)
            if array.problem:
                self.warnings.append(array.problem.as_warning())
        else:
            self._read(array)

    def keep_in_digest(self, array: Stored) -> None:
        """Adds an array that is not a signal or text to the episode's digest, if stored reviews' digests cover it."""
        if not 0 < len(self.span) <= array.shape[0] or repeats_observations(array.name):
            return
        if array.is_in_digest:
            if (values := self._rows(array, self.span)) is not None:
                self._digest_scope.also[array.name] = partial(list, [values])
        elif array.kind == "text" and is_task(array.name) and not self._task:
            first = self._rows(array, range(1))
            self._task = None if first is None else as_text(first.ravel()[0])

    def add_final(self, array: Stored) -> None:
        """Adds the observation that follows the last action to the metadata."""
        last = range(len(self.span), len(self.span) + 1)
        value: Any = result_or_damage(lambda: array.camera(last)[0] if array.kind == "camera" else array.rows(last)[0])
        if isinstance(value, DatasetError):
            value = f"(not read: {value.cause})"
        self.metadata[f"final/{array.name}"] = as_text(value) if array.kind == "text" else value

    def _rows(self, array: Stored, span: range) -> Array | None:
        """Returns the rows, or warns and returns None if they are damaged."""
        values = result_or_damage(lambda: array.rows(span))
        if isinstance(values, DatasetError):
            self.warn(str(values), "unreadable")
            return None
        return values

    def _read(self, array: Stored) -> None:
        if (values := self._rows(array, self.span)) is None:
            return
        if array.kind == "text":
            self.texts[array.name] = [as_text(value) for value in values.ravel()]
        else:
            self.signals[array.name] = Signal(
                values.astype(values.dtype.newbyteorder("="), copy=False), array.role, array.labels, array.categories
            )

    def episode(
        self, episode_id: int, task: str | None = None, fps: float | None = None, *, success: bool | None = None
    ) -> Episode:
        episode = self.build(episode_id, len(self.span), next(filter(is_task, self.texts), None))
        episode.task = (episode.task if episode.task_text else self._task) or task
        episode.fps, episode.success = fps, success
        if not self.span:
            episode.read_warnings = [*self.warnings, NO_STEPS]
        return episode
