"""The features that info.json declares. They are hints: types and sizes come from the files."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ... import limits
from ...errors import ReadWarning
from ...model.dataset import Field, FieldKind
from ...model.digest import covers_lerobot_picture
from ...model.naming import PictureShape, picture_kind, picture_shape, role_of
from ...model.signals import Role
from ...readers import PictureKind
from ...readers.json_files import as_object, whole_number
from .modality import Modality


@dataclass(frozen=True)
class Feature:
    name: str
    dtype: str
    shape: tuple[int | None, ...]
    names: list[str] | None
    groups: dict[str, range]
    """Groups come from `names` that are spelt {"left": [...], "right": [...]}."""
    details: dict[str, Any]
    description: str

    @property
    def is_declared_depth(self) -> bool:
        return any(self.details.get(key) is True for key in ("is_depth_map", "video.is_depth_map"))

    @property
    def is_depth(self) -> bool:
        return self.is_declared_depth or picture_kind(self.name) is PictureKind.DEPTH

    @cached_property
    def picture(self) -> PictureShape | None:
        """Returns the shape of a camera that was stored as nested lists of numbers, and None for any other feature."""
        return picture_shape("depth" if self.is_declared_depth else self.name, self.dtype, self.shape)

    @property
    def is_picture_in_digest(self) -> bool:
        picture = self.picture
        return picture is not None and covers_lerobot_picture(self.dtype, picture.channels, is_depth=self.is_depth)

    @property
    def kind(self) -> FieldKind:
        if self.dtype in ("video", "image") or self.picture:
            return "camera"
        if self.dtype in ("string", "large_string", "language"):
            return "text"
        return "signal" if self.dtype.startswith(("float", "double", "int", "uint", "bool")) else "extra"

    def as_field(self, modality: Modality) -> Field:
        if self.kind != "signal":
            return Field(
                self.name, self.kind, self.dtype, self.shape, description=self.description, details=self.details
            )
        role = signal_role(self.name, self.dtype, math.prod(side or 1 for side in self.shape), modality)
        return Field(self.name, self.kind, self.dtype, self.shape, self.names, self.description, role)


def signal_role(name: str, dtype: str, width: int, modality: Modality) -> Role:
    if width == 1 and modality.indexes_tasks(name, dtype):
        return Role.COUNTER
    if name in modality.roles:
        return modality.roles[name]
    return Role.TIME if name == "timestamp" and width == 1 else role_of(name, dtype, width)


def parse_features(stored: object, file: str, warnings: list[ReadWarning]) -> dict[str, Feature]:
    if not isinstance(stored, dict):
        warnings.append(ReadWarning(f"{file} lists no features, so names and video cameras are unknown."))
    limits.FIELDS.check(len(as_object(stored)), file, "the list of features")
    features = {}
    for name, entry in as_object(stored).items():
        if not isinstance(entry, dict):
            warnings.append(ReadWarning(f"{file}: the feature {name} is not an object, so its description is ignored."))
            continue
        shape, dtype = entry.get("shape"), str(entry.get("dtype") or "").strip().lower()
        details = as_object(entry.get("video_info")) | as_object(entry.get("info"))
        if "video.codec" in details and dtype not in ("video", "image"):
            text = f"{file}: {name} has the dtype {entry.get('dtype')!r}, but a codec, so it is read as video."
            warnings.append(ReadWarning(text))
            dtype = "video"
        features[name] = Feature(
            name=name,
            dtype=dtype or "unknown",
            shape=tuple(map(whole_number, shape if isinstance(shape, list) else [] if shape is None else [shape])),
            names=flatten_names(entry.get("names")) or None,
            groups=_name_groups(entry.get("names")),
            details=details,
            description=str(entry.get("description") or ""),
        )
    return features


def flatten_names(names: object) -> list[str]:
    """Accepts a list, a list in a list, {"motors": [...]}, {name: position} and a lone string."""
    if isinstance(names, dict):
        if names and all(type(position) is int for position in names.values()):
            in_order = sorted(names.values()) == list(range(len(names)))
            return sorted(names, key=names.__getitem__) if in_order else []
        names = list(names.values())
    if isinstance(names, list):
        return [name for item in names for name in flatten_names(item)]
    return [] if names is None else [str(names)]


def _name_groups(names: object) -> dict[str, range]:
    if not isinstance(names, dict) or len(names) < 2 or not all(isinstance(part, list) for part in names.values()):
        return {}
    groups, start = {}, 0
    for name, part in names.items():
        groups[name] = range(start, start + len(flatten_names(part)))
        start = groups[name].stop
    return groups
