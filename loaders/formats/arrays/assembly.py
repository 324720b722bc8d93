"""Builds an episode from named arrays whose first axis is time, inferring what each is from its shape and name."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from . import limits
from .errors import DatasetError, Flaw, UnavailableError
from .frames import (
    MIN_PICTURE_SIDE,
    ArrayCamera,
    BrokenCamera,
    Camera,
    CameraInfo,
    EncodedCamera,
    MaskCamera,
    stack_camera,
)
from .model import Episode, Field, task_changes
from .signals import MAX_SIGNAL_VALUES, Array, Role, Signal, as_text, name_words, role_by_name
from .steps import LazySteps

TASK_WORDS = {"instruction", "mission", "task"}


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
    """Gives those rows, or raises DatasetError."""
    holds: Literal["numbers", "text", "image files", "other"] = "numbers"
    problem: DatasetError | None = None
    """Why it cannot be read, if that is known beforehand."""

    @property
    def is_picture(self) -> bool:
        sides = self.shape[1:]
        if self.holds != "numbers" or len(sides) not in (2, 3):
            return self.holds == "image files"
        if len(sides) == 3:
            if min(sides[0], sides[2]) not in (1, 3, 4):
                return False
            sides = sides[:2] if sides[2] <= 4 else sides[1:]
        return min(sides) >= MIN_PICTURE_SIDE and (self.dtype.kind == "u" or math.prod(sides) > MAX_SIGNAL_VALUES)

    @property
    def kind(self) -> Literal["camera", "signal", "text", "extra"]:
        if self.is_picture:
            return "camera"
        if self.holds == "text" and math.prod(self.shape[1:]) == 1:
            return "text"
        return "signal" if self.holds == "numbers" and 0 < math.prod(self.shape[1:]) <= MAX_SIGNAL_VALUES else "extra"

    @property
    def role(self) -> Role:
        top = self.name.partition("/")[0]
        role = role_by_name(self.name, self.dtype.name, math.prod(self.shape[1:]))
        if top in ("infos", "info") or role is Role.FLAG:
            return role if role is Role.FLAG else Role.OTHER
        is_observed = top in ("obs", "observation", "observations")
        return Role.STATE if is_observed and role not in (Role.EMBEDDING, Role.CALIBRATION) else role

    def as_field(self, *, is_extra: bool = False) -> Field:
        kind = "extra" if is_extra else self.kind
        dtype = self.dtype.name if self.holds in ("numbers", "other") else self.holds
        shape = () if self.holds == "image files" else self.shape[1:]
        return Field(self.name, kind, dtype, shape, role=self.role if kind == "signal" else None)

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
        frames, words = self.steps(span), set(name_words(self.name))
        if self.holds == "image files":
            files = LazySteps(len(span), lambda step: bytes(frames[step]))
            camera: Camera = EncodedCamera(files, self.file, self.name)
            return camera.as_depth() if "depth" in words else camera
        sides = self.shape[1:]
        is_channels_first = len(sides) == 3 and sides[2] > 4
        height, width = sides[is_channels_first:][:2]
        if height * width > limits.PIXELS.most:
            return BrokenCamera(len(span), DatasetError(self.file, *limits.PIXELS.exceeded(f"a frame of {self.name}")))
        channels = math.prod(sides) // (height * width)
        info = CameraInfo(width, height, f"{self.dtype} arrays")
        if is_channels_first and channels == 4:
            return stack_camera(frames, info)
        camera = ArrayCamera(frames, info)
        if channels == 1 and self.dtype.kind in "iu" and words & {"mask", "segmentation", "seg"}:
            return MaskCamera(camera)
        return camera.as_depth() if channels == 1 and ("depth" in words or self.dtype != np.uint8) else camera


class Assembly:
    """The fields of one episode, which lies at `span` in each array. One that fails costs only itself."""

    def __init__(self, span: range) -> None:
        self.span = span
        self.signals: dict[str, Signal] = {}
        self.cameras: dict[str, Camera] = {}
        self.texts: dict[str, Sequence[str]] = {}
        self.extras: dict[str, Sequence[Any]] = {}
        self.metadata: dict[str, Any] = {}
        self.warnings: list[str] = []
        self._digested: dict[str, Array] = {}
        self._task: str | None = None

    def add(self, array: Stored, expected_rows: int | None = None, *, as_extra: bool = False) -> None:
        """`expected_rows` is the length that the array should have, where it holds this episode alone."""
        rows = array.shape[0]
        if expected_rows not in (None, rows):
            text = f"{array.file}: {array.name} has {rows:,} rows, where {expected_rows:,} are expected."
            self.warnings.append(Flaw(text, "length-mismatch", rows if rows < len(self.span) else None))
        if not self.span:
            return
        if array.kind == "camera" and not as_extra:
            self.cameras[array.name] = array.camera(self.span)
        elif array.kind in ("camera", "extra") or as_extra or rows < self.span.stop:
            self.extras[array.name] = array.steps(self.span)
            self.warnings += [Flaw(str(array.problem))] * bool(array.problem)
        else:
            self._read(array)

    def set_aside(self, array: Stored) -> None:
        """For an array that is not one row a step. See `Episode.digested`."""
        is_task = array.kind == "text" and bool(TASK_WORDS & set(name_words(array.name)))
        if not 0 < len(self.span) <= array.shape[0] or repeats_observations(array.name):
            return
        try:
            if array.kind == "signal":
                self._digested[array.name] = array.rows(self.span)
            elif is_task:
                self._task = self._task or as_text(array.rows(range(1)).ravel()[0])
        except UnavailableError:
            raise
        except DatasetError as error:
            self.warnings.append(Flaw(str(error)))

    def add_final(self, array: Stored) -> None:
        """The observation that follows the last action."""
        last = range(len(self.span), len(self.span) + 1)
        value: Any
        try:
            value = array.camera(last)[0] if array.kind == "camera" else array.rows(last)[0]
        except UnavailableError:
            raise
        except DatasetError as error:
            value = f"(not read: {error.cause})"
        self.metadata[f"final/{array.name}"] = as_text(value) if array.kind == "text" else value

    def _read(self, array: Stored) -> None:
        try:
            values = array.rows(self.span)
        except UnavailableError:
            raise
        except DatasetError as error:
            self.warnings.append(Flaw(str(error)))
            return
        if array.kind == "text":
            self.texts[array.name] = [as_text(value) for value in values.ravel()]
        else:
            self.signals[array.name] = Signal(values.astype(values.dtype.newbyteorder("="), copy=False), array.role)

    def episode(
        self, episode_id: int, task: str | None = None, fps: float | None = None, *, success: bool | None = None
    ) -> Episode:
        task_text = next((name for name in self.texts if TASK_WORDS & set(name_words(name))), None)
        tasks = self.texts[task_text] if task_text else []
        return Episode(
            id=episode_id,
            length=len(self.span),
            task=(tasks[0] if tasks else self._task) or task,
            fps=fps,
            signals=self.signals,
            cameras=self.cameras,
            texts=self.texts,
            extras=self.extras,
            metadata=self.metadata,
            task_text=task_text,
            success=success,
            digested=self._digested,
            marks=task_changes(tasks),
            read_warnings=self.warnings + ["This episode has no steps."] * (not self.span),
        )
