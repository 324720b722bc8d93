"""features.json, in its current and legacy forms, flattened into leaves."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal

from ... import limits
from ...errors import DatasetError
from ...readers.json_files import REPAIR, as_object

STEPS = "steps"
DTYPES = {"string", "bool", "float16", "bfloat16", "float32", "float64"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}
LEGACY_KINDS = {
    "FeaturesDict": "featuresDict",
    "Sequence": "sequence",
    "Dataset": "sequence",
    "Tensor": "tensor",
    "Scalar": "tensor",
    "Image": "image",
    "LabeledImage": "image",
    "Text": "text",
    "ClassLabel": "classLabel",
    "Video": "video",
    "Audio": "audio",
    "BBoxFeature": "boundingBox",
    "Translation": "translation",
    "TranslationVariableLanguages": "translation",
}
CURRENT_KINDS = tuple(dict.fromkeys(LEGACY_KINDS.values()))

Shape = tuple[int | None, ...]


@dataclass(frozen=True)
class Leaf:
    path: tuple[str, ...] = ()
    """Its names may themselves contain "/", so a key is never split."""
    depth: int = 0
    """This many sequences enclose the leaf, `steps` included."""
    kind: Literal["tensor", "image", "label", "unknown"] = "unknown"
    dtype: str = "unknown"
    shape: Shape = ()
    encoding: str = "none"
    optional: bool = False
    description: str = ""
    class_names: list[str] | None = None

    @property
    def key(self) -> str:
        return "/".join(self.path)

    @property
    def is_per_step(self) -> bool:
        return self.path[0] == STEPS and self.depth > 0

    @property
    def name(self) -> str:
        return "/".join(self.path[1:] or self.path) if self.is_per_step else self.key

    @property
    def labels_file(self) -> str:
        return "-".join(part.replace("/", ".") for part in self.path) + ".labels.txt"


def parse_schema(stored: dict[str, Any], file: str) -> list[Leaf]:
    try:
        leaves = list(islice((leaf for leaf in _walk(stored, Leaf(), 0) if leaf.path), limits.FIELDS.most + 1))
    except (RecursionError, TypeError, ValueError) as error:
        raise DatasetError(file, f"the features are not described as TFDS does ({error})", REPAIR) from error
    limits.FIELDS.check(len(leaves), file, "the list of features")
    if not any(leaf.is_per_step for leaf in leaves):
        names = ", ".join(dict.fromkeys(leaf.path[0] for leaf in leaves)) or "none"
        cause = f"this TFDS dataset is not RLDS: it has no sequence called steps (its features: {names})"
        raise DatasetError(file, cause, "Open a dataset of episodes.")
    return leaves


def _walk(feature: Any, place: Leaf, nesting: int) -> Iterator[Leaf]:
    if nesting > limits.SCHEMA_NESTING.most:
        raise ValueError(limits.SCHEMA_NESTING.exceeded("their nesting")[0])
    if not isinstance(feature, dict):
        raise ValueError(f"{place.key or 'the top'} is not an object")
    kind, content = _kind_and_content(feature)
    place = replace(place, description=str(feature.get("description") or place.description))
    if kind == "featuresDict":
        for name, child in content.items():
            yield from _walk(child, replace(place, path=(*place.path, name), description=""), nesting + 1)
    elif kind == "sequence":
        yield from _walk(content.get("feature"), replace(place, depth=place.depth + 1), nesting + 1)
    elif kind == "translation":
        varies = content.get("variableLanguagesPerExample") or "Variable" in str(feature.get("type"))
        for name in ("language", "translation") if varies else content.get("languages") or ():
            path, depth = (*place.path, str(name)), place.depth + bool(varies)
            yield replace(place, path=path, depth=depth, kind="tensor", dtype="string")
    else:
        yield _leaf(kind, content, place)


def _kind_and_content(feature: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    for kind in CURRENT_KINDS:
        if kind in feature:
            content = as_object(feature[kind])
            return kind, as_object(content.get("features")) if kind == "featuresDict" else content
    stored = as_object(feature.get("jsonFeature")).get("json", feature.get("content"))
    content = as_object(json.loads(stored) if isinstance(stored, str) else stored)
    kind = LEGACY_KINDS.get(str(feature.get("type") or feature.get("pythonClassName")).rpartition(".")[2], "")
    if not kind and {"shape", "dtype"} <= set(content):  # a project's own subclass
        kind = "image" if "encoding_format" in content else "tensor"
    if kind == "featuresDict" and "proto_cls" in feature:
        content = as_object(content.get("features"))
    return kind, content


def _leaf(kind: str, content: dict[str, Any], place: Leaf) -> Leaf:
    if kind == "text" or (kind == "audio" and (content.get("lazyDecode") or content.get("lazy_decode"))):
        return replace(place, kind="tensor", dtype="string")
    if kind == "classLabel":
        return replace(place, kind="label", dtype="int64")
    if kind == "boundingBox":
        return replace(place, kind="tensor", dtype="float32", shape=(4,))
    dtype, shape = str(content.get("dtype") or ("" if kind == "tensor" else "uint8")), _shape(content.get("shape"))
    dtype = {"object": "string", "str": "string"}.get(dtype, dtype)
    if kind == "image":
        return replace(place, kind="image", dtype=dtype, shape=shape)
    if kind == "video":
        return replace(place, kind="image", dtype=dtype, shape=shape[1:], depth=place.depth + 1)
    encoding = str(content.get("encoding") or "none").lower()
    if not kind or dtype not in DTYPES or encoding not in ("none", "bytes", "zlib"):
        return place
    return replace(
        place, kind="tensor", dtype=dtype, shape=shape, encoding=encoding, optional=bool(content.get("optional"))
    )


def _shape(stored: Any) -> Shape:
    sides = stored.get("dimensions") if isinstance(stored, dict) else stored
    if len(sides or ()) > limits.SCHEMA_NESTING.most:
        raise ValueError(limits.SCHEMA_NESTING.exceeded("a shape")[0])
    return tuple(None if side is None or int(str(side)) < 0 else int(side) for side in sides or ())
