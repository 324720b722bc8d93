"""Turns a log's tracks into the signals, streams and texts of its steps."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...errors import ReadWarning, counted, short_list
from ...model.naming import guess_role, is_task, split_words
from ...model.signals import Role, Signal
from ...model.streams import Stream, latest_rows
from ...readers.logs.decoding import needs_preprocessing
from ...readers.logs.index import Channel
from ...readers.logs.log import Log
from ...readers.steps import Array
from .channels import MOTION_TYPES, is_camera, is_command, is_state, type_name
from .timing import FEWEST_SAMPLES, NO_STAMP, Timing
from .tracks import Track, Tracks

TIME = "time"
SHORTEST_DELAY_S, LONGEST_DELAY_S = 0.03, 10  # A camera's delay that is longer comes from another clock.
STAMP_WORDS = {"stamp", "timestamp", "seq", "sequence", "time"}
NO_MOTION_TYPES = ("Imu", "TFMessage", "NavSatFix", "LaserScan", "FrameTransform", "FrameTransforms", "Log")


@dataclass(eq=False)
class Fields:
    signals: dict[str, Signal] = field(default_factory=dict)
    streams: dict[str, Stream] = field(default_factory=dict)
    texts: dict[str, list[str]] = field(default_factory=dict)
    channels: dict[str, Array] = field(default_factory=dict)
    metadata: dict[str, Any] = field(default_factory=dict)
    warnings: list[ReadWarning] = field(default_factory=list)
    as_logged: dict[str, Signal] = field(default_factory=dict)
    """These signals are uncorrected: they are in stored order, paired by log times, and keep unmeasured joints."""


def fields_of(log: Log, tracks: Tracks, clock: str, timing: Timing) -> Fields:
    times, by_path = _timed(tracks, timing)
    unmeasured = {path: names for path, track in by_path.items() if (names := _unmeasured(log, path, track))}
    measured = {path: kept for path, track in by_path.items() if (kept := _without(track, unmeasured.get(path, [])))}
    steps = times[clock][log.order(clock, tracks.times[clock])]
    found = _at_steps(log, measured, steps)
    found.channels = {topic: (np.sort(own[own >= 0]) - _first(steps)) / 1e9 for topic, own in times.items()}
    start = {"log time of step 0": f"{_first(steps) / 1e9:.9f} s"}
    found.metadata = start | _stamps_note(tracks, timing) | found.metadata
    if unmeasured:
        found.metadata["not measured"] = {path: ", ".join(names) for path, names in unmeasured.items()}
    found.warnings = [*tracks.warnings, *_late_cameras(log, tracks, timing)]
    if tracks.left_out:
        found.metadata["not decoded"] = tracks.left_out
        text = f"These are not shown, and Metadata says why: {short_list(list(tracks.left_out), 6)}."
        found.warnings.append(ReadWarning(text))
    listed = tracks.as_listed or tracks.by_path
    logged = {path: each for path, each in listed.items() if not needs_preprocessing(log.channels[each.topic])}
    is_same = logged == measured and np.array_equal(steps, tracks.times[clock])
    found.as_logged = found.signals if is_same else _at_steps(log, logged, tracks.times[clock]).signals
    return found


def _first(steps: Array) -> int:
    return int(steps[steps >= 0][0]) if (steps >= 0).any() else 0


def _at_steps(log: Log, tracks: dict[str, Track], steps: Array) -> Fields:
    """`steps` holds each step's time in nanoseconds. A step whose message is lost has -1, and gets no values."""
    found, zero = Fields(), _first(steps)
    times = np.where(steps >= 0, (steps - zero) / 1e9, -np.inf)
    found.signals[TIME] = Signal(np.where(steps >= 0, times, np.nan), Role.TIME)
    for path, track in tracks.items():
        name, seconds = f"/{path}" if path == TIME else path, (track.times - zero) / 1e9
        if track.values.dtype.kind != "T":
            found.streams[name] = stream = Stream(seconds, track.values, track.names, track.is_present)
            found.signals[name] = stream.at(times, _role_of(path, track, log.channels[track.topic]))
        elif path == track.topic or is_task(path) or (track.values != track.values[0]).any():
            rows = latest_rows(seconds, times)
            found.texts[name] = np.where(rows >= 0, track.values[rows.clip(0)], "").tolist()
        else:
            found.metadata[name] = str(track.values[0])
    return found


def _timed(tracks: Tracks, timing: Timing) -> tuple[dict[str, Array], dict[str, Track]]:
    """Returns the tracks' `times` and `by_path`, with the times by which channels are paired."""
    times, by_path = dict(tracks.times), dict(tracks.by_path)
    for topic in timing.delays:
        logged = tracks.times[topic]
        times[topic] = np.where(logged < 0, -1, timing.times(topic, logged, tracks.stamps[topic]).clip(0))
        as_logged = np.argsort(logged, kind="stable")[np.count_nonzero(logged < 0) :]
        for path, track in tracks.by_path.items():
            if track.topic == topic:
                is_in_all = len(track.times) == len(as_logged)
                own = times[topic][as_logged if is_in_all else as_logged[latest_rows(logged[as_logged], track.times)]]
                rows = np.argsort(own, kind="stable")
                is_present = None if track.is_present is None else track.is_present[rows]
                by_path[path] = replace(track, times=own[rows], values=track.values[rows], is_present=is_present)
    return times, by_path


def _unmeasured(log: Log, path: str, track: Track) -> list[str]:
    """Returns the joints that are always NaN, which is how ROS says that a robot lacks that sensor."""
    if track.values.dtype.kind != "f" or not track.names or "Joint" not in type_name(log.channels[track.topic]):
        return []
    is_blank = np.asarray(np.isnan(track.values).all(axis=0))
    if is_blank.all() and path.endswith("/position") and not is_command(log.channels[track.topic]):
        return []  # with no position at all, the driver has failed
    return [name for name, blank in zip(track.names, is_blank, strict=True) if blank]


def _without(track: Track, names: list[str]) -> Track | None:
    if not names or not track.names:
        return track
    kept = [at for at, name in enumerate(track.names) if name not in names]
    is_present = None if track.is_present is None else track.is_present[:, kept]
    left = [track.names[at] for at in kept]
    return replace(track, values=track.values[:, kept], names=left, is_present=is_present) if kept else None


def _late_cameras(log: Log, tracks: Tracks, timing: Timing) -> Iterator[ReadWarning]:
    """Warns of cameras that seem late but cannot be paired by their stamps, as in a simulator's time."""
    stamped = {}
    for topic, channel in log.channels.items():
        has_stamp = tracks.stamps[topic] != NO_STAMP
        if (is_camera(channel) or is_state(channel)) and len(np.unique(tracks.stamps[topic])) > FEWEST_SAMPLES:
            order = np.argsort(tracks.times[topic][has_stamp], kind="stable")
            stamped[topic] = tracks.times[topic][has_stamp][order], tracks.stamps[topic][has_stamp][order]
    state = next((topic for topic in stamped if is_state(log.channels[topic])), None)
    for topic, (logged, stamps) in stamped.items():
        if state and is_camera(log.channels[topic]) and topic not in timing.delays:
            state_logged, state_stamps = stamped[state]
            meanwhile = (logged >= state_logged[0]) & (logged <= state_logged[-1])
            ages = (state_stamps[latest_rows(state_logged, logged)] - stamps)[meanwhile]
            delay = float(np.median(ages)) / 1e9 if len(ages) else 0
            if SHORTEST_DELAY_S < delay < LONGEST_DELAY_S:
                frames = counted(round(delay * (len(logged) - 1) / max(np.ptp(logged) / 1e9, delay)), "frame")
                yield ReadWarning(
                    f"By their header stamps, the pictures of {topic} are {delay:.3g} s older than the values of "
                    f"{state} that they are paired with, or about {frames} late. The stamps are not used, as they may "
                    "be on different clocks."
                )


def _stamps_note(tracks: Tracks, timing: Timing) -> dict[str, str]:
    if timing.delays:
        late = ", ".join(f"{topic} ({delay / 1e6:.0f} ms late)" for topic, delay in timing.delays.items())
        return {"header stamps": f"These are paired by their stamps, not by when they were logged: {late}."}
    stamps = {path: each for path, each in tracks.by_path.items() if path == f"{each.topic}/header/stamp"}
    delays = {
        each.topic: float(np.median(each.times / 1e9 - each.values))
        for each in stamps.values()
        if each.values.dtype.kind == "f" and each.values.ndim == 1
    }
    if not delays:
        return {}
    topic = max(delays, key=lambda name: abs(delays[name]))
    return {"header stamps": f"The stamps of {topic} are {delays[topic]:,.3f} s earlier than its log times."}


def _role_of(path: str, track: Track, channel: Channel) -> Role:
    kind, inside = type_name(channel), split_words(path.removeprefix(track.topic))
    if STAMP_WORDS & set(inside[-1:]) or inside[:1] == ["header"]:
        return Role.COUNTER
    if "covariance" in inside or "layout" in inside or kind in ("CameraInfo", "CameraCalibration"):
        return Role.CALIBRATION
    sent = track.values if track.is_present is None else track.values[track.is_present]
    is_extra = bool({"effort", "velocity"} & set(inside))
    # In ROS, NaN means that there is no value.
    if kind in NO_MOTION_TYPES or "effort" in inside or (is_extra and not np.isfinite(sent).all()):
        return Role.OTHER
    if is_command(channel) and track.values.dtype.kind != "b":
        return Role.OTHER if is_extra and not sent.any() else Role.ACTION
    if kind in MOTION_TYPES:
        return Role.STATE
    role = guess_role(path.lstrip("/"), track.values.dtype.name, track.values[0].size)
    is_discrete = track.values.dtype.kind != "f"
    return Role.OTHER if role in (Role.STATE, Role.ACTION) and is_discrete and not is_command(channel) else role
