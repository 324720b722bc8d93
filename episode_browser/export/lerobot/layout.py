"""Which fields an export has, and which of the source's they come from."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any, Literal

import numpy as np

from ...loaders import Camera, Dataset, DatasetError, Episode, PictureKind, Role, Signal, VideoCamera, some
from .choices import Options

COUNTED = {
    "timestamp": "float32",
    "frame_index": "int64",
    "episode_index": "int64",
    "index": "int64",
    "task_index": "int64",
}
"""The columns that every row gets anew."""
LANGUAGE, SUBTASK_INDEX = "language_persistent", "subtask_index"
JOINED = {Role.ACTION: "action", Role.STATE: "observation.state"}
CAMERA_PREFIX = "observation.images."
SAYING_NOTHING = re.compile(r"^(?:(?:observations?|obs|images?|videos?|cameras?)\.)+")
LOSSLESS_PIXELS = 40_000  # a game's screen, whose every pixel counts, and which PNG packs well
MOST_AXES = 5


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Literal["numbers", "text", "task number", "video", "image"]
    origin: tuple[str, ...]
    dtype: str = ""
    shape: tuple[int, ...] = (1,)
    names: tuple[str, ...] | None = None
    depth: dict[str, Any] | None = None
    """For depth: what the source declares of its scale."""

    @property
    def is_camera(self) -> bool:
        return self.kind in ("video", "image")

    def describe(self) -> str:
        if self.kind in ("text", "task number"):
            return self.kind
        return f"{self.dtype or self.kind} {' × '.join(map(str, self.shape))}"


@dataclass
class Layout:
    fps: float
    features: list[Feature] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """By the source's name, the reason."""

    @property
    def cameras(self) -> list[Feature]:
        return [feature for feature in self.features if feature.is_camera]

    def add(self, feature: Feature) -> None:
        taken, name = {*COUNTED, LANGUAGE, SUBTASK_INDEX, "task", *(each.name for each in self.features)}, feature.name
        while name in taken:
            name += "_"
        self.features.append(replace(feature, name=name))


def layout_of(dataset: Dataset, episode: Episode, options: Options) -> Layout:
    """By one episode, which the others must then match."""
    fps = options.fps or dataset.fps or episode.fps
    if not fps:
        raise DatasetError(dataset.location, "it stores no rate, and LeRobot needs one", "Give it with --fps.")
    layout = Layout(fps, left_out=dict.fromkeys(options.leave_out, "You left it out."))
    _add_signals(layout, episode, keeps_parts="modality" in dataset.metadata)
    declared = {each.name: dict(each.details) for each in dataset.schema}
    for name, camera in episode.cameras.items():
        if name in layout.left_out:
            continue
        if reason := _why_not(camera, declared.get(name, {}), options):
            layout.left_out[name] = reason
        else:
            layout.add(_camera(name, camera, declared.get(name, {}), options))
    carried = {episode.task_text, "subtask", *episode.signals, *episode.extras, *layout.left_out}
    for name in episode.texts.keys() - carried:
        prefix = "text." * name.startswith(("observation", "action"))  # LeRobot takes such names for numbers
        layout.add(Feature(prefix + _legal(name), "text", (name,), "string"))
    for name in episode.extras:
        reason = "Only its subtasks are carried over." if name == LANGUAGE else "It is no signal, picture or text."
        layout.left_out.setdefault(name, reason)
    layout.features.sort(key=lambda feature: (feature.kind == "text", feature.name * (feature.kind == "text")))
    return layout


def require_known(names: Sequence[str], episodes: Sequence[Episode]) -> None:
    known = [name for each in episodes for name in (*each.cameras, *each.signals, *each.texts, *each.extras)]
    for name in set(names) - set(known):
        nearest = get_close_matches(name, known, 1, 0.3)
        raise DatasetError("--leave-out", f"there is no field {name!r}", f"Choose among: {some(nearest or known)}.")


def _legal(name: str) -> str:
    """It names a column, a key of the statistics and perhaps a folder."""
    return re.sub(r"[^\w.-]+", "_", name.replace("/", ".")).strip(".")[:100] or "field"


def _add_signals(layout: Layout, episode: Episode, *, keeps_parts: bool) -> None:
    signals = {name: signal for name, signal in episode.signals.items() if name not in layout.left_out}
    for role, name in JOINED.items():
        parts = (
            {name: signals[name]}
            if name in signals
            else {own: each for own, each in signals.items() if each.role is role}
        )
        if parts:
            layout.add(_joined(name, parts))
        if name in parts or not keeps_parts:
            signals = {own: signal for own, signal in signals.items() if own not in parts}
    for name, signal in signals.items():
        if name in COUNTED or name == SUBTASK_INDEX:
            continue
        if signal.role is Role.TIME:
            layout.left_out[name] = "The timestamps are put on the frame grid."
        elif name in episode.streams and signal.role in (Role.COUNTER, Role.CALIBRATION):
            layout.left_out[name] = "It is a message's own stamp or calibration."
        elif signal.role is Role.COUNTER and name in episode.texts:
            layout.add(Feature(_legal(name), "task number", (name,), "int64"))
        elif not signal.width or signal.values.ndim > MOST_AXES + 1:
            layout.left_out[name] = "LeRobot has no column of its shape."
        else:
            names = tuple(signal.names) if signal.names and signal.values.ndim < 3 else None
            new = "next.reward" if name in ("reward", "rewards") else _legal(name)
            layout.add(
                Feature(
                    new, "numbers", (name,), _stored_type(signal.values.dtype), signal.values.shape[1:] or (1,), names
                )
            )


def _stored_type(dtype: np.dtype[Any]) -> str:
    return "float32" if dtype == np.float16 else dtype.name


def _joined(name: str, parts: dict[str, Signal]) -> Feature:
    dtype = np.result_type(*(signal.values.dtype for signal in parts.values()))
    (first, *others) = parts.values()
    names = tuple(label for own, signal in parts.items() for label in _labels(own, signal)) if others else first.names
    width = sum(signal.width for signal in parts.values())
    return Feature(name, "numbers", tuple(parts), _stored_type(dtype), (width,), tuple(names) if names else None)


def _labels(name: str, signal: Signal) -> Iterator[str]:
    short = re.sub(r"^(actions?|observations?|obs)[./]", "", name)
    return (f"{short}.{label}" if signal.width > 1 or signal.names else short for label in signal.labels)


def _why_not(camera: Camera, declared: dict[str, Any], options: Options) -> str | None:
    with suppress(DatasetError):
        camera.info()  # settles its kind
    if camera.kind is PictureKind.MASK:
        return "It is a mask, and LeRobot would take its numbers for colours."
    if camera.kind is PictureKind.DEPTH and (options.is_v2 or not any("is_depth_map" in key for key in declared)):
        return "It is depth, which " + (
            "v2.1 cannot hold." if options.is_v2 else "is only copied from LeRobot's own form."
        )
    return None


def _camera(name: str, camera: Camera, declared: dict[str, Any], options: Options) -> Feature:
    new = CAMERA_PREFIX + SAYING_NOTHING.sub("", _legal(name))
    try:
        step = int(camera.has_frames().argmax())
        info, is_video = camera.info(), isinstance(camera, VideoCamera)
        stored = None if is_video else camera.stored(step)
        channels = 3 if is_video else (*camera[step].shape, 1)[2]
    except DatasetError:  # the episode is then named among those with errors
        return Feature(new, "video", (name,), shape=(0, 0, 3))
    size = info.height, info.width
    if camera.kind is PictureKind.DEPTH:
        return Feature(new, "video" if is_video else "image", (name,), shape=(*size, 1), depth=declared)
    is_still = stored is not None or info.width * info.height <= LOSSLESS_PIXELS
    if is_video or (channels == 3 and (options.reencode or not is_still)):
        return Feature(new, "video", (name,), shape=(*size, 3))
    return Feature(new, "image", (name,), shape=(*size, channels))


def merged(first: Layout, other: Layout, names: tuple[str, str]) -> Layout:
    """Raises DatasetError that lists all in which the two sources differ."""
    ours, theirs = ({feature.name: feature for feature in layout.features} for layout in (first, other))
    differences = [f"the rate is {other.fps:g}, not {first.fps:g}"] * (first.fps != other.fps)
    differences += [f"it lacks {name}" for name in ours if name not in theirs]
    differences += [f"only it has {name}" for name in theirs if name not in ours]
    for name in (name for name in ours if name in theirs):
        one, two = ours[name], theirs[name]
        if (one.kind, one.shape) != (two.kind, two.shape):
            differences.append(f"{name} is {two.describe()}, not {one.describe()}")
        elif one.origin != two.origin:
            differences.append(f"{name} comes from {some(two.origin)}, not {some(one.origin)}")
        elif one.names != two.names:
            differences.append(
                f"{name} has the dimensions {some(two.names or ['unnamed'])}, not {some(one.names or ['unnamed'])}"
            )
        elif one.depth != two.depth:
            differences.append(f"{name} has another depth scale")
        elif one.dtype != two.dtype:
            ours[name] = replace(one, dtype=np.result_type(one.dtype, two.dtype).name)
    if differences:
        remedy = "Export them apart, or use --leave-out for a field that differs."
        raise DatasetError(names[1], f"it cannot be merged with {names[0]}: {'; '.join(differences)}", remedy)
    return replace(first, features=list(ours.values()), left_out=other.left_out | first.left_out)
