"""What a scan notes of an episode so that an export can be planned without reading it again."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from ...loaders.errors import DatasetError, UnavailableError
from ...loaders.model import MOTION_ROLES, Dataset, Episode
from ...loaders.readers import Camera, StoredVideo, VideoCamera
from .outline import SignalForm, outline_of
from .relations import Relations
from .rules.timing import usual_and_longest_period

MIN_PERIODS = 4
ALWAYS_IN_ORDER = ("av1 ", "vp9 ")  # Of other codecs, only reading every packet shows the order of the frames.


class VideoSpan(NamedTuple):
    """An episode's frames in a video file from which they could be copied."""

    file: int
    """It is a hash of the file's name."""
    first: int
    last: int
    """`first` and `last` are the presentation times of the wanted frames."""
    size: int
    is_exact: bool
    """Whether the wanted frames can be copied without any other."""
    extra_frames: tuple[int, ...]
    """A copy would also carry the frames at these times. The frame just before a trim is not counted."""
    codec: tuple[str, str]
    """It has the codec's name and the pixel format."""


class Plain(NamedTuple):
    """All that tells a plain episode from others of its form.

    It is plain if it has one task, no subtasks, warnings or gaps, and a finite value and a frame at every step.
    """

    task: str | None
    success: bool | None
    largest: list[float]
    """It has the greatest magnitude of each action and state, in the order of the signals."""
    spans: list[VideoSpan]
    """It has one for each camera."""


class Sketch(NamedTuple):
    form: int
    """Episodes with the same form have the same outline, and are either all plain or all not."""
    rates: tuple[float | None, float | None]
    plain: Plain | None

    @classmethod
    def parse(cls, text: str) -> "Sketch":
        form, rates, plain = json.loads(text)
        if plain:
            spans = [VideoSpan(*numbers, tuple(extra), tuple(codec)) for *numbers, extra, codec in plain[-1]]  # type: ignore[call-arg]
            plain = Plain(plain[0], plain[1], plain[2], spans)
        return cls(form, tuple(rates), plain)


def sketch_of(dataset: Dataset, episode: Episode, *, with_frames: bool) -> str:
    """Returns the text of a Sketch, or an empty one if that would take a frame's decoding or the episode is broken."""
    if not len(episode) or not all(isinstance(camera, VideoCamera) for camera in episode.cameras.values()):
        return ""
    if not (episode.files and episode.files.versions()):  # No file would show that it has changed.
        return ""
    outline = outline_of(dataset, episode, np.arange(len(episode)))
    try:
        plain = _plain(episode, with_frames=with_frames, is_remote=dataset.files.is_remote)
    except UnavailableError:
        raise
    except DatasetError:
        return ""
    relations = [sorted(each) for each in vars(outline.relations).values()]  # Each process orders a set its own way.
    rest, fields = replace(outline, signals={}, relations=Relations()), _hash_of_forms(*outline.signals.items())
    form = rest, fields, relations, plain and [span.codec for span in plain.spans]
    sketch = Sketch(_hashed(ascii(form)), own_rates(episode), plain)
    return json.dumps(sketch, separators=(",", ":"), default=lambda number: number.item())


def _plain(episode: Episode, *, with_frames: bool, is_remote: bool) -> Plain | None:
    steps, signals = range(len(episode)), episode.signals.values()
    if any(signal.first_step or signal.non_finite() for signal in signals) or episode.read_warnings:
        return None
    has_one_task = not episode.task_text or set(episode.texts[episode.task_text]) == {episode.task}
    if not has_one_task or any(episode.subtasks) or longest_gap(episode, [steps]):
        return None
    spans = []
    for camera in episode.cameras.values():
        is_cheap = with_frames or (camera.info().encoding.startswith(ALWAYS_IN_ORDER) and not is_remote)
        if camera.info().warnings or not is_cheap or not (stored := camera.stored_video(steps)):
            return None
        spans.append(span_of(camera, stored, steps))
    motion = (each.values for each in signals if each.role in MOTION_ROLES)
    largest = [max(float(values.max(initial=0)), -float(values.min(initial=0))) for values in motion]
    return Plain(episode.task, episode.success, largest, spans)


def own_rates(episode: Episode) -> tuple[float | None, float | None]:
    """Returns its `fps`, and the rate that its timestamps give if they are enough to tell."""
    return episode.fps, episode.clock.measured_fps if len(episode) > MIN_PERIODS else None


def longest_gap(episode: Episode, runs: Sequence[range]) -> float:
    """Returns it in seconds, or 0 unless the clock shows that steps are missing within one of the runs."""
    if (periods := episode.clock.periods) is None:
        return 0
    longest = max(float(periods[run.start : run.stop - 1].max(initial=0)) for run in runs)
    _, allowed = usual_and_longest_period(periods)
    return longest if longest > allowed > 0 else 0


def span_of(camera: Camera, stored: StoredVideo, steps: range) -> VideoSpan:
    """`stored` is the camera's video of these steps."""
    first, last = int(stored.pts[0]), int(stored.pts[-1])
    before, after = _frames_around(stored, first, last)
    if steps.start and camera.has_frames()[steps.start - 1]:
        before = before[:-1]
    size = len(stored.stored_at) * len(steps) // len(camera)
    codec = stored.encoding.codec, stored.encoding.pixel_format
    file = _hashed(ascii(stored.source.name(stored.path)))
    return VideoSpan(file, first, last, size, stored.is_exact, (*before, *after), codec)


def _frames_around(stored: StoredVideo, first: int, last: int) -> tuple[list[int], list[int]]:
    if stored.is_exact:
        return [], []
    with stored.packets(stored.end) as (_, packets):
        times = (packet.pts or 0 for packet in packets)
        shown = sorted(times if stored.encoding.delay else takewhile(lambda pts: pts < first, times))
    return [pts for pts in shown if pts < first], [pts for pts in shown if pts > last]


@lru_cache(16)
def _hash_of_forms(*signals: tuple[str, SignalForm]) -> int:
    """Nearly all episodes have the same, and writing them out is slow."""
    return _hashed(ascii(signals))


def _hashed(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])
