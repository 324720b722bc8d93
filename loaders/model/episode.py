"""One recording, whatever its format."""

import copy
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any

from ..errors import DatasetError, ReadWarning, as_warning, counted
from ..readers import Camera, CameraInfo, name_words
from ..readers.steps import Array
from ..sources import Pinned
from .cards import card
from .clock import Clock
from .digest import DigestScope, content_digest
from .panels import Arrows, Panel
from .signals import Role, Signal, non_finite_warning
from .streams import Stream, ages
from .unused import UnusedFiles

AGES = "age of messages, ms"


@dataclass(frozen=True)
class Mark:
    """Something that happens at one step and belongs on the timeline."""

    step: int
    label: str


@dataclass(frozen=True)
class Segment:
    """A stretch of steps that the dataset labels, such as a subtask. It includes both ends."""

    first: int
    last: int
    label: str


@dataclass(frozen=True)
class Scan:
    """Marks that only the pixels show, and that are therefore found a stretch of steps at a time."""

    looking_for: str
    marks_in: Callable[[range], list[Mark]]


def _runs(labels: Iterable[str | None]) -> list[Segment]:
    segments, step = [], 0
    for label, run in groupby(labels):
        count = sum(1 for _ in run)
        if label:
            segments.append(Segment(step, step + count - 1, label))
        step += count
    return segments


def task_changes(tasks: Sequence[str]) -> list[Mark]:
    return [Mark(step, f"New task: {task}") for step, task in enumerate(tasks) if step and task != tasks[step - 1]]


@dataclass(eq=False, repr=False)
class Episode:
    """One recording. Index i of every signal, camera, text and extra is step i."""

    id: int
    length: int
    task: str | None = None
    fps: float | None = None
    signals: Mapping[str, Signal] = field(default_factory=dict)
    cameras: Mapping[str, Camera] = field(default_factory=dict)
    texts: Mapping[str, Sequence[str]] = field(default_factory=dict)
    extras: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    metadata: Mapping[str, Any] = field(default_factory=dict)
    task_text: str | None = None
    """The name of the text that gives the task of each step."""
    marks: Sequence[Mark] = ()
    scan: Scan | None = None
    panels: Sequence[Panel] = ()
    success: bool | None = None
    """The outcome, where the dataset records one."""
    held_bytes: int = 0
    """The bytes of stored data that the episode keeps in memory besides its signals."""
    read_warnings: Sequence[ReadWarning] = ()
    """What the loader noticed without opening a camera."""
    files: Pinned | None = None
    """The files that it was read from, at the versions that were read."""
    is_complete: bool = True
    """This is False if a server failed to deliver a part of the episode. Reading it again may bring that part."""
    digest_scope: DigestScope = field(default_factory=DigestScope)
    subtasks: Sequence[str | None] = ()
    """The label of each step, where the dataset divides its episodes."""
    arrows: Mapping[str, Arrows] = field(default_factory=dict)
    """The arrows to draw over each camera, by the camera's name."""
    streams: Mapping[str, Stream] = field(default_factory=dict)
    """Numeric channels at their own rates. A signal of the same name has the latest value at each step."""
    channels: Mapping[str, Array] = field(default_factory=dict)
    """A log gives the times of each channel's messages here, in seconds from the first step."""
    share_read: Callable[[], float] | None = None
    """This is set if looking at the signals would start a long read. It returns the share that has been read."""
    dataset: object = None
    """The dataset, if the episode was taken from it by indexing."""
    curves: Mapping[str, Signal] = field(default_factory=dict)
    """Values from outside the dataset. They are plotted beside the signals, but are no part of the recording."""
    parts: Mapping[str, str] = field(default_factory=dict)
    """Where it is joined from several files, this has a sentence on how each, by its name, meets the steps."""
    resampled: Sequence[str] = ()
    """These parts do not go row by row."""
    unused: Sequence[UnusedFiles] = ()
    """These files are the episode's, by their folder or their number, but give it nothing."""

    def __post_init__(self) -> None:
        self.read_warnings = list(map(as_warning, self.read_warnings))

    @cached_property
    def clock(self) -> Clock:
        return Clock.of(self.signals, self.length, self.fps)

    @property
    def times(self) -> Array | None:
        """Returns each step's seconds from the start, or None if there is no clock."""
        return self.clock.times

    @property
    def outcome(self) -> bool | None:
        """Returns `success`, else whether a flag of success is ever set.

        If there is also a flag of failure and neither is set, they are buttons that nobody pressed.
        """

        def is_ever_set(word: str) -> bool | None:
            named = (each for name, each in self.signals.items() if name_words(name)[-1:] == [word])
            return next((bool((each.values > 0).any()) for each in named if each.role is Role.FLAG), None)

        if self.success is not None:
            return self.success
        success = is_ever_set("success")
        return None if success is False and is_ever_set("failure") is False else success

    @cached_property
    def segments(self) -> list[Segment]:
        return _runs(self.subtasks)

    @cached_property
    def interventions(self) -> list[Segment]:
        """Returns where a person took over from the policy. These are no subtasks, which an export turns into texts."""
        for name, signal in self.signals.items():
            is_named = name_words(re.split("[./]", name)[-1]) in (["intervention"], ["is", "intervention"])
            values = signal.values
            if is_named and signal.width == 1 and ((values == 0) | (values == 1) | (values != values)).all():
                return _runs("intervention" if is_set else None for is_set in values.ravel() == 1)
        return []

    @cached_property
    def digest(self) -> int:
        """Returns a hash of what was recorded."""
        return content_digest(self.length, self.task, self.signals, self.digest_scope)

    @cached_property
    def shown_signals(self) -> Mapping[str, Signal]:
        """Returns the signals to plot: also the other streams, the age of each channel's value, and the curves."""
        if (times := self.times) is None:
            return {**self.signals, **self.curves} if self.curves else self.signals
        others = {name: stream.at(times) for name, stream in self.streams.items() if name not in self.signals}
        if len(self.channels) > 1:
            others[AGES] = ages(self.channels, times)
        return {**self.signals, **others, **self.curves}

    def with_curves(self, curves: Mapping[str, Signal]) -> "Episode":
        """Returns a copy, which keeps the digest and the clock if they have been worked out."""
        made = copy.copy(self)
        made.curves = curves
        vars(made).pop("shown_signals", None)
        return made

    def without_late_starts(self) -> "Episode":
        if not any(signal.first_step for signal in self.signals.values()):
            return self
        late = {name: signal.without_late_start() for name, signal in self.signals.items()}
        return replace(self, signals={name: signal for name, signal in late.items() if not signal.first_step})

    def cameras_only(self) -> "Episode":
        """Returns the part that can be shown while the rest is being read."""
        return replace(self, signals={}, texts={}, streams={}, channels={}, metadata={}, is_complete=False)

    def __len__(self) -> int:
        return self.length

    @property
    def nbytes(self) -> int:
        """Returns the size of the signals and the stored data that it keeps in memory."""
        return self.held_bytes + sum(signal.values.nbytes for signal in self.signals.values())

    @property
    def warnings(self) -> list[str]:
        """Returns what was odd but did not stop the read. The first use opens each camera's file."""
        gaps = [non_finite_warning(name, signal) for name, signal in self.signals.items()]  # may add to the others
        found = [*map(str, self.read_warnings), *filter(None, gaps)]
        for name, info in self.inspect_cameras().items():
            if isinstance(info, DatasetError):
                found.append(f"Camera {name} cannot be shown. {info}")
            else:
                found += map(str, info.warnings)
        return found

    def inspect_cameras(self) -> dict[str, CameraInfo | DatasetError]:
        def inspect(camera: Camera) -> CameraInfo | DatasetError:
            try:
                return camera.info()
            except DatasetError as error:
                return error

        each = self.files.each if self.files else map
        return dict(zip(self.cameras, each(inspect, self.cameras.values()), strict=True))

    def __repr__(self) -> str:
        fields = f"signals={'…' if self.share_read else list(self.signals)}, cameras={list(self.cameras)}"
        return f"Episode(id={self.id}, steps={self.length}, task={self.task!r}, {fields})"

    def _repr_html_(self) -> str:
        rows: list[Sequence[object]] = []
        for name, info in self.inspect_cameras().items():
            stored = info.cause if isinstance(info, DatasetError) else f"{info.encoding}, {info.height} × {info.width}"
            rows.append((name, "camera", stored))
        if not self.share_read:  # else looking would start a long read
            rows += [
                (name, each.role, f"{each.values.dtype}, {each.values.shape}") for name, each in self.signals.items()
            ]
            rows += [(name, "text", "") for name in self.texts]
        about = [counted(self.length, "step"), f"{self.fps:g} fps" if self.fps else None, self.task]
        return card(f"Episode {self.id}", about, ["field", "kind", "stored"], rows)
