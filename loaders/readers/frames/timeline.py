"""Decides which frame of a video belongs to which step, without decoding any."""

import math
from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass

import av
import numpy as np

from ...errors import DatasetError, ReadWarning, counted
from ..steps import Array
from .decoder import Decoder

NO_FRAME = np.iinfo(np.int64).min
REORDER_DEPTH = 16  # codecs store a frame at most this far from where it is shown
HELD_BACK = 4  # and usually no further than this
FEWEST_SIZES = 15
MOST_CHANGE = 0.6  # This is von Neumann's ratio, which is 2 for noise and mostly under 0.5 for a filmed robot.


@dataclass(frozen=True, eq=False)
class Clip:
    """Where one episode lies in a video file. Times are in seconds from the file's first frame."""

    path: str
    steps: int
    fps: float | None
    start: float = 0.0
    end: float | None = None
    """The end is exclusive. None means the end of the file."""
    frame_numbers: Array | None = None
    """The frame that each row names, where that is not simply 0, 1, 2..."""
    frames_in_file: int | None = None
    """This is set if the clip's place is inferred, which holds only if the file has exactly this many frames."""
    doubts: Callable[[], tuple[ReadWarning, ...]] = tuple
    """This is called before any frame is shown. It returns warnings about the place, or raises if that is wrong."""
    end_of_file: float | None = None
    """If the video ends just at this time, the clip reaches there instead of to `end`."""
    chosen: Array | None = None
    """This has each step's frame, or -1, where the steps have been matched to the frames already."""


@dataclass(frozen=True, eq=False)
class Timeline:
    pts: Array
    """For each step, the time stamp of its frame, or NO_FRAME."""
    keyframes: Array
    warnings: tuple[ReadWarning, ...]
    stored_at: range
    """The bytes of the file that decoding these frames reads."""
    numbers: Array
    """For each step, the place of its frame among the episode's, or -1."""
    tick: float
    """The seconds in one unit of `pts`."""
    telling_bytes: int
    """See `Camera.telling_bytes`."""

    def keyframe_steps(self) -> Array:
        return np.flatnonzero(np.isin(self.pts, self.keyframes))


@dataclass(frozen=True, eq=False)
class _Frames:
    pts: Array
    keyframes: Array
    cut_off: Array
    """True for frames that the index lists but the file no longer holds."""
    telling_bytes: int = 0


def build_timeline(decoder: Decoder, clip: Clip, expect: Callable[[range], None]) -> Timeline:
    stream = decoder.stream
    assert stream.time_base
    tick, origin = float(stream.time_base), stream.start_time or 0
    rate = float(stream.average_rate or stream.guessed_rate or clip.fps or 1)
    if clip.frames_in_file is not None and stream.frames != clip.frames_in_file:
        cause = (
            "the metadata does not say where this episode lies in the video, and its "
            f"{counted(stream.frames, 'frame')} cannot match the {counted(clip.frames_in_file, 'row')} stored beside it"
        )
        raise DatasetError(decoder.name, cause, "Restore the episode list, or convert the dataset again.")

    def bound(seconds: float) -> float:  # half a frame early, because stored times carry rounding noise
        return origin + (seconds - 0.5 / rate) / tick

    seconds = stream.duration * tick if stream.duration else (decoder.container.duration or 0) / av.time_base
    ends_with_file = clip.end_of_file is not None and abs(seconds - clip.end_of_file) < 0.5 / rate
    low, high = bound(clip.start), np.inf if clip.end is None or ends_with_file else bound(clip.end)
    stored_at = _stored_at(decoder, low, high)
    expect(stored_at)
    frames = _from_index(decoder, low, high) or _from_packets(decoder, low, high)
    if not len(frames.pts):
        length = f", but the video lasts {stream.duration * tick:.2f} s" if stream.duration else ""
        cause = f"the video has no frame of this episode, which should start at {clip.start:.2f} s{length}"
        raise DatasetError(
            decoder.name, cause, "Check the episode's video file and times in the metadata.", kind="pointer"
        )
    chosen, oddity = _choose(clip, (frames.pts - frames.pts[0]) * tick, rate)
    warnings = []
    if oddity:
        first_without = int((chosen < 0).argmax()) if (chosen < 0).any() else None
        warnings.append(ReadWarning(f"{decoder.name}: {oddity}", "length-mismatch", first_without))
    lost = (chosen >= 0) & frames.cut_off[chosen]
    if lost.all():
        raise DatasetError(decoder.name, "the file is truncated before this episode's first frame")
    if lost.any():
        text = f"{decoder.name}: the file is truncated, so frames are missing from about step {lost.argmax()}."
        warnings.append(ReadWarning(f"{text} Download or copy it again.", "unreadable", int(lost.argmax())))
    pts = np.where(chosen >= 0, frames.pts[chosen], NO_FRAME)
    first_bytes = frames.telling_bytes if chosen[:1].tolist() == [0] else 0
    return Timeline(pts, frames.keyframes, tuple(warnings), stored_at, np.where(lost, -1, chosen), tick, first_bytes)


def all_frame_times(decoder: Decoder) -> Array:
    """Returns the seconds from the file's first frame to each of its frames."""
    assert decoder.stream.time_base
    low = (decoder.stream.start_time or 0) - 0.5
    frames = _from_index(decoder, low, np.inf) or _from_packets(decoder, low, np.inf)
    if not len(frames.pts):
        raise DatasetError(decoder.name, "the video has no frames")
    return np.asarray((frames.pts - frames.pts[0]) * float(decoder.stream.time_base))


def _stored_at(decoder: Decoder, low: float, high: float) -> range:
    entries = decoder.stream.index_entries
    first, stop = (bisect(range(len(entries)), bound, key=lambda at: entries[at].timestamp) for bound in (low, high))
    # The index is in decoding order, in which a frame comes a little before it is shown.
    first = max(min(first, len(entries) - 1) - HELD_BACK, 0)
    while first and not entries[first].is_keyframe:
        first -= 1
    stop += HELD_BACK
    return range(entries[first].pos if first else 0, entries[stop].pos if stop < len(entries) else decoder.size)


def _choose(clip: Clip, times: Array, rate: float) -> tuple[Array, str | None]:
    """Returns each step's position among the frames at `times`, or -1, and what is odd about the match."""
    steps, count = np.arange(clip.steps), len(times)
    if clip.chosen is not None:
        return clip.chosen, None
    if count == clip.steps:
        return steps, None
    found = f"the video has {counted(count, 'frame')} for this episode's {counted(clip.steps, 'step')}"
    if clip.frame_numbers is not None and clip.frame_numbers[-1] < count:
        return clip.frame_numbers, f"{found}, so each step shows the frame that its row names."
    covered = (times[-1] + 1 / rate) * clip.fps if clip.fps else count
    if clip.fps and abs(covered - clip.steps) + 0.5 < abs(count - clip.steps):
        wanted = steps / clip.fps
        nearest = np.searchsorted((times[1:] + times[:-1]) / 2, wanted)
        close = np.abs(times[nearest] - wanted) <= 0.501 / min(rate, clip.fps)
        return np.where(close, nearest, -1), f"{found}, so frames are matched to steps by time."
    if count < clip.steps:
        return np.where(steps < count, steps, -1), f"{found}, so there is no picture from step {count} on."
    return steps, f"{found}. Step i shows frame i, and the rest are left out."


def _from_index(decoder: Decoder, low: float, high: float) -> _Frames | None:
    """Returns the frames from the container's index alone, if that lists every frame at one constant rate."""
    entries, origin = decoder.stream.index_entries, decoder.stream.start_time or 0
    total = len(entries)
    if (
        total < 2
        or total != decoder.stream.frames
        or entries[0].is_discard
        or "mp4" not in decoder.container.format.name
    ):
        return None
    # The index holds decoding times, which at a constant rate trail the presentation times by a fixed amount.
    base, period = entries[0].timestamp, entries[1].timestamp - entries[0].timestamp
    if period <= 0 or entries[total - 1].timestamp != base + (total - 1) * period:
        return None
    first, stop = (math.ceil(min(max((bound - origin) / period, 0), total)) for bound in (low, high))
    listed = entries[first:stop]
    if [entry.timestamp for entry in listed] != list(range(base + first * period, base + stop * period, period)):
        return None
    pts, size = origin + np.arange(first, stop) * period, decoder.size
    is_keyframe = np.array([entry.is_keyframe for entry in listed], bool)
    cut_off = np.array([entry.pos + entry.size > size for entry in listed], bool)
    # LeRobot's recorder makes every second frame a keyframe, and encodes at a constant quality.
    is_by_quality = is_keyframe[::2].all() and not is_keyframe[1::2].any()
    is_telling = is_by_quality and _drifts([entry.size for entry in listed[2::2]])
    return _Frames(pts, pts[is_keyframe], cut_off, listed[0].size if is_telling else 0)


def _drifts(sizes: list[int]) -> bool:
    """Tells whether they change little by little, as those of a scene do. Those of noise are drawn anew each time."""
    if len(sizes) < FEWEST_SIZES:
        return False
    deviations = np.array(sizes) - sum(sizes) / len(sizes)
    changes = deviations[1:] - deviations[:-1]
    return bool(changes @ changes < MOST_CHANGE * (deviations @ deviations))


def _from_packets(decoder: Decoder, low: float, high: float) -> _Frames:
    """Finds the frames by reading the episode's packets, for variable rates and containers with a sparse index."""
    shown, keyframes, beyond = [], [], 0
    for packet in decoder.packets_from(max(int(low), decoder.stream.start_time or 0)):
        if packet.pts is None or packet.is_discard:
            continue
        if low <= packet.pts < high:
            shown.append(packet.pts)
            if packet.is_keyframe:
                keyframes.append(packet.pts)
        beyond += packet.pts >= high
        if beyond > REORDER_DEPTH:
            break
    pts = np.unique(np.array(shown, np.int64))
    return _Frames(pts, np.unique(np.array(keyframes, np.int64)), np.zeros(len(pts), bool))
