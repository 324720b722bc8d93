"""Which features an export has, and which of the sources' fields they come from."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from ...analysis.meaning import Meanings
from ...formatting import shape_text
from ...loaders.errors import short_list
from ...loaders.model import Dataset, Role
from ...loaders.readers import PictureKind
from .choices import Options
from .outline import CameraForm
from .schema import CameraField, Mismatch, Schema, SignalField
from .vectors import VECTORS, Hints, Vector, choose
from .videos import Codec

INDEX_COLUMNS = {
    "timestamp": "float32",
    "frame_index": "int64",
    "episode_index": "int64",
    "index": "int64",
    "task_index": "int64",
}
"""The export numbers these columns itself."""
LANGUAGE, SUBTASK_INDEX = "language_persistent", "subtask_index"
RESERVED = {*INDEX_COLUMNS, *VECTORS.values(), LANGUAGE, SUBTASK_INDEX, "language_events", "task"}
CAMERA_PREFIX = "observation.images."
REDUNDANT_PREFIX = re.compile(r"^(?:(?:observations?|obs|images?|videos?|cameras?)\.)+")
LOSSLESS_PIXELS = 40_000  # a game's screen, whose every pixel counts, and which PNG packs well
MAX_AXES = 5
SIMULATOR_SETTINGS = {"env_args", "env_info", "env"}

Kind = Literal["numbers", "text", "task number", "video", "image"]


@dataclass(frozen=True)
class Part:
    """A field of the source, as it goes into a feature."""

    field: str
    width: int = 1
    dimensions: tuple[str, ...] | None = None
    """These labels are taken, in the export's order. With None, all dimensions are taken as they are stored."""
    groups: tuple[tuple[str, range], ...] = ()


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Kind
    parts: tuple[Part, ...]
    dtype: str = ""
    shape: tuple[int, ...] = (1,)
    names: tuple[str, ...] | None = None
    depth: dict[str, Any] | None = None
    """Only a depth camera has this. It holds the scale that the source declares."""

    @property
    def fields(self) -> tuple[str, ...]:
        return tuple(part.field for part in self.parts)

    @property
    def field(self) -> str:
        """Only the action and the state can come from more than this one field."""
        return self.parts[0].field

    @property
    def size(self) -> tuple[int, int]:
        """Returns a camera's width and height."""
        return self.shape[1], self.shape[0]

    @property
    def channels(self) -> int:
        return self.shape[2]

    @property
    def is_camera(self) -> bool:
        return self.kind in ("video", "image")

    def describe(self) -> str:
        if self.kind in ("text", "task number"):
            return self.kind
        return f"{self.dtype or self.kind} {shape_text(self.shape)}"


@dataclass
class Layout:
    fps: float
    features: list[Feature] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """It gives the reason for each field, by the field's name in the source."""
    codecs: dict[str, Codec] = field(default_factory=dict)
    """Each video feature has one codec for all episodes."""

    @property
    def cameras(self) -> list[Feature]:
        return [feature for feature in self.features if feature.is_camera]

    @property
    def used_fields(self) -> set[str]:
        return {name for feature in self.features for name in feature.fields}

    def of_kind(self, kind: Kind) -> list[Feature]:
        return [feature for feature in self.features if feature.kind == kind]

    def feature(self, name: str) -> Feature | None:
        return next((feature for feature in self.features if feature.name == name), None)


def dimension_name(field_name: str, label: str | None) -> str:
    """Names a dimension of a vector that joins several fields. `label` is None for an unnamed scalar."""
    short = re.sub(r"^(actions?|observations?|obs)[./]", "", field_name)
    return short if label is None else f"{short}.{label}"


def group_by_reason(reasons: Mapping[str, str]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        names.setdefault(reason, []).append(name)
    return names


class LayoutBuilder:
    """Proposes a layout for a schema.

    An episode that differs in what a policy trains on is a mismatch. Any other field that differs is left out.
    """

    def __init__(
        self,
        schema: Schema,
        datasets: Sequence[Dataset],
        meanings: Meanings,
        options: Options,
        name_episodes: Callable[[list[int]], str],
    ) -> None:
        self._schema, self._datasets, self._options, self._name_episodes = schema, datasets, options, name_episodes
        self._relations, self._meanings = schema.relations(), meanings
        self._features: list[Feature] = []
        self._left_out = dict.fromkeys(options.leave_out, "You left it out.")
        self.mismatches: list[Mismatch] = []
        self.notes: list[str] = []

    def build(self, fps: float) -> Layout:
        schema, leave_out = self._schema, self._options.leave_out
        signals = {name: signal for name, signal in schema.signals.items() if name not in leave_out}
        joined = [name for role in VECTORS for name in self._add_vector(role, signals)]
        for name, signal in signals.items():
            if name not in joined:
                self._add_signal(signal)
        for name, camera in schema.cameras.items():
            if name not in leave_out:
                self._add_camera(camera)
        for name, text in sorted(schema.texts.items()):
            if name not in leave_out and self._is_uniform(name, schema.absences(name, text.present)):
                # LeRobot would take such a name for numbers.
                prefix = "text." if name.startswith(("observation", "action")) else ""
                self._add(Feature(prefix + _safe_name(name), "text", (Part(name),), "string"))
        layout = Layout(fps, self._features, self._left_out)
        settled = {*layout.used_fields, *leave_out}
        layout.left_out |= {name: reason for name, reason in schema.unusable.items() if name not in settled}
        return layout

    def _add(self, feature: Feature) -> None:
        taken, name = RESERVED | {each.name for each in self._features}, feature.name
        while name in taken:
            name += "_"
        self._features.append(replace(feature, name=name))

    def _differences(self, source: SignalField | CameraField) -> list[Mismatch]:
        return [*self._schema.absences(source.name, source.present), *source.mismatches()]

    def _require_uniform(self, source: SignalField | CameraField) -> bool:
        """Records the episodes that differ as mismatches. Returns whether at least half of all have the field."""
        self.mismatches += self._differences(source)
        return not self._schema.is_rare(source.present)

    def _is_uniform(self, name: str, differences: Iterable[Mismatch]) -> bool:
        """Leaves the field out if any episode differs."""
        for first in differences:
            episodes = self._name_episodes(first.indices)
            self._left_out[name] = f"It is not alike in all episodes. See {episodes}: {first.message}"
            return False
        return True

    def _add_vector(self, role: Role, signals: dict[str, SignalField]) -> list[str]:
        """Returns the fields that need no column of their own."""
        name, datasets = VECTORS[role], self._datasets
        widths = {own: each.form.width for own, each in signals.items() if each.role is role and each.form.width}
        hints = Hints(
            self._relations,
            datasets[0].layout.roles,
            {own for own, known in self._meanings.fields.items() if all(each.is_gripper for each in known.meanings)},
            is_simulated=any(SIMULATOR_SETTINGS & each.metadata.keys() for each in datasets),
            has_lerobot_state=VECTORS[Role.STATE] in self._schema.signals,
        )
        vector = choose(role, widths, hints)
        joined = [signals[own] for own in vector.parts if self._require_uniform(signals[own])]
        parts = [self._part(signal, drop_clocks=signal.name != name) for signal in joined]
        self._add_vector_notes(role, vector, joined, parts)
        if not joined:
            return []
        width = sum(part.width for part in parts)
        names = _joined_names(joined, parts) if len(parts) > 1 else parts[0].dimensions or joined[0].form.names
        self._features.append(Feature(name, "numbers", tuple(parts), _common_dtype(joined), (width,), names))
        if any("modality" in each.metadata for each in datasets):  # GR00T finds the parts by their own columns
            return [name]
        return [part.field for part, signal in zip(parts, joined, strict=True) if part.width == signal.form.width]

    def _part(self, signal: SignalField, *, drop_clocks: bool = False) -> Part:
        form = signal.form
        if len({each.names for each in signal.usual}) > 1 and form.width > 1:
            note = f"Episodes order the dimensions of {signal.name} differently, so they are matched by name."
            self.notes.append(note)
        labels = _labels(signal)
        kept = tuple(label for label in labels if (signal.name, label) not in self._relations.clocks)
        if drop_clocks and 0 < len(kept) < len(labels) and len(set(labels)) == len(labels):
            return Part(signal.name, len(kept), kept)
        return Part(signal.name, form.width, form.names if form.has_unique_names else None, form.groups)

    def _add_vector_notes(self, role: Role, vector: Vector, joined: list[SignalField], parts: list[Part]) -> None:
        name, passed_over = VECTORS[role], dict(vector.passed_over)
        for signal, part in zip(joined, parts, strict=True):
            lost = [label for label in _labels(signal) if part.dimensions and label not in part.dimensions]
            passed_over |= {f"{signal.name}[{label}]": "a clock" for label in lost}
        if not joined:
            self.notes.append(f"No signal was recognised as the {role}, so the export has no {name}.")
        if vector.is_guess:
            self.notes.append(f"What goes into {name} is a guess. To change it, set the roles in the layout.")
        if passed_over:
            listed = "; ".join(f"{short_list(names, 4)} ({why})" for why, names in group_by_reason(passed_over).items())
            effect = "learn" if role is Role.ACTION else "see"
            self.notes.append(f"Not in {name}, so a policy will not {effect} it: {listed}.")

    def _add_signal(self, signal: SignalField) -> None:
        name, form, role = signal.name, signal.form, signal.role
        is_counter = role in (Role.COUNTER, Role.TIME)
        if is_counter and name in (*INDEX_COLUMNS, SUBTASK_INDEX):
            if "episode_index" not in self._schema.signals:  # in LeRobot's own rows, the new ones mean the same
                self._left_out[name] = "It is renumbered, and the timestamps are evenly spaced on the frame grid."
        elif role is Role.TIME:
            self._left_out[name] = "It is replaced by timestamps that are evenly spaced on the frame grid."
        elif form.is_stream and role in (Role.COUNTER, Role.CALIBRATION):
            self._left_out[name] = "It is only the stamp or the calibration of a log's messages."
        elif not form.width or len(form.shape) > MAX_AXES:
            self._left_out[name] = "LeRobot has no column of its shape."
        elif not self._is_uniform(name, self._differences(signal)):
            return
        elif form.is_task_index:
            self._add(Feature(_safe_name(name), "task number", (Part(name),), "int64"))
        else:
            new = "next.reward" if name in ("reward", "rewards") else _safe_name(name)
            names = form.names if len(form.shape) == 1 else None
            self._add(Feature(new, "numbers", (self._part(signal),), _common_dtype([signal]), form.shape, names))

    def _add_camera(self, camera: CameraField) -> None:
        name, forms = camera.name, camera.usual
        if forms and (reason := _why_unsupported(forms[0], self._options)):
            self._left_out[name] = reason
            return
        if not self._require_uniform(camera):
            return
        new, parts = CAMERA_PREFIX + REDUNDANT_PREFIX.sub("", _safe_name(name)), (Part(name),)
        if not forms:  # its frames are unreadable in every episode, which the mismatches report
            self._add(Feature(new, "video", parts, shape=(0, 0, 3)))
            return
        height, width, storages = forms[0].height, forms[0].width, {form.storage for form in forms}
        if (scale := forms[0].depth_scale) is not None:
            depth = {"is_depth_map": True, **dict(scale)}
            kind: Kind = "video" if "video" in storages else "image"
            self._add(Feature(new, kind, parts, shape=(height, width, 1), depth=depth))
            return
        self.notes += _conversion_notes(name, forms)
        channels = 3 if any(form.channels >= 3 for form in forms) else 1
        is_large = storages == {"arrays"} and height * width > LOSSLESS_PIXELS
        # GR00T reads cameras only from video files.
        if "video" in storages or self._options.is_v2 or (channels == 3 and (self._options.reencode or is_large)):
            self._add(Feature(new, "video", parts, shape=(height, width, 3)))
        else:
            self._add(Feature(new, "image", parts, shape=(height, width, channels)))


def _safe_name(name: str) -> str:
    """Returns a name that is safe for a column, a key of the statistics and a folder."""
    return re.sub(r"[^\w.-]+", "_", name.replace("/", ".")).strip(".")[:100] or "field"


def _common_dtype(joined: Sequence[SignalField]) -> str:
    dtype = np.result_type(*{form.dtype for signal in joined for form in signal.usual})
    return "float32" if dtype == np.float16 else dtype.name


def _labels(signal: SignalField) -> Sequence[str]:
    return signal.form.names or [",".join(map(str, index)) for index in np.ndindex(signal.form.shape)]


def _joined_names(joined: list[SignalField], parts: list[Part]) -> tuple[str, ...]:
    return tuple(
        dimension_name(signal.name, label if signal.form.width > 1 or signal.form.names else None)
        for signal, part in zip(joined, parts, strict=True)
        for label in part.dimensions or _labels(signal)
    )


def _why_unsupported(form: CameraForm, options: Options) -> str | None:
    if form.kind is PictureKind.MASK:
        return "It is a mask, and LeRobot would take its numbers for colours."
    if form.kind is PictureKind.DEPTH and options.is_v2:
        return "It is depth, which v2.1 cannot hold."
    if form.kind is PictureKind.DEPTH and form.depth_scale is None:
        return "It is depth, which can be exported only if the source stores it as LeRobot does."
    return None


def _conversion_notes(name: str, forms: list[CameraForm]) -> list[str]:
    notes, channels = [], {form.channels for form in forms}
    if min(channels) < 3 <= max(channels):
        notes.append(f"{name} is grey in some episodes and colour in others. All are written as colour.")
    if channels & {2, 4}:
        notes.append(f"The last channel of {name}, which is assumed to be transparency, is left out.")
    if dtypes := sorted({form.dtype for form in forms} - {"uint8"}):
        notes.append(f"The {short_list(dtypes)} pixels of {name} are written in 8 bits, as they are shown.")
    return notes
