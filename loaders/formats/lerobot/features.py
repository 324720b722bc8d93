"""The features that info.json declares. They are hints: types and sizes come from the files."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from .. import limits
from ..frames import MIN_PICTURE_SIDE
from ..json_files import as_object, whole_number
from ..model import Field, FieldKind
from ..signals import Role, name_words, role_by_name
from .modality import Modality

COUNTERS = ("index", "frame_index", "episode_index", "task_index", "subtask_index")


@dataclass(frozen=True)
class Feature:
    name: str
    dtype: str
    shape: tuple[int | None, ...]
    names: list[str] | None
    groups: dict[str, range]
    """From `names` that are spelt {"left": [...], "right": [...]}."""
    details: dict[str, Any]
    description: str

    @property
    def is_declared_depth(self) -> bool:
        return any(self.details.get(key) is True for key in ("is_depth_map", "video.is_depth_map"))

    @property
    def is_named_depth(self) -> bool:
        return bool({"depth", "depths"} & set(name_words(self.name)))

    @property
    def is_picture_array(self) -> bool:
        """Whether this is a camera that was stored as nested lists of numbers."""
        sides = [side for side in self.shape if side and side >= MIN_PICTURE_SIDE]
        channels = [side for side in self.shape if side not in sides]
        if len(sides) != 2 or self.dtype in ("video", "image"):
            return False
        if self.is_named_depth or self.is_declared_depth:
            return channels in ([], [1])
        return self.dtype == "uint8" and channels in ([], [1], [3])

    @property
    def kind(self) -> FieldKind:
        if self.dtype in ("video", "image") or self.is_picture_array:
            return "camera"
        if self.dtype in ("string", "large_string", "language"):
            return "text"
        return "signal" if self.dtype.startswith(("float", "double", "int", "uint", "bool")) else "extra"

    def as_field(self, modality: Modality) -> Field:
        if self.kind != "signal":
            return Field(self.name, self.kind, self.dtype, self.shape, description=self.description)
        role = signal_role(self.name, self.dtype, math.prod(side or 1 for side in self.shape), modality)
        return Field(self.name, self.kind, self.dtype, self.shape, self.names, self.description, role)


def signal_role(name: str, dtype: str, width: int, modality: Modality) -> Role:
    if width == 1 and modality.indexes_tasks(name, dtype):
        return Role.COUNTER
    return modality.roles.get(name) or _role_by_name(name, dtype, width)


@lru_cache(4096)  # asked for every column of every episode
def _role_by_name(name: str, dtype: str, width: int) -> Role:
    if name == "timestamp" and width == 1:
        return Role.TIME
    return Role.COUNTER if name in COUNTERS else role_by_name(name, dtype, width)


def parse_features(stored: object, file: str, warnings: list[str]) -> dict[str, Feature]:
    if not isinstance(stored, dict):
        warnings.append(f"{file} lists no features, so names and video cameras are unknown.")
    limits.FIELDS.check(len(as_object(stored)), file, "the list of features")
    features = {}
    for name, entry in as_object(stored).items():
        if not isinstance(entry, dict):
            warnings.append(f"{file}: the feature {name} is not an object, so its description is ignored.")
            continue
        shape, dtype = entry.get("shape"), str(entry.get("dtype") or "").strip().lower()
        details = as_object(entry.get("video_info")) | as_object(entry.get("info"))
        if "video.codec" in details and dtype not in ("video", "image"):
            warnings.append(
                f"{file}: {name} has the dtype {entry.get('dtype')!r}, but a codec, so it is read as video."
            )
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
        groups[name] = range(start, start := start + len(flatten_names(part)))
    return groups
