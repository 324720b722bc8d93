"""Which features an export has, and which of the sources' fields they come from."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from ...loaders.errors import short_list
from ...loaders.model import Dataset, Role
from ...loaders.readers import PictureKind
from .choices import Options
from .outline import CameraForm
from .schema import CameraColumn, Misfit, Schema, SignalColumn
from .vectors import VECTORS, Evidence, Vector, choose

COUNTED = {
    "timestamp": "float32",
    "frame_index": "int64",
    "episode_index": "int64",
    "index": "int64",
    "task_index": "int64",
}
"""The columns that every row gets anew."""
LANGUAGE, SUBTASK_INDEX = "language_persistent", "subtask_index"
RESERVED = {*COUNTED, *VECTORS.values(), LANGUAGE, SUBTASK_INDEX, "language_events", "task"}
CAMERA_PREFIX = "observation.images."
SAYING_NOTHING = re.compile(r"^(?:(?:observations?|obs|images?|videos?|cameras?)\.)+")
LOSSLESS_PIXELS = 40_000  # a game's screen, whose every pixel counts, and which PNG packs well
MOST_AXES = 5
SIMULATOR_SETTINGS = {"env_args", "env_info", "env"}


@dataclass(frozen=True)
class Part:
    """A field of the source, as it goes into a feature."""

    field: str
    width: int = 1
    dimensions: tuple[str, ...] | None = None
    """The labels of those that are taken, in the export's order. None takes all, as they are stored."""
    groups: tuple[tuple[str, range], ...] = ()


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Literal["numbers", "text", "task number", "video", "image"]
    parts: tuple[Part, ...]
    dtype: str = ""
    shape: tuple[int, ...] = (1,)
    names: tuple[str, ...] | None = None
    depth: dict[str, Any] | None = None
    """For depth: what the source declares of its scale."""

    @property
    def origin(self) -> tuple[str, ...]:
        return tuple(part.field for part in self.parts)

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
    codecs: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The one codec and pixel format of each video feature."""

    @property
    def cameras(self) -> list[Feature]:
        return [feature for feature in self.features if feature.is_camera]

    def feature(self, name: str) -> Feature | None:
        return next((feature for feature in self.features if feature.name == name), None)


def dimension_name(field_name: str, label: str | None) -> str:
    """Of a dimension of a vector that joins several fields. `label` is None for an unnamed scalar."""
    short = re.sub(r"^(actions?|observations?|obs)[./]", "", field_name)
    return short if label is None else f"{short}.{label}"


def by_reason(reasons: Mapping[str, str]) -> dict[str, list[str]]:
    """The names for which each reason is given."""
    names: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        names.setdefault(reason, []).append(name)
    return names


class LayoutBuilder:
    """Proposes a layout for a schema.

    An episode that differs in what a policy trains on is a misfit. Any other field that differs is left out.
    """

    def __init__(
        self, schema: Schema, datasets: Sequence[Dataset], options: Options, name_episodes: Callable[[list[int]], str]
    ) -> None:
        self._schema, self._datasets, self._options, self._name_episodes = schema, datasets, options, name_episodes
        self._relations = schema.relations()
        self._features: list[Feature] = []
        self._left_out = dict.fromkeys(options.leave_out, "You left it out.")
        self.misfits: list[tuple[str, Misfit]] = []
        """Each with the field that it is about."""
        self.notes: list[str] = []

    def build(self, fps: float) -> Layout:
        schema, asked_out = self._schema, self._options.leave_out
        signals = {name: column for name, column in schema.signals.items() if name not in asked_out}
        joined = [name for role in VECTORS for name in self._add_vector(role, signals)]
        for name, column in signals.items():
            if name not in joined:
                self._add_signal(column)
        for name, camera in schema.cameras.items():
            if name not in asked_out:
                self._add_camera(camera)
        for name, text in sorted(schema.texts.items()):
            if name not in asked_out and self._is_uniform(name, schema.absences(name, text.present)):
                # LeRobot would take such a name for numbers.
                prefix = "text." if name.startswith(("observation", "action")) else ""
                self._add(Feature(prefix + _legal(name), "text", (Part(name),), "string"))
        used = {name for feature in self._features for name in feature.origin}
        unusable = {name: reason for name, reason in schema.unusable.items() if name not in used}
        return Layout(fps, self._features, self._left_out | {k: v for k, v in unusable.items() if k not in asked_out})

    def _add(self, feature: Feature) -> None:
        taken, name = RESERVED | {each.name for each in self._features}, feature.name
        while name in taken:
            name += "_"
        self._features.append(replace(feature, name=name))

    def _differences(self, column: SignalColumn | CameraColumn) -> list[Misfit]:
        return [*self._schema.absences(column.name, column.present), *column.misfits()]

    def _require_uniform(self, column: SignalColumn | CameraColumn) -> bool:
        """The episodes that differ are misfits. Returns whether the others have the field."""
        self.misfits += [(column.name, misfit) for misfit in self._differences(column)]
        return not self._schema.is_rare(column.present)

    def _is_uniform(self, name: str, differences: Iterable[Misfit]) -> bool:
        """If the field is not, it is left out."""
        for places, sentence in differences:
            self._left_out[name] = f"It is not alike in all episodes. See {self._name_episodes(places)}: {sentence}"
            return False
        return True

    def _add_vector(self, role: Role, signals: dict[str, SignalColumn]) -> list[str]:
        """Returns the fields that need no column of their own."""
        name, datasets = VECTORS[role], self._datasets
        widths = {own: each.form.width for own, each in signals.items() if each.role is role and each.form.width}
        evidence = Evidence(
            self._relations,
            datasets[0].layout.roles,
            is_simulated=any(SIMULATOR_SETTINGS & each.metadata.keys() for each in datasets),
            has_lerobot_state=VECTORS[Role.STATE] in self._schema.signals,
        )
        vector = choose(role, widths, evidence)
        columns = [signals[own] for own in vector.parts if self._require_uniform(signals[own])]
        parts = [self._part(column, may_lose_clocks=column.name != name) for column in columns]
        self._describe(role, vector, columns, parts)
        if not columns:
            return []
        width = sum(part.width for part in parts)
        names = _joined_names(columns, parts) if len(parts) > 1 else parts[0].dimensions or columns[0].form.names
        self._features.append(Feature(name, "numbers", tuple(parts), _widest(columns), (width,), names))
        if any("modality" in each.metadata for each in datasets):  # GR00T finds the parts by their own columns
            return [name]
        return [part.field for part, column in zip(parts, columns, strict=True) if part.width == column.form.width]

    def _part(self, column: SignalColumn, *, may_lose_clocks: bool = False) -> Part:
        form = column.form
        if len({each.names for each in column.usual}) > 1 and form.width > 1:
            self.notes.append(f"The episodes order the dimensions of {column.name} differently. Names match them up.")
        labels = _labels(column)
        kept = tuple(label for label in labels if (column.name, label) not in self._relations.clocks)
        if may_lose_clocks and 0 < len(kept) < len(labels) and len(set(labels)) == len(labels):
            return Part(column.name, len(kept), kept)
        return Part(column.name, form.width, form.names if form.has_unique_names else None, form.groups)

    def _describe(self, role: Role, vector: Vector, columns: list[SignalColumn], parts: list[Part]) -> None:
        name, passed_over = VECTORS[role], dict(vector.passed_over)
        for column, part in zip(columns, parts, strict=True):
            lost = [label for label in _labels(column) if part.dimensions and label not in part.dimensions]
            passed_over |= {f"{column.name}[{label}]": "a clock" for label in lost}
        if not columns:
            self.notes.append(f"No signal was taken for the {role}, so the export has no {name}.")
        if vector.is_guess:
            self.notes.append(f"What goes into {name} is a guess. The layout's roles overrule it.")
        if passed_over:
            listed = "; ".join(f"{short_list(names, 4)} ({why})" for why, names in by_reason(passed_over).items())
            effect = "learn" if role is Role.ACTION else "see"
            self.notes.append(f"Not in {name}, so a policy will not {effect} it: {listed}.")

    def _add_signal(self, column: SignalColumn) -> None:
        name, form, role = column.name, column.form, column.role
        is_counter = role in (Role.COUNTER, Role.TIME)
        if is_counter and name in (*COUNTED, SUBTASK_INDEX):
            if "episode_index" not in self._schema.signals:  # in LeRobot's own rows, the new ones mean the same
                self._left_out[name] = "It is counted anew, with the timestamps on the frame grid."
        elif role is Role.TIME:
            self._left_out[name] = "The timestamps are put on the frame grid."
        elif form.is_stream and role in (Role.COUNTER, Role.CALIBRATION):
            self._left_out[name] = "It is a message's own stamp or calibration."
        elif not form.width or len(form.shape) > MOST_AXES:
            self._left_out[name] = "LeRobot has no column of its shape."
        elif not self._is_uniform(name, self._differences(column)):
            return
        elif form.has_texts:
            self._add(Feature(_legal(name), "task number", (Part(name),), "int64"))
        else:
            new = "next.reward" if name in ("reward", "rewards") else _legal(name)
            names = form.names if len(form.shape) == 1 else None
            self._add(Feature(new, "numbers", (self._part(column),), _widest([column]), form.shape, names))

    def _add_camera(self, column: CameraColumn) -> None:
        name, forms = column.name, column.usual
        if forms and (reason := _why_not(forms[0], self._options)):
            self._left_out[name] = reason
            return
        if not self._require_uniform(column):
            return
        new, parts = CAMERA_PREFIX + SAYING_NOTHING.sub("", _legal(name)), (Part(name),)
        if not forms:  # no episode has its frames, and each is named for that
            self._add(Feature(new, "video", parts, shape=(0, 0, 3)))
            return
        size, storages = forms[0].size, {form.storage for form in forms}
        if (scale := forms[0].depth_scale) is not None:
            depth = {"is_depth_map": True, **dict(scale)}
            self._add(Feature(new, "video" if "video" in storages else "image", parts, shape=(*size, 1), depth=depth))
            return
        self.notes += _conversions(name, forms)
        channels = 3 if any(form.channels >= 3 for form in forms) else 1
        is_large = storages == {"arrays"} and size[0] * size[1] > LOSSLESS_PIXELS
        # GR00T reads cameras only from video files.
        if "video" in storages or self._options.is_v2 or (channels == 3 and (self._options.reencode or is_large)):
            self._add(Feature(new, "video", parts, shape=(*size, 3)))
        else:
            self._add(Feature(new, "image", parts, shape=(*size, channels)))


def _legal(name: str) -> str:
    """It names a column, a key of the statistics and perhaps a folder."""
    return re.sub(r"[^\w.-]+", "_", name.replace("/", ".")).strip(".")[:100] or "field"


def _widest(columns: Sequence[SignalColumn]) -> str:
    dtype = np.result_type(*{form.dtype for column in columns for form in column.usual})
    return "float32" if dtype == np.float16 else dtype.name


def _labels(column: SignalColumn) -> Sequence[str]:
    return column.form.names or [",".join(map(str, index)) for index in np.ndindex(column.form.shape)]


def _joined_names(columns: list[SignalColumn], parts: list[Part]) -> tuple[str, ...]:
    return tuple(
        dimension_name(column.name, label if column.form.width > 1 or column.form.names else None)
        for column, part in zip(columns, parts, strict=True)
        for label in part.dimensions or _labels(column)
    )


def _why_not(form: CameraForm, options: Options) -> str | None:
    if form.kind is PictureKind.MASK:
        return "It is a mask, and LeRobot would take its numbers for colours."
    if form.kind is PictureKind.DEPTH and options.is_v2:
        return "It is depth, which v2.1 cannot hold."
    if form.kind is PictureKind.DEPTH and form.depth_scale is None:
        return "It is depth, which is only copied from LeRobot's own form."
    return None


def _conversions(name: str, forms: list[CameraForm]) -> list[str]:
    notes, channels = [], {form.channels for form in forms}
    if min(channels) < 3 <= max(channels):
        notes.append(f"{name} is grey in some episodes and colour in others. All are written as colour.")
    if channels & {2, 4}:
        notes.append(f"The last channel of {name}, which is taken for transparency, is left out.")
    if dtypes := sorted({form.dtype for form in forms} - {"uint8"}):
        notes.append(f"The {short_list(dtypes)} pixels of {name} are written in 8 bits, as they are shown.")
    return notes
