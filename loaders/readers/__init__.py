"""Readers of file types, which know nothing of datasets: video, images, arrays, tables, HDF5, logs, URDF and text."""

from .csv_files import read_csv, sniff_csv
from .frames import (
    MIN_PICTURE_SIDE,
    ArrayCamera,
    BrokenCamera,
    Camera,
    CameraInfo,
    Clip,
    EncodedCamera,
    PictureKind,
    StoredVideo,
    SwitchedCamera,
    VideoCamera,
    is_upright,
    shrunk,
)
from .frames.masks import coloured_mask
from .frames.stills import IMAGE_FORMATS
from .hdf5 import HdfFile, declare_threads_idle
from .json_files import parse_object, read_object
from .names import name_words
from .robots import Joint, Robot, Shape, Urdf, read_shapes, read_urdf
from .steps import Array, LazySteps
from .tables import ParquetFile
from .text_files import decode_text

__all__ = [
    "IMAGE_FORMATS",
    "MIN_PICTURE_SIDE",
    "Array",
    "ArrayCamera",
    "BrokenCamera",
    "Camera",
    "CameraInfo",
    "Clip",
    "EncodedCamera",
    "HdfFile",
    "Joint",
    "LazySteps",
    "ParquetFile",
    "PictureKind",
    "Robot",
    "Shape",
    "StoredVideo",
    "SwitchedCamera",
    "Urdf",
    "VideoCamera",
    "coloured_mask",
    "declare_threads_idle",
    "decode_text",
    "is_upright",
    "name_words",
    "parse_object",
    "read_csv",
    "read_object",
    "read_shapes",
    "read_urdf",
    "shrunk",
    "sniff_csv",
]
