"""Readers of file types, which know nothing of datasets: video, images, arrays, tables, HDF5, logs, URDF and text."""

from .csv_files import read_csv, sniff_csv
from .frames.camera import MIN_PICTURE_SIDE, BrokenCamera, Camera, CameraInfo, PictureKind, shrunk
from .frames.decoder import DECODERS
from .frames.masks import coloured_mask
from .frames.packets import StoredVideo
from .frames.stills import IMAGE_FORMATS, ArrayCamera, EncodedCamera, is_upright
from .frames.switched import SwitchedCamera
from .frames.timeline import Clip
from .frames.video import VideoCamera
from .hdf5.file import HdfFile
from .hdf5.workers import declare_threads_idle
from .json_files import parse_object, read_lines, read_object
from .names import name_words
from .predictions import PredictionFiles, Predictions, prediction_file_name
from .robots.meshes import Shape, read_shapes
from .robots.urdf import Joint, Robot, Urdf, read_urdf
from .steps import Array, LazySteps
from .tables.csv_text import MISSING
from .tables.parquet import ParquetFile
from .text_files import decode_text, read_text

__all__ = [
    "DECODERS",
    "IMAGE_FORMATS",
    "MIN_PICTURE_SIDE",
    "MISSING",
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
    "PredictionFiles",
    "Predictions",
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
    "prediction_file_name",
    "read_csv",
    "read_lines",
    "read_object",
    "read_shapes",
    "read_text",
    "read_urdf",
    "shrunk",
    "sniff_csv",
]
