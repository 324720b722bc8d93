"""An exported episode's rows, as Arrow columns."""

import io
import json
from collections.abc import Sequence
from itertools import groupby

import numpy as np
import pyarrow as pa
from PIL import ExifTags, Image

from ...loaders.model import Episode, Signal
from ...loaders.readers import IMAGE_FORMATS, Array, Camera
from .flags import flag_rows, is_flag
from .layout import Feature, Part
from .timeline import Timeline

MODES = {1: "L", 3: "RGB"}
IMAGE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
LANGUAGE_ENTRY = pa.struct(
    [
        *((name, pa.string()) for name in ("role", "content", "style")),
        ("timestamp", pa.float32()),
        ("camera", pa.string()),
        ("tool_calls", pa.list_(pa.string())),
    ]
)


def parts_of(episode: Episode, feature: Feature, timeline: Timeline) -> list[Array]:
    """Returns the rows of each part, with their dimensions in the export's order. Only sums change their type."""
    return [_rows_of(part, episode.signals[part.field], timeline) for part in feature.parts]


def _rows_of(part: Part, signal: Signal, timeline: Timeline) -> Array:
    columns, blocks, start = part.columns_in(signal), [], 0
    for (shift, is_summed), run in groupby(part.dimensions, lambda each: (each.shift, each.is_summed)):
        own = columns[start : start + len(list(run))]
        start += len(own)
        if is_summed:
            wide = signal.rows[:, own].astype(np.float64 if signal.values.dtype.kind == "f" else np.int64)
            blocks.append(np.where(timeline.counts[:, None] > 0, timeline.reduce(np.add, wide, shift), 0))
        elif is_flag(part.field, signal):
            blocks.append(flag_rows(part.field, signal, timeline, shift)[:, own])
        else:
            blocks.append(signal.rows[timeline.steps(shift)][:, own])
    return np.hstack(blocks)


def numbers_of(episode: Episode, feature: Feature, timeline: Timeline) -> Array:
    """Returns an array of shape (rows, width)."""
    return np.hstack([rows.astype(feature.dtype) for rows in parts_of(episode, feature, timeline)])


def chosen_columns(episode: Episode, feature: Feature) -> Array:
    """Returns the feature's dimensions at every step of the source, with no shift."""
    signals = (episode.signals[name] for name in feature.fields)
    blocks = (signal.rows[:, part.columns_in(signal)] for part, signal in zip(feature.parts, signals, strict=True))
    return np.hstack([block.astype(feature.dtype) for block in blocks])


def as_column(rows: Array, shape: tuple[int, ...] = (1,)) -> pa.Array:
    values = np.ascontiguousarray(rows).ravel()
    # The buffer is used directly, since pa.array imports pandas.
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
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)


def nested_column(rows: Array) -> pa.Array:
    """Returns nested lists of variable length, in which LeRobot stores statistics."""
    column = as_column(rows)
    for side in rows.shape[:0:-1]:
        column = list_column(column, [side] * (len(column) // side))
    return column


def language_column(subtasks: Sequence[str | None], tasks: Sequence[str], times: Array) -> pa.Array:
    """Each row has the episode's list of subtasks.

    LeRobot holds an entry until the next and has no end marker, so the task itself follows a segment. Where there is
    no task either, the rows list only the entries that are still to come, so that none is in force.
    """
    start = next((step for step, label in enumerate(subtasks) if label), len(subtasks))
    labels = [*subtasks[:start], *(label or task for label, task in zip(subtasks[start:], tasks[start:], strict=True))]
    runs = [(label, len(list(run))) for label, run in groupby(labels)]
    firsts = np.cumsum([0, *(count for _, count in runs[:-1])])
    entries = [
        {"role": "assistant", "content": label, "style": "subtask", "timestamp": float(times[first])} if label else None
        for (label, _), first in zip(runs, firsts, strict=True)
    ]
    lists = [list(filter(None, entries if entry else entries[at:])) for at, entry in enumerate(entries)]
    kind = pa.list_(LANGUAGE_ENTRY)
    return pa.concat_arrays([pa.repeat(pa.scalar(own, kind), n) for own, (_, n) in zip(lists, runs, strict=True)])


def image_column(camera: Camera, feature: Feature, steps: Sequence[int]) -> pa.Array:
    return pa.array([{"bytes": _image_file(camera, feature, step), "path": None} for step in steps], IMAGE)


def _image_file(camera: Camera, feature: Feature, step: int) -> bytes:
    """Returns the stored file if every reader decodes it to the declared picture, or else a PNG of that picture.

    Raises ValueError for a frame that is unlike the feature.
    """
    if stored := camera.stored(step):
        with Image.open(io.BytesIO(stored), formats=IMAGE_FORMATS) as image:
            is_upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
            has_its_mode = feature.depth or image.mode == MODES[feature.channels]
            if is_upright and has_its_mode and image.size == feature.size:
                return stored
    picture = exported_picture(camera, feature, step)
    file = io.BytesIO()
    picture.save(file, "TIFF" if feature.depth else "PNG", compress_level=3)
    return file.getvalue()


def exported_picture(camera: Camera, feature: Feature, step: int) -> Image.Image:
    """Returns the frame as it is shown, in the feature's channels. Depth keeps its stored numbers."""
    picture = Image.fromarray(np.squeeze(camera.unconverted(step))) if feature.depth else camera.picture(step)
    if picture.size != feature.size:
        raise ValueError(f"step {step} is {picture.width} × {picture.height}, unlike the first")
    if feature.depth:
        return picture
    if feature.channels == 1 and picture.mode.startswith("RGB"):
        raise ValueError(f"step {step} is in colour, unlike the first")
    return picture.convert(MODES[feature.channels])


def mark_images(table: pa.Table, images: Sequence[Feature]) -> pa.Table:
    """Adds the metadata by which the `datasets` library recognises a column of images."""
    info = {"features": {feature.name: {"_type": "Image"} for feature in images}}
    return table.replace_schema_metadata({"huggingface": json.dumps({"info": info})}) if images else table
