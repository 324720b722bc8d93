"""Turns a log's tracks into the signals, streams and texts of its steps."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...errors import ReadWarning, some
from ...model.meaning import COMMAND_WORDS, guess_role, is_task, split_words
from ...model.signals import Role, Signal
from ...model.streams import Stream, latest_rows
from ...readers.logs import Log
from ...readers.steps import Array
from .tracks import Track, Tracks

TIME = "time"
ORDER_WORDS = COMMAND_WORDS | {"action", "actions", "target", "goal", "desired"}
STAMP_WORDS = {"stamp", "timestamp", "seq", "sequence", "time"}
MOTION_TYPES = ("JointState", "JointStates", "Odometry", "PoseStamped", "Pose", "PoseInFrame", "Twist", "TwistStamped")
NO_MOTION_TYPES = ("Imu", "TFMessage", "NavSatFix", "LaserScan", "FrameTransform", "FrameTransforms", "Log")


@dataclass(eq=False)
class Fields:
    signals: dict[str, Signal] = field(default_factory=dict)
    streams: dict[str, Stream] = field(default_factory=dict)
    texts: dict[str, list[str]] = field(default_factory=dict)
    channels: dict[str, Array] = field(default_factory=dict)
    metadata: dict[str, Any] = field(default_factory=dict)
    warnings: list[ReadWarning] = field(default_factory=list)


def fields_of(log: Log, tracks: Tracks, clock: str) -> Fields:
    stamps, found = tracks.times[clock], Fields(warnings=list(tracks.warnings))
    is_known = stamps >= 0
    zero = int(stamps[is_known][0]) if is_known.any() else 0

    def seconds(nanoseconds: Array) -> Array:
        return np.asarray((nanoseconds - zero) / 1e9)

    times = np.where(is_known, seconds(stamps), -np.inf)  # a step whose message is lost has no values
    found.signals[TIME] = Signal(np.where(is_known, times, np.nan), Role.TIME)
    found.channels = {topic: seconds(np.sort(own[own >= 0])) for topic, own in tracks.times.items()}
    for path, track in tracks.by_path.items():
        name = f"/{path}" if path == TIME else path
        if track.values.dtype.kind != "T":
            found.streams[name] = stream = Stream(seconds(track.times), track.values, track.names, track.is_present)
            found.signals[name] = stream.at(times, _role_of(path, track, log.channels[track.topic].kind))
        elif path == track.topic or is_task(path) or (track.values != track.values[0]).any():
            rows = latest_rows(seconds(track.times), times)
            found.texts[name] = np.where(rows >= 0, track.values[rows.clip(0)], "").tolist()
        else:
            found.metadata[name] = str(track.values[0])
    found.metadata = {"log time of step 0": f"{zero / 1e9:.9f} s", **_stamps_note(tracks), **found.metadata}
    if tracks.left_out:
        found.metadata["not decoded"] = tracks.left_out
        found.warnings.append(
            ReadWarning(f"These are not shown, and Metadata says why: {some(list(tracks.left_out), 6)}.")
        )
    return found


def _stamps_note(tracks: Tracks) -> dict[str, str]:
    stamps = {path: each for path, each in tracks.by_path.items() if path == f"{each.topic}/header/stamp"}
    delays = {
        each.topic: float(np.median(each.times / 1e9 - each.values))
        for each in stamps.values()
        if each.values.dtype.kind == "f" and each.values.ndim == 1
    }
    topic = max(delays, key=lambda name: abs(delays[name]), default=None)
    return {"header stamps": f"Those of {topic} lie {delays[topic]:,.3f} s before the log's times."} if topic else {}


def _role_of(path: str, track: Track, kind: str) -> Role:
    topic, inside = set(split_words(track.topic)), split_words(path.removeprefix(track.topic))
    kind = kind.replace(".", "/").rpartition("/")[2]
    if STAMP_WORDS & set(inside[-1:]) or inside[:1] == ["header"]:
        return Role.COUNTER
    if "covariance" in inside or "layout" in inside or kind in ("CameraInfo", "CameraCalibration"):
        return Role.CALIBRATION
    sent = track.values if track.is_present is None else track.values[track.is_present]
    is_extra = bool({"effort", "velocity"} & set(inside))
    if (
        kind in NO_MOTION_TYPES or "effort" in inside or (is_extra and not np.isfinite(sent).all())
    ):  # NaN is ROS's "none"
        return Role.OTHER
    is_order = "leader" in topic or (bool(topic & ORDER_WORDS) and not topic & {"state", "status", "feedback"})
    if is_order and track.values.dtype.kind != "b":
        return Role.OTHER if is_extra and not sent.any() else Role.ACTION
    if kind in MOTION_TYPES:
        return Role.STATE
    role = guess_role(path.lstrip("/"), track.values.dtype.name, track.values[0].size)
    return Role.OTHER if role in (Role.STATE, Role.ACTION) and track.values.dtype.kind != "f" and not is_order else role
