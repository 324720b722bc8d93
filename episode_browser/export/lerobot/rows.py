"""An exported episode's rows, as Arrow columns."""

import io
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from PIL import Image

from ...loaders import IMAGE_FORMATS, Array, Camera, Episode
from .layout import Feature

IMAGE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
LANGUAGE_ENTRY = pa.struct(
    [
        *((name, pa.string()) for name in ("role", "content", "style")),
        ("timestamp", pa.float32()),
        ("camera", pa.string()),
        ("tool_calls", pa.list_(pa.string())),
    ]
)


def numbers_of(episode: Episode, feature: Feature, steps: range) -> Array:
    """As (steps, width)."""
    parts = [episode.signals[name].rows[steps.start : steps.stop] for name in feature.origin]
    return np.hstack(parts).astype(feature.dtype)


def as_column(rows: Array, shape: tuple[int, ...] = (1,)) -> pa.Array:
    values = np.ascontiguousarray(rows).ravel()
    # From the buffer, since pa.array imports pandas.
    data = np.packbits(values, bitorder="little") if values.dtype == np.bool_ else values
    column = pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(data)])
    for side in () if shape == (1,) else shape[::-1]:
        column = pa.FixedSizeListArray.from_arrays(column, side)
    return column


def list_column(values: pa.Array, lengths: Sequence[int]) -> pa.Array:
    return pa.ListArray.from_arrays(as_column(np.cumsum([0, *lengths], dtype=np.int32)), values)


def text_column(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.Array.from_buffers(
        pa.string(), len(texts), [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    )


def nested_column(rows: Array) -> pa.Array:
    """Lists of any length, as LeRobot stores statistics."""
    column = as_column(rows)
    for side in rows.shape[:0:-1]:
        column = list_column(column, [side] * (len(column) // side))
    return column


def language_column(subtasks: Sequence[str | None], times: Array) -> pa.Array:
    """Each row has the whole list. An entry holds until the next, so one without content ends a segment."""
    entries = [
        {"role": "assistant", "content": label, "style": "subtask", "timestamp": float(times[step])}
        for step, label in enumerate(subtasks)
        if label != (subtasks[step - 1] if step else None)
    ]
    return pa.repeat(pa.scalar(entries, pa.list_(LANGUAGE_ENTRY)), len(subtasks))


def image_column(camera: Camera, feature: Feature, steps: range) -> pa.Array:
    return pa.array([{"bytes": _image_file(camera, feature, step), "path": None} for step in steps], IMAGE)


def _image_file(camera: Camera, feature: Feature, step: int) -> bytes:
    """The stored file, or a PNG of stored pixels. Raises ValueError for one of another size."""
    stored = camera.stored(step)
    picture = Image.open(io.BytesIO(stored), formats=IMAGE_FORMATS) if stored else _picture(camera, step)
    if picture.size != feature.shape[1::-1]:
        raise ValueError(f"step {step} is {picture.width} × {picture.height}, unlike the first")
    if stored:
        return stored
    picture.save(file := io.BytesIO(), "PNG", compress_level=3)
    return file.getvalue()


def _picture(camera: Camera, step: int) -> Image.Image:
    picture = camera.picture(step)
    return picture.convert("RGB") if picture.mode == "RGBX" else picture


def with_image_marks(table: pa.Table, features: Sequence[Feature]) -> pa.Table:
    """By which the `datasets` library knows a column of images."""
    images: Mapping[str, Any] = {each.name: {"_type": "Image"} for each in features if each.kind == "image"}
    return (
        table.replace_schema_metadata({"huggingface": json.dumps({"info": {"features": images}})}) if images else table
    )
