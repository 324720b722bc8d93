"""Reads what has been written as a trainer will, and compares it with the source.

Dimensions are looked up by the names that the export declares, and in the source's own types, so that a fault of the
writer cannot repeat itself here.
"""

import io
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
from PIL import ExifTags, Image

from ...loaders.errors import DatasetError
from ...loaders.formats import open_dataset
from ...loaders.model import Episode
from ...loaders.readers import Array, Camera, Clip, VideoCamera
from ...loaders.sources import Folder
from .flags import moved_end
from .layout import Feature, Layout, dimension_name
from .rows import MODES
from .steps import Steps
from .videos import TOLERANCE_S

LOSSY_LEVELS = 12  # the mean by which encoding may change a picture that is shrunk to 8 by 8


class ReadBackError(DatasetError):
    """A fault of the export, not of its source."""


def _read_back_error(cause: str) -> DatasetError:
    remedy = "Nothing has been written. Please report this. If it is about video, try --reencode."
    return ReadBackError("The export", f"the written data differs from the source: {cause}", remedy)


def check_rows(table: pa.Table, layout: Layout, episode: Episode, steps: Steps, kept: Steps) -> None:
    """`table` should hold these `steps` of the episode, which are some of the `kept` ones."""
    if len(table) != len(steps):
        raise _read_back_error(f"episode {episode.id} has the wrong number of rows")
    for feature in layout.features:
        if feature.kind == "numbers":
            is_right = _has_the_numbers(_as_rows(table[feature.name]), feature, episode, steps, kept)
        elif feature.kind == "text":
            texts = [episode.texts[feature.field][step].encode(errors="replace").decode() for step in steps]
            is_right = table[feature.name].to_pylist() == texts
        elif feature.kind == "image":
            cells = zip(table[feature.name].to_pylist(), steps, strict=True)
            camera = episode.cameras[feature.field]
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
    """Reads the buffer directly, since `to_numpy` imports pandas."""
    values = column.combine_chunks()
    while pa.types.is_fixed_size_list(values.type):
        values = values.flatten()
    if pa.types.is_boolean(values.type):
        return np.array(values.to_pylist()).reshape(len(column), -1)
    return np.from_dlpack(values).reshape(len(column), -1)


def _has_the_numbers(written: Array, feature: Feature, episode: Episode, steps: Steps, kept: Steps) -> bool:
    columns: list[Array] = []
    for part in feature.parts:
        signal, at = episode.signals[part.field], np.fromiter(steps, int)
        if (end := moved_end(part.field, signal, kept)) is not None:
            at[at == kept[end]] = end
        stored = list(signal.rows[at].T)
        if feature.names and (part.dimensions or len(set(signal.names or ())) == signal.width > 1):
            labels = [dimension_name(part.field, each) if len(feature.parts) > 1 else each for each in signal.labels]
            by_name, declared = dict(zip(labels, stored, strict=True)), feature.names[len(columns) :][: part.width]
            stored = [by_name[name] for name in declared if name in by_name]
        columns += stored
    return len(columns) == written.shape[1] and all(
        np.array_equal(own.astype(column.dtype), column, equal_nan=column.dtype.kind == "f")
        for own, column in zip(written.T, columns, strict=True)
    )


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


def compare_frames(copy: Camera, source: Camera, steps: Steps, *, at_both_ends: bool, is_encoded: bool) -> None:
    """Compares the first frame of each run of steps, and perhaps the very last."""
    rows = [steps.count_before(run.start) for run in steps.runs]
    for at in (*rows, len(steps) - 1) if at_both_ends else rows:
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
