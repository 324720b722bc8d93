"""All reading of data. The rest of the product uses only the names in `__all__`."""

import os

# Arrow's default allocator takes 4 ms to start and keeps tens of megabytes that were freed.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")

from . import limits
from .cache import MB, ByteCache
from .errors import (
    FREE_MEMORY,
    DatasetError,
    EditedError,
    Flaw,
    RemoteError,
    SeveralDatasetsError,
    UnavailableError,
    UnknownChoiceError,
    malformed_as_error,
    some,
)
from .formats import open_dataset
from .frames import MIN_PICTURE_SIDE, Camera, CameraInfo, PictureKind, SwitchedCamera, shrunk
from .hdf5 import declare_threads_idle
from .model import Dataset, DeclaredStatistics, Episode, Field, Mark, PartialEpisodeError, UnknownEpisodeError
from .panels import Block, Line, Panel, Picture, Swatch, Table
from .places import cache_folder, data_folder
from .signals import MEASURED_ROLES, MOTION_ROLES, Array, Role, Signal, name_words
from .sources import Activity, Policy, Root, cached_files, linked_moment, natural_order, noting_failures
from .steps import LazySteps

__all__ = [
    "FREE_MEMORY",
    "MB",
    "MEASURED_ROLES",
    "MIN_PICTURE_SIDE",
    "MOTION_ROLES",
    "Activity",
    "Array",
    "Block",
    "ByteCache",
    "Camera",
    "CameraInfo",
    "Dataset",
    "DatasetError",
    "DeclaredStatistics",
    "EditedError",
    "Episode",
    "Field",
    "Flaw",
    "LazySteps",
    "Line",
    "Mark",
    "Panel",
    "PartialEpisodeError",
    "Picture",
    "PictureKind",
    "Policy",
    "RemoteError",
    "Role",
    "Root",
    "SeveralDatasetsError",
    "Signal",
    "Swatch",
    "SwitchedCamera",
    "Table",
    "UnavailableError",
    "UnknownChoiceError",
    "UnknownEpisodeError",
    "cache_folder",
    "cached_files",
    "data_folder",
    "declare_threads_idle",
    "limits",
    "linked_moment",
    "malformed_as_error",
    "name_words",
    "natural_order",
    "noting_failures",
    "open_dataset",
    "shrunk",
    "some",
]
