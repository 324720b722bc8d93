"""Checks what has been written, as its readers will meet it."""

import zlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...loaders import Camera, Clip, DatasetError, Folder, VideoCamera, open_dataset

TOLERANCE_S = 1e-4  # LeRobot's own


def _wrong(cause: str) -> DatasetError:
    remedy = "Nothing has been written. Try --reencode if it is about video, and please report it."
    return DatasetError("The export", f"it does not read back as it was written: {cause}", remedy)


def checksum(table: pa.Table) -> int:
    """Of its numbers and its images."""
    total = len(table)
    for column in (chunk for chunks in table.columns for chunk in chunks.chunks):
        while pa.types.is_fixed_size_list(column.type):
            column = column.flatten()
        if pa.types.is_struct(column.type):
            total = zlib.crc32(b"".join(column.field("bytes").to_pylist()), total)
        elif pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
            width = column.type.bit_width // 8
            total = zlib.crc32(column.buffers()[1].slice(column.offset * width, len(column) * width), total)
    return total


def check_rows(path: Path, checksums: list[int]) -> None:
    """One for each row group."""
    with pq.ParquetFile(path) as file:
        groups = (file.read_row_group(group, use_threads=False) for group in range(file.num_row_groups))
        if list(map(checksum, groups)) != checksums:
            raise _wrong("the rows differ")


def read_back(path: Path, first_frame: int, steps: int, fps: float) -> VideoCamera:
    """An episode's camera, which has a frame at each of its timestamps."""
    clip = Clip(path.name, steps, fps, first_frame / fps, (first_frame + steps) / fps)
    camera, stamps = VideoCamera(Folder(path.parent), clip), (np.arange(steps) / fps).astype(np.float32)
    if camera.info().warnings or not (np.abs(camera.frame_times() - stamps) < TOLERANCE_S).all():
        raise _wrong("a video's frames are not at the rows' times")
    return camera


def compare(copy: Camera, source: Camera, steps: range, *, at_both_ends: bool) -> None:
    for at in (0, len(steps) - 1) if at_both_ends else (0,):
        if not np.array_equal(np.asarray(copy.picture(at))[..., :3], np.asarray(source.picture(steps[at]))[..., :3]):
            raise _wrong(f"a copied frame differs from step {steps[at]} of its source")


def check_dataset(folder: Path, lengths: list[int]) -> None:
    """The metadata, and through it the first and the last episode."""
    dataset = open_dataset(folder)
    if dataset.listed_lengths() != lengths or dataset.warnings:
        raise _wrong(" ".join(dataset.warnings) or "its list of episodes differs")
    faults = (dataset.trainer_faults() or []) if (dataset.version or "").startswith("v3") else []
    faults += filter(None, (dataset.trainer_fault(dataset[position]) for position in {0, len(dataset) - 1}))
    if faults:
        raise _wrong(faults[0])
