"""All reading of data. The rest of the product uses only the names in `__all__`."""

from .cache import MB, ByteCache
from .errors import DatasetError, SeveralDatasetsError, UnknownChoiceError, malformed_as_error
from .formats import open_dataset
from .frames import MIN_PICTURE_SIDE, Camera, CameraInfo, PictureKind
from .model import Dataset, DeclaredStatistics, Episode, Field, Mark, PartialEpisodeError, UnknownEpisodeError
from .panels import Block, Line, Panel, Picture, Swatch, Table
from .signals import Array, Role, Signal, name_words
from .steps import LazySteps

__all__ = [
    "MB",
    "MIN_PICTURE_SIDE",
    "Array",
    "Block",
    "ByteCache",
    "Camera",
    "CameraInfo",
    "Dataset",
    "DatasetError",
    "DeclaredStatistics",
    "Episode",
    "Field",
    "LazySteps",
    "Line",
    "Mark",
    "Panel",
    "PartialEpisodeError",
    "Picture",
    "PictureKind",
    "Role",
    "SeveralDatasetsError",
    "Signal",
    "Swatch",
    "Table",
    "UnknownChoiceError",
    "UnknownEpisodeError",
    "malformed_as_error",
    "name_words",
    "open_dataset",
]
