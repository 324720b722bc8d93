"""Reads what has been written as a trainer will, and compares it with the source.

Dimensions are looked up by the names that the export declares, and in the source's own types, so that a fault of the
writer cannot repeat itself here.
"""

import io
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
from PIL import ExifTags, Image

from ...loaders.errors import DatasetError
from ...loaders.formats import open_dataset
from ...loaders.model import Episode, Signal
from ...loaders.readers import Array, Camera, Clip, VideoCamera
from ...loaders.sources import Folder
from .flags import flag_rows, is_flag
from .layout import Feature, Part, dimension_name
from .rows import MODES
from .shaped import Shaped
from .timeline import Timeline
from .videos import TOLERANCE_S

LOSSY_LEVELS = 12  # the mean by which encoding may change a picture that is shrunk to 8 by 8


class ReadBackError(DatasetError):
    """A fault of the export, not of its source."""


def _read_back_error(cause: str) -> DatasetError:
    remedy = "Nothing has been written. Please report this. If it is about video, try --reencode."
    return ReadBackError("The export", f"the written data differs from the source: {cause}", remedy)


def check_rows(table: pa.Table, shaped: Shaped, rows: range) -> None:
    """`table` should hold these rows of the episode."""
    episode, timeline = shaped.episode, shaped.timeline

    def steps(feature: Feature) -> list[int]:
        return shaped.steps(feature)[rows.start : rows.stop]

    if len(table) != len(rows):
        raise _read_back_error(f"episode {episode.id} has the wrong number of rows")
    for feature in shaped.layout.features:
        if feature.kind == "numbers":
            is_right = _has_the_numbers(_as_rows(table[feature.name]), feature, episode, timeline, rows)
        elif feature.kind == "text":
            texts = [episode.texts[feature.field][step].encode(errors="replace").decode() for step in steps(feature)]
            is_right = table[feature.name].to_pylist() == texts
        elif feature.kind == "image":
            cells = zip(table[feature.name].to_pylist(), steps(feature), strict=True)
            camera = shaped.camera(feature)
            is_right = all(_is_the_frame(cell["bytes"], feature, camera, step) for cell, step in cells)
        else:
            continue
        if not is_right:
            raise _read_back_error(f"{feature.name} differs from {' + '.join(feature.fields)} of episode {episode.id}")


def check_counters(table: pa.Table, expected: Mapping[str, Array]) -> None:
    for name, values in expected.items():
        if not np.array_equal(_as_rows(table[name])[:, 0], values):
            raise _read_back_error(f"the column {name} is not as planned")


def _as_rows(column: pa.ChunkedArray) -> Array:
    """Reads the buffer directly, since `to_numpy` imports pandas and `flatten` imports Arrow's compute functions."""
    values = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    while pa.types.is_fixed_size_list(values.type):
        if values.null_count:
            raise _read_back_error("some rows have no value")
        values = values.values.slice(values.offset * values.type.list_size, len(values) * values.type.list_size)
    if pa.types.is_boolean(values.type):
        return np.array(values.to_pylist()).reshape(len(column), -1)
    return np.from_dlpack(values).reshape(len(column), -1)


def _has_the_numbers(written: Array, feature: Feature, episode: Episode, timeline: Timeline, rows: range) -> bool:
    if written.shape[1] != len(feature.dimensions):
        return False
    start, steps = 0, cache(lambda shift: timeline.steps(shift)[rows])
    for part in feature.parts:
        signal = episode.signals[part.field]
        columns, is_a_flag = _declared_columns(feature, part, signal, start), is_flag(part.field, signal)
        for own, column, dimension in zip(written.T[start:], columns, part.dimensions, strict=False):
            stored = signal.rows[:, column]
            if dimension.is_summed:
                is_right = _are_the_sums(own, timeline.kept.take(stored), timeline.bounds + dimension.shift, rows)
            else:
                wanted = stored[steps(dimension.shift)]
                if is_a_flag:
                    wanted = flag_rows(part.field, signal, timeline, dimension.shift)[rows, column]
                is_right = np.array_equal(own.astype(stored.dtype), wanted, equal_nan=stored.dtype.kind == "f")
            if not is_right:
                return False
        start += part.width
    return True


def _declared_columns(feature: Feature, part: Part, signal: Signal, start: int) -> list[int]:
    """Returns the signal's columns that have the names which the export declares, if it has kept the source's."""
    labels = [dimension_name(part.field, each) if len(feature.parts) > 1 else each for each in signal.names or ()]
    by_name, declared = {name: at for at, name in enumerate(labels)}, (feature.names or ())[start:][: part.width]
    if declared and not feature.is_renamed and len(by_name) == len(labels) and by_name.keys() >= set(declared):
        return [by_name[name] for name in declared]
    return part.columns_in(signal)


def _are_the_sums(written: Array, kept: Array, bounds: Array, rows: range) -> bool:
    """Compares them with the rises of the running total, which is another way to the same sums."""
    values = np.nan_to_num(kept.astype(np.float64), posinf=0, neginf=0)
    wanted = np.diff(np.concatenate([[0], np.cumsum(values)])[bounds])[rows]
    has_gaps = np.diff(np.concatenate([[0], np.cumsum(~np.isfinite(kept))])[bounds])[rows] > 0
    is_near = np.isclose(written, wanted, rtol=1e-6, atol=1e-12 * np.abs(values).sum())
    return bool(np.where(has_gaps, ~np.isfinite(written), is_near).all())


def _is_the_frame(file: bytes, feature: Feature, camera: Camera, step: int) -> bool:
    with Image.open(io.BytesIO(file)) as image:
        if not feature.depth and image.mode != MODES[feature.channels]:
            return False
        if image.size != feature.size or image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
            return False
        if file == camera.stored(step):
            return True
        pixels = np.asarray(image)
    if feature.depth:
        return np.array_equal(pixels, np.squeeze(camera.unconverted(step)), equal_nan=True)
    return np.array_equal(pixels, np.asarray(camera.picture(step).convert(MODES[feature.channels])))


def open_written_video(path: Path, first_frame: int, steps: int, fps: float) -> VideoCamera:
    """Opens an episode's written video, and checks that it has a frame at each of the rows' timestamps."""
    clip = Clip(path.name, steps, fps, first_frame / fps, (first_frame + steps) / fps)
    camera, stamps = VideoCamera(Folder(path.parent), clip), (np.arange(steps) / fps).astype(np.float32)
    if camera.info().warnings or not (np.abs(camera.frame_times() - stamps) < TOLERANCE_S).all():
        raise _read_back_error("a video's frames are not at the rows' times")
    return camera


def compare_frames(copy: Camera, source: Camera, steps: Mapping[int, int], *, is_encoded: bool) -> None:
    """`steps` gives the source's step for each row of the copy that is to be compared."""
    for at in steps:
        pictures = [copy.picture(at).convert("RGB"), source.picture(steps[at]).convert("RGB")]
        if is_encoded:
            pictures = [picture.resize((8, 8), Image.Resampling.BOX) for picture in pictures]
        one, other = (np.asarray(picture, np.int16) for picture in pictures)
        if one.shape != other.shape or np.abs(one - other).mean() > (LOSSY_LEVELS if is_encoded else 0):
            raise _read_back_error(f"{'an encoded' if is_encoded else 'a copied'} frame differs from step {steps[at]}")


def check_dataset(folder: Path, lengths: list[int]) -> None:
    """Opens the export, and checks its metadata and its first and last episodes."""
    dataset = open_dataset(folder)
    if dataset.listed_lengths() != lengths or dataset.warnings:
        raise _read_back_error(" ".join(dataset.warnings) or "its list of episodes differs")
    faults = (dataset.trainer_faults() or []) if (dataset.version or "").startswith("v3") else []
    faults += filter(None, (dataset.trainer_fault(dataset[position]) for position in {0, len(dataset) - 1}))
    if faults:
        raise _read_back_error(faults[0])
